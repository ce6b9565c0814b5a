#include "archive/members.h"

#include "archive/streams.h"
#include "base/copy.h"
#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <nettle/sha2.h>
#include <string.h>
#include <unistd.h>

enum { MOST_MEMBERS = 1000 };

typedef struct {
    Arena *arena;
    TarRequest request;
    TarContents *contents;
    Archive *tar;
    int64_t bytes;
    char packed[CHUNK_BYTES];
} TarReader;

/* libarchive gives EILSEQ, EINVAL or no number at all for what it cannot make sense of. */
static bool cannot_read(const TarReader *reader, Archive *archive, const char *name, Error *error)
{
    const char *reason = archive_error_string(archive);
    int number = archive_errno(archive);
    reader->contents->is_damaged = number <= 0 || number == EILSEQ || number == EINVAL;
    return FAIL(error, CAUSE_BAD_INPUT, "%s%s%s%s", name ? "in " : "", name ? name : "",
                name ? ": " : "", reason ? reason : "it is damaged");
}

static bool count_bytes(TarReader *reader, int64_t more, Error *error)
{
    if (more < 0 || more > reader->request.limit - reader->bytes)
        return unpacks_past_limit("it", reader->request.limit, error);
    reader->bytes += more;
    return check_interrupt(error);
}

/* Keeps the bytes that are in no comment, and gives their number. */
static size_t drop_comments(char *bytes, size_t length, bool *is_in_comment)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        *is_in_comment |= bytes[i] == '#';
        if (!*is_in_comment)
            bytes[kept++] = bytes[i];
        else if (bytes[i] == '\n')
            *is_in_comment = false;
    }
    return kept;
}

static bool digest_data(TarReader *reader, Archive *source, Member *member, Error *error)
{
    bool has_comments = matches_any(reader->request.commented, member->name), is_in_comment = false;
    struct sha256_ctx hash;
    sha256_init(&hash);
    char chunk[CHUNK_BYTES];
    la_ssize_t length;
    while ((length = archive_read_data(source, chunk, sizeof chunk)) > 0) {
        if (source != reader->tar && !count_bytes(reader, length, error))
            return false;
        size_t kept =
            has_comments ? drop_comments(chunk, (size_t)length, &is_in_comment) : (size_t)length;
        sha256_update(&hash, kept, (const uint8_t *)chunk);
        member->size += (int64_t)kept;
    }
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&hash, sizeof digest, digest);
    member->digest = text_hex(reader->arena, digest, sizeof digest);
    return length == 0 ? check_interrupt(error) : cannot_read(reader, source, member->name, error);
}

static la_ssize_t read_packed(Archive *inner, void *context, const void **bytes)
{
    TarReader *reader = context;
    *bytes = reader->packed;
    la_ssize_t length = archive_read_data(reader->tar, reader->packed, sizeof reader->packed);
    if (length < 0)
        archive_copy_error(inner, reader->tar);
    return length < 0 ? ARCHIVE_FATAL : length;
}

/* A gzip file holds the time at which it was written, so only its content can be compared. */
static bool digest_packed(TarReader *reader, Member *member, Error *error)
{
    SCOPED_ARENA(scratch);
    Archive *inner = reader_with_filters(&scratch);
    ArchiveEntry *entry;
    archive_read_support_format_raw(inner);
    archive_read_support_format_empty(inner);
    int status = archive_read_open(inner, reader, NULL, read_packed, NULL);
    if (status == ARCHIVE_OK)
        status = read_header(inner, &entry);
    if (status == ARCHIVE_OK)
        return digest_data(reader, inner, member, error);
    return status == ARCHIVE_EOF || cannot_read(reader, inner, member->name, error);
}

static bool read_member(TarReader *reader, ArchiveEntry *entry, Error *error)
{
    const char *name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return true;
    if (!name || archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return FAIL(error, CAUSE_BAD_INPUT, "it holds something that is no plain file");
    while (starts_with(name, "./"))
        name += 2;
    bool is_packed = matches_any("*.bz2|*.gz|*.xz|*.zst", name);
    size_t length = is_packed ? (size_t)(strrchr(name, '.') - name) : strlen(name);
    Member member = {text_slice(reader->arena, name, length), 0, ""};
    if (tar_member(reader->contents, member.name))
        return FAIL(error, CAUSE_BAD_INPUT, "it holds %s twice", member.name);
    if (!count_bytes(reader, archive_entry_size(entry), error) ||
        !(is_packed ? digest_packed(reader, &member, error)
                    : digest_data(reader, reader->tar, &member, error)))
        return false;
    *LIST_ADD(reader->arena, &reader->contents->members) = member;
    return true;
}

bool tar_contents_read(Arena *arena, TarRequest request, TarContents *contents, Error *error)
{
    AUTO_CLOSE int descriptor = open_regular(request.path);
    if (descriptor < 0 || lseek(descriptor, request.offset, SEEK_SET) < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read it");
    SCOPED_ARENA(scratch);
    TarReader reader = {arena, request, contents, .tar = reader_with_filters(&scratch)};
    archive_read_support_format_tar(reader.tar);
    if (archive_read_open_fd(reader.tar, descriptor, CHUNK_BYTES) != ARCHIVE_OK)
        return cannot_read(&reader, reader.tar, NULL, error);
    ArchiveEntry *entry;
    int status;
    for (int count = 1; (status = read_header(reader.tar, &entry)) == ARCHIVE_OK; count++) {
        if (count > MOST_MEMBERS)
            return FAIL(error, CAUSE_BAD_INPUT, "it has more than the limit of %d members",
                        MOST_MEMBERS);
        if (!read_member(&reader, entry, error))
            return false;
    }
    contents->has_end_mark =
        archive_filter_bytes(reader.tar, 0) > archive_read_header_position(reader.tar);
    return status == ARCHIVE_EOF || cannot_read(&reader, reader.tar, NULL, error);
}

const Member *tar_member(const TarContents *contents, const char *name)
{
    FOR_EACH (member, contents->members)
        if (text_equal(member->name, name))
            return member;
    return NULL;
}
