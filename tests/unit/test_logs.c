/* These logs have the shapes that real apps write. */
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "inspect/crash.h"
#include "inspect/reason.h"
#include "unit.h"

#include <signal.h>

static Arena lasting;
static const char *directory;

static const char *log_with(const char *text)
{
    Error error;
    if (!directory)
        assert_true(make_temporary_directory(&lasting, NULL, &directory, &error));
    const char *path = path_join(&lasting, directory, "stderr.txt");
    assert_true(file_write(path, text, 0600, &error));
    return path;
}

static void the_reason_is_what_stands_before_the_end(void **state)
{
    static const struct {
        const char *log, *reason;
    } cases[] = {
        {"", ""},
        {"11:44:05 (23): Can't open init data file - running in standalone mode\n", ""},
        {"2026-01-02 11:44:05 (23): no input\n11:44:05 (23): called boinc_finish(3)\nlate\n",
         "no input"},
        {"3 devices failed\n", "3 devices failed"},
        {"Bad value\r\nBad value\r\n\r\n*****\r\nAborting.\r\n", "Bad value"},
        {"no lock\nSIGABRT: abort called\nStack trace (2 frames):\n[0x1]\n\nExiting...\n",
         "no lock"},
        {"[11:43:08][22][INFO ] Seed is 5.\n[11:43:08][22][ERROR] Application caught signal 11.\n",
         "[INFO ] Seed is 5."},
        {"cannot read ../../projects/p.invalid/in_1\n", "cannot read in_1"},
        {"error -6 Bad header\nFile: a.cpp\nLine: 234\n",
         "error -6 Bad header / File: a.cpp / Line: 234"},
        {"Freeing the buffer failed\nFreeing the queue\n", "Freeing the buffer failed"},
        {"step 1, error 0.2\nstep 2, error 0.1\n", "step 2, error 0.1"},
        {"no A\nno B\nno C\nno D\n", "no A / no B / no D"},
        {"Usage: app FILE\n  -v  no effect\n", "Usage: app FILE"},
        {"usage: app FILE\napp: error: FILE is required\n", "app: error: FILE is required"},
    };
    (void)state;
    FOR_EACH_ROW (each, cases)
        assert_string_equal(reason_in_log(&lasting, log_with(each->log), 0, (KnownLines){0}).text,
                            each->reason);
}

static void an_earlier_run_s_lines_are_no_reason(void **state)
{
    (void)state;
    const char *path = log_with("old error\nnew start\n");
    assert_string_equal(reason_in_log(&lasting, path, 10, (KnownLines){0}).text, "new start");
}

static void a_backtrace_names_the_module_below_the_handler(void **state)
{
    static const struct {
        const char *log, *module, *function, *driver;
        int signal_number;
    } cases[] = {
        {"Application caught signal 11.\n\n------> Backtrace:\n../app(+0x3c) [0x55]\n"
         "/lib/libc.so.6(+0x3c0) [0x7f]\n/cache/sum.so(_kernel_sum+0x3c) [0x7e]\n",
         "sum.so", "_kernel_sum", NULL, SIGSEGV},
        {"SIGABRT: abort called\nStack trace (6 "
         "frames):\napp[0x41]\n/l/libpthread.so.0(+0x1)[0x7]\n"
         "/l/libc.so.6(abort+0x1)[0x7]\n/l/libLLVM-15.so.1(_ZN4llvm3dieEv+0x2)[0x7]\n"
         "/l/libRusticlOpenCL.so.1(+0x9)[0x7]\napp[0x42]\n",
         "libLLVM-15.so.1", "llvm::die()", "libRusticlOpenCL.so.1", SIGABRT},
        {"SIGILL: illegal instruction\nStack trace (3 frames):\n[0x41]\n[0x42]\n[0x43]\n", "static",
         NULL, NULL, SIGILL},
        {"Thread 2 received signal SIGFPE, Arithmetic exception.\n\nThread 2 (Thread 0x7):\n"
         "#0  0x00007f in ?? () from /usr/lib/libcuda.so.1\n#1  0x000055 in main ()\n",
         "libcuda.so.1", NULL, NULL, SIGFPE},
        {"SIGSEGV: segmentation violation\n", NULL, NULL, NULL, SIGSEGV},
    };
    (void)state;
    FOR_EACH_ROW (each, cases) {
        Crash crash = crash_in_log(&lasting, log_with(each->log), 0, "/p/static", NULL);
        assert_true(text_equal(crash.frame.module, each->module));
        assert_true(text_equal(crash.frame.function, each->function));
        assert_true(text_equal(crash.driver, each->driver));
        assert_int_equal(crash.signal_number, each->signal_number);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reason_is_what_stands_before_the_end),
        cmocka_unit_test(an_earlier_run_s_lines_are_no_reason),
        cmocka_unit_test(a_backtrace_names_the_module_below_the_handler),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_temporary_directory(&directory);
    arena_release(&lasting);
    return failures;
}
