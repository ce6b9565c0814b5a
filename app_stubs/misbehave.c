/* This stand-in app uses the real BOINC API, and does what its arguments say, in order.
 *
 * Each argument is ACTION or ACTION=VALUE; the table at the end lists them. Other arguments are
 * ignored, so a test can pass options too. After the last one it returns 0 without boinc_finish. */
#include "boinc_from_c.h"
#include "device/device.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char **arguments;
static const char *at_exit;
static double fraction;
static volatile int forever = 1;

static void perform(const char *action);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int integer(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Splits "LEFT:RIGHT": it copies LEFT and returns RIGHT. */
static const char *split(const char *value, char left[256])
{
    size_t length = strcspn(value, ":");
    snprintf(left, 256, "%.*s", (int)length, value);
    return value + length + (value[length] != '\0');
}

static FILE *open_logical(const char *name, const char *mode)
{
    char path[512];
    boinc_resolve_filename(name, path, sizeof path);
    FILE *file = fopen(path, mode);
    if (!file)
        exit(boinc_finish(-108));
    return file;
}

/* Calls `step` about ten times a second, for `seconds` or, without them, for ever. */
static void repeat(const char *seconds, void (*step)(int round), bool busy)
{
    double end = *seconds ? now() + strtod(seconds, NULL) : 1e18;
    for (int round = 0; now() < end; round++) {
        if (step)
            step(round);
        for (double next = now() + 0.1; now() < next && now() < end;)
            if (!busy)
                usleep(20000);
    }
    fflush(NULL);
}

static void advance(int round)
{
    (void)round;
    fraction += fraction < 0.99 ? 0.01 : 0.00001;
    boinc_fraction_done(fraction);
}

static void checkpoint(int round)
{
    /* The client notices a checkpoint only if its CPU time differs from that of the last one. */
    for (double end = now() + 0.02; round >= 0 && now() < end;)
        continue;
    boinc_begin_critical_section();
    boinc_checkpoint_completed();
}

static void log_same_line(int round)
{
    fprintf(stderr, "[12:00:%02d] still waiting\n", round % 60);
}

static void log_count(int round)
{
    fprintf(stderr, "step %d\n", round);
}

static void add_a_row(int round)
{
    FILE *file = open_logical("out", "a");
    fprintf(file, "row %d\n", round > 0);
    fclose(file);
}

static void *thread_main(void *action)
{
    perform(action);
    return NULL;
}

static void exit_handler(void)
{
    perform(at_exit);
}

#define ACTION(name) static void name(const char *value __attribute__((unused)))

ACTION(init)
{
    int problem = boinc_init();
    if (problem && !*value)
        exit(problem);
}
ACTION(finish)
{
    boinc_finish(integer(value));
}
ACTION(call_exit)
{
    exit(integer(value));
}
ACTION(temporary_exit)
{
    boinc_temporary_exit(600, *value ? value : NULL, false);
}
ACTION(log_line)
{
    fprintf(stderr, "%s\n", value);
}
ACTION(print)
{
    puts(value);
}
ACTION(set_fraction)
{
    boinc_fraction_done(fraction = strtod(value, NULL));
}
ACTION(idle)
{
    repeat(value, NULL, false);
}
ACTION(work)
{
    repeat(value, advance, false);
}
ACTION(busy_wait)
{
    repeat(value, advance, true);
}
ACTION(checkpoints)
{
    repeat(value, checkpoint, false);
}
ACTION(repeat_line)
{
    repeat(value, log_same_line, false);
}
ACTION(count_lines)
{
    repeat(value, log_count, false);
}
ACTION(grow_output)
{
    repeat(value, add_a_row, false);
}
ACTION(critical)
{
    boinc_begin_critical_section();
}
ACTION(ignore_term)
{
    signal(SIGTERM, SIG_IGN);
}
ACTION(raise_signal)
{
    raise(integer(value));
}
ACTION(trickle)
{
    boinc_send_trickle_up("test", value);
}

ACTION(write_file)
{
    char name[256];
    const char *text = split(value, name);
    FILE *file = open_logical(name, "a");
    if (*text)
        fprintf(file, "%s\n", text);
    fclose(file);
}

ACTION(rewrite_file)
{
    char name[256];
    const char *text = split(value, name);
    FILE *file = open_logical(name, "w");
    fprintf(file, "%s\n", text);
    fclose(file);
}

ACTION(resolve_name)
{
    char path[512];
    boinc_resolve_filename(value, path, sizeof path);
}

ACTION(run_script)
{
    if (!fork())
        execl("/bin/sh", "sh", "-c", value, (char *)NULL);
    while (wait(NULL) < 0 && errno == EINTR)
        continue;
}

ACTION(copy_file)
{
    char from[256];
    FILE *target = open_logical(split(value, from), "w"), *source = open_logical(from, "r");
    for (int byte; (byte = getc(source)) != EOF;)
        putc(byte, target);
    fclose(source);
    fclose(target);
}

ACTION(upload)
{
    CxxString name = {.text = value, .length = strlen(value)};
    boinc_upload_file(&name);
    while (boinc_upload_status(&name) != 0)
        usleep(50000);
}

ACTION(spin)
{
    while (forever)
        continue;
}

/* The app keeps changing its pid and its session, which makes it hard to kill. */
ACTION(keep_forking)
{
    while (fork() == 0)
        setsid();
    _exit(0);
}

ACTION(deadlock)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    while (forever)
        pthread_mutex_lock(&mutex);
}

ACTION(block_signals)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

ACTION(call_library)
{
    char path[256];
    const char *name = split(value, path);
    void (*function)(void);
    *(void **)&function = dlsym(dlopen(path, RTLD_NOW), name);
    function();
}

ACTION(in_thread)
{
    pthread_t thread;
    pthread_create(&thread, NULL, thread_main, (void *)value);
    pthread_join(thread, NULL);
}

ACTION(in_child)
{
    if (!fork())
        execl("/proc/self/exe", arguments[0], value, (char *)NULL);
    wait(NULL);
}

ACTION(in_daemon)
{
    if (fork())
        return;
    if (setsid() && !fork())
        perform(value);
    _exit(0);
}

ACTION(on_exit_do)
{
    at_exit = value;
    atexit(exit_handler);
}

ACTION(if_variable)
{
    char name[256];
    const char *action = split(value, name);
    if (getenv(name))
        perform(action);
}

ACTION(if_argument)
{
    char wanted[256];
    const char *action = split(value, wanted);
    for (char **argument = arguments; *argument; argument++)
        if (!strcmp(*argument, wanted))
            perform(action);
}

ACTION(if_at_least)
{
    char number[256], bound[256];
    const char *action = split(split(value, number), bound);
    if (integer(number) >= integer(bound))
        perform(action);
}

ACTION(exit_at_once)
{
    _exit(integer(value));
}

ACTION(log_clock)
{
    fprintf(stderr, "clock %.6f\n", now());
}

ACTION(log_pid)
{
    char name[256];
    const char *format = split(value, name), *mark = strchr(format, '$');
    FILE *file = open_logical(name, "w");
    fprintf(file, "%.*s%d%s\n", (int)(mark - format), format, getpid(), mark + 1);
    fclose(file);
}

ACTION(hold_open)
{
    open_logical(value, "r");
}

ACTION(flood)
{
    static char block[1 << 20];
    char megabytes[256];
    size_t line = (size_t)integer(split(value, megabytes));
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = (char)(line && i % line == line - 1 ? '\n' : 'a' + i % 23);
    for (int i = 0; i < integer(megabytes); i++)
        fwrite(block, 1, sizeof block, stderr);
}

/* Fills every channel of the shared memory with a message that does not end in a NUL. */
static void fill_shared_memory(int round)
{
    static const char *const starts[] = {
        "", "<current_cpu_time>", "<current_cpu_time>nan<fraction_done>inf<",
        "<current_cpu_time>1<fraction_done>-1e308<checkpoint_cpu_time>1e308<",
        "<have_new_trickle_up/><have_new_upload_file/>%n%s"};
    const char *start = starts[(size_t)round % (sizeof starts / sizeof *starts)];
    int file = open("boinc_mmap_file", O_WRONLY);
    for (int channel = 0; channel < 8; channel++) {
        char message[1024];
        for (size_t i = 0; i < sizeof message; i++)
            message[i] = (char)(i && i <= strlen(start) ? start[i - 1] : (int)(1 + i * 31 % 255));
        if (write(file, message, sizeof message) < 0)
            abort();
    }
    close(file);
}

ACTION(corrupt_shared_memory)
{
    repeat(value, fill_shared_memory, false);
}

ACTION(cut_file)
{
    if (truncate(value, 0) != 0)
        abort();
}

#ifdef WITH_DEVICE
ACTION(gpu_open)
{
    device_open();
}
ACTION(gpu_short)
{
    for (int i = 0; i < integer(value); i++)
        device_launch_short();
}
ACTION(gpu_long)
{
    device_launch_long((unsigned long long)strtod(value, NULL));
}
ACTION(gpu_wait)
{
    device_wait();
}
ACTION(gpu_write)
{
    device_write((unsigned long)integer(value));
}
ACTION(gpu_read)
{
    device_read((unsigned long)integer(value));
}
ACTION(gpu_err)
{
    device_refused_launch();
}
#endif

ACTION(repeatedly)
{
    char count[256];
    const char *list = split(value, count);
    for (int i = 0; i < integer(count); i++) {
        char *copy = strdup(list), *rest = copy;
        for (const char *action; (action = strsep(&rest, ","));)
            perform(action);
        free(copy);
    }
}

ACTION(only_once)
{
    char mark[256];
    const char *action = split(value, mark);
    FILE *file = fopen(mark, "wx");
    if (file && !fclose(file))
        perform(action);
}

static const struct {
    const char *name;
    void (*perform)(const char *value);
} actions[] = {
    {"init", init},                     /* =anyway goes on after a failure */
    {"finish", finish},                 /* =CODE */
    {"exit", call_exit},                /* =STATUS */
    {"temporary-exit", temporary_exit}, /* =REASON */
    {"log", log_line},                  /* =TEXT */
    {"print", print},                   /* =TEXT */
    {"write", write_file},              /* =NAME:LINE */
    {"rewrite", rewrite_file},          /* =NAME:LINE */
    {"resolve", resolve_name},          /* =NAME, and opens nothing */
    {"sh", run_script},         /* =SCRIPT, as a wrapper's child that knows nothing of BOINC */
    {"copy", copy_file},        /* =NAME:NAME */
    {"fraction", set_fraction}, /* =0.5 */
    {"trickle", trickle},       /* =TEXT */
    {"upload", upload},         /* =NAME, and waits for the answer */
    {"_exit", exit_at_once},    /* =STATUS */
    {"clock", log_clock},
    {"pid", log_pid},    /* =NAME:TEXT, with its pid in place of $ */
    {"open", hold_open}, /* =NAME */
    /* These go on for =SECONDS, or else for ever. */
    {"sleep", idle},
    {"work", work},
    {"busy-wait", busy_wait},
    {"checkpoints", checkpoints},
    {"repeat-line", repeat_line},
    {"count-lines", count_lines},
    {"grow-output", grow_output},
    {"scribble", corrupt_shared_memory},
    /* These make trouble for the harness. */
    {"flood", flood},       /* =MEGABYTES:LINE_LENGTH, to stderr; a length of 0 gives one line */
    {"truncate", cut_file}, /* =PATH */
    {"spin", spin},
    {"deadlock", deadlock},
    {"hop", keep_forking},
    {"critical", critical},
    {"block-signals", block_signals},
    {"ignore-term", ignore_term},
    {"raise", raise_signal}, /* =NUMBER */
    {"call", call_library},  /* =LIBRARY:FUNCTION */
    /* These take another action as the end of their value. */
    {"thread", in_thread},
    {"child", in_child},
    {"daemon", in_daemon},
    {"at-exit", on_exit_do},
    {"if-env", if_variable},      /* =NAME:ACTION */
    {"if-arg", if_argument},      /* =WORD:ACTION */
    {"if-at-least", if_at_least}, /* =NUMBER:BOUND:ACTION */
    {"once", only_once},          /* =FILE:ACTION */
    {"times", repeatedly},        /* =COUNT:ACTION,ACTION... */
#ifdef WITH_DEVICE
    {"gpu-open", gpu_open},
    {"gpu-short", gpu_short}, /* =COUNT */
    {"gpu-long", gpu_long},   /* =ROUNDS */
    {"gpu-wait", gpu_wait},
    {"gpu-write", gpu_write}, /* =BYTES */
    {"gpu-read", gpu_read},   /* =BYTES */
    {"gpu-err", gpu_err},
    {"gpu-special", device_special}, /* =NAME */
#endif
};

static void perform(const char *action)
{
    size_t length = strcspn(action, "=");
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        if (strlen(actions[i].name) == length && !strncmp(actions[i].name, action, length))
            actions[i].perform(action + length + (action[length] != '\0'));
}

int main(int argc, char **argv)
{
    arguments = argv;
    for (int i = 1; i < argc; i++)
        perform(argv[i]);
    return 0;
}
