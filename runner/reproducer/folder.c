#include "reproducer/folder.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/ownership.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"

#include <string.h>

enum { LINE_LENGTH = 88 };

static const DirectoryKind reproducer_kind = {.name = "reproducer"};

static const char *after_lines_with(const char *text, const char *start)
{
    while (*text == '\n' || starts_with(text, start))
        text = strchr(text, '\n') + 1;
    return text;
}

const char *fixed_part(const char *file)
{
    static const char once[] = "#pragma once\n";
    const char *header_start = strstr(file, once);
    return after_lines_with(header_start ? header_start + strlen(once) : file, "#include ");
}

void readme_paragraph(Arena *arena, Buffer *readme, const char *text)
{
    size_t column = 0;
    FOR_EACH (word, text_split(arena, printable(arena, text), " ")) {
        bool breaks = column && column + 1 + strlen(*word) > LINE_LENGTH;
        buffer_format(arena, readme, "%s%s", breaks ? "\n" : column ? " " : "", *word);
        column = (breaks || !column ? 0 : column + 1) + strlen(*word);
    }
    buffer_format(arena, readme, "\n\n");
}

bool reproducer_write_file(const char *folder, const char *name, const Bytes *parts, size_t count,
                           Error *error)
{
    SCOPED_ARENA(scratch);
    if (!path_stays_inside(name))
        return FAIL(error, CAUSE_BAD_INPUT, "cannot write %s: it lies outside the reproducer",
                    name);
    const char *path = path_join(&scratch, folder, name);
    if (!check_interrupt(error) || !make_parent_directories(path, 0777, error))
        return false;
    AUTO_CLOSE int descriptor = file_create(path, 0666, error);
    for (size_t i = 0; descriptor >= 0 && i < count; i++)
        if (!write_all(descriptor, parts[i].start, parts[i].size))
            return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
    return descriptor >= 0;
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
bool reproducer_write_folder(const char *folder, WriteFiles *write_files, const void *context,
                             Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *temporary = NULL;
    bool exists = path_exists(folder);
    if (!reproducer_check_folder(folder, error) || !make_parent_directories(folder, 0777, error) ||
        !make_temporary_directory(&scratch, exists ? folder : path_directory(&scratch, folder),
                                  &temporary, error))
        return false;
    const char *whole = path_join(&scratch, temporary, "reproducer");
    return write_files(context, whole, error) &&
           (exists ? move_entries(whole, folder, error)
                   : move_path(whole, folder, MOVE_TO_NEW_NAME, error));
}
