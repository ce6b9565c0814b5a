#include "service/mounts.h"

#include "base/path.h"
#include "service/devices.h"

#include <errno.h>
#include <unistd.h>

/* bubblewrap reads the whole table of mounts for each one that it adds. */
enum { MOST_MOUNTS = 500 };

typedef struct {
    Arena *arena;
    const Service *service;
    PathRules rules, mounted;
    Words options;
    Words sealed; /* These new folders become read-only once all is mounted in them. */
} MountPlan;

static const PathRule *rule_around(const MountPlan *plan, const char *path)
{
    const PathRule *nearest = NULL;
    FOR_EACH (rule, plan->mounted)
        if (path_is_within(path, rule->path))
            nearest = rule;
    return nearest;
}

static bool holds_ours(const MountPlan *plan, const char *path)
{
    FOR_EACH (rule, plan->rules)
        if (rule->kind == RULE_OURS && path_is_within(rule->path, path))
            return true;
    return false;
}

static void add_options(MountPlan *plan, Words options)
{
    words_extend(plan->arena, &plan->options, options);
}

static void mount_new_folder(MountPlan *plan, const PathRule *rule)
{
    Arena *arena = plan->arena;
    const char *mode = rule->kind == RULE_PRIVATE_TMP ? "1777" : "0755";
    if (rule->kind == RULE_HIDDEN)
        mode = holds_ours(plan, rule->path) ? "0111" : "0000";
    add_options(plan, WORDS(arena, "--perms", mode, "--tmpfs", rule->path));
    if (rule->is_read_only)
        words_add(arena, &plan->sealed, rule->path);
    if (rule->kind == RULE_PRIVATE_DEVICES)
        add_options(plan, text_split(arena,
                                     "--symlink pts/ptmx /dev/ptmx --symlink /proc/self/fd /dev/fd "
                                     "--symlink fd/0 /dev/stdin --symlink fd/1 /dev/stdout "
                                     "--symlink fd/2 /dev/stderr",
                                     " "));
}

/* Only --dev-bind lets a device be opened. So /dev/null under another option is a file that
 * refuses everyone. */
static void mount(MountPlan *plan, const PathRule *rule)
{
    Arena *arena = plan->arena;
    const char *source = rule->source;
    bool is_for_devices =
        source && path_is_within(source, "/dev") && !starts_with(source, "/dev/shm");
    if (is_for_devices && service_allows_device(plan->service, source))
        add_options(plan, WORDS(arena, "--dev-bind", source, rule->path));
    else if (source)
        add_options(plan,
                    WORDS(arena, rule->is_read_only ? "--ro-bind" : "--bind", source, rule->path));
    else if (path_exists(rule->path) && !is_directory(rule->path))
        add_options(plan, WORDS(arena, "--ro-bind", "/dev/null", rule->path));
    else
        mount_new_folder(plan, rule);
    *LIST_ADD(arena, &plan->mounted) = *rule;
}

static bool skip_absent(const MountPlan *plan, const PathRule *rule, const char *path, Error *error)
{
    /* What our account cannot reach, the app cannot reach either. */
    if (!rule->is_required || (access(path, F_OK) != 0 && errno == EACCES))
        return true;
    const char *name = line_name(plan->arena, rule->line);
    return FAIL(error, CAUSE_BAD_INPUT,
                "systemd would not start %s: %s (%s) needs %s, which %s; put a - before that path, "
                "or give --service-omit %s",
                plan->service->unit.name, rule->line->text.key, name, path,
                path_exists(path) ? "another line hides" : "does not exist", name);
}

static bool apply_rule(MountPlan *plan, const PathRule *rule, Error *error)
{
    const PathRule *around = rule_around(plan, rule->path);
    bool is_in_new_folder = around && !around->source;
    bool is_on_host = !around || text_equal(around->source, around->path);
    bool makes_own_place = rule->kind == RULE_BOUND || rule->kind == RULE_EMPTY;
    const char *needed = rule->source ? rule->source : rule->path;
    if (rule->kind == RULE_OURS) {
        if (path_exists(needed) && (!rule->is_read_only || !is_on_host))
            mount(plan, rule);
    } else if (around && around->kind == RULE_HIDDEN) {
        return true;
    } else if ((rule->kind != RULE_EMPTY && access(needed, F_OK) != 0) ||
               (is_in_new_folder && !makes_own_place)) {
        return skip_absent(plan, rule, needed, error);
    } else if (is_in_new_folder || (is_on_host && path_exists(rule->path))) {
        mount(plan, rule);
    } else {
        line_not_imitated(rule->line, "it needs a folder that only root may make");
    }
    return true;
}

bool mount_options(Arena *arena, const Service *service, const RunPaths *run, Words *options,
                   Error *error)
{
    MountPlan plan = {arena, service, .rules = path_rules(arena, service, run)};
    if (plan.rules.count > MOST_MOUNTS)
        return FAIL(error, CAUSE_BAD_INPUT, "cannot imitate %s: it names over %d paths",
                    service->unit.name, MOST_MOUNTS);
    FOR_EACH (rule, plan.rules)
        if (!apply_rule(&plan, rule, error))
            return false;
    FOR_EACH (path, plan.sealed)
        add_options(&plan, WORDS(arena, "--remount-ro", *path));
    words_extend(arena, options, plan.options);
    return true;
}
