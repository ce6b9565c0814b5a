#include "archive/rewrite.h"

#include "archive/archive.h"
#include "archive/streams.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"

#include <string.h>
#include <unistd.h>

/* Each entry counts as at least this much, so that millions of empty ones reach the limit too. */
enum { ENTRY_BYTES = 4096 };

typedef struct {
    const char *name;
    int (*read)(Archive *);
    int (*write)(Archive *);
    bool is_filter; /* A filter compresses a single file, which has no name. */
} Format;

static int read_tars(Archive *archive)
{
    archive_read_support_format_tar(archive);
    return archive_read_set_options(archive, "tar:read_concatenated_archives");
}

static const Format formats[] = {
    {".gz", archive_read_support_filter_gzip, archive_write_add_filter_gzip, true},
    {".bz2", archive_read_support_filter_bzip2, archive_write_add_filter_bzip2, true},
    {".xz", archive_read_support_filter_xz, archive_write_add_filter_xz, true},
    {".zst", archive_read_support_filter_zstd, archive_write_add_filter_zstd, true},
    {".lz4", archive_read_support_filter_lz4, archive_write_add_filter_lz4, true},
    {".lz", archive_read_support_filter_lzip, archive_write_add_filter_lzip, true},
    {".lzma", archive_read_support_filter_lzma, archive_write_add_filter_lzma, true},
    {".tar", read_tars, archive_write_set_format_gnutar, false},
    {".zip", archive_read_support_format_zip, archive_write_set_format_zip, false},
    {".7z", archive_read_support_format_7zip, archive_write_set_format_7zip, false},
    /* This is a zip after a program that unpacks or runs it. Rewriting would lose the program. */
    {"zip at the end", archive_read_support_format_zip_seekable, NULL, false},
    {"other", NULL, NULL, false},
};

/* No work unit comes in these forms, but an app may write them. */
static const struct {
    const char *format, *start;
    size_t size;
} rare_signatures[] = {
    {".zst", "\x50\x2a\x4d\x18", 4}, /* Files from pzstd begin so. */
    {".lz4", "\x04\x22\x4d\x18", 4},
    {".lz", "LZIP\x01", 5},
    {".lzma", "\x5d\x00\x00\x80\x00\xff\xff\xff\xff", 9},
    {"other", "Rar!\x1a\x07", 6},
    {"other", "MSCF\x00\x00\x00\x00", 8},
    {"other", "\x1f\x9d\x90", 3},
};

static const char *format_name(const char *path)
{
    enum { ZIP_END_BYTES = 22 };
    SCOPED_ARENA(scratch);
    const char *suffix = packing_suffix(path);
    if (suffix)
        return suffix;
    Buffer head = file_part(&scratch, path, 0, 16);
    FOR_EACH_ROW (signature, rare_signatures)
        if (head.count >= signature->size &&
            memcmp(head.items, signature->start, signature->size) == 0)
            return signature->format;
    int64_t end = file_stamp(path).size - ZIP_END_BYTES;
    return end > 0 && starts_with(file_part(&scratch, path, end, 4).items, "PK\5\6")
               ? "zip at the end"
               : NULL;
}

bool has_packed_content(const char *path)
{
    return format_name(path);
}

typedef struct {
    Rewrite *rewrite;
    const char *path, *folder;
    const Format *format;
    bool differs;
} Job;

static const char damaged[] = "it is damaged, or packed by a rare method";

/* A warning from `read` means that libarchive would run a program in place of a missing library. */
static Archive *open_reader(Arena *arena, const Job *job)
{
    Archive *reader = archive_in(arena, archive_read_new());
    if (job->format->is_filter) {
        archive_read_support_format_raw(reader);
        archive_read_support_format_empty(reader);
    }
    if (!job->format->read || job->format->read(reader) != ARCHIVE_OK)
        job->rewrite->read_problem = "its format cannot be unpacked";
    else if (archive_read_open_filename(reader, job->path, 65536) != ARCHIVE_OK)
        job->rewrite->read_problem = damaged;
    return reader;
}

static const char *entry_file(Arena *arena, const Job *job, size_t index)
{
    return text_format(arena, "%s/%zu", job->folder, index);
}

static void rename_entry(Job *job, ArchiveEntry *entry)
{
    static const struct {
        const char *(*get)(ArchiveEntry *);
        void (*set)(ArchiveEntry *, const char *);
    } names[] = {{archive_entry_pathname, archive_entry_copy_pathname},
                 {archive_entry_symlink, archive_entry_copy_symlink},
                 {archive_entry_hardlink, archive_entry_copy_hardlink}};
    SCOPED_ARENA(scratch);
    FOR_EACH_ROW (name, names) {
        const char *old = name->get(entry);
        const char *fresh =
            old ? job->rewrite->edit_name(job->rewrite->context, &scratch, old) : NULL;
        job->differs |= fresh != old;
        if (fresh != old)
            name->set(entry, fresh);
    }
}

static bool extract(const Job *job, Archive *reader, ArchiveEntry *entry, const char *target,
                    Error *error)
{
    AUTO_CLOSE int descriptor = file_create(target, 0600, error);
    if (descriptor < 0)
        return false;
    int64_t *left = job->rewrite->bytes_left;
    char chunk[65536];
    la_ssize_t length = 0;
    for (*left -= ENTRY_BYTES; *left > 0; *left -= length) {
        length = archive_read_data(reader, chunk, sizeof chunk);
        if (length <= 0)
            break;
        if (!write_all(descriptor, chunk, (size_t)length))
            return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", target);
        if (!check_interrupt(error))
            return false;
    }
    if (length < 0)
        job->rewrite->read_problem =
            archive_entry_is_encrypted(entry) ? "it is encrypted" : damaged;
    else if (*left <= 0)
        job->rewrite->read_problem = "it unpacks to more than the limit";
    return true;
}

/* Unpacks each entry and lets `edit` change it. Only the changed entries stay in the folder, each
 * named by its number. */
static bool edit_entries(Job *job, Error *error)
{
    Rewrite *rewrite = job->rewrite;
    SCOPED_ARENA(arena);
    Archive *reader = open_reader(&arena, job);
    ArchiveEntry *entry;
    int status = rewrite->read_problem ? ARCHIVE_EOF : read_header(reader, &entry);
    for (size_t index = 0; status == ARCHIVE_OK; index++) {
        SCOPED_ARENA(scratch);
        const char *path = entry_file(&scratch, job, index);
        bool changed = false;
        if (!job->format->is_filter)
            rename_entry(job, entry);
        if (!extract(job, reader, entry, path, error) ||
            !rewrite->edit(rewrite->context, path, &changed, error))
            return false;
        if (!changed)
            remove_file(path);
        job->differs |= changed;
        status = *rewrite->bytes_left > 0 ? read_header(reader, &entry) : ARCHIVE_EOF;
    }
    if (!rewrite->read_problem && *rewrite->bytes_left <= 0)
        rewrite->read_problem = "it unpacks to more than the limit";
    if (!rewrite->read_problem && status != ARCHIVE_EOF)
        rewrite->read_problem =
            archive_read_has_encrypted_entries(reader) > 0 ? "it is encrypted" : damaged;
    return true;
}

static bool copy_entry(Archive *reader, Archive *writer, ArchiveEntry *entry, const char *path,
                       Error *error)
{
    if (archive_write_header(writer, entry) < ARCHIVE_WARN)
        return cannot_write_archive(writer, path, error);
    char chunk[65536];
    la_ssize_t length;
    while ((length = archive_read_data(reader, chunk, sizeof chunk)) > 0) {
        if (archive_write_data(writer, chunk, (size_t)length) != length)
            return cannot_write_archive(writer, path, error);
        if (!check_interrupt(error))
            return false;
    }
    return !length || FAIL(error, CAUSE_SYSTEM_ERROR, "cannot read %s a second time", path);
}

/* The reader undoes a compression that was applied twice in one go, so the writer repeats it. */
static bool open_writer(const Job *job, Archive *reader, Archive *writer, int target)
{
    int layers = job->format->is_filter ? archive_filter_count(reader) - 1 : 1;
    if (job->format->is_filter)
        archive_write_set_format_raw(writer);
    while (layers-- > 0)
        if (job->format->write(writer) != ARCHIVE_OK)
            return false;
    archive_write_set_bytes_in_last_block(writer, 1);
    return archive_write_open_fd(writer, target) == ARCHIVE_OK;
}

static bool write_new_archive(Job *job, const char *fresh, Error *error)
{
    AUTO_CLOSE int target = file_create(fresh, access(job->path, X_OK) == 0 ? 0755 : 0644, error);
    if (target < 0)
        return false;
    SCOPED_ARENA(arena);
    Archive *reader = open_reader(&arena, job);
    Archive *writer = archive_in(&arena, archive_write_new());
    if (!open_writer(job, reader, writer, target))
        return cannot_write_archive(writer, job->path, error);
    ArchiveEntry *entry;
    int status;
    for (size_t index = 0; (status = read_header(reader, &entry)) == ARCHIVE_OK; index++) {
        SCOPED_ARENA(scratch);
        const char *edited = entry_file(&scratch, job, index);
        rename_entry(job, entry);
        archive_entry_set_uname(entry, NULL);
        archive_entry_set_gname(entry, NULL);
        if (!(is_file(edited) ? write_entry_from_file(writer, entry, edited, job->path, error)
                              : copy_entry(reader, writer, entry, job->path, error)))
            return false;
    }
    return (status == ARCHIVE_EOF && archive_write_close(writer) == ARCHIVE_OK) ||
           cannot_write_archive(writer, job->path, error);
}

static bool rewrite_in(Job *job, Error *error)
{
    SCOPED_ARENA(scratch);
    Rewrite *rewrite = job->rewrite;
    const char *fresh = path_join(&scratch, job->folder, "new");
    if (!edit_entries(job, error))
        return false;
    if (rewrite->read_problem || !(job->differs || rewrite->always_rewrites) || !job->format->write)
        return true;
    rewrite->is_rewritten = true;
    return write_new_archive(job, fresh, error) &&
           move_path(fresh, job->path, MOVE_REPLACING, error);
}

bool archive_rewrite(const char *path, Rewrite *rewrite, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *folder = NULL;
    if (!make_temporary_directory(&scratch, path_directory(&scratch, path), &folder, error))
        return false;
    Job job = {.rewrite = rewrite, .path = path, .folder = folder, .format = formats};
    const char *name = format_name(path);
    while (job.format < formats + COUNT_OF(formats) - 1 && !text_equal(job.format->name, name))
        job.format++;
    SCOPED_UNICODE_NAMES(true);
    return rewrite_in(&job, error);
}
