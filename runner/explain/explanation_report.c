/* Writes an explanation as text and as JSON. */
#include "explain/explain.h"

#include "explain/api_row.h"
#include "report/page.h"

const char *explanation_headline(const Explanation *explanation)
{
    const Conclusion *conclusion = &explanation->conclusion;
    if (conclusion->blame)
        return conclusion->blame == BLAME_APP ? "APP" : "DRIVER";
    if (conclusion->kind == FAULT_ROUNDING)
        return "ROUNDING";
    return conclusion->is_harmless ? "NOTHING WRONG" : "UNDECIDED";
}

static json_t *launch_json(const Conclusion *conclusion)
{
    return conclusion->launch ? json_pack("{s:I s:o}", "index", (json_int_t)conclusion->launch,
                                          "kernel", json_text(conclusion->kernel))
                              : json_null();
}

static json_t *experiments_json(ExperimentOutcomes outcomes)
{
    json_t *array = json_array();
    FOR_EACH (each, outcomes)
        json_append(array, "{s:o s:o}", "name", json_text(each->name), "outcome",
                    json_text(each->outcome));
    return array;
}

static json_t *differences_json(BufferDifferences differences)
{
    json_t *array = json_array();
    FOR_EACH (each, differences) {
        const ValueDifference *difference = &each->difference;
        json_t *values = json_array();
        FOR_EACH (value, difference->values)
            json_append(values, "{s:I s:o s:o}", "element", (json_int_t)value->element, "expected",
                        json_text(value->expected), "actual", json_text(value->actual));
        json_append(array, "{s:o s:o s:I s:I s:o}", "buffer", json_text(each->buffer), "type",
                    json_text(difference->element_type), "elements",
                    (json_int_t)difference->elements, "differing",
                    (json_int_t)difference->differing, "values", values);
    }
    return array;
}

const char *explanation_json(Arena *arena, const Explanation *explanation)
{
    const Conclusion *conclusion = &explanation->conclusion;
    const char *summary = text_format(arena, "%s: %s", explanation_headline(explanation),
                                      words_join(arena, conclusion->summary, " "));
    AUTO_JSON json_t *object = json_pack(
        "{s:i s:o s:o s:o s:o s:o s:o s:b s:o s:o s:o s:o s:o}", "format", 1, "blame",
        json_text(blame_word(conclusion->blame)), "kind", json_text(fault_word(conclusion->kind)),
        "launch", launch_json(conclusion), "summary", json_text(summary), "experiments",
        experiments_json(explanation->outcomes), "reproducer", json_text(explanation->reproducer),
        "unstable", conclusion->is_unstable, "differences",
        differences_json(conclusion->differences), "suspect", json_text(explanation->suspect),
        "reference", json_text(explanation->reference), "recording",
        json_text(recording_facts(explanation->recording)->path), "directory",
        json_text(explanation->directory));
    return json_render(arena, object);
}

const char *explanation_text(Arena *arena, const Explanation *explanation)
{
    Page page = {.arena = arena};
    Words summary = explanation->conclusion.summary;
    page_line(&page, "%s: %s", explanation_headline(explanation), summary.items[0]);
    for (size_t i = 1; i < summary.count; i++)
        page_line(&page, "%s", summary.items[i]);
    if (explanation->reproducer)
        page_line(&page, "%s: %s (%s)",
                  explanation->conclusion.reproducer_misses_fault
                      ? "The launch alone, without the fault"
                      : "Reproducer",
                  shown_path(arena, explanation->reproducer),
                  row_of_recording(explanation->recording)->reproducer_command);
    page_line(&page, "%s", "");
    page_line(&page, "Experiments:");
    FOR_EACH (each, explanation->outcomes)
        page_line(&page, "  %s: %s", each->name, each->outcome);
    page_line(&page, "Directory: %s", shown_path(arena, explanation->directory));
    return buffer_text(&page.text);
}
