#include "bundle/saved_recording.h"

#include "archive/archive.h"
#include "base/path.h"
#include "base/temporary.h"
#include "recording/format.h"

bool unpack_recording(Arena *arena, const char **path, const char **unpacked, Error *error)
{
    if (!is_file(*path) || !(is_archive_file(*path) || matches_any(READABLE_ARCHIVE_NAMES, *path)))
        return true;
    if (!make_temporary_directory(arena, NULL, unpacked, error) ||
        !archive_unpack(*path, *unpacked, error))
        return false;
    Words found = {0};
    FOR_EACH (name, tree_names(arena, *unpacked))
        if (text_equal(path_name(*name), MANIFEST_FILE) && !is_desktop_clutter(*name))
            words_add(arena, &found, path_directory(arena, *name));
    if (!found.count)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s holds no recording; capture a run that was made with --record", *path);
    if (found.count > 1)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s holds several recordings, such as %s and %s; unpack it, and name one",
                    *path, found.items[0], found.items[1]);
    *path = path_join(arena, *unpacked, found.items[0]);
    return true;
}
