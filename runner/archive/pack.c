/* Writes archives. Their entries have no owner, so they do not reveal who made them. */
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

bool archive_pack(const char *folder, const char *final_name, const char *path, Error *error)
{
    AUTO_CLOSE int target = file_create(path, 0666, error);
    if (target < 0)
        return false;
    SCOPED_ARENA(scratch); /* Freeing the writer flushes it, so `target` must be closed later. */
    Archive *writer = archive_in(&scratch, archive_write_new());
    if (ends_with(final_name, ".zip"))
        archive_write_set_format_zip(writer);
    else
        archive_write_set_format_gnutar(writer); /* This format stores names as plain bytes. */
    if (!matches_any("*.zip|*.tar", final_name))
        archive_write_add_filter_gzip(writer);
    if (archive_write_open_fd(writer, target) != ARCHIVE_OK)
        return cannot_write_archive(writer, final_name, error);
    Words names = tree_names(&scratch, folder);
    /* The XML files go first, so that a reader finds task.xml without unpacking the rest. */
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (name, names)
            if (ends_with(*name, ".xml") == !pass &&
                !pack_file(writer, path_join(&scratch, folder, *name), *name, final_name, error))
                return false;
    return archive_write_close(writer) == ARCHIVE_OK ||
           cannot_write_archive(writer, final_name, error);
}
