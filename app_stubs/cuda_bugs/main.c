/* cuda-bugs CASE [SEED [unchecked]] runs a small CUDA job and writes result.txt. The seed chooses
 * the data and the number of launches. A case with a bug prints the launch that is to blame. A
 * wrong result gives the status 1, unless it is unchecked. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *title;
    const Case *cases;
} lists[] = {{"Correct cases:", memory_cases},
             {"Correct cases:", launch_cases},
             {"Correct cases that cannot be recorded:", unsupported_cases},
             {"Cases with a bug:", buggy_cases},
             {"Misleading uses of streams:", stream_cases},
             {"Misleading uses of memory:", misleading_cases}};

static const Case *case_named(const char *name)
{
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const Case *known = lists[i].cases; known->name; known++)
            if (!strcmp(known->name, name))
                return known;
    return NULL;
}

static void print_usage(void)
{
    fputs("Usage: cuda-bugs CASE [SEED [unchecked]]\n", stderr);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        fputs(lists[i].title, stderr);
        for (const Case *known = lists[i].cases; known->name; known++)
            fprintf(stderr, " %s", known->name);
        fputc('\n', stderr);
    }
}

int main(int count, char **words)
{
    const Case *chosen = count >= 2 && count <= 4 ? case_named(words[1]) : NULL;
    char *end = NULL;
    unsigned long seed = count >= 3 ? strtoul(words[2], &end, 10) : 1;
    bool is_checked = count < 4;
    if (!chosen || (end && *end) || (!is_checked && strcmp(words[3], "unchecked") != 0)) {
        print_usage();
        return 2;
    }
    static Job job;
    job_start(&job, chosen->style, (Word)seed);
    scramble(&job, NULL, 5, 20);
    report_data(&job);
    scramble(&job, NULL, 12, 20);
    chosen->run(&job);
    scramble(&job, NULL, 12, 16);
    job_finish(&job);
    if (job.is_wrong && is_checked)
        fputs("cuda-bugs: the result is wrong\n", stderr);
    return job.is_wrong && is_checked;
}
