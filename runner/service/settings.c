#include "service/directives.h"

#include "base/path.h"

#include <string.h>

#define ADDED_LINES "--service-add"

void line_not_imitated(ServiceLine *line, const char *reason)
{
    if (!line)
        return;
    line->treatment = LINE_NOT_IMITATED;
    line->reason = reason;
}

const char *line_name(Arena *arena, const ServiceLine *line)
{
    return text_format(arena, "%s:%u", path_name(line->text.file), line->text.number);
}

/* An unknown line may be a mistyped Environment= or the rest of a command. */
static bool may_hold_secret(const char *key)
{
    if (!directive_named(key))
        return !matches_any("Protect*|Private*|Restrict*|Proc*|Lock*|SystemCall*|Root*|CPU*|Limit*|"
                            "NoExecPaths|ExecPaths|*Directory|AppArmorProfile|SELinuxContext",
                            key);
    return matches_any("Exec*|StandardInput?*|X-*", key);
}

/* A report may be published, and a value may hold a password or an account key. */
static const char *shown_value(Arena *arena, const UnitLine *line)
{
    if (*line->value && may_hold_secret(line->key))
        return "...";
    if (!matches_any("Environment|UnsetEnvironment", line->key) ||
        (starts_with(line->key, "Unset") && !strchr(line->value, '=')))
        return line->value;
    Words variables = {0}, names = {0};
    split_quoted(arena, line->value, true, &variables);
    FOR_EACH (variable, variables)
        if (strchr(*variable, '='))
            words_format(arena, &names, "%.*s=...", (int)strcspn(*variable, "="), *variable);
    return words_join(arena, names, " ");
}

const char *line_text(Arena *arena, const ServiceLine *line)
{
    const char *key = line->text.key;
    int length = (int)strcspn(key, " \t");
    if (key[length])
        return text_format(arena, "%.*s ...", length, key);
    return text_format(arena, "%s=%s", key, shown_value(arena, &line->text));
}

static void replace_earlier_lines(Service *service, const ServiceLine *line)
{
    for (ServiceLine *earlier = service->lines.items; earlier < line; earlier++)
        if (earlier->directive == line->directive && earlier->treatment != LINE_OMITTED &&
            earlier->treatment != LINE_INVALID)
            *earlier = (ServiceLine){earlier->text, earlier->directive, LINE_REPLACED, NULL};
}

static void interpret_line(Arena *arena, Service *service, ServiceLine *line)
{
    const UnitDirective *directive = line->directive;
    if (!directive || directive->not_imitated)
        line_not_imitated(line,
                          directive ? directive->not_imitated : "boinc-replay cannot do this");
    else
        line->treatment = directive->read ? LINE_IMITATED : LINE_IRRELEVANT;
    if (!directive || !directive->read)
        return;
    bool is_single = directive->combining == LAST_LINE_COUNTS;
    void *member = (char *)service + directive->offset;
    size_t before = is_single ? 0 : ((ListItems *)member)->count;
    if (directive->read(&(Assignment){arena, service, line, member})) {
        if (is_single || !*line->text.value)
            replace_earlier_lines(service, line);
    } else if (!is_single && ((ListItems *)member)->count > before) {
        line->reason = line->reason ? line->reason : "systemd ignores a part of its value";
    } else {
        line->treatment = LINE_INVALID;
        line->reason = strchr(line->text.value, '#') ? "a comment must have a line to itself"
                                                     : "its value is not valid";
    }
}

/* These follow from DynamicUser=, whatever their own lines say. */
static void add_implied_settings(Service *service)
{
    UnitSetting implied = {1, "true", service->dynamic_user.line};
    if (!service->dynamic_user.value)
        return;
    service->private_tmp = service->no_new_privileges = implied;
    service->protect_system = (UnitSetting){PROTECT_SYSTEM_STRICT, "strict", implied.line};
    if (!service->protect_home.value)
        service->protect_home = (UnitSetting){PROTECT_HOME_READ_ONLY, "read-only", implied.line};
}

bool service_interpret(Arena *arena, Words omitted, Service *service, Error *error)
{
    FOR_EACH (line, service->unit.lines)
        *LIST_ADD(arena, &service->lines) =
            (ServiceLine){.text = *line, .directive = directive_named(line->key)};
    FOR_EACH (name, omitted) {
        bool is_found = false;
        FOR_EACH (line, service->lines) {
            if (!text_equal(*name, line->text.key) && !text_equal(*name, line_name(arena, line)))
                continue;
            line->treatment = LINE_OMITTED;
            is_found = true;
        }
        if (!is_found)
            return FAIL(error, CAUSE_USAGE,
                        "--service-omit %s names no line of %s; give a directive such as "
                        "ProtectSystem, or a file and a line such as override.conf:3",
                        *name, service->unit.name);
    }
    FOR_EACH (line, service->lines)
        if (line->treatment != LINE_OMITTED)
            interpret_line(arena, service, line);
    add_implied_settings(service);
    return true;
}

static bool add_lines(Arena *arena, Words added, Unit *unit, Error *error)
{
    FOR_EACH (text, added) {
        size_t before = unit->lines.count;
        if (!parse_unit_text(arena, ADDED_LINES, text_format(arena, "[Service]\n%s", *text),
                             &unit->lines, &unit->warnings, error))
            return false;
        if (unit->lines.count != before + 1 || strpbrk(*text, "\r\n"))
            return FAIL(error, CAUSE_USAGE,
                        ADDED_LINES " takes one line, such as PrivateTmp=true, not \"%s\"", *text);
        unit->lines.items[before].number = (unsigned)(text - added.items) + 1;
    }
    return true;
}

bool service_read(Arena *arena, const ServiceRequest *request, Service *service, Error *error)
{
    *service = (Service){0};
    return unit_read(arena, request->unit, &service->unit, error) &&
           add_lines(arena, request->added, &service->unit, error) &&
           service_interpret(arena, request->omitted, service, error);
}
