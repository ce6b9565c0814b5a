#include "task/app_config_check.h"

#include "base/file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "task/app_config.h"
#include "xml/scanner.h"

#include <string.h>

enum { MOST_MISTAKES = 20, LARGEST_CHECKED_BYTES = 1 << 20 };

static const struct {
    const char *parent, *children;
} elements[] = {
    {"app_config", "app app_version project_max_concurrent report_results_immediately"},
    {"app", "name max_concurrent gpu_versions fraction_done_exact report_results_immediately"},
    {"gpu_versions", "gpu_usage cpu_usage"},
    {"app_version", "app_name plan_class cmdline avg_ncpus ngpus"},
};

typedef struct {
    Arena *arena;
    const XmlNode *apps;
    Tasks versions;
    Words mistakes;
} Checker;

PRINTF_LIKE(3)
static void add_mistake(Checker *checker, const XmlNode *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (checker->mistakes.count < MOST_MISTAKES)
        words_format(checker->arena, &checker->mistakes, "%s:%d: %s", node->path, node->line,
                     text_vformat(checker->arena, format, arguments));
    va_end(arguments);
}

static Words children_of(Arena *arena, const char *parent)
{
    FOR_EACH_ROW (row, elements)
        if (text_equal(row->parent, parent))
            return text_split(arena, row->children, " ");
    return (Words){0};
}

static const char *advice_on_element(Arena *arena, const char *name, Words allowed)
{
    const char *meant = nearest_word(allowed, name);
    FOR_EACH (other, allowed)
        if (ends_with(*other, name) || ends_with(name, *other))
            meant = *other;
    if (meant)
        return text_format(arena, "did you mean <%s>?", meant);
    FOR_EACH_ROW (row, elements)
        if (words_contain(children_of(arena, row->parent), name))
            return text_format(arena, "it belongs in <%s>", row->parent);
    return text_format(arena, "the client knows only <%s> there",
                       words_join(arena, allowed, ">, <"));
}

static void check_elements(Checker *checker, const XmlNode *parent)
{
    Words allowed = children_of(checker->arena, parent->name);
    FOR_EACH_CHILD (child, allowed.count ? parent : NULL) {
        if (checker->mistakes.count == MOST_MISTAKES)
            return;
        if (words_contain(allowed, child->name))
            check_elements(checker, child);
        else
            add_mistake(checker, child, "<%s> has no effect in <%s>; %s", child->name, parent->name,
                        advice_on_element(checker->arena, child->name, allowed));
    }
}

/* The manager shows an app's title and never its name, so the title is often written instead. */
static bool check_app_name(Checker *checker, const XmlNode *entry, const char *tag)
{
    Arena *arena = checker->arena;
    const char *name = xml_text(arena, entry, tag), *meant = NULL;
    Words known = {0};
    FOR_EACH (version, checker->versions)
        words_add_once(arena, &known, version->version.app_name);
    for (const XmlNode *app = checker->apps; app && !xml_is(app, "project"); app = app->next) {
        if (!xml_is(app, "app"))
            continue;
        words_add_once(arena, &known, xml_text(arena, app, "name"));
        if (*name && text_equal(xml_text(arena, app, "user_friendly_name"), name))
            meant = xml_text(arena, app, "name");
    }
    if (words_contain(known, name))
        return true;
    meant = meant ? meant : nearest_word(known, name);
    add_mistake(checker, entry, "%s matches no app, so it has no effect; %s",
                *name ? text_format(arena, "the entry for \"%s\"", name)
                      : text_format(arena, "an entry with no <%s>", tag),
                meant         ? text_format(arena, "write <%s>%s</%s>", tag, meant, tag)
                : known.count ? text_format(arena, "the project's apps are: %s",
                                            words_join(arena, known, ", "))
                              : "the project has sent no app yet");
    return false;
}

static bool is_positive(Arena *arena, const XmlNode *parent, const char *tag)
{
    double value;
    return parse_real(xml_text(arena, parent, tag), &value) && value > 0;
}

static void check_app(Checker *checker, const XmlNode *entry)
{
    const XmlNode *usage = xml_child(entry, "gpu_versions");
    if (!check_app_name(checker, entry, "name") || !usage)
        return;
    const char *name = xml_text(checker->arena, entry, "name");
    bool has_gpu_version = false;
    FOR_EACH (version, checker->versions)
        has_gpu_version |= text_equal(version->version.app_name, name) && task_uses_gpu(version);
    if (!is_positive(checker->arena, usage, "gpu_usage") ||
        !is_positive(checker->arena, usage, "cpu_usage"))
        add_mistake(checker, usage,
                    "<gpu_versions> for \"%s\" has no effect; it needs both <gpu_usage> and "
                    "<cpu_usage>, each above 0",
                    name);
    else if (!has_gpu_version)
        add_mistake(checker, usage,
                    "<gpu_versions> for \"%s\" has no effect, as no GPU version of that app is "
                    "installed; for a CPU version, use <avg_ncpus> in <app_version>",
                    name);
}

static void check_version(Checker *checker, const XmlNode *entry)
{
    Arena *arena = checker->arena;
    if (!check_app_name(checker, entry, "app_name"))
        return;
    const char *name = xml_text(arena, entry, "app_name"),
               *stated = xml_text(arena, entry, "plan_class");
    if (strlen(xml_text(arena, entry, "cmdline")) > LONGEST_CMDLINE)
        add_mistake(checker, xml_child(entry, "cmdline"),
                    "the client takes at most %d bytes of a <cmdline>; shorten it",
                    LONGEST_CMDLINE);
    Words choices = {0};
    FOR_EACH (version, checker->versions) {
        const char *plan_class = version->version.usage.plan_class;
        if (!text_equal(version->version.app_name, name))
            continue;
        if (text_equal(plan_class, stated))
            return;
        words_add_once(arena, &choices,
                       *plan_class ? text_format(arena, "<plan_class>%s</plan_class>", plan_class)
                                   : "no <plan_class>");
    }
    add_mistake(checker, entry,
                "the entry for \"%s\" with %s matches no app version, so it has no effect; %s%s",
                name, *stated ? text_format(arena, "plan class \"%s\"", stated) : "no plan class",
                choices.count ? "it needs " : "no version of that app is installed",
                words_join(arena, choices, " or "));
}

Words app_config_mistakes(Arena *arena, const XmlNode *config, const XmlNode *apps, Tasks versions)
{
    Checker checker = {.arena = arena, .apps = apps, .versions = versions};
    if (config)
        check_elements(&checker, config);
    FOR_EACH_CHILD (entry, config) {
        if (checker.mistakes.count == MOST_MISTAKES)
            break;
        if (xml_is(entry, "app"))
            check_app(&checker, entry);
        else if (xml_is(entry, "app_version"))
            check_version(&checker, entry);
    }
    return checker.mistakes;
}

/* The client puts up with stray text only inside <gpu_versions>. */
const char *why_client_refuses(Arena *arena, const char *text)
{
    XmlScanner scanner = {.arena = arena, .next = text};
    const char *problem = scanner_enter(&scanner, "app_config");
    while (!problem && scanner_advance(&scanner) && !scanner_at(&scanner, "/app_config")) {
        if (!scanner.is_tag)
            return text_format(arena, "the text \"%.40s\" is outside any value", scanner.token);
        if (matches_any("app|app_version|*/*", scanner.token))
            continue;
        const char *end_tag = text_format(arena, "/%s", scanner.token);
        while (scanner_advance(&scanner) && !scanner_at(&scanner, end_tag))
            continue;
    }
    return problem;
}

const char *app_config_unread_by_client(Arena *arena, const char *project_directory)
{
    const char *path = path_in_any_case(arena, project_directory, "app_config.xml");
    if (!path_exists(path)) {
        const char *misnamed = text_format(arena, "%s.txt", path);
        return is_file(misnamed)
                   ? text_format(arena, "%s is not read; rename it to app_config.xml", misnamed)
                   : NULL;
    }
    SCOPED_ARENA(scratch);
    const char *problem =
        why_client_refuses(&scratch, file_head(&scratch, path, LARGEST_CHECKED_BYTES));
    return problem
               ? text_format(arena, "%s is used here, but the client refuses it: %s", path, problem)
               : NULL;
}
