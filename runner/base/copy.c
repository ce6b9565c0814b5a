#include "base/copy.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/write.h"

#include <linux/fs.h>
#include <nettle/md5.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

void stream_close(Stream *stream)
{
    if (stream->gzip)
        gzclose(stream->gzip);
    close_descriptor(&stream->descriptor);
}

static bool open_source(Stream *source, Error *error)
{
    source->descriptor = open_regular(source->path);
    return source->descriptor >= 0 ||
           FAIL_ERRNO(error, CAUSE_MISSING_INPUT, "cannot read %s", source->path);
}

static bool open_target(Stream *target, mode_t mode, Error *error)
{
    target->descriptor = file_create(target->path, mode, error);
    if (target->descriptor < 0)
        return false;
    fchmod(target->descriptor, mode);
    return true;
}

static bool use_zlib(Stream *stream, const char *direction, Error *error)
{
    stream->gzip = gzdopen(stream->descriptor, direction);
    if (!stream->gzip)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot open %s with zlib", stream->path);
    stream->descriptor = -1;
    return true;
}

bool stream_open_unpacked(Stream *source, Error *error)
{
    char head[4] = "";
    if (!open_source(source, error))
        return false;
    return pread(source->descriptor, head, 3, 0) < 3 || !text_equal(head, "\x1f\x8b\x08") ||
           use_zlib(source, "rb", error);
}

static ssize_t read_fully(int descriptor, char *chunk)
{
    ssize_t total = 0, got = 1;
    while (total < CHUNK_BYTES &&
           (got = read(descriptor, chunk + total, (size_t)(CHUNK_BYTES - total))) > 0)
        total += got;
    return got < 0 ? -1 : total;
}

bool stream_read(Stream *source, void *chunk, size_t *length, Error *error)
{
    ssize_t got = source->gzip ? gzread(source->gzip, chunk, CHUNK_BYTES)
                               : read_fully(source->descriptor, chunk);
    int problem = Z_OK;
    if (source->gzip && got < CHUNK_BYTES)
        gzerror(source->gzip, &problem);
    if (problem != Z_OK)
        return FAIL(error, CAUSE_INPUT_MISMATCH, "cannot unpack %s: it is damaged or cut short",
                    source->path);
    if (got < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot read %s", source->path);
    *length = (size_t)got;
    return check_interrupt(error);
}

static bool write_chunk(Stream *target, const unsigned char *chunk, size_t length)
{
    if (!target->gzip)
        return write_all(target->descriptor, chunk, length);
    return length ? gzfwrite(chunk, 1, length, target->gzip) == length
                  : gzflush(target->gzip, Z_FINISH) == Z_OK;
}

bool unpacks_past_limit(const char *path, int64_t limit, Error *error)
{
    int shift = limit % (1 << 20) || !limit ? 0 : limit % (1 << 30) ? 20 : 30;
    return FAIL(error, CAUSE_BAD_INPUT, "%s unpacks to more than the limit of %lld %s", path,
                (long long)(limit >> shift),
                shift == 30 ? "GB"
                : shift     ? "MB"
                            : "bytes");
}

/* If `target` is NULL, the bytes are only counted. */
static bool copy_stream(Stream *source, Stream *target, int64_t limit, int64_t *total, Error *error)
{
    unsigned char chunk[CHUNK_BYTES];
    size_t length;
    do {
        if (!stream_read(source, chunk, &length, error))
            return false;
        *total += (int64_t)length;
        if (*total > limit)
            return unpacks_past_limit(source->path, limit, error);
        if (target && !write_chunk(target, chunk, length))
            return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", target->path);
    } while (length);
    return true;
}

bool file_copy(const char *from, const char *to, mode_t mode, Error *error)
{
    SCOPED_STREAM(source, from);
    SCOPED_STREAM(target, to);
    if (!open_source(&source, error) || !open_target(&target, mode, error))
        return false;
    return ioctl(target.descriptor, FICLONE, source.descriptor) == 0 ||
           copy_stream(&source, &target, INT64_MAX, &(int64_t){0}, error);
}

bool file_gunzip_within(const char *from, const char *to, mode_t mode, int64_t limit, Error *error)
{
    SCOPED_STREAM(source, from);
    SCOPED_STREAM(target, to);
    return open_source(&source, error) && use_zlib(&source, "rb", error) &&
           open_target(&target, mode, error) &&
           copy_stream(&source, &target, limit, &(int64_t){0}, error);
}

bool gunzipped_size(const char *path, int64_t limit, int64_t *size, Error *error)
{
    SCOPED_STREAM(source, path);
    *size = 0;
    return stream_open_unpacked(&source, error) && copy_stream(&source, NULL, limit, size, error);
}

bool file_gzip(const char *from, const char *to, Error *error)
{
    SCOPED_STREAM(source, from);
    SCOPED_STREAM(target, to);
    return open_source(&source, error) && open_target(&target, 0644, error) &&
           use_zlib(&target, "wb", error) &&
           copy_stream(&source, &target, INT64_MAX, &(int64_t){0}, error);
}

bool file_md5(Arena *arena, const char *path, const char **hex, Error *error)
{
    SCOPED_STREAM(source, path);
    if (!open_source(&source, error))
        return false;
    struct md5_ctx context;
    md5_init(&context);
    unsigned char chunk[CHUNK_BYTES], digest[MD5_DIGEST_SIZE];
    size_t length;
    do {
        if (!stream_read(&source, chunk, &length, error))
            return false;
        md5_update(&context, length, chunk);
    } while (length);
    md5_digest(&context, sizeof digest, digest);
    *hex = text_hex(arena, digest, sizeof digest);
    return true;
}

bool same_content(const char *a, const char *b)
{
    SCOPED_STREAM(first, a);
    SCOPED_STREAM(second, b);
    Error ignored;
    unsigned char chunk[CHUNK_BYTES], other_chunk[CHUNK_BYTES];
    size_t length = 1, other_length;
    bool same = open_source(&first, &ignored) && open_source(&second, &ignored);
    while (same && length)
        same = stream_read(&first, chunk, &length, &ignored) &&
               stream_read(&second, other_chunk, &other_length, &ignored) &&
               length == other_length && memcmp(chunk, other_chunk, length) == 0;
    return same;
}
