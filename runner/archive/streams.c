#include "archive/streams.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

static void free_archive(void *archive)
{
    archive_free(archive);
}

Archive *archive_in(Arena *arena, Archive *archive)
{
    if (!archive)
        out_of_memory();
    arena_on_release(arena, free_archive, archive);
    return archive;
}

/* Where libarchive was built without a filter, it would run a program in its place, and says so
 * with a warning. Each filter is therefore tried on a spare reader first. */
Archive *reader_with_filters(Arena *arena)
{
    static int (*const filters[])(Archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz, archive_read_support_filter_zstd};
    Archive *spare = archive_in(arena, archive_read_new());
    Archive *archive = archive_in(arena, archive_read_new());
    FOR_EACH_ROW (support, filters)
        if ((*support)(spare) == ARCHIVE_OK)
            (*support)(archive);
    return archive;
}

static void free_entry(void *entry)
{
    archive_entry_free(entry);
}

ArchiveEntry *new_file_entry(Arena *arena, const char *name, mode_t mode)
{
    ArchiveEntry *entry = archive_entry_new();
    if (!entry)
        out_of_memory();
    arena_on_release(arena, free_entry, entry);
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | mode);
    archive_entry_set_mtime(entry, time(NULL), 0);
    return entry;
}

int read_header(Archive *reader, ArchiveEntry **entry)
{
    int status = archive_read_next_header(reader, entry);
    return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

bool cannot_write_archive(Archive *writer, const char *path, Error *error)
{
    const char *reason =
        archive_errno(writer) > 0 ? strerror(archive_errno(writer)) : archive_error_string(writer);
    return FAIL(error, CAUSE_SYSTEM_ERROR, "cannot write %s: %s", path, reason ? reason : "?");
}

bool write_entry_from_file(Archive *writer, ArchiveEntry *entry, const char *from, const char *path,
                           Error *error)
{
    AUTO_CLOSE int source = open_regular(from);
    if (source < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot read %s", from);
    archive_entry_set_size(entry, file_stamp(from).size);
    int status = archive_write_header(writer, entry);
    char chunk[65536];
    ssize_t length = 0;
    while (status >= ARCHIVE_WARN && (length = read(source, chunk, sizeof chunk)) > 0) {
        if (archive_write_data(writer, chunk, (size_t)length) != length)
            status = ARCHIVE_FATAL;
        if (!check_interrupt(error))
            return false;
    }
    if (length < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot read %s", from);
    return status >= ARCHIVE_WARN || cannot_write_archive(writer, path, error);
}

locale_t unicode_names_begin(bool wanted)
{
    static locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(wanted ? unicode : LC_GLOBAL_LOCALE);
}

void unicode_names_end(const locale_t *before)
{
    uselocale(*before);
}
