/* The files of this folder share these wrappers around libarchive. */
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;

/* Takes the result of `archive_read_new` or `archive_write_new`, and frees it with the arena. */
Archive *archive_in(Arena *arena, Archive *archive);
/* Gives a reader that unpacks gzip, bzip2, xz and zstd, and knows no format yet. */
Archive *reader_with_filters(Arena *arena);
/* Makes the entry of a regular file, dated now, which is freed with the arena. */
ArchiveEntry *new_file_entry(Arena *arena, const char *name, mode_t mode);
/* Works as `archive_read_next_header`, but turns a warning into ARCHIVE_OK. A warning only says
 * that a name is not in the locale's encoding, and names are bytes here. */
int read_header(Archive *reader, ArchiveEntry **entry);
/* Sets the error and returns false. `path` names the archive in the message. */
bool cannot_write_archive(Archive *writer, const char *path, Error *error);
/* Writes the entry with the size and the content of the file `from`. */
bool write_entry_from_file(Archive *writer, ArchiveEntry *entry, const char *from, const char *path,
                           Error *error);

/* In the C locale, libarchive returns no name for an entry whose name is marked as Unicode, as
 * macOS and Windows mark the names in a zip file. If `wanted`, this switches the thread to UTF-8
 * until the end of the scope. */
#define SCOPED_UNICODE_NAMES(wanted)                                                               \
    CLEANUP(unicode_names_end) locale_t locale_before = unicode_names_begin(wanted)
locale_t unicode_names_begin(bool wanted);
void unicode_names_end(const locale_t *before);
