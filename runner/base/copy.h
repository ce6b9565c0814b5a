/* Copies, hashes and compresses files of any size. Every function stops on Ctrl-C. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

/* Unpacking stops at this size, unless the caller has a lower limit. */
#define MOST_UNPACKED_BYTES ((int64_t)64 << 30)

/* The target must not exist. The copy is a reflink where the file system supports that. */
bool file_copy(const char *from, const char *to, mode_t mode, Error *error);
/* Fails as soon as more than `limit` bytes come out. */
bool file_gunzip_within(const char *from, const char *to, mode_t mode, int64_t limit, Error *error);
/* Measures the unpacked size without writing anything, and fails if it is above `limit`. */
bool gunzipped_size(const char *path, int64_t limit, int64_t *size, Error *error);
/* Sets the error for a file that unpacks to more than `limit`, and returns false. */
bool unpacks_past_limit(const char *path, int64_t limit, Error *error);
bool file_gzip(const char *from, const char *to, Error *error);
bool file_md5(Arena *arena, const char *path, const char **hex, Error *error);

bool same_content(const char *a, const char *b);

enum { CHUNK_BYTES = 64 * 1024 };

typedef struct {
    const char *path;
    int descriptor;
    struct gzFile_s *gzip; /* This is set if the bytes pass through zlib. */
} Stream;

void stream_close(Stream *stream);
#define SCOPED_STREAM(name, file) CLEANUP(stream_close) Stream name = {file, -1, NULL}
/* Opens the file for reading, and unpacks it on the way if it is a gzip file. */
bool stream_open_unpacked(Stream *source, Error *error);
/* Reads CHUNK_BYTES, or fewer only at the end of the file. */
bool stream_read(Stream *source, void *chunk, size_t *length, Error *error);
