/* Counts how often a program is executed. The kernel keeps the count, so none is lost while we wait
 * for a core. It needs Linux 5.13, or root on an older one, and otherwise counts nothing. */
#pragma once

typedef struct {
    int descriptor;
} ExecCount;

/* If `program` is NULL, nothing is counted. */
ExecCount exec_count_begin(const char *program);
/* Gives the number of processes that have executed the program since the last call. */
unsigned exec_count_take(const ExecCount *count);
void exec_count_end(ExecCount *count);
