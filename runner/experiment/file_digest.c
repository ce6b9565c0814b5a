#include "experiment/file_digest.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/ownership.h"
#include "base/path.h"
#include "inspect/libraries.h"

#include <ctype.h>
#include <inttypes.h>
#include <nettle/base16.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_NAMES "*.py|*.sh|*.pl|*.pm|*.awk"

enum { LARGE_FILE_BYTES = 4 << 20, MOST_SEARCHED_BYTES = 64 << 20 };

FileDigest digest_begin(Arena *arena)
{
    FileDigest digest = {.arena = arena};
    md5_init(&digest.state);
    return digest;
}

void digest_add_text(FileDigest *digest, const char *text)
{
    text = text ? text : "\1";
    md5_update(&digest->state, strlen(text) + 1, (const uint8_t *)text);
}

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void note_change_time(FileDigest *digest, const struct stat *status)
{
    if (nanoseconds(status->st_ctim) > digest->newest_change_ns)
        digest->newest_change_ns = nanoseconds(status->st_ctim);
}

static void add_file(FileDigest *digest, const char *path, const struct stat *status)
{
    SCOPED_ARENA(scratch);
    const char *identity = "unreadable";
    note_change_time(digest, status);
    if (status->st_size < LARGE_FILE_BYTES || digest->reads_large_files)
        file_md5(&scratch, path, &identity, IGNORED_ERROR);
    else
        identity = text_format(&scratch, "%ju %jd %" PRId64 " %" PRId64, (uintmax_t)status->st_ino,
                               (intmax_t)status->st_size, nanoseconds(status->st_mtim),
                               nanoseconds(status->st_ctim));
    digest_add_text(digest, identity);
    digest_add_text(digest, status->st_mode & S_IXUSR ? "executable" : "");
}

/* A link to another folder could lead anywhere, so the caller must add those that matter. */
static void add_folder(FileDigest *digest, const char *folder)
{
    Arena *arena = digest->arena;
    FOR_EACH (name, directory_names(arena, folder)) {
        const char *path = path_join(arena, folder, *name);
        if (is_desktop_clutter(*name) || starts_with(*name, UNIQUE_NAME_PREFIX) ||
            text_equal(*name, ".git") || path_exists(path_join(arena, path, MARK_FILE)))
            continue;
        digest_add_text(digest, *name);
        if (!is_symbolic_link(path) || !is_directory(path))
            digest_add_path(digest, path);
    }
    digest_add_text(digest, "/");
}

void digest_add_path(FileDigest *digest, const char *path)
{
    struct stat status;
    FOR_EACH (folder, digest->unpacked)
        if (path_is_below(path, *folder))
            return;
    if (!index_add(digest->arena, &digest->files_seen, path, path))
        return;
    digest->has_files = true;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        note_change_time(digest, &status);
    if (stat(path, &status) != 0)
        digest_add_text(digest, "absent");
    else if (S_ISDIR(status.st_mode))
        add_folder(digest, path);
    else
        add_file(digest, path, &status);
}

static bool is_part_of_path(char byte)
{
    return isalnum((unsigned char)byte) || (byte && strchr("_+./-", byte));
}

/* The ELF headers omit a library that is opened with dlopen, but its name is in the program. */
static Words library_names_in(Arena *arena, const char *path)
{
    Words names = {0};
    AUTO_UNMAP MappedFile file = file_map(path);
    if (!file.bytes || file.size > MOST_SEARCHED_BYTES)
        return names;
    const char *last = file.bytes + file.size, *end = file.bytes;
    for (const char *start; (start = memmem(end, (size_t)(last - end), ".so", 3));) {
        for (end = start; end < last && is_part_of_path(*end);)
            end++;
        while (start > file.bytes && is_part_of_path(start[-1]))
            start--;
        const char *name = text_slice(arena, start, (size_t)(end - start));
        if (matches_any("*.so|*.so.[0-9]*", name) && !matches_any("/lib*/ld-*", name))
            words_add(arena, &names, name);
    }
    return names;
}

/* Finds the programs and modules that a script names, outside the system's folders. Other files
 * that it names are left out, because they may be its output. */
static Words programs_named_by_script(Arena *arena, const char *script)
{
    char *text = text_copy(arena, file_head(arena, script, LARGE_FILE_BYTES));
    for (char *at = text; *at; at++)
        if (!is_part_of_path(*at))
            *at = ' ';
    const char *folder = path_directory(arena, script);
    Words words = text_split(arena, text, " "), programs = {0};
    Index seen = {0};
    FOR_EACH (word, words) {
        if (!index_add(arena, &seen, *word, *word))
            continue;
        const char *const paths[] = {**word == '/' ? *word : "", path_join(arena, folder, *word),
                                     text_format(arena, "%s/%s.py", folder, *word)};
        FOR_EACH_ROW (path, paths)
            if (is_file(*path) && !matches_any("/usr/*|/bin/*|/sbin/*", *path) &&
                (matches_any(SCRIPT_NAMES, *path) ||
                 (is_program(*path) && access(*path, X_OK) == 0)))
                words_add(arena, &programs, *path);
    }
    return programs;
}

static void add_with_libraries(FileDigest *digest, const char *path, Words inherited)
{
    Arena *arena = digest->arena;
    if (!index_add(arena, &digest->programs_seen, path_real(arena, path), path))
        return;
    digest_add_path(digest, path);
    BinaryFacts facts = binary_facts(arena, path);
    const char *own_path = facts.runpath ? facts.runpath : facts.rpath;
    Words folders = library_directories(arena, &(LibrarySearch){path, ".", own_path});
    words_extend(arena, &folders, inherited);
    Words names = library_names_in(arena, path), candidates = {0};
    words_extend(arena, &names, facts.needed);
    FOR_EACH (name, names) {
        if (**name == '/')
            words_add(arena, &candidates, *name);
        FOR_EACH (folder, folders)
            words_add(arena, &candidates, path_join(arena, *folder, *name));
    }
    if (facts.format == BINARY_SCRIPT || matches_any(SCRIPT_NAMES, path))
        words_extend(arena, &candidates, programs_named_by_script(arena, path));
    FOR_EACH (candidate, candidates)
        if (is_file(*candidate))
            add_with_libraries(digest, *candidate, folders);
}

void digest_add_program(FileDigest *digest, const char *path, const char *library_path)
{
    Arena *arena = digest->arena;
    Words folders = library_directories(arena, &(LibrarySearch){path, ".", library_path});
    words_add(arena, &folders, path_directory(arena, path));
    add_with_libraries(digest, path, folders);
}

Fingerprint digest_finish(FileDigest *digest)
{
    Fingerprint fingerprint = {.newest_change_ns = digest->newest_change_ns};
    uint8_t sum[MD5_DIGEST_SIZE];
    md5_digest(&digest->state, sizeof sum, sum);
    base16_encode_update(fingerprint.text, sizeof sum, sum);
    return fingerprint;
}
