/* Puts a reproducer's files together, and writes its folder. */
#include "base/file.h"
#include "base/interrupt.h"
#include "base/ownership.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "reproducer/c_text.h"
#include "reproducer/draft.h"
#include "reproducer/excerpt_recording.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"
#include "reproducer_text.h"

#include <string.h>

static const DirectoryKind reproducer_kind = {.name = "reproducer"};

const char *const leftovers_source = leftovers_cl;

void draft_add_file(Draft *draft, const char *path, Bytes content)
{
    *LIST_ADD(draft->arena, &draft->files) = (DraftFile){path, content};
}

void draft_add_text(Draft *draft, const char *path, const char *text)
{
    draft_add_file(draft, path, (Bytes){(const unsigned char *)text, strlen(text)});
}

static const char *after_lines_with(const char *text, const char *start)
{
    while (*text == '\n' || starts_with(text, start))
        text = strchr(text, '\n') + 1;
    return text;
}

/* Gives a file of the fixed text without the lines that only make it compile by itself. */
static const char *fixed_part(const char *file)
{
    static const char once[] = "#pragma once\n";
    const char *header_start = strstr(file, once);
    return after_lines_with(header_start ? header_start + strlen(once) : file, "#include ");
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
                       fixed_part(declarations_h), "/* ---- The app's call ---- */\n",
                       buffer_text(&draft->code), fixed_part(main_c), fixed_part(device_c)));
    if (excerpt->has_leftovers)
        words_add(arena, &parts, fixed_part(leftovers_c));
    if (excerpt->program)
        words_add(arena, &parts, fixed_part(programs_c));
    words_extend(
        arena, &parts,
        WORDS(arena, fixed_part(buffers_c), fixed_part(value_rule_c), fixed_part(support_c)));
    return words_join(arena, parts, "\n");
}

static bool write_file(const char *folder, const DraftFile *file, Error *error)
{
    SCOPED_ARENA(scratch);
    if (!path_stays_inside(file->path))
        return FAIL(error, CAUSE_BAD_INPUT, "cannot write %s: it lies outside the reproducer",
                    file->path);
    const char *path = path_join(&scratch, folder, file->path);
    if (!check_interrupt(error) || !make_parent_directories(path, 0777, error))
        return false;
    AUTO_CLOSE int descriptor = file_create(path, 0666, error);
    return descriptor >= 0 && (write_all(descriptor, file->content.start, file->content.size) ||
                               FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path));
}

static bool write_files(const Reproducer *reproducer, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    Draft draft = {.arena = &scratch, .reproducer = reproducer};
    draft_add_text(&draft, REPRODUCER_PROGRAM, program_text(&draft));
    draft_add_text(&draft, "README", draft_readme(&draft));
    FOR_EACH (file, draft.files)
        if (!write_file(folder, file, error))
            return false;
    return true;
}

/* The program comes last in the order of the names, so a folder that has it is complete. */
static bool move_entries(const char *from, const char *to, Error *error)
{
    SCOPED_ARENA(scratch);
    Words moved = {0};
    FOR_EACH (name, directory_names(&scratch, from)) {
        const char *target = path_join(&scratch, to, *name);
        if (!move_path(path_join(&scratch, from, *name), target, MOVE_TO_NEW_NAME, error)) {
            FOR_EACH (path, moved)
                remove_tree(*path);
            return false;
        }
        words_add(&scratch, &moved, target);
    }
    return true;
}

bool reproducer_check_folder(const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_CLOSE int lock = -1;
    if (!path_exists(folder))
        return true;
    if (!directory_claim(folder, &reproducer_kind, &lock, error))
        return false;
    remove_file(path_join(&scratch, folder, MARK_FILE));
    return true;
}

/* A folder that exists is kept, since it may be a mount point or someone's working directory. */
bool reproducer_write(const Reproducer *reproducer, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *temporary = NULL;
    bool exists = path_exists(folder);
    if (!reproducer_check_folder(folder, error) || !make_parent_directories(folder, 0777, error) ||
        !make_temporary_directory(&scratch, exists ? folder : path_directory(&scratch, folder),
                                  &temporary, error))
        return false;
    const char *whole = path_join(&scratch, temporary, "reproducer");
    return write_files(reproducer, whole, error) &&
           (exists ? move_entries(whole, folder, error)
                   : move_path(whole, folder, MOVE_TO_NEW_NAME, error));
}
