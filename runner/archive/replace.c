#include "archive/replace.h"

#include "archive/streams.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mapped.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    Archive *reader, *writer;
    Error *error;
} Rewriting;

static bool failed(const Rewriting *rewriting, Archive *side)
{
    const char *reason = archive_error_string(side);
    return FAIL(rewriting->error, CAUSE_SYSTEM_ERROR, "cannot rewrite %s: %s", rewriting->path,
                reason ? reason : "it is damaged");
}

/* The writer takes the reader's format, which is known only after the first entry has been read. */
static bool open_writer(const Rewriting *rewriting, int target)
{
    Archive *reader = rewriting->reader, *writer = rewriting->writer;
    archive_write_set_bytes_in_last_block(writer, 1);
    return (archive_write_set_format(writer, archive_format(reader)) == ARCHIVE_OK &&
            archive_write_add_filter(writer, archive_filter_code(reader, 0)) == ARCHIVE_OK &&
            archive_write_open_fd(writer, target) == ARCHIVE_OK) ||
           failed(rewriting, writer);
}

static bool is_among(Words names, const char *entry_name)
{
    SCOPED_ARENA(scratch);
    Words steps = text_split(&scratch, entry_name, "/"), plain = {0};
    FOR_EACH (step, steps)
        if (!text_equal(*step, "."))
            words_add(&scratch, &plain, *step);
    return words_contain(names, words_join(&scratch, plain, "/"));
}

/* libarchive marks a name in a zip file as Unicode if the locale is UTF-8, so a name in Latin-1
 * must be written in the C locale. */
static bool write_header(const Rewriting *rewriting, ArchiveEntry *entry)
{
    SCOPED_ARENA(scratch);
    const char *name = archive_entry_pathname(entry);
    SCOPED_UNICODE_NAMES(text_equal(name, as_utf8(&scratch, name)));
    return archive_write_header(rewriting->writer, entry) >= ARCHIVE_WARN;
}

static bool copy_entry(const Rewriting *rewriting, ArchiveEntry *entry)
{
    archive_entry_sparse_clear(entry); /* The reader returns a sparse file's holes as zeros. */
    if (!write_header(rewriting, entry))
        return failed(rewriting, rewriting->writer);
    char chunk[65536];
    la_ssize_t length;
    while ((length = archive_read_data(rewriting->reader, chunk, sizeof chunk)) > 0) {
        if (archive_write_data(rewriting->writer, chunk, (size_t)length) != length)
            return failed(rewriting, rewriting->writer);
        if (!check_interrupt(rewriting->error))
            return false;
    }
    return length == 0 || failed(rewriting, rewriting->reader);
}

static bool copy_other_entries(const Rewriting *rewriting, Words names, int target)
{
    for (bool is_first = true;; is_first = false) {
        ArchiveEntry *entry;
        int status = read_header(rewriting->reader, &entry);
        if (status == ARCHIVE_EOF && !is_first)
            return true;
        if (status != ARCHIVE_OK || !archive_entry_pathname(entry))
            return failed(rewriting, rewriting->reader);
        if ((is_first && !open_writer(rewriting, target)) ||
            (!is_among(names, archive_entry_pathname(entry)) && !copy_entry(rewriting, entry)))
            return false;
    }
}

static bool add_file(const Rewriting *rewriting, const char *from, const char *name)
{
    AUTO_UNMAP MappedFile file = file_map(from);
    if (!file.bytes && file_stamp(from).size)
        return FAIL_ERRNO(rewriting->error, CAUSE_SYSTEM_ERROR, "cannot read %s", from);
    SCOPED_ARENA(scratch);
    ArchiveEntry *entry = new_file_entry(&scratch, name, 0644);
    archive_entry_set_size(entry, (la_int64_t)file.size);
    bool written = write_header(rewriting, entry);
    for (size_t done = 0; written && done < file.size;) {
        la_ssize_t length =
            archive_write_data(rewriting->writer, file.bytes + done, file.size - done);
        written = length > 0;
        done += (size_t)length;
    }
    return written || failed(rewriting, rewriting->writer);
}

static bool write_copy(const char *path, const char *folder, Words names, int target, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_UNICODE_NAMES(true);
    Rewriting rewriting = {path, archive_in(&scratch, archive_read_new()),
                           archive_in(&scratch, archive_write_new()), error};
    archive_read_support_filter_all(rewriting.reader);
    archive_read_support_format_all(rewriting.reader);
    if (archive_read_open_filename(rewriting.reader, path, 65536) != ARCHIVE_OK)
        return failed(&rewriting, rewriting.reader);
    if (!copy_other_entries(&rewriting, names, target))
        return false;
    FOR_EACH (name, names) {
        const char *from = path_join(&scratch, folder, *name);
        if (is_file(from) && !add_file(&rewriting, from, *name))
            return false;
    }
    return archive_write_close(rewriting.writer) == ARCHIVE_OK ||
           failed(&rewriting, rewriting.writer);
}

bool archive_replace_files(const char *path, const char *folder, Words names, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *work = NULL;
    struct stat old;
    if (stat(path, &old) != 0)
        return FAIL_ERRNO(error, CAUSE_MISSING_INPUT, "cannot read %s", path);
    if (!make_temporary_directory(&scratch, path_directory(&scratch, path), &work, error))
        return false;
    const char *copy = path_join(&scratch, work, "archive");
    AUTO_CLOSE int target = file_create(copy, 0600, error);
    if (target < 0 || !write_copy(path, folder, names, target, error))
        return false;
    /* Only root can keep another user's ownership, but a member of the group can keep the group. If
     * neither works, our own group must not gain the right to write. */
    if (fchown(target, old.st_uid, old.st_gid) != 0 && fchown(target, (uid_t)-1, old.st_gid) != 0)
        old.st_mode &= ~(mode_t)S_IWGRP;
    fchmod(target, old.st_mode & 0777);
    return sync_tree(copy, error) && move_path(copy, path, MOVE_REPLACING, error);
}
