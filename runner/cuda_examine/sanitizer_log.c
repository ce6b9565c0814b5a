#include "cuda_examine/sanitizer_log.h"

#include "base/escape.h"

#include <ctype.h>
#include <string.h>

#define PREFIX "========= "

enum { MOST_REPORTS = 100, LONGEST_LINE = 300, QUOTED_LINES = 4 };

typedef struct {
    Arena *arena;
    const char *kernel;
    SanitizerLog log;
    SanitizerReport report; /* Its text is NULL between reports. */
    unsigned lines;
    bool has_complained;
} Reader;

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* A function that was not inlined has a name such as $kernel$function. Older versions end the
 * line with the name, where newer ones add an offset. */
static bool names_kernel(const char *line, const char *kernel)
{
    const char *place = strstr(line, "Device Frame:");
    place = place ? place : starts_with(line, "at ") ? line : strstr(line, "access at ");
    for (const char *at = place && *kernel ? strstr(place, kernel) : NULL; at;
         at = strstr(at + 1, kernel))
        if (at > place && !is_name_letter(at[-1]) && strchr("+$(", at[strlen(kernel)]))
            return true;
    return false;
}

static const char *quoted(Arena *arena, const char *line)
{
    return printable(arena, text_slice(arena, line, strnlen(line, LONGEST_LINE)));
}

static void end_report(Reader *reader)
{
    SanitizerReport *report = &reader->report;
    if (report->text && (report->finding || report->names_kernel) &&
        reader->log.reports.count < MOST_REPORTS)
        *LIST_ADD(reader->arena, &reader->log.reports) = *report;
    *report = (SanitizerReport){0};
}

static void read_detail(Reader *reader, const char *line)
{
    SanitizerReport *report = &reader->report;
    if (!report->text)
        return;
    report->names_kernel |= names_kernel(line, reader->kernel);
    if (matches_any("Access to 0x*|Address 0x*|Access at 0x*", line) &&
        matches_any("Invalid __global__ *", report->text)) {
        report->has_address = true;
        report->address = strtoull(strstr(line, "0x"), NULL, 16);
    }
    if (++reader->lines < QUOTED_LINES && !strstr(line, "Frame:") && !starts_with(line, "Saved "))
        report->text =
            text_format(reader->arena, "%s%s%s", report->text,
                        isupper((unsigned char)*line) ? ". " : " ", quoted(reader->arena, line));
}

static SanitizerFinding finding_of(const char *title)
{
    if (matches_any("Invalid __*__ * of size *", title))
        return REPORTS_ACCESS;
    if (matches_any("*Race reported between *", title))
        return REPORTS_RACE;
    return starts_with(title, "Barrier error detected") ? REPORTS_BARRIER : REPORTS_OTHER;
}

static void read_title(Reader *reader, const char *line)
{
    SanitizerFinding finding = finding_of(line);
    end_report(reader);
    if (matches_any("ERROR SUMMARY: *|RACECHECK SUMMARY: *", line)) {
        reader->log.has_summary = true;
        reader->has_complained |= !matches_any("* SUMMARY: 0 *", line);
    } else if (matches_any("Error: process didn't terminate*|Target application returned*", line)) {
        reader->has_complained = true;
    } else if (!finding && matches_any("Error: *|Internal Sanitizer Error*", line)) {
        reader->log.refusal =
            reader->log.refusal ? reader->log.refusal : quoted(reader->arena, line);
    } else if (*line) {
        reader->has_complained |= finding || starts_with(line, "Warning");
        reader->lines = 0;
        reader->report = (SanitizerReport){
            finding, quoted(reader->arena, line), finding && names_kernel(line, reader->kernel),
            .is_write = matches_any("Invalid * write of *|Invalid * atomic of *", line)};
    }
}

SanitizerLog sanitizer_log_parse(Arena *arena, const char *output, const char *kernel)
{
    SCOPED_ARENA(scratch);
    Reader reader = {arena, .kernel = kernel};
    FOR_EACH (line, text_split(&scratch, output, "\r\n")) {
        if (!starts_with(*line, PREFIX))
            continue;
        const char *rest = *line + strlen(PREFIX), *trimmed = text_trim(&scratch, rest);
        (*rest == ' ' && *trimmed ? read_detail : read_title)(&reader, trimmed);
    }
    end_report(&reader);
    SanitizerLog *log = &reader.log;
    log->is_clean =
        log->has_summary && !reader.has_complained && !log->refusal && !log->reports.count;
    return *log;
}

/* racecheck only warns of a race within one warp, which a kernel such as OpenMM's means to have. If
 * its values vary, the order of its atomics is then the likelier cause. */
bool report_counts(const SanitizerReport *report, bool kernel_uses_atomics)
{
    bool is_within_warp = report->finding == REPORTS_RACE && starts_with(report->text, "Warning");
    return report->finding && report->names_kernel && !(is_within_warp && kernel_uses_atomics);
}
