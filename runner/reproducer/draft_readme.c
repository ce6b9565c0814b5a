/* Writes a reproducer's README. It is plain text, so nothing of an app's can become markup. */
#include "base/escape.h"
#include "reproducer/draft.h"

static const char running[] =
    "Running it\n"
    "\n"
    "    " REPRODUCER_COMMAND "\n"
    "\n"
    "It needs a C compiler, OpenCL's headers and an OpenCL loader. It prints the device and\n"
    "the first elements that differ. Its exit status is\n"
    "\n"
    "    0  if the call gives the expected values\n"
    "    1  if it gives others, or crashes, hangs, fails to build or gets an API error\n"
    "    2  if it could not try, as when there is no device or a file is missing\n"
    "\n"
    "It takes the first GPU that the loader offers, or else the first other device.\n"
    "\n"
    "    ./a.out --list                      lists the devices\n"
    "    ./a.out --platform 1 --device 0     chooses one, by numbers or by parts of names\n"
    "    OCL_ICD_VENDORS=FOLDER ./a.out      uses only the drivers of that folder's .icd files\n"
    "    ./a.out --options -cl-opt-disable   adds build options\n"
    "    ./a.out --repeat 1000               makes and checks the call 1000 times\n"
    "    gdb --args ./a.out --time-limit 0   runs it in one process, with no time limit\n"
    "    oclgrind --check-api --data-races --uninitialized ./a.out --bare --time-limit 0\n"
    "                                        looks for undefined behaviour in the kernel\n"
    "\n";

static void add_comparisons(Arena *arena, Buffer *readme, const Reproducer *reproducer)
{
    bool is_exact = true, has_unwritten = false;
    buffer_format(arena, readme, "What is compared\n\n");
    for (size_t i = 0; i < reproducer->checks.count; i++) {
        const BufferCheck *check = &reproducer->checks.items[i];
        buffer_format(arena, readme, "    %s, %s bytes: %s\n",
                      printable(arena, excerpt_buffer_title(arena, &reproducer->excerpt, i)),
                      count_text(arena, reproducer->excerpt.buffers.items[i].before.size),
                      check->is_not_compared ? "not compared" : rule_in_words(arena, &check->rule));
        is_exact = is_exact && check->rule.tolerance == 0 && !check->rule.any_order;
        has_unwritten = has_unwritten || check->unwritten.size;
    }
    buffer_format(arena, readme, "\n");
    if (!is_exact)
        readme_paragraph(
            arena, readme,
            "Correct drivers may round differently, and atomics may come in any order. A "
            "tolerance is relative to the value or to those around it. With --exact, "
            "every bit must be the same.");
    if (reproducer->guard_bytes)
        readme_paragraph(
            arena, readme,
            "Each buffer lies between two guard zones. A write into one fails the check, "
            "and a read from one gets a pattern. --zeros puts zeros there instead.");
    if (has_unwritten || reproducer->excerpt.has_leftovers)
        readme_paragraph(
            arena, readme,
            "Bytes that the app never wrote hold a pattern, and the expected values are "
            "those that come out if they hold zeros. --zeros shows that.");
}

static void add_files(Arena *arena, Buffer *readme, const Draft *draft)
{
    static const struct {
        const char *patterns, *name, *about;
    } kinds[] = {
        {"kernel*.cl", "kernel*.cl", "the app's source, unchanged"},
        {"kernel*.bin", "kernel*.bin", "the app's binary, which only its own driver may accept"},
        {"leftovers.cl", "leftovers.cl",
         "a kernel that fills local and private memory; not the app's"},
        {"include*", "include*/", "the files that the source includes"},
        {"headers*", "headers*/", "the header programs"},
        {"data/*.input", "data/*.input",
         "a buffer before the call; zeros follow where the file ends"},
        {"data/*.expected", "data/*.expected",
         "a buffer after it; one without a file must not change"},
        {"data/*.unwritten", "data/*.unwritten", "not 0 at each byte that the app never wrote"},
        {"data/host", "data/host", "the data that the call is given"},
    };
    buffer_format(arena, readme, "Files\n\n    %-18s the program; the call is near its top\n",
                  REPRODUCER_PROGRAM);
    FOR_EACH_ROW (kind, kinds) {
        bool is_there = false;
        FOR_EACH (file, draft->files)
            is_there = is_there || matches_any(kind->patterns, file->path);
        if (is_there)
            buffer_format(arena, readme, "    %-18s %s\n", kind->name, kind->about);
    }
}

const char *draft_readme(const Draft *draft)
{
    Arena *arena = draft->arena;
    const Reproducer *reproducer = draft->reproducer;
    const RecordingFacts *facts = reproducer->excerpt.facts;
    Buffer readme = {0};
    readme_paragraph(
        arena, &readme,
        text_format(arena, "Reproducer for %s", excerpt_title(arena, &reproducer->excerpt)));
    FOR_EACH (note, reproducer->notes)
        readme_paragraph(arena, &readme, *note);
    if (facts)
        readme_paragraph(arena, &readme,
                         text_format(arena, "boinc-replay recorded the app on %s (%s, driver %s).",
                                     facts->device, facts->platform, facts->driver_version));
    buffer_format(arena, &readme, "%s", running);
    if (reproducer->checks.count)
        add_comparisons(arena, &readme, reproducer);
    add_files(arena, &readme, draft);
    return buffer_text(&readme);
}
