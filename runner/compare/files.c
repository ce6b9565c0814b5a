/* Unpacks two results and hands them to the rule's method. */
#include "archive/archive.h"
#include "base/access.h"
#include "base/copy.h"
#include "base/decode.h"
#include "base/file.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/temporary.h"
#include "base/write.h"
#include "compare/methods.h"

#include <math.h>
#include <string.h>

enum { MOST_TEXT_MEGABYTES = 256, MOST_TEMPORARY_MEGABYTES = 4096, MOST_PACKING_LAYERS = 4 };

/* This keeps track of what has been unpacked from one of the two results. */
typedef struct {
    const char *name;   /* This is the result's path as it was given. */
    const char *folder; /* This temporary folder is made when it is first needed. */
    int64_t limit, bytes;
    size_t count;
} Unpacked;

typedef struct {
    Comparer comparer;
    Arena *scratch;
    Unpacked *sides;
} FileComparer;

/* Two texts that differ only in a last half character would match once that is left out. */
static bool is_binary(const Rule *rule, Buffer text, bool lost_bytes)
{
    if (!*rule->tags)
        return strlen(text.items) < text.count || lost_bytes;
    /* A log may hold NUL bytes between its tags. */
    for (char *at = text.items; (at = memchr(at, '\0', text.count - (size_t)(at - text.items)));)
        *at = '?';
    return false;
}

static bool compare_as_text(const Comparer *comparer, const char *paths[2], Error *error)
{
    SCOPED_ARENA(scratch);
    Buffer texts[2];
    for (int side = 0; side < 2; side++)
        if (file_stamp(paths[side]).size >> 20 >= MOST_TEXT_MEGABYTES)
            return FAIL(error, CAUSE_BAD_INPUT, "text is compared only up to %d MB",
                        MOST_TEXT_MEGABYTES);
    for (int side = 0; side < 2; side++) {
        /* If the file cannot be read at all, comparing its bytes says so. */
        bool lost_bytes;
        if (!decode_text_file(&scratch, paths[side], MOST_TEXT_MEGABYTES << 20, &texts[side],
                              &lost_bytes, error) ||
            is_binary(comparer->rule, texts[side], lost_bytes)) {
            comparer->result->method = "exact";
            compare_bytes(comparer, paths[0], paths[1]);
            return true;
        }
    }
    compare_texts(comparer, texts[0].items, texts[1].items);
    return true;
}

/* Files such as .DS_Store do not count, unless the zip holds nothing else. */
static Words names_in_zip(Arena *arena, const char *folder)
{
    Words all = tree_names(arena, folder), names = {0};
    FOR_EACH (name, all)
        if (!is_desktop_clutter(*name))
            words_add(arena, &names, *name);
    return names.count ? names : all;
}

/* A gzip file is measured first, so that one that is too large is refused with nothing written. */
static bool unpack_once(Arena *arena, Unpacked *unpacked, const char **path, Error *error)
{
    int64_t left = unpacked->limit - unpacked->bytes, size;
    bool is_gzip = packing_of(*path) == PACKED_GZIP;
    if ((is_gzip && !gunzipped_size(*path, left, &size, error)) ||
        (!unpacked->folder && !make_temporary_directory(arena, NULL, &unpacked->folder, error)))
        return false;
    const char *inner = text_format(arena, "%s/%zu", unpacked->folder, unpacked->count++);
    if (is_gzip ? !file_gunzip_within(*path, inner, 0600, left, error)
                : !make_directories(inner, 0700, error) ||
                      !archive_unpack_within(*path, inner, left, error))
        return false;
    Words all = tree_names(arena, inner), names = names_in_zip(arena, inner);
    unpacked->bytes += file_stamp(inner).size;
    FOR_EACH (name, all)
        unpacked->bytes += file_stamp(path_join(arena, inner, *name)).size;
    *path = names.count == 1 ? path_join(arena, inner, names.items[0]) : inner;
    return true;
}

static bool is_gzip_of_plain_file(const char *path)
{
    SCOPED_STREAM(stream, path);
    char head[CHUNK_BYTES + 1] = "";
    size_t length;
    return packing_of(path) == PACKED_GZIP && stream_open_unpacked(&stream, IGNORED_ERROR) &&
           stream_read(&stream, head, &length, IGNORED_ERROR) && !starts_with(head, "\x1f\x8b") &&
           !starts_with(head, "PK");
}

static bool reads_archives(const Rule *rule)
{
    return text_equal(rule->method, "folding");
}

/* Changes `path` to that of the unpacked content, which is a folder if a zip holds several files.
 * The exact method reads the last layer of gzip as a stream, so that layer is left packed. */
static bool unpack_fully(const FileComparer *files, Unpacked *unpacked, const char **path,
                         int *depth, Error *error)
{
    bool streams = text_equal(files->comparer.rule->method, "exact");
    while (!reads_archives(files->comparer.rule) && packing_of(*path) &&
           !(streams && is_gzip_of_plain_file(*path))) {
        if (++*depth > MOST_PACKING_LAYERS)
            return FAIL(error, CAUSE_BAD_INPUT, "%s is packed more than %d times over",
                        unpacked->name, MOST_PACKING_LAYERS);
        const char *packed = *path;
        if (!unpack_once(files->scratch, unpacked, path, error))
            return FAIL(error, error->cause, "%s",
                        text_replace(files->scratch, error->text, packed, unpacked->name));
    }
    return true;
}

static const char *describe_path(const char *path)
{
    return is_file(path) ? "a file" : is_directory(path) ? "several files" : NULL;
}

static void compare_paths(FileComparer files, const char *name, const char *paths[2], int depth);

static void compare_zips(FileComparer files, const char *folders[2], int depth)
{
    Arena *scratch = files.scratch;
    Words names = names_in_zip(scratch, folders[0]);
    words_extend(scratch, &names, names_in_zip(scratch, folders[1]));
    FOR_EACH (pair, pair_names(scratch, names, folders[0], folders[1])) {
        files.comparer.entry = pair->second;
        compare_paths(files, "the file",
                      (const char *[]){path_join(scratch, folders[0], pair->first),
                                       path_join(scratch, folders[1], pair->second)},
                      depth);
    }
}

static bool compare_unpacked(const FileComparer *files, const char *name, const char *paths[2],
                             int depth, Error *error)
{
    const Comparer *comparer = &files->comparer;
    if (is_directory(paths[0]) && is_directory(paths[1])) {
        compare_zips(*files, paths, depth);
        return true;
    }
    if (!is_file(paths[0]) || !is_file(paths[1])) {
        note_difference(comparer, (Difference){name, describe_path(paths[0]),
                                               describe_path(paths[1]), .size = INFINITY});
        return true;
    }
    if (is_text_method(comparer->rule->method))
        return compare_as_text(comparer, paths, error);
    if (reads_archives(comparer->rule))
        compare_folding_results(comparer, paths[0], paths[1]);
    else
        (*comparer->rule->command ? ask_validator : compare_bytes)(comparer, paths[0], paths[1]);
    return true;
}

static bool check_readable(const char *path, Error *error)
{
    AUTO_CLOSE int descriptor = is_file(path) ? open_regular(path) : -1;
    return check_access(path, error) &&
           (descriptor >= 0 || !is_file(path) ||
            FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path));
}

static void compare_paths(FileComparer files, const char *name, const char *paths[2], int depth)
{
    Error error;
    int depths[] = {depth, depth};
    bool compared = true;
    for (int side = 0; side < 2; side++)
        compared = compared && check_readable(paths[side], &error) &&
                   unpack_fully(&files, &files.sides[side], &paths[side], &depths[side], &error);
    if (!compared || !compare_unpacked(&files, name, paths, depths[depths[1] > depths[0]], &error))
        files.comparer.result->problem = text_copy(files.comparer.arena, error.text);
}

Comparison compare_files(Arena *arena, const Rule *rule, const char *name, const char *expected,
                         const char *actual)
{
    SCOPED_ARENA(scratch);
    Comparison result = {.name = name, .method = rule->method};
    int64_t limit =
        (int64_t)(is_text_method(rule->method) ? MOST_TEXT_MEGABYTES : MOST_TEMPORARY_MEGABYTES)
        << 20;
    Unpacked sides[] = {{.name = expected, .limit = limit}, {.name = actual, .limit = limit}};
    FileComparer files = {{.arena = arena, .rule = rule, .result = &result}, &scratch, sides};
    compare_paths(files, name, (const char *[]){expected, actual}, 0);
    remove_temporary_directory(&sides[1].folder);
    remove_temporary_directory(&sides[0].folder);
    return result;
}
