#include "examine/oclgrind_log.h"

#include "base/path.h"

#include <string.h>

enum { LONGEST_LINE = 300, OFFSET_BITS = 48 };

static const struct {
    const char *titles;
    OclgrindKind kind;
} kinds[] = {
    {"Invalid write of size *", OCLGRIND_BAD_WRITE},
    {"Invalid read of size *", OCLGRIND_BAD_READ},
    {"Index * exceeds static array size*", OCLGRIND_BAD_INDEX},
    {"Invalid memory * not aligned *|Unaligned address on *", OCLGRIND_MISALIGNED},
    {"Work-group divergence detected*|Work-item finished without waiting*|Invalid wait event",
     OCLGRIND_DIVERGENCE},
    {"Write-write data race *", OCLGRIND_WRITE_RACE},
    {"Read-write data race *", OCLGRIND_READ_RACE},
    {"Uninitialized value written to *", OCLGRIND_UNINITIALISED_STORE},
    {"Uninitialized address used *|* depends on *uninitialized *", OCLGRIND_UNINITIALISED_USE},
    {"Invalid write to read-only buffer|Invalid read from write-only buffer",
     OCLGRIND_AGAINST_FLAGS},
    {"Oclgrind - OpenCL runtime error detected", OCLGRIND_INVALID_CALL},
};

/* An address holds a buffer's number above its offset. One just before a buffer thus looks like a
 * huge offset in the one before, and is made negative here. */
static void read_address(char *title, OclgrindReport *report)
{
    static const char mark[] = " address 0x";
    char *address = strstr(title, mark);
    if (!address)
        return;
    uint64_t sign = 1ULL << (OFFSET_BITS - 1);
    uint64_t offset = strtoull(address + strlen(mark), NULL, 16) & (2 * sign - 1);
    *address = 0;
    report->offset = (int64_t)(offset ^ sign) - (int64_t)sign;
    report->is_global = ends_with(title, " global memory");
}

static OclgrindReport *add_report(Arena *arena, char *title, OclgrindLog *log)
{
    FOR_EACH_ROW (row, kinds) {
        if (!matches_any(row->titles, title))
            continue;
        OclgrindReport *report = LIST_ADD(arena, &log->reports);
        *report = (OclgrindReport){row->kind, .title = title};
        read_address(title, report);
        return report;
    }
    return NULL;
}

static void read_detail(Arena *arena, const char *detail, OclgrindReport *report)
{
    static const char place[] = "At line ";
    if (report->kind == OCLGRIND_INVALID_CALL) {
        if (!starts_with(detail, "Function:"))
            report->title = detail;
    } else if (starts_with(detail, place) && !report->line) {
        const char *file = text_between(arena, detail, ") of ", ":");
        report->line = strtol(detail + strlen(place), NULL, 10);
        report->file = file && !text_equal(path_name(file), "input.cl") ? file : NULL;
    }
}

OclgrindLog oclgrind_log_read(Arena *arena, const char *text)
{
    OclgrindLog log = {0};
    OclgrindReport *report = NULL;
    bool follows_fatal = false;
    for (const char *at = text; *(at += strspn(at, "\n")); at += strcspn(at, "\n")) {
        size_t length = strcspn(at, "\n");
        char *line =
            text_trim(arena, text_slice(arena, at, length < LONGEST_LINE ? length : LONGEST_LINE));
        if (follows_fatal)
            log.fatal_error = line;
        follows_fatal = starts_with(at, "OCLGRIND FATAL ERROR");
        if (follows_fatal)
            log.fatal_error = line;
        log.is_cut_short |= matches_any("Oclgrind: * suppressing further errors", line);
        if (*at != '\t')
            report = add_report(arena, line, &log);
        else if (report && *line)
            read_detail(arena, line, report);
    }
    return log;
}
