#include "core.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char **arguments;
static FILE *logs[2];
static Unit unit;
static uint32_t frames;

const char *argument(const char *name)
{
    for (char **each = arguments + 1; *each; each++)
        if (strcmp(*each, name) == 0)
            return each[1];
    return NULL;
}

void log_line(const char *format, ...)
{
    char line[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (int i = 0; i < 2 && logs[i]; i++) {
        fprintf(logs[i], "%s\n", line);
        fflush(logs[i]);
    }
}

void shut_down(uint32_t code)
{
    static const char *const names[] = {
        [CORE_RESTART] = "CORE_RESTART",
        [FINISHED_UNIT] = "FINISHED_UNIT",
        [INTERRUPTED] = "INTERRUPTED",
        [CLIENT_DIED] = "CLIENT_DIED",
        [BAD_FILE_FORMAT] = "BAD_FILE_FORMAT",
        [BAD_FRAME_CHECKSUM] = "BAD_FRAME_CHECKSUM",
        [BAD_WORK_UNIT] = "BAD_WORK_UNIT",
        [BAD_ARGUMENTS] = "BAD_ARGUMENTS",
        [MISSING_WORK_FILES] = "MISSING_WORK_FILES",
        [FILE_IO_ERROR] = "FILE_IO_ERROR",
        [MALLOC_ERROR] = "MALLOC_ERROR",
        [GPU_INITIALIZATION_ERROR] = "GPU_INITIALIZATION_ERROR",
    };
    if (code < sizeof names / sizeof *names && names[code])
        log_line("Folding@home Core Shutdown: %s", names[code]);
    exit((int)code);
}

static void heed_client(void)
{
    if (host_caught_signal() && !word("ignore-signal")) {
        log_line("Caught signal %s on PID %lu", host_caught_signal(), host_pid());
        log_line("Exiting, please wait. . .");
        shut_down((uint32_t)word_number("signal-exit", INTERRUPTED));
    }
    const char *lifeline = argument("-lifeline");
    if (lifeline && !word("ignore-lifeline") && !host_has_process(strtoul(lifeline, NULL, 10))) {
        log_line("Lost lifeline PID %s, exiting", lifeline);
        shut_down(CLIENT_DIED);
    }
}

static void spend(double seconds)
{
    const double slice = 0.05;
    double end = host_seconds() + seconds;
    heed_client();
    while ((seconds = end - host_seconds()) > 0) {
        host_wait(seconds < slice ? seconds : slice, word("spin") != NULL);
        heed_client();
    }
}

static void hang(uint32_t frame)
{
    for (;;) {
        spend(0.1);
        if (word("chatter")) {
            log_line("Waiting for the GPU");
            progress_write(&unit, frame, frames);
        }
    }
}

static void remove_work_files(void)
{
    if (logs[1])
        fclose(logs[1]);
    logs[1] = NULL;
    const char *names[] = {"01/checkpoint", "01/stepsDone", "01/numRetries", "01/science.log",
                           "01"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        remove(unit_path(names[i]));
}

/* A real core returns its logs for a unit that it gives up, but not for one that will go on. */
static void finish(uint32_t code)
{
    if (!word("no-result") && code != CORE_RESTART && code != INTERRUPTED)
        result_write(&unit);
    if (word("linger"))
        hang(frames);
    if (code == FINISHED_UNIT)
        remove_work_files();
    shut_down(code);
}

static bool is_due(const char *fault, double otherwise, uint32_t frame)
{
    if (frame * 100.0 < word_number(fault, otherwise) * frames)
        return false;
    if (word("once")) {
        Bytes retries = bytes_read(unit_path("01/numRetries"));
        free(retries.data);
        if (retries.size)
            return false;
        file_write("01/numRetries", "1", 1);
    }
    words_log();
    return true;
}

static void misbehave_at(uint32_t frame)
{
    const double never = 101;
    static int *volatile nowhere;
    if (is_due("crash-at", never, frame))
        *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
    if (is_due("hang-at", never, frame))
        hang(frame);
    if (is_due("exit-at", 100, frame))
        finish((uint32_t)word_number("exit", FINISHED_UNIT));
}

static void fold(void)
{
    uint32_t steps = (uint32_t)word_number("steps", STEPS_PER_FRAME);
    uint32_t every = (uint32_t)word_number("checkpoint-every", 5);
    uint32_t first = checkpoint_read();
    for (uint32_t frame = first; frame <= frames; frame++) {
        uint32_t percent = frame * 100 / frames;
        if (frame > first) {
            simulation_advance((int)steps);
            spend(word_number("seconds", 0) / frames);
        }
        progress_write(&unit, frame, frames);
        log_line("Completed %u out of %u steps (%u%%)", frame * steps, frames * steps, percent);
        if (every &&
            (frame == 0 || (frame > first && percent / every > (frame - 1) * 100 / frames / every)))
            checkpoint_write(frame);
        misbehave_at(frame);
    }
}

static void open_logs(void)
{
    logs[0] = fopen(unit_path("logfile_01.txt"), "a");
    if (!logs[0])
        exit(FILE_IO_ERROR);
    host_make_folder(unit_path("01"));
    logs[1] = fopen(unit_path("01/science.log"), "a");
    char text[4096];
    time_t now = time(NULL);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    log_line("*********************** Log Started %s ***********************", text);
    log_line("       Core: Stand-in");
    text[0] = '\0';
    for (char **each = arguments + 1; *each; each++)
        snprintf(text + strlen(text), sizeof text - strlen(text), " %s", *each);
    log_line("       Args:%s", text);
    log_line("        PID: %lu", host_pid());
    log_line("********************************************************************************");
}

/* A real core has its type built in, and is named after it. */
static void read_own_name_and_words(void)
{
    static Bytes words; /* The words point into it. */
    int length = (int)strlen(arguments[0]);
    while (length > 0 && !strchr("/\\", arguments[0][length - 1]))
        length--;
    if (strncmp(arguments[0] + length, "FahCore_", 8) == 0)
        unit.type = (uint32_t)strtoul(arguments[0] + length + 8, NULL, 16);
    char path[4096];
    snprintf(path, sizeof path, "%.*swords.txt", length, arguments[0]);
    words = bytes_read(path);
    if (words.data)
        words_add(words.data);
}

int main(int count, char **given)
{
    arguments = given;
    host_catch_signals();
    if (count == 2 && strcmp(given[1], "--info") == 0) {
        puts("       Core: Stand-in");
        return 0;
    }
    const char *suffix = argument("-suffix");
    if (!argument("-dir") || !suffix || strcmp(suffix, "01") != 0) {
        fputs("ERROR:115: The stand-in needs -dir FOLDER and -suffix 01\n", stderr);
        return BAD_ARGUMENTS;
    }
    open_logs();
    unit = unit_read();
    read_own_name_and_words();
    frames = word_number("frames", 100) < 1 ? 1 : (uint32_t)word_number("frames", 100);
    log_line("Project: %u (Run %u, Clone %u, Gen %u)", unit.project, unit.run, unit.clone,
             unit.gen);
    log_line("Digital signatures verified");
    simulation_start();
    spend(word_number("startup", 0));
    fold();
    finish(FINISHED_UNIT);
}
