/* Writes a CUDA reproducer's README. */
#include "base/escape.h"
#include "reproducer/folder.h"
#include "reproducer/rules.h"
#include "snapshot/draft.h"

static const char running[] =
    "Running it\n"
    "\n"
    "    " CUDA_REPRODUCER_COMMAND "\n"
    "\n"
    "It needs a C compiler and NVIDIA's driver, but no CUDA Toolkit. If the linker finds no\n"
    "-lcuda, give it -l:libcuda.so.1 instead. The program prints the device and the first\n"
    "elements that differ. Its exit status is\n"
    "\n"
    "    0  if the launch gives the expected values\n"
    "    1  if it gives others, or crashes, hangs or gets an error\n"
    "    2  if it could not try, as when there is no device, the device lacks memory or\n"
    "       cannot run the code, or a file is missing\n"
    "\n"
    "    ./a.out --list                      lists the devices\n"
    "    ./a.out --device 1                  chooses one, by its number or part of its name\n"
    "    ./a.out --repeat 1000               makes and checks the launch 1000 times\n"
    "    gdb --args ./a.out --time-limit 0   runs it in one process, with no time limit\n"
    "    compute-sanitizer --padding 256 ./a.out --apart --time-limit 0\n"
    "                                        looks for accesses outside the buffers\n";

static const char compiling[] =
    "    ./a.out --ptx                       has the driver compile the kernel from its PTX\n";

static const char files[] =
    "Files\n"
    "\n"
    "    " REPRODUCER_PROGRAM "        the program; the launch is in the tables near its top\n"
    "    module-*           the app's code, unchanged, and its PTX if it has any\n"
    "    data/*.input       the pages of a buffer that are in use before the launch\n"
    "    data/*.expected    the pages that the launch should change\n"
    "\n"
    "A data file has a count, then that many pairs of an offset and a size, and then the bytes\n"
    "of those ranges. Each number has 64 bits.\n";

/* Gives false if it lists nothing. */
static bool add_outputs(const CudaDraft *draft, Buffer *readme, bool *is_exact)
{
    Arena *arena = draft->arena;
    const CudaReproducer *reproducer = draft->reproducer;
    size_t start = readme->count;
    FOR_EACH (buffer, draft->buffers) {
        uint64_t size = patches_size(patches_of_buffer(reproducer->snapshot.expected, buffer->id));
        const char *title =
            printable(arena, snapshot_buffer_title(arena, &reproducer->snapshot, buffer->id));
        ValueRule rule = rule_of_buffer(reproducer, buffer->id);
        if (!is_compared(reproducer, buffer->id)) {
            buffer_format(arena, readme, "    %s: not compared\n", title);
        } else if (size) {
            buffer_format(arena, readme, "    %s, %s of %s bytes: %s\n", title,
                          count_text(arena, size), count_text(arena, buffer->size),
                          rule_in_words(arena, &rule));
            *is_exact = *is_exact && rule.tolerance == 0 && !rule.any_order;
        }
    }
    return readme->count > start;
}

static void add_comparisons(const CudaDraft *draft, Buffer *readme)
{
    Arena *arena = draft->arena;
    const CudaReproducer *reproducer = draft->reproducer;
    bool is_exact = true;
    buffer_format(arena, readme, "What is compared\n\n");
    bool has_outputs = add_outputs(draft, readme, &is_exact);
    buffer_format(arena, readme, "    all %sbuffers and variables: unchanged\n\n",
                  has_outputs ? "the rest of the " : "");
    if (!is_exact)
        readme_paragraph(
            arena, readme,
            "Correct devices may round differently, and atomics may come in any order. "
            "The buffers' types are unknown, so a tolerance applies to each word that "
            "looks like a real number. It is relative to the value or to those around "
            "it. With --exact, every bit must be the same.");
    if (!is_exact && reproducer->steady_device)
        readme_paragraph(
            arena, readme,
            text_format(arena,
                        "On %s the launch always gave the same bytes. So on that model "
                        "the program is exact, unless it is told to compile the PTX.",
                        printable(arena, reproducer->steady_device)));
}

static void add_memory(const CudaDraft *draft, Buffer *readme)
{
    Arena *arena = draft->arena;
    unsigned char background = memory_background(draft->reproducer->snapshot.before);
    uint64_t size = 0;
    FOR_EACH (buffer, draft->buffers)
        size += buffer->size;
    readme_paragraph(
        arena, readme,
        text_format(arena, "The device needs room for %s bytes. %s", count_text(arena, size),
                    draft->reproducer->guard_bytes
                        ? "Each buffer lies between two guard zones. A write into one fails the "
                          "check, and a read from one gets a pattern. --apart leaves them out."
                        : "Buffers may hold pointers, so they are put at the addresses that they "
                          "had in the app. With --apart they go wherever the driver likes, and "
                          "each word that looks like a pointer is translated. A pointer to a "
                          "buffer's end then moves with the next buffer, "
                          "if that begins there, and a correct kernel may go wrong through that."));
    if (background)
        readme_paragraph(
            arena, readme,
            text_format(arena, "Bytes that the app never wrote hold 0x%02x.", background));
}

const char *cuda_draft_readme(const CudaDraft *draft)
{
    Arena *arena = draft->arena;
    const CudaReproducer *reproducer = draft->reproducer;
    const RecordingFacts *facts = reproducer->snapshot.facts;
    Buffer readme = {0};
    readme_paragraph(arena, &readme,
                     text_format(arena, "Reproducer for %s", cuda_draft_title(draft)));
    FOR_EACH (note, reproducer->notes)
        readme_paragraph(arena, &readme, *note);
    if (cuda_reproducer_lack(reproducer))
        readme_paragraph(arena, &readme, cuda_reproducer_lack(reproducer));
    readme_paragraph(arena, &readme,
                     text_format(arena, "boinc-replay recorded the app on %s (CUDA %s, driver %s).",
                                 facts->device, facts->platform_version, facts->driver_version));
    buffer_format(arena, &readme, "%s%s\n", running, draft->has_ptx ? compiling : "");
    add_memory(draft, &readme);
    if (reproducer->snapshot.has_expected)
        add_comparisons(draft, &readme);
    buffer_format(arena, &readme, "%s", files);
    return buffer_text(&readme);
}
