#include "task/folding_directory.h"

#include "base/path.h"

const char *folding_directory_at(Arena *arena, const char *path)
{
    if (text_equal(path_name(path), CLIENT_DATABASE) && is_file(path))
        return path_directory(arena, path);
    return path_exists(path_join(arena, path, CLIENT_DATABASE)) &&
                   !path_exists(path_join(arena, path, "client_state.xml"))
               ? path
               : NULL;
}

/* A work folder may be a link to another disk, so the path is first taken as it was typed. */
const char *directory_above_work(Arena *arena, const char *folder)
{
    FOR_EACH (path, WORDS(arena, path_absolute(arena, folder), path_real(arena, folder))) {
        const char *work = path_directory(arena, *path);
        if (text_equal(path_name(work), "work") && !matches_any(".|..", path_name(*path)))
            return path_directory(arena, work);
    }
    return NULL;
}

bool folding_rows_of_copy(Arena *arena, const DatabaseCopy *copy, DatabaseRows *rows, Error *error)
{
    Words tables = WORDS(arena, "config", "groups", "cores", "units", "wu_log");
    if (!database_rows(arena, copy, tables, rows, error))
        return false;
    /* A client stores its key at its first start. */
    return rows->count || FAIL(error, CAUSE_BAD_INPUT,
                               "%s holds nothing of a Folding@home v8 client; if it is a copy, "
                               "copy " CLIENT_DATABASE WAL_ENDING " too",
                               copy->path);
}

bool folding_rows_read(Arena *arena, const char *directory, DatabaseRows *rows, Error *error)
{
    SCOPED_ARENA(scratch);
    DatabaseCopy copy;
    return database_copy(&scratch, path_join(&scratch, directory, CLIENT_DATABASE), &copy, error) &&
           folding_rows_of_copy(arena, &copy, rows, error);
}
