#include "cli/memory.h"

#include "base/write.h"
#include "report/report.h"

#include <jansson.h>
#include <libxml/xmlmemory.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MESSAGE "there is not enough memory; close other programs, or raise `ulimit -v`"

/* The report is made beforehand, since nothing can be allocated when it is needed. */
static const char *json_report = "";
static pid_t main_process;

static void print_and_exit(void)
{
    static const char line[] = "boinc-replay: " MESSAGE "\n";
    write_all(STDERR_FILENO, line, strlen(line));
    if (getpid() == main_process)
        write_all(STDOUT_FILENO, json_report, strlen(json_report));
    _exit(cause_exit_status(CAUSE_SYSTEM_ERROR));
}

/* libxml2 and Jansson allocate through this. They would otherwise report a lack of memory as an
 * error in the file that they read, or silently drop a value. */
static void *reallocate(void *memory, size_t size)
{
    memory = realloc(memory, size ? size : 1);
    if (!memory)
        out_of_memory();
    return memory;
}

static void *allocate(size_t size)
{
    return reallocate(NULL, size);
}

static char *duplicate(const char *text)
{
    return memcpy(allocate(strlen(text) + 1), text, strlen(text) + 1);
}

void report_lack_of_memory(Arena *arena, bool as_json)
{
    main_process = getpid();
    set_out_of_memory_handler(print_and_exit);
    json_set_alloc_funcs(allocate, free);
    xmlMemSetup(free, allocate, reallocate, duplicate);
    if (!as_json)
        return;
    Report report = report_of_error(arena, NULL, &(Error){CAUSE_SYSTEM_ERROR, MESSAGE});
    json_report = report_json(arena, &report);
}
