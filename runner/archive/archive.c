#include "archive/archive.h"

#include "archive/streams.h"
#include "base/copy.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"

#include <string.h>

enum { MOST_ENTRIES = 100000 };

const char *packing_suffix(const char *path)
{
    static const struct {
        const char *suffix, *magic;
        size_t offset;
    } signatures[] = {
        {".gz", "\x1f\x8b\x08", 0},      {".zip", "PK\3\4", 0},
        {".zip", "PK\5\6", 0},           {".xz", "\3757zXZ", 0},
        {".zst", "\x28\xb5\x2f\xfd", 0}, {".7z", "7z\xbc\xaf\x27\x1c", 0},
        {".bz2", "1AY&SY", 4},           {".bz2", "\x17rE8P\x90", 4},
        {".tar", "ustar", 257},
    };
    SCOPED_ARENA(scratch);
    Buffer head = file_part(&scratch, path, 0, 512);
    FOR_EACH_ROW (signature, signatures) {
        /* A tar header pads its name with NUL bytes, which text that says "ustar" does not. */
        if (head.count > signature->offset &&
            starts_with(head.items + signature->offset, signature->magic) &&
            (!text_equal(signature->suffix, ".tar") || strlen(head.items) < head.count))
            return signature->suffix;
    }
    return NULL;
}

bool is_packed(const char *path)
{
    return packing_suffix(path) != NULL;
}

Packing packing_of(const char *path)
{
    const char *suffix = packing_suffix(path);
    return text_equal(suffix, ".gz")    ? PACKED_GZIP
           : text_equal(suffix, ".zip") ? PACKED_ZIP
                                        : NOT_PACKED;
}

static Archive *new_reader(Arena *arena, const char *path)
{
    Archive *archive = reader_with_filters(arena);
    archive_read_support_format_tar(archive);
    archive_read_support_format_7zip(archive);
    /* A zip is read through the list at its end, so that one which is cut short never passes as
     * complete. That reader does not recognise an empty zip, which needs the other one. */
    if (text_equal(file_head(arena, path, 4), "PK\5\6"))
        archive_read_support_format_zip_streamable(archive);
    else
        archive_read_support_format_zip_seekable(archive);
    return archive;
}

static int next_entry(Archive *archive, ArchiveEntry **entry)
{
    SCOPED_UNICODE_NAMES(true);
    return read_header(archive, entry);
}

static const char *entry_name(ArchiveEntry *entry)
{
    const char *name = archive_entry_pathname(entry);
    if (!name)
        name = archive_entry_pathname_utf8(entry);
    while (name && starts_with(name, "./"))
        name += 2;
    return name ? name : "";
}

typedef struct {
    Archive *archive;
    const char *path, *directory;
    int64_t bytes, limit;
} Unpacking;

static bool damaged(const Unpacking *unpacking, Error *error)
{
    const char *reason = archive_error_string(unpacking->archive);
    if (!archive_format(unpacking->archive) && packing_of(unpacking->path) == PACKED_ZIP)
        reason = "it is cut short: the list of files at its end is missing";
    return FAIL(error, CAUSE_BAD_INPUT, "cannot unpack %s: %s", unpacking->path,
                reason ? reason : "it is damaged");
}

static bool open_archive(Arena *arena, Unpacking *unpacking, Error *error)
{
    if (!is_file(unpacking->path))
        return FAIL(error, CAUSE_BAD_INPUT, "cannot unpack %s: it is not a file", unpacking->path);
    unpacking->archive = new_reader(arena, unpacking->path);
    return archive_read_open_filename(unpacking->archive, unpacking->path, 65536) == ARCHIVE_OK ||
           damaged(unpacking, error);
}

/* Checks the size that the header claims, so that a huge entry is refused before it is unpacked. */
static bool exceeds_limit(const Unpacking *unpacking, ArchiveEntry *entry)
{
    return archive_entry_size(entry) < 0 ||
           archive_entry_size(entry) > unpacking->limit - unpacking->bytes;
}

bool is_archive_file(const char *path)
{
    if (!is_packed(path))
        return false;
    if (matches_any(".zip|.7z|.tar", packing_suffix(path)))
        return true;
    SCOPED_ARENA(scratch);
    Unpacking reading = {.path = path, .limit = MOST_UNPACKED_BYTES};
    ArchiveEntry *entry;
    return open_archive(&scratch, &reading, IGNORED_ERROR) &&
           next_entry(reading.archive, &entry) == ARCHIVE_OK;
}

bool archive_may_hold(const char *path, const char *name)
{
    SCOPED_ARENA(scratch);
    Unpacking reading = {.path = path, .limit = MOST_UNPACKED_BYTES};
    if (!open_archive(&scratch, &reading, IGNORED_ERROR))
        return is_file(path) && matches_any(READABLE_ARCHIVE_NAMES, path);
    ArchiveEntry *entry;
    int status;
    while ((status = next_entry(reading.archive, &entry)) == ARCHIVE_OK &&
           !exceeds_limit(&reading, entry)) {
        reading.bytes += archive_entry_size(entry);
        const char *inner = entry_name(entry), *slash = strchr(inner, '/');
        if (text_equal(slash ? slash + 1 : inner, name))
            return true;
    }
    return status != ARCHIVE_EOF && matches_any(READABLE_ARCHIVE_NAMES, path);
}

bool archive_count_files(const char *path, const char *name, size_t *count, Error *error)
{
    SCOPED_ARENA(scratch);
    Unpacking reading = {.path = path, .limit = MOST_UNPACKED_BYTES};
    *count = 0;
    if (!open_archive(&scratch, &reading, error))
        return false;
    ArchiveEntry *entry;
    int status;
    while ((status = next_entry(reading.archive, &entry)) == ARCHIVE_OK) {
        if (exceeds_limit(&reading, entry))
            return unpacks_past_limit(path, reading.limit, error);
        reading.bytes += archive_entry_size(entry);
        const char *inner = entry_name(entry);
        *count += archive_entry_filetype(entry) != AE_IFDIR && !is_desktop_clutter(inner) &&
                  text_equal(path_name(inner), name);
        if (!check_interrupt(error))
            return false;
    }
    return status == ARCHIVE_EOF || damaged(&reading, error);
}

static bool unpack_data(Unpacking *unpacking, const char *target, mode_t mode, Error *error)
{
    AUTO_CLOSE int descriptor = file_create(target, mode, error);
    if (descriptor < 0)
        return false;
    char chunk[65536];
    la_ssize_t length;
    while ((length = archive_read_data(unpacking->archive, chunk, sizeof chunk)) > 0) {
        unpacking->bytes += length;
        if (unpacking->bytes > unpacking->limit)
            return unpacks_past_limit(unpacking->path, unpacking->limit, error);
        if (!write_all(descriptor, chunk, (size_t)length))
            return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", target);
        if (!check_interrupt(error))
            return false;
    }
    return length == 0 || damaged(unpacking, error);
}

static bool unpack_entry(Unpacking *unpacking, ArchiveEntry *entry, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *name = entry_name(entry);
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return true;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) ||
        !path_stays_inside(name))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s: the entry \"%s\" is refused: only plain files inside the archive's own "
                    "folder are unpacked",
                    unpacking->path, name);
    if (exceeds_limit(unpacking, entry))
        return unpacks_past_limit(unpacking->path, unpacking->limit, error);
    const char *target = path_join(&scratch, unpacking->directory, name);
    return make_parent_directories(target, 0777, error) &&
           unpack_data(unpacking, target, archive_entry_perm(entry) & S_IXUSR ? 0755 : 0644, error);
}

bool archive_unpack_within(const char *path, const char *directory, int64_t limit, Error *error)
{
    SCOPED_ARENA(scratch);
    Unpacking unpacking = {.path = path, .directory = directory, .limit = limit};
    if (!open_archive(&scratch, &unpacking, error))
        return false;
    ArchiveEntry *entry;
    int status;
    for (int count = 1; (status = next_entry(unpacking.archive, &entry)) == ARCHIVE_OK; count++) {
        if (count > MOST_ENTRIES)
            return FAIL(error, CAUSE_BAD_INPUT, "%s has more than the limit of %d entries", path,
                        MOST_ENTRIES);
        if (!unpack_entry(&unpacking, entry, error))
            return false;
    }
    return status == ARCHIVE_EOF || damaged(&unpacking, error);
}

bool archive_unpack(const char *path, const char *directory, Error *error)
{
    return archive_unpack_within(path, directory, MOST_UNPACKED_BYTES, error);
}
