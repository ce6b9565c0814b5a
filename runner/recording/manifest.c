#include "recording/manifest.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "recording/format.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#define KIND "recording"

enum { MOST_MANIFEST_BYTES = 64 << 10, MOST_WORD_BYTES = 40 };

bool manifest_write(const char *folder, const Manifest *manifest, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!output_replace(&scratch, path_join(&scratch, folder, MANIFEST_FILE), 0666, &output, error))
        return false;
    CLEANUP(json_decrefp)
    json_t *root = json_pack("{si ss ss? ss?}", "format", RECORDING_FORMAT, "kind", KIND, "verdict",
                             manifest->verdict, "cause", manifest->cause);
    if (!root)
        out_of_memory();
    json_dumpf(root, output.file, JSON_INDENT(2));
    fputc('\n', output.file);
    /* After a power cut, an empty manifest would make all the rest unreadable. */
    fflush(output.file);
    fdatasync(fileno(output.file));
    return output_commit(&output, error);
}

/* A later release may have words that this one lacks, so only their form is checked. */
static const char *word_at(Arena *arena, const json_t *root, const char *key)
{
    const char *word = json_string_value(json_object_get(root, key));
    size_t length = word ? strspn(word, "abcdefghijklmnopqrstuvwxyz-") : 0;
    return length && length <= MOST_WORD_BYTES && !word[length] ? text_copy(arena, word) : NULL;
}

bool manifest_read(Arena *arena, const char *folder, Manifest *manifest, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, folder, MANIFEST_FILE);
    AUTO_CLOSE int readable = open_regular(path);
    if (readable < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    CLEANUP(json_decrefp)
    json_t *root = json_loads(file_head(&scratch, path, MOST_MANIFEST_BYTES), 0, NULL);
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format > RECORDING_FORMAT)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s is a recording of format %lld, and this release reads only up to format "
                    "%d; use a later boinc-replay",
                    folder, format, RECORDING_FORMAT);
    if (format < 1 || !text_equal(word_at(&scratch, root, "kind"), KIND))
        return FAIL(error, CAUSE_BAD_INPUT, "%s is damaged, or is not the manifest of a recording",
                    path);
    *manifest = (Manifest){word_at(arena, root, "verdict"), word_at(arena, root, "cause")};
    return true;
}
