/* restart-bugs CASE [SECONDS] [SEED] is a BOINC app that sleeps through ten steps a second, makes
 * checkpoints, and writes `out`. The result depends on the seed and on each step, never on timing.
 *
 * After --wrapped it is a program for BOINC's wrapper: it leaves the API alone, makes a checkpoint
 * every ten steps, and writes its progress to the file `fraction`. */
#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const Case *const lists[] = {sound_cases, file_bugs, control_bugs, NULL};

static const Case *case_named(const char *name)
{
    for (const Case *const *list = lists; *list; list++)
        for (const Case *row = *list; row->name; row++)
            if (!strcmp(row->name, name))
                return row;
    return NULL;
}

static void list_cases(const char *title, const Case *cases)
{
    fputs(title, stderr);
    for (; cases->name; cases++)
        fprintf(stderr, " %s", cases->name);
}

static int usage(void)
{
    fputs("Usage: restart-bugs [--wrapped] CASE [SECONDS] [SEED]\n", stderr);
    list_cases("Correct cases:", sound_cases);
    list_cases("\nCases with a bug:", file_bugs);
    list_cases("", control_bugs);
    fputc('\n', stderr);
    return 2;
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

static void call(void (*function)(Job *), Job *job)
{
    if (function)
        function(job);
}

static void report_fraction(const Job *job, bool is_wrapped)
{
    double fraction = (double)job->state.step / (double)job->steps;
    char text[32];
    if (is_wrapped)
        replace_file("fraction", text, (size_t)snprintf(text, sizeof text, "%f\n", fraction));
    else
        boinc_fraction_done(fraction);
}

/* The client learns of a checkpoint by a new CPU time, which the wrapper reads in clock ticks. */
static void use_two_clock_ticks(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;)
        continue;
}

static void take_step(const Case *chosen, Job *job, bool is_wrapped)
{
    if (chosen->obey && !is_wrapped) {
        BoincStatus status;
        boinc_get_status(&status);
        chosen->obey(job, &status);
    }
    if (chosen->work)
        chosen->work(job);
    else
        sleep_one_step();
    job->state.value = mixed(job->state.value + ++job->state.step);
    call(chosen->after_step, job);
    report_fraction(job, is_wrapped);
    if (is_wrapped ? job->state.step % STEPS_PER_SECOND : !boinc_time_to_checkpoint())
        return;
    job->state = sealed(job->state);
    if (is_wrapped)
        use_two_clock_ticks();
    call(chosen->save ? chosen->save : save_state, job);
    if (!is_wrapped)
        boinc_checkpoint_completed();
}

int main(int count, char **words)
{
    bool is_wrapped = count > 1 && !strcmp(words[1], "--wrapped");
    count -= is_wrapped;
    words += is_wrapped;
    const Case *chosen = count >= 2 && count <= 4 ? case_named(words[1]) : NULL;
    uint64_t seconds = 8, seed = 1;
    if (!chosen || (count > 2 && !parse_number(words[2], &seconds)) || !seconds ||
        (count > 3 && !parse_number(words[3], &seed)))
        return usage();
    BoincOptions options = {.main_program = 1,
                            .check_heartbeat = 1,
                            .handle_process_control = 1,
                            .send_status_msgs = 1,
                            .direct_process_action = !chosen->obey};
    if (!is_wrapped && boinc_init_options(&options))
        return 1;
    static Job job;
    job = (Job){.state.value = mixed(seed), .steps = seconds * STEPS_PER_SECOND};
    boinc_resolve_filename("out", job.output, sizeof job.output);
    call(chosen->restore ? chosen->restore : restore_state, &job);
    call(chosen->start, &job);
    report_fraction(&job, is_wrapped);
    while (job.state.step < job.steps)
        take_step(chosen, &job, is_wrapped);
    call(chosen->before_result, &job);
    append_result(&job);
    return is_wrapped ? 0 : boinc_finish(0);
}
