#include "report/service_report.h"

static const struct {
    const char *word, *label;
    bool is_routine; /* The text shows it only with --verbose. */
} treatments[] = {
    [LINE_IMITATED] = {"imitated", "imitated", true},
    [LINE_IRRELEVANT] = {"irrelevant", "of no matter to an app", true},
    [LINE_REPLACED] = {"replaced", "replaced by a later line", true},
    [LINE_INVALID] = {"invalid", "ignored, as by systemd", false},
    [LINE_OMITTED] = {"omitted", "left out", false},
    [LINE_NOT_IMITATED] = {"not-imitated", "not imitated", false},
};

json_t *service_json(Arena *arena, const Service *service)
{
    json_t *lines = json_array();
    FOR_EACH (line, service->lines)
        json_append(lines, "{s:o s:o s:i s:s s:o}", "text", json_text(line_text(arena, line)),
                    "file", json_text(line->text.file), "line", (int)line->text.number, "treatment",
                    treatments[line->treatment].word, "reason", json_text(line->reason));
    return json_pack("{s:o s:o s:o s:o}", "unit", json_text(service->unit.name), "files",
                     json_words(service->unit.files), "lines", lines, "warnings",
                     json_words(service->unit.warnings));
}

void write_service(Page *page, const Service *service, bool verbose)
{
    if (!service)
        return;
    Arena *arena = page->arena;
    page_line(page, "Service: %s", words_join(arena, service->unit.files, ", "));
    FOR_EACH (line, service->lines)
        if (verbose || line->reason || !treatments[line->treatment].is_routine)
            page_line(page, "  %s: %s (%s)%s%s", treatments[line->treatment].label,
                      line_text(arena, line), line_name(arena, line), line->reason ? ": " : "",
                      line->reason ? line->reason : "");
    FOR_EACH (warning, service->unit.warnings)
        page_line(page, "  %s", *warning);
}
