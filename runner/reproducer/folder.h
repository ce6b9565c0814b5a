/* Writes a reproducer's folder, whichever API it is for. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

#define REPRODUCER_PROGRAM "reproduce.c"

/* Gives a file of the fixed text without the lines that only make it compile by itself. */
const char *fixed_part(const char *file);
/* The README is plain text, so nothing of an app's can become markup. */
void readme_paragraph(Arena *arena, Buffer *readme, const char *text);

/* Fails unless `folder` is new or empty. It must be free of links, and is left as it was. */
bool reproducer_check_folder(const char *folder, Error *error);

typedef bool WriteFiles(const void *context, const char *folder, Error *error);
/* Takes the same kind of folder, which gets all that `write_files` writes, or nothing. */
bool reproducer_write_folder(const char *folder, WriteFiles *write_files, const void *context,
                             Error *error);
/* `name` is relative to the folder. The file holds the parts, one after another. */
bool reproducer_write_file(const char *folder, const char *name, const Bytes *parts, size_t count,
                           Error *error);
