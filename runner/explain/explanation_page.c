/* Writes an explanation as an HTML page, with its experiments, values and launches. */
#include "base/escape.h"
#include "explain/api_row.h"
#include "explain/explain.h"
#include "recording/walk.h"
#include "report/html.h"

/* The table of launches shows this many on each side of the one that goes wrong. */
enum { LAUNCHES_AROUND = 10, MOST_KERNELS = 500 };

static void begin_table(FILE *file, const char *id, Words headings)
{
    fprintf(file, "<div class=\"wide\"><table id=\"%s\">\n<thead><tr>", id);
    FOR_EACH (heading, headings)
        write_element(file, "th", NULL, *heading);
    fputs("</tr></thead>\n<tbody>\n", file);
}

static void write_cells(FILE *file, const char *class_name, Words cells)
{
    fputs("<tr>", file);
    FOR_EACH (cell, cells)
        write_element(file, "td", class_name, *cell);
    fputs("</tr>\n", file);
}

static void end_table(FILE *file)
{
    fputs("</tbody></table></div>\n", file);
}

static void write_values(FILE *file, const Explanation *explanation)
{
    SCOPED_ARENA(arena);
    if (explanation->conclusion.differences.count)
        write_element(file, "h2", NULL, "Differing values");
    unsigned number = 0;
    FOR_EACH (each, explanation->conclusion.differences) {
        write_element(file, "h3", NULL, each->buffer);
        write_element(file, "p", "note", value_difference_text(&arena, &each->difference));
        begin_table(file, text_format(&arena, "values-%u", ++number),
                    WORDS(&arena, "Element", "Expected", explanation->suspect));
        FOR_EACH (value, each->difference.values)
            write_cells(
                file, "code",
                WORDS(&arena, count_text(&arena, value->element), value->expected, value->actual));
        end_table(file);
    }
}

static void write_experiments(FILE *file, ExperimentOutcomes outcomes)
{
    SCOPED_ARENA(arena);
    write_element(file, "h2", NULL, "Experiments");
    begin_table(file, "experiments", WORDS(&arena, "Experiment", "Outcome"));
    FOR_EACH (each, outcomes)
        write_cells(file, NULL, WORDS(&arena, each->name, each->outcome));
    end_table(file);
}

static const char *sizes_text(Arena *arena, const uint64_t sizes[3], uint64_t dimensions)
{
    Words words = {0};
    for (uint64_t i = 0; i < dimensions && i < 3; i++)
        words_add(arena, &words, count_text(arena, sizes[i]));
    return sizes[0] ? words_join(arena, words, " x ") : "any";
}

typedef struct {
    const char *name;
    uint64_t count, first, last;
} KernelUse;

typedef struct {
    Index by_name;
    LIST(const KernelUse *) in_order;
} KernelUses;

static void count_launch(Arena *arena, KernelUses *uses, const char *kernel, uint64_t launch)
{
    KernelUse *use = (KernelUse *)index_find(&uses->by_name, kernel);
    if (!use && uses->in_order.count < MOST_KERNELS) {
        *LIST_ADD(arena, &uses->in_order) = use = arena_alloc(arena, sizeof *use);
        *use = (KernelUse){.name = text_copy(arena, kernel), .first = launch};
        index_add(arena, &uses->by_name, use->name, use);
    }
    if (use) {
        use->count++;
        use->last = launch;
    }
}

static void write_kernels(FILE *file, const KernelUses *uses, const char *named)
{
    SCOPED_ARENA(arena);
    write_element(file, "h2", NULL, "Kernels");
    begin_table(file, "kernels", WORDS(&arena, "Kernel", "Launches", "First", "Last"));
    FOR_EACH (use, uses->in_order)
        write_cells(file, text_equal((*use)->name, named) ? "fail" : NULL,
                    WORDS(&arena, (*use)->name, count_text(&arena, (*use)->count),
                          count_text(&arena, (*use)->first), count_text(&arena, (*use)->last)));
    end_table(file);
}

static void write_launches(FILE *file, const Explanation *explanation)
{
    SCOPED_ARENA(arena);
    const Conclusion *conclusion = &explanation->conclusion;
    const RecordingFacts *facts = recording_facts(explanation->recording);
    uint64_t middle =
        conclusion->launch ? conclusion->launch : facts->first_launch + LAUNCHES_AROUND;
    KernelUses uses = {0};
    write_element(file, "h2", NULL, "Launches");
    write_element(file, "p", "note",
                  text_format(&arena, "Launches %s to %s were recorded on %s (%s). These are %s.",
                              count_text(&arena, facts->first_launch),
                              count_text(&arena, facts->last_launch), facts->device,
                              facts->platform,
                              conclusion->launch ? "around the one that is named" : "the first"));
    const ApiRow *row = row_of_recording(explanation->recording);
    begin_table(file, "launches", WORDS(&arena, "Launch", "Kernel", row->threads, row->in_a_group));
    Walk walk = walk_begin(&arena, explanation->recording);
    for (const Entry *entry; (entry = walk_next(&walk));) {
        const char *kernel = walk_kernel_title(&walk);
        const WorkRange *range = &entry->fields.range;
        if (kernel)
            count_launch(&arena, &uses, kernel, entry->launch);
        if (kernel && entry->launch + LAUNCHES_AROUND >= middle &&
            entry->launch <= middle + LAUNCHES_AROUND)
            write_cells(file, entry->launch == conclusion->launch ? "fail" : NULL,
                        WORDS(&arena, count_text(&arena, entry->launch), kernel,
                              sizes_text(&arena, range->global, range->dimensions),
                              sizes_text(&arena, range->local, range->dimensions)));
    }
    end_table(file);
    write_kernels(file, &uses, conclusion->kernel);
}

void write_explanation_page(FILE *file, const void *content)
{
    SCOPED_ARENA(arena);
    const Explanation *explanation = content;
    const Conclusion *conclusion = &explanation->conclusion;
    const char *style = conclusion->blame ? "fail" : conclusion->is_harmless ? "pass" : "warning";
    begin_page(file, explanation_headline(explanation), style,
               conclusion->kind ? fault_word(conclusion->kind) : explanation->suspect);
    FOR_EACH (line, conclusion->summary)
        write_element(file, "p", line == conclusion->summary.items ? "lead" : NULL, *line);
    if (explanation->reproducer && !conclusion->reproducer_misses_fault)
        write_element(file, "pre", NULL,
                      text_format(&arena, "cd %s && %s",
                                  shell_quote(&arena, explanation->reproducer),
                                  row_of_recording(explanation->recording)->reproducer_command));
    write_values(file, explanation);
    write_experiments(file, explanation->outcomes);
    write_launches(file, explanation);
    end_page(file);
}
