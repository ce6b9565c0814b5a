/* control-probe STEPS is an app that takes ten steps a second, makes checkpoints, and does as its
 * client says. It uses the shared memory itself, since the BOINC API would hide the messages.
 *
 * To the file $PROBE_LOG it adds the line "start" and then each control message, byte for byte,
 * after the time of its arrival. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { STEPS_PER_CHECKPOINT = 10 };

typedef struct {
    volatile char is_full;
    char text[1023];
} Channel;

typedef struct {
    Channel control, control_reply, graphics, graphics_reply, heartbeat, status;
} Channels;

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void write_number(const char *path, long number)
{
    FILE *file = fopen("partial", "w");
    if (!file || fprintf(file, "%ld\n", number) < 0 || fclose(file) || rename("partial", path))
        exit(1);
}

static long saved_step(void)
{
    char text[32] = "";
    int file = open("state", O_RDONLY);
    return file >= 0 && read(file, text, sizeof text - 1) > 0 ? strtol(text, NULL, 10) : 0;
}

static void obey(Channel *control, int log, bool *is_suspended)
{
    if (!control->is_full)
        return;
    __sync_synchronize();
    Channel message = *control;
    __sync_synchronize();
    control->is_full = false;
    dprintf(log, "%.2f %s\n", seconds_of(CLOCK_MONOTONIC), message.text);
    if (strstr(message.text, "<quit/>"))
        exit(0);
    *is_suspended =
        strstr(message.text, "<suspend/>") || (*is_suspended && !strstr(message.text, "<resume/>"));
}

static void report(Channel *status, double checkpoint_time, double fraction)
{
    if (status->is_full)
        return;
    snprintf(status->text, sizeof status->text,
             "<current_cpu_time>%e</current_cpu_time>\n<checkpoint_cpu_time>%e"
             "</checkpoint_cpu_time>\n<fraction_done>%e</fraction_done>\n",
             seconds_of(CLOCK_PROCESS_CPUTIME_ID), checkpoint_time, fraction);
    __sync_synchronize();
    status->is_full = true;
}

int main(int argc, char **argv)
{
    const char *log_path = getenv("PROBE_LOG");
    int log = log_path ? open(log_path, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;
    Channels *channels = mmap(NULL, sizeof *channels, PROT_READ | PROT_WRITE, MAP_SHARED,
                              open("boinc_mmap_file", O_RDWR), 0);
    if (argc != 2 || log < 0 || channels == MAP_FAILED)
        return 2;
    dprintf(log, "%.2f start\n", seconds_of(CLOCK_MONOTONIC));
    fputs("The probe has started.\n", stderr);
    long steps = strtol(argv[1], NULL, 10), step = saved_step();
    double checkpoint_time = 0;
    pid_t parent = getppid();
    for (bool is_suspended = false; step < steps; usleep(100000)) {
        if (getppid() != parent)
            return 0;
        channels->heartbeat.is_full = false;
        obey(&channels->control, log, &is_suspended);
        if (is_suspended)
            continue;
        if (++step % STEPS_PER_CHECKPOINT == 0) {
            write_number("state", step);
            checkpoint_time = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
        }
        report(&channels->status, checkpoint_time, (double)step / (double)steps);
    }
    write_number("out", step);
    write_number("boinc_finish_called", 0);
    return 0;
}
