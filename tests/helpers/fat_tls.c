/* Preloaded, this leaves the BOINC API's timer thread no room on its stack. */
__attribute__((tls_model("initial-exec"))) _Thread_local char fat_tls[100 * 1024];
