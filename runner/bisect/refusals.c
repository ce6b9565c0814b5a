#include "bisect/refusals.h"

#include "base/index.h"
#include "base/lines.h"
#include "base/path.h"
#include "service/directives.h"

#include <errno.h>
#include <string.h>

enum { MOST_REFUSALS = 1000 };

/* A call such as mkdir does not show the working directory, so it is taken from earlier calls. */
typedef struct {
    long pid;
    char path[LINE_BYTES + 1];
} LatestFolder;

static const char *unescaped(Arena *arena, const char *text, size_t length)
{
    Words words = {0};
    const char *quoted = text_format(arena, "\"%.*s\"", (int)length, text);
    return split_quoted(arena, quoted, true, &words) && words.count == 1 ? words.items[0] : NULL;
}

static size_t quoted_length(const char *text)
{
    size_t length = 0;
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length;
}

/* strace writes the folder of a descriptor as 3</tmp>. The path that a link or a rename makes is
 * the call's last. */
static const char *path_in_call(Arena *arena, const char *call, const char *folder)
{
    bool takes_last = matches_any("symlink*|link*|rename*", call);
    const char *path = NULL;
    for (const char *at = call; (at = strpbrk(at, "<\""));) {
        size_t length = *at == '<' ? strcspn(at + 1, ">") : quoted_length(at + 1);
        const char *text = unescaped(arena, at + 1, length);
        if (!text || !at[1 + length])
            return NULL;
        if (*at == '<')
            path = folder = text;
        else
            path = *text == '/' ? text : folder ? path_join(arena, folder, text) : NULL;
        if (*at == '"' && !takes_last)
            break;
        at += length + 2;
    }
    return path && *path == '/' ? path : NULL;
}

static void note_folder(LatestFolder *latest, long pid, const char *path)
{
    latest->pid = path && *path == '/' && strlen(path) < sizeof latest->path ? pid : -1;
    if (path && latest->pid >= 0)
        memcpy(latest->path, path, strlen(path) + 1);
}

static bool parse_refusal(Arena *arena, const char *line, LatestFolder *latest,
                          RefusedPath *refusal)
{
    char *after_pid;
    long pid = strtol(line, &after_pid, 10);
    const char *call = after_pid + strspn(after_pid, " "), *result = strrchr(call, '=');
    bool changes_folder = matches_any("chdir(*|fchdir(*", call);
    const char *shown = text_between(arena, call, "(AT_FDCWD<", ">");
    if (shown)
        note_folder(latest, pid, unescaped(arena, shown, strlen(shown)));
    if (!result || (!changes_folder && !starts_with(result, "= -1 ")))
        return false;
    const char *path = path_in_call(arena, call, pid == latest->pid ? latest->path : NULL);
    if (!starts_with(result, "= -1 ")) {
        note_folder(latest, pid, path);
        return false;
    }
    const char *name = result + strlen("= -1 ");
    int number = errno_named(text_slice(arena, name, strcspn(name, " ")));
    *refusal = (RefusedPath){
        path, number,
        number == EROFS || matches_any("*O_WRONLY*|*O_RDWR*|creat*|mkdir*|mknod*|symlink*|link*|"
                                       "rename*",
                                       call)};
    return path && number > 0;
}

RefusedPaths read_refusals(Arena *arena, const char *log, bool (*matters)(const RefusedPath *))
{
    RefusedPaths refusals = {0};
    Index seen = {0};
    LatestFolder latest = {.pid = -1};
    SCOPED_LINES(lines, log, 0);
    FOR_EACH_LINE (line, lines) {
        SCOPED_ARENA(scratch);
        RefusedPath refusal;
        if (refusals.count == MOST_REFUSALS || !parse_refusal(&scratch, line, &latest, &refusal))
            continue;
        const char *key = text_format(&scratch, "%d%s", refusal.is_write, refusal.path);
        if (index_find(&seen, key) || !matters(&refusal))
            continue;
        index_add(arena, &seen, text_copy(arena, key), log);
        refusal.path = text_copy(arena, refusal.path);
        *LIST_ADD(arena, &refusals) = refusal;
    }
    return refusals;
}
