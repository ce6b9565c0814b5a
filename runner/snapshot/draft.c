/* Puts the files of a CUDA reproducer together. */
#include "snapshot/draft.h"

#include "reproducer/c_text.h"
#include "reproducer/folder.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"
#include "cuda_reproducer_text.h"

#include <string.h>

void cuda_draft_add_file(CudaDraft *draft, const char *path, Bytes content)
{
    CudaFile *file = LIST_ADD(draft->arena, &draft->files);
    file->path = path;
    *LIST_ADD(draft->arena, &file->parts) = content;
}

static void add_text(CudaDraft *draft, const char *path, const char *text)
{
    cuda_draft_add_file(draft, path, (Bytes){(const unsigned char *)text, strlen(text)});
}

const char *cuda_draft_title(const CudaDraft *draft)
{
    const Snapshot *snapshot = &draft->reproducer->snapshot;
    return text_format(draft->arena, "launch %s (kernel %s)",
                       count_text(draft->arena, snapshot->launch), snapshot->kernel_title);
}

/* Only what the launch needs goes in, so that the program links with as old a driver as can be. */
static const char *program_text(const CudaDraft *draft)
{
    Arena *arena = draft->arena;
    Words parts = {0};
    words_format(
        arena, &parts,
        "/* Reproduces %s of a CUDA app. README says more.\n *\n *     %s\n *\n"
        " * It exits with 0 if the launch gives the expected values, 1 if not, and 2 if it "
        "could not try. */\n",
        c_comment(arena, cuda_draft_title(draft)), CUDA_REPRODUCER_COMMAND);
    words_extend(arena, &parts,
                 WORDS(arena, fixed_part(system_headers_h), fixed_part(value_rule_h),
                       fixed_part(tables_h), "/* ---- The app's launch ---- */\n",
                       buffer_text(&draft->tables), fixed_part(driver_h), fixed_part(common_h),
                       fixed_part(declarations_h), fixed_part(main_c), fixed_part(device_c)));
    if (draft->has_clusters)
        words_extend(arena, &parts,
                     WORDS(arena, fixed_part(cluster_driver_h), fixed_part(clusters_c)));
    if (draft->has_textures)
        words_extend(arena, &parts,
                     WORDS(arena, fixed_part(texture_driver_h), fixed_part(textures_c)));
    words_extend(arena, &parts,
                 WORDS(arena, fixed_part(addresses_c), fixed_part(pointers_c),
                       fixed_part(buffers_c), fixed_part(value_rule_c), fixed_part(common_c)));
    return words_join(arena, parts, "\n");
}

static int compare_places(const void *a, const void *b)
{
    const BufferState *first = a, *second = b;
    if (!first->module != !second->module)
        return first->module ? 1 : -1;
    return (first->address > second->address) - (first->address < second->address);
}

static bool write_files(const void *context, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    const CudaReproducer *reproducer = context;
    CudaDraft draft = {&scratch, reproducer,
                       .modules = snapshot_modules(&scratch, &reproducer->snapshot)};
    FOR_EACH (buffer, reproducer->snapshot.buffers)
        if (!buffer->module || modules_have(draft.modules, buffer->module->id))
            *LIST_ADD(&scratch, &draft.buffers) = *buffer;
    LIST_SORT(draft.buffers, compare_places);
    cuda_draft_tables(&draft);
    add_text(&draft, REPRODUCER_PROGRAM, program_text(&draft));
    add_text(&draft, "README", cuda_draft_readme(&draft));
    FOR_EACH (file, draft.files)
        if (!reproducer_write_file(folder, file->path, file->parts.items, file->parts.count, error))
            return false;
    return true;
}

bool cuda_reproducer_write(const CudaReproducer *reproducer, const char *folder, Error *error)
{
    return reproducer_write_folder(folder, write_files, reproducer, error);
}
