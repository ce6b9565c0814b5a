/* Copying, hashing and compressing files of any size. All of it stops on Ctrl-C. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* The target must not exist. Shares blocks with the source where the file system can. */
bool file_copy(const char *from, const char *to, mode_t mode, Error *error);
bool file_gunzip(const char *from, const char *to, mode_t mode, Error *error);
bool file_gzip(const char *from, const char *to, Error *error);
bool file_md5(Arena *arena, const char *path, const char **hex, Error *error);

bool same_content(const char *a, const char *b);
