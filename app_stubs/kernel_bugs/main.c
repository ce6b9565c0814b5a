/* kernel-bugs CASE [SEED] runs a small OpenCL job and writes result.txt. The seed chooses the data
 * and the number of launches. A case with a bug in a launch prints that launch's number. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

static const Case *case_named(const Case *cases, const char *name)
{
    for (; cases->name; cases++)
        if (!strcmp(cases->name, name))
            return cases;
    return NULL;
}

static void list_cases(const char *title, const Case *cases)
{
    fputs(title, stderr);
    for (; cases->name; cases++)
        fprintf(stderr, " %s", cases->name);
    fputc('\n', stderr);
}

int main(int count, char **words)
{
    const char *name = count == 2 || count == 3 ? words[1] : "";
    const Case *correct = case_named(correct_cases, name);
    const Case *chosen = correct ? correct : case_named(buggy_cases, name);
    char *end = NULL;
    unsigned long seed = count == 3 ? strtoul(words[2], &end, 10) : 1;
    if (!chosen || (end && *end)) {
        fputs("Usage: kernel-bugs CASE [SEED]\n", stderr);
        list_cases("Correct cases:", correct_cases);
        list_cases("Cases with a bug:", buggy_cases);
        return 2;
    }
    static Job job;
    job_start(&job, (cl_uint)seed);
    scramble(&job, 2, 9);
    chosen->run(&job);
    job_finish(&job);
    return 0;
}
