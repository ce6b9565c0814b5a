#include "service/path_rules.h"

#include "base/destination.h"
#include "base/path.h"
#include "service/devices.h"

#include <string.h>
#include <sys/stat.h>

#define HOMES "/home|/root|/run/user"
#define AT(member) offsetof(Service, member)

/* A row applies if the setting has that value. */
static const struct {
    size_t setting;
    long value;
    RuleKind kind;
    const char *paths;
} implied_rules[] = {
    {AT(protect_system), true, RULE_READ_ONLY, "/usr|/boot|/efi"},
    {AT(protect_system), PROTECT_SYSTEM_FULL, RULE_READ_ONLY, "/usr|/boot|/efi|/etc"},
    {AT(protect_system), PROTECT_SYSTEM_STRICT, RULE_READ_ONLY, "/"},
    {AT(protect_system), PROTECT_SYSTEM_STRICT, RULE_AS_ON_HOST, "/proc|/sys|/dev/shm|" HOMES},
    {AT(protect_home), true, RULE_HIDDEN, HOMES},
    {AT(protect_home), PROTECT_HOME_READ_ONLY, RULE_READ_ONLY, HOMES},
    {AT(protect_home), PROTECT_HOME_TMPFS, RULE_EMPTY, HOMES},
    {AT(private_tmp), true, RULE_PRIVATE_TMP, "/tmp|/var/tmp"},
    {AT(private_devices), true, RULE_PRIVATE_DEVICES, "/dev"},
    {AT(private_devices), true, RULE_BOUND,
     STANDARD_DEVICES "|/dev/shm|/dev/mqueue|/dev/hugepages"},
    {AT(protect_control_groups), true, RULE_READ_ONLY, "/sys/fs/cgroup"},
    {AT(protect_tunables), true, RULE_READ_ONLY,
     "/sys|/proc/sys|/proc/sysrq-trigger|/proc/latency_stats|/proc/acpi|/proc/timer_stats|"
     "/proc/fs|/proc/irq"},
    {AT(protect_tunables), true, RULE_HIDDEN, "/proc/kallsyms|/proc/kcore"},
    {AT(protect_modules), true, RULE_HIDDEN, "/usr/lib/modules"},
    {AT(protect_logs), true, RULE_HIDDEN, "/proc/kmsg|/dev/kmsg"},
};

/* Gives the rule, which is valid until the next one is added. */
static PathRule *add_rule(Arena *arena, PathRules *rules, const char *path, RuleKind kind,
                          ServiceLine *line)
{
    bool is_new = kind == RULE_HIDDEN || kind == RULE_PRIVATE_TMP || kind == RULE_PRIVATE_DEVICES ||
                  kind == RULE_EMPTY;
    const char *real = path_resolved(arena, path);
    PathRule *rule = LIST_ADD(arena, rules);
    *rule =
        (PathRule){real, kind, line, is_new ? NULL : real,
                   .is_read_only = kind == RULE_READ_ONLY || (is_new && kind != RULE_PRIVATE_TMP)};
    return rule;
}

static void add_implied_rules(Arena *arena, const Service *service, PathRules *rules)
{
    FOR_EACH_ROW (row, implied_rules) {
        const UnitSetting *setting = (const UnitSetting *)((const char *)service + row->setting);
        if (setting->value != row->value)
            continue;
        FOR_EACH (path, text_split(arena, row->paths, "|"))
            if (path_exists(*path))
                add_rule(arena, rules, *path, row->kind, setting->line);
    }
}

/* "+" is for a unit with a root directory of its own, and otherwise changes nothing. */
static const char *without_prefix(const char *word)
{
    return word + strspn(word, "-+");
}

static void add_listed_rules(Arena *arena, ListItems items, RuleKind kind, PathRules *rules)
{
    FOR_EACH (item, items)
        add_rule(arena, rules, without_prefix(item->text), kind, item->line)->is_required =
            *item->text != '-';
}

/* The items are PATH[:OPTIONS] and SOURCE[:PATH[:OPTIONS]]. */
static void add_mount_rules(Arena *arena, const Service *service, PathRules *rules)
{
    FOR_EACH (item, service->temporary) {
        Words parts = text_split(arena, without_prefix(item->text), ":");
        Words options = text_split(arena, parts.count > 1 ? parts.items[1] : "", ",");
        bool is_read_only = words_contain(options, "ro");
        add_rule(arena, rules, parts.items[0], RULE_EMPTY, item->line)->is_read_only = is_read_only;
        if (options.count > is_read_only)
            line_not_imitated(item->line, "of its options, only ro is applied");
    }
    FOR_EACH (item, service->binds) {
        Words parts = text_split(arena, without_prefix(item->text), ":");
        PathRule *rule =
            add_rule(arena, rules, parts.items[parts.count > 1], RULE_BOUND, item->line);
        rule->source = path_resolved(arena, parts.items[0]);
        rule->is_read_only = text_equal(item->line->text.key, "BindReadOnlyPaths");
        rule->is_required = *item->text != '-';
    }
}

/* Under a policy, /dev is mounted so that no device opens. Each allowed one then needs a mount. */
static void add_allowed_devices(Arena *arena, const Service *service, PathRules *rules)
{
    if (!service_restricts_devices(service))
        return;
    add_rule(arena, rules, "/dev/pts", RULE_AS_ON_HOST, NULL);
    FOR_EACH (name, tree_names(arena, "/dev")) {
        const char *path = path_join(arena, "/dev", *name);
        if (!matches_any("pts/*|shm/*", *name) && !is_symbolic_link(path) &&
            service_allows_device(service, path))
            add_rule(arena, rules, path, RULE_AS_ON_HOST, NULL);
    }
}

/* A rule cannot reach a client's files at another path either, through BindPaths=. */
static void protect_clients(Arena *arena, Words known, PathRules *rules)
{
    Words clients = {0};
    FOR_EACH (client, known)
        words_add_once(arena, &clients, path_resolved(arena, *client));
    FOR_EACH (rule, *rules) {
        const char *around = rule->line && rule->source && !rule->is_read_only
                                 ? client_directory_around(arena, rule->source)
                                 : NULL;
        if (around)
            words_add_once(arena, &clients, around);
    }
    FOR_EACH (client, clients) {
        FOR_EACH (rule, *rules)
            rule->is_read_only |=
                rule->source &&
                (path_is_within(rule->source, *client) ||
                 (!text_equal(rule->source, rule->path) && path_is_within(*client, rule->source)));
        add_rule(arena, rules, *client, RULE_READ_ONLY, NULL);
    }
}

static int compare_rules(const void *left, const void *right)
{
    const PathRule *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : (int)a->kind - (int)b->kind;
}

static PathRules one_for_each_path(Arena *arena, PathRules rules)
{
    PathRules kept = {0};
    LIST_SORT(rules, compare_rules);
    FOR_EACH (rule, rules) {
        PathRule *last = kept.count ? &kept.items[kept.count - 1] : NULL;
        if (!last || !text_equal(last->path, rule->path))
            *LIST_ADD(arena, &kept) = *rule;
        else if (last->kind != RULE_OURS)
            last->is_read_only |= rule->is_read_only;
    }
    return kept;
}

PathRules path_rules(Arena *arena, const Service *service, const RunPaths *run)
{
    PathRules rules = {0};
    add_rule(arena, &rules, "/", RULE_AS_ON_HOST, NULL);
    add_rule(arena, &rules, "/dev", RULE_AS_ON_HOST, NULL);
    add_implied_rules(arena, service, &rules);
    add_listed_rules(arena, service->read_write, RULE_WRITABLE, &rules);
    add_listed_rules(arena, service->read_only, RULE_READ_ONLY, &rules);
    add_listed_rules(arena, service->inaccessible, RULE_HIDDEN, &rules);
    add_mount_rules(arena, service, &rules);
    add_allowed_devices(arena, service, &rules);
    /* Devices open on a read-only mount too, so of /dev it only takes away the shared memory. */
    FOR_EACH (item, service->read_only)
        if (matches_any("/dev|/dev/", without_prefix(item->text)) ||
            (text_equal(without_prefix(item->text), "/") &&
             service->protect_system.value != PROTECT_SYSTEM_STRICT))
            add_rule(arena, &rules, "/dev/shm", RULE_READ_ONLY, item->line);
    protect_clients(arena, run->clients, &rules);
    FOR_EACH (path, run->writable)
        add_rule(arena, &rules, *path, RULE_OURS, NULL);
    FOR_EACH (path, run->visible)
        add_rule(arena, &rules, *path, RULE_OURS, NULL)->is_read_only = true;
    return one_for_each_path(arena, rules);
}

const PathRule *path_rule_for(PathRules rules, const char *path)
{
    const PathRule *nearest = rules.items;
    FOR_EACH (rule, rules)
        if (nearest->kind != RULE_HIDDEN && path_is_within(path, rule->path))
            nearest = rule;
    return nearest;
}
