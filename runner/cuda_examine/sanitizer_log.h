/* Reads what compute-sanitizer prints. Its XML is not used, since that has neither its refusals nor
 * the summary which shows that it got to the end. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef enum { REPORTS_OTHER, REPORTS_ACCESS, REPORTS_RACE, REPORTS_BARRIER } SanitizerFinding;

typedef struct {
    SanitizerFinding finding;
    const char *text; /* This has the report's first lines as one, and is printable. */
    bool names_kernel, is_write;
    bool has_address; /* It is an access to global memory, at this address. */
    uint64_t address;
} SanitizerReport;

typedef struct {
    LIST(SanitizerReport) reports;
    bool is_clean; /* It got to its summary, with no error and no warning. */
    bool has_summary;
    const char *refusal; /* With this line it said that it cannot do its work, or it is NULL. */
} SanitizerLog;

/* `kernel` is the name as the image has it. Lines that the tool did not print are left out. */
SanitizerLog sanitizer_log_parse(Arena *arena, const char *output, const char *kernel);
/* Gives true if the report may be held against the kernel. */
bool report_counts(const SanitizerReport *report, bool kernel_uses_atomics);
