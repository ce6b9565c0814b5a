/* Writes archives. They name no user, so they say nothing of who made them. */
#include "archive/archive.h"
#include "archive/streams.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"

#include <unistd.h>

static bool pack_file(Archive *writer, const char *from, const char *name, const char *path,
                      Error *error)
{
    SCOPED_ARENA(scratch);
    ArchiveEntry *entry = new_file_entry(&scratch, name, access(from, X_OK) == 0 ? 0755 : 0644);
    return write_entry_from_file(writer, entry, from, path, error);
}

bool archive_pack(const char *folder, const char *like, const char *path, Error *error)
{
    AUTO_CLOSE int target = file_create(path, 0666, error);
    if (target < 0)
        return false;
    SCOPED_ARENA(scratch); /* Freeing the writer flushes it, so `target` must be closed later. */
    Archive *writer = archive_in(&scratch, archive_write_new());
    if (ends_with(like, ".zip"))
        archive_write_set_format_zip(writer);
    else
        archive_write_set_format_gnutar(writer); /* which takes names as bytes */
    if (!matches_any("*.zip|*.tar", like))
        archive_write_add_filter_gzip(writer);
    if (archive_write_open_fd(writer, target) != ARCHIVE_OK)
        return cannot_write_archive(writer, like, error);
    Words names = tree_names(&scratch, folder);
    for (int pass = 0; pass < 2; pass++) /* descriptions first, since a reader looks for them */
        FOR_EACH (name, names)
            if (ends_with(*name, ".xml") == !pass &&
                !pack_file(writer, path_join(&scratch, folder, *name), *name, like, error))
                return false;
    return archive_write_close(writer) == ARCHIVE_OK || cannot_write_archive(writer, like, error);
}
