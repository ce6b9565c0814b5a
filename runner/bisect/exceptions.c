#include "bisect/exceptions.h"

#include "base/escape.h"
#include "base/path.h"
#include "service/devices.h"
#include "service/directives.h"
#include "service/path_rules.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Each one costs a trial, to see whether it is needed. */
enum { MOST_EXCEPTIONS = 16 };

bool is_refused_by_sandbox(const RefusedPath *refusal)
{
    SCOPED_ARENA(scratch);
    const char *path = refusal->path;
    int number = refusal->error_number;
    if (matches_any("/proc/self/*|/proc/[0-9]*|*:*", path) ||
        !text_equal(printable(&scratch, path), path))
        return false;
    if (number != ENOENT && number != EACCES && number != EPERM)
        return number == EROFS;
    return path_exists(path) ? access(path, refusal->is_write ? W_OK : R_OK) == 0
                             : refusal->is_write && !starts_with(path, "/dev/") &&
                                   access(path_directory(&scratch, path), W_OK) == 0;
}

/* One file is not worth opening a whole home for. */
static const char *place_to_open(Arena *arena, const char *path)
{
    const char *folder = path;
    while (!is_directory(folder) && !text_equal(folder, "/"))
        folder = path_directory(arena, folder);
    bool is_wide = matches_any("/|/dev|/dev/*|/root|/tmp|/var/tmp|/home", folder) ||
                   text_equal(path_directory(arena, folder), "/home");
    return is_wide && path_exists(path) && !starts_with(path, "/dev/shm/") ? path : folder;
}

static const char *path_line(Arena *arena, const char *key, const char *path)
{
    return text_format(arena, "%s=%s", key, quote_for_unit(arena, text_format(arena, "-%s", path)));
}

static Words lines_to_open(Arena *arena, const Service *service, const PathRule *rule,
                           const Exception *exception)
{
    const char *place = exception->opened;
    bool is_device = matches_any("/dev/*", place) && !starts_with(place, "/dev/shm");
    bool hides_homes = rule->kind == RULE_HIDDEN && rule->line == service->protect_home.line;
    Words lines = {0};
    if (text_equal(place, "/") || (rule->kind == RULE_HIDDEN && !hides_homes))
        return lines;
    /* Nothing can be mounted in a folder that is inaccessible, but it can in an empty one. */
    if (hides_homes)
        words_add(arena, &lines, "ProtectHome=tmpfs");
    if (!rule->source)
        words_add(arena, &lines,
                  path_line(arena, exception->is_write ? "BindPaths" : "BindReadOnlyPaths", place));
    else if (rule->is_read_only && rule->line && exception->is_write && !is_device)
        words_add(arena, &lines, path_line(arena, "ReadWritePaths", place));
    if (is_device && !is_directory(place) && !service_allows_device(service, place))
        words_format(arena, &lines, "DeviceAllow=%s rw", quote_for_unit(arena, place));
    return lines;
}

/* The widest come first, so that they are the first to be tried without. */
static int compare_width(const void *left, const void *right)
{
    const char *a = ((const Exception *)left)->opened, *b = ((const Exception *)right)->opened;
    if (!a || !b)
        return !a - !b;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

static bool put_exception(Arena *arena, Exceptions *exceptions, Exception added)
{
    FOR_EACH (known, *exceptions) {
        if (!text_equal(known->opened, added.opened))
            continue;
        bool is_wider = added.is_write && !known->is_write;
        *known = is_wider ? added : *known;
        return is_wider;
    }
    if (exceptions->count >= MOST_EXCEPTIONS)
        return false;
    *LIST_ADD(arena, exceptions) = added;
    return true;
}

bool add_exceptions(Arena *arena, const Service *service, RefusedPaths refusals,
                    Exceptions *exceptions)
{
    PathRules rules = path_rules(arena, service, &(RunPaths){0});
    bool any_is_new = false;
    FOR_EACH (refusal, refusals) {
        const char *path = path_resolved(arena, refusal->path);
        Exception exception = {
            .opened = place_to_open(arena, path), .refused = path, .is_write = refusal->is_write};
        const PathRule *rule = path_rule_for(rules, path);
        /* What is in these may be left from a trial that passed, and the system clears it away. */
        FOR_EACH (folder, WORDS(arena, "/tmp", "/var/tmp"))
            if (text_equal(rule->path, "/") && path_is_below(path, *folder))
                exception.opened = *folder;
        exception.lines = lines_to_open(arena, service, rule, &exception);
        if (exception.lines.count)
            any_is_new |= put_exception(arena, exceptions, exception);
    }
    LIST_SORT(*exceptions, compare_width);
    return any_is_new;
}

/* A drop-in cannot take one item from a list, so it resets the list and gives the rest again. */
static Exception list_without(Arena *arena, ListItems items, const ListItem *dropped)
{
    const char *key = dropped->line->text.key;
    bool is_whole_value = dropped->line->directive->read == read_whole_values;
    Words rest = {0}, lines = WORDS(arena, text_format(arena, "%s=", key));
    FOR_EACH (item, items) {
        if (item != dropped && is_whole_value)
            words_format(arena, &lines, "%s=%s", key, text_replace(arena, item->text, "%", "%%"));
        else if (item != dropped)
            words_add(arena, &rest, quote_for_unit(arena, item->text));
    }
    if (rest.count)
        words_format(arena, &lines, "%s=%s", key, words_join(arena, rest, " "));
    const char *path = dropped->text + strspn(dropped->text, "-+");
    return (Exception){lines, .opened = dropped->line->directive->read == read_paths
                                            ? path_resolved(arena, path)
                                            : NULL};
}

static Exceptions ways_to_shorten(Arena *arena, const Service *service, const ServiceLine *line)
{
    const ListItems *items = (const ListItems *)((const char *)service + line->directive->offset);
    Exceptions ways = {0};
    Words names = {0};
    FOR_EACH (item, *items) {
        if (item->line != line || ways.count == MOST_EXCEPTIONS)
            continue;
        if (items != &service->environment) {
            *LIST_ADD(arena, &ways) = list_without(arena, *items, item);
            continue;
        }
        /* This way the other values, which may be secret, are not repeated. */
        const char *name = text_slice(arena, item->text, strcspn(item->text, "="));
        words_add(arena, &names, name);
        LIST_ADD(arena, &ways)->lines =
            WORDS(arena, text_format(arena, "UnsetEnvironment=%s", name));
    }
    if (names.count > 1)
        LIST_ADD(arena, &ways)->lines =
            WORDS(arena, text_format(arena, "UnsetEnvironment=%s", words_join(arena, names, " ")));
    return ways;
}

Exceptions ways_to_loosen(Arena *arena, const Service *service, const ServiceLine *line)
{
    const UnitDirective *directive = line->directive;
    Exceptions ways = {0};
    if (directive->combining == LINES_ADD_UP)
        return ways_to_shorten(arena, service, line);
    if (line == service->protect_system.line && !service->private_tmp.value &&
        service->protect_system.value == PROTECT_SYSTEM_STRICT)
        LIST_ADD(arena, &ways)->lines = WORDS(arena, "PrivateTmp=true");
    Words values =
        *directive->looser ? text_split(arena, directive->looser, "|") : WORDS(arena, "");
    FOR_EACH (value, values) {
        LIST_ADD(arena, &ways)->lines =
            WORDS(arena, text_format(arena, "%s=%s", line->text.key, *value));
        if (text_equal(*value, line->text.value))
            ways = (Exceptions){0};
    }
    return ways;
}
