/* Thread-local data is taken from each thread's stack. When this library is preloaded, the BOINC
 * API's timer thread therefore has no room on its small stack. */
__attribute__((tls_model("initial-exec"))) _Thread_local char fat_tls[100 * 1024];
