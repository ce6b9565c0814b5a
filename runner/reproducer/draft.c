/* Puts the files of an OpenCL reproducer together. */
#include "reproducer/draft.h"

#include "reproducer/c_text.h"
#include "reproducer/excerpt_recording.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"
#include "reproducer_text.h"

#include <string.h>

const char *const leftovers_source = leftovers_cl;

void draft_add_file(Draft *draft, const char *path, Bytes content)
{
    *LIST_ADD(draft->arena, &draft->files) = (DraftFile){path, content};
}

void draft_add_text(Draft *draft, const char *path, const char *text)
{
    draft_add_file(draft, path, (Bytes){(const unsigned char *)text, strlen(text)});
}

static const char *program_text(Draft *draft)
{
    Arena *arena = draft->arena;
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    draft_call(draft);
    Words parts = {0};
    words_format(arena, &parts,
                 "/* Reproduces %s of an OpenCL app. README says more.\n *\n *     %s\n *\n"
                 " * It exits with 0 if the call gives the expected values, 1 if not, and 2 if it "
                 "could not try. */\n",
                 c_comment(arena, excerpt_title(arena, excerpt)), REPRODUCER_COMMAND);
    words_extend(arena, &parts,
                 WORDS(arena, fixed_part(system_headers_h), fixed_part(value_rule_h),
                       fixed_part(common_h), fixed_part(declarations_h),
                       "/* ---- The app's call ---- */\n", buffer_text(&draft->code),
                       fixed_part(main_c), fixed_part(device_c)));
    if (excerpt->has_leftovers)
        words_add(arena, &parts, fixed_part(leftovers_c));
    if (excerpt->program)
        words_add(arena, &parts, fixed_part(programs_c));
    words_extend(arena, &parts,
                 WORDS(arena, fixed_part(buffers_c), fixed_part(value_rule_c),
                       fixed_part(support_c), fixed_part(common_c)));
    return words_join(arena, parts, "\n");
}

static bool write_files(const void *reproducer, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    Draft draft = {.arena = &scratch, .reproducer = reproducer};
    draft_add_text(&draft, REPRODUCER_PROGRAM, program_text(&draft));
    draft_add_text(&draft, "README", draft_readme(&draft));
    FOR_EACH (file, draft.files)
        if (!reproducer_write_file(folder, file->path, &file->content, 1, error))
            return false;
    return true;
}

bool reproducer_write(const Reproducer *reproducer, const char *folder, Error *error)
{
    return reproducer_write_folder(folder, write_files, reproducer, error);
}
