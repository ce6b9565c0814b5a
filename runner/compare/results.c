#include "compare/results.h"

#include "archive/checksums.h"
#include "base/path.h"
#include "base/spelling.h"
#include "task/folding_files.h"
#include "task/profile.h"

static bool has_rule_for_same_output(Rules rules, const Rule *other)
{
    FOR_EACH (rule, rules)
        if (text_equal(rule->output, other->output))
            return true;
    return false;
}

Rules rules_of_task(Arena *arena, const Task *task)
{
    Rules rules = {0};
    Rules known = task->profile ? task->profile->rules : (Rules){0};
    FOR_EACH (rule, task->rules)
        if (!known.count || !is_outdated_copy(rule))
            *LIST_ADD(arena, &rules) = *rule;
    FOR_EACH (rule, known)
        if (!has_rule_for_same_output(rules, rule))
            *LIST_ADD(arena, &rules) = *rule;
    Rule usual = rule_of_layout(task->layout);
    if (*usual.output && !rule_for(rules, usual.output))
        *LIST_ADD(arena, &rules) = usual;
    FOR_EACH (rule, rules)
        rule->trusted = task->trust_validator;
    return rules;
}

Rules rules_of_repeatable_task(Arena *arena, const Task *task)
{
    Rules rules = rules_of_task(arena, task);
    FOR_EACH (rule, rules)
        *rule = rule_for_repeatable_app(rule);
    return rules;
}

Rules rules_without_tolerance(Arena *arena, Rules rules)
{
    Rules strict = {0};
    FOR_EACH (rule, rules)
        *LIST_ADD(arena, &strict) = rule_without_tolerance(rule);
    return strict;
}

Words result_names(Arena *arena, const Task *task)
{
    Words names = {0};
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            words_add_once(arena, &names, logical_name(file));
    FOR_EACH (rule, rules_of_task(arena, task))
        if (is_log_name(rule->output) && path_stays_inside(rule->output))
            words_add_once(arena, &names, rule->output);
    return names;
}

/* A run keeps a core's log beside its result. */
static bool is_seldom_a_result(const char *name)
{
    return is_desktop_clutter(name) || text_equal(name, UNIT_LOG_FILE);
}

Words results_in_folder(Arena *arena, Rules rules, Words outputs, const char *folder)
{
    Words all = tree_names(arena, folder), names = {0};
    FOR_EACH (name, all)
        if (!text_equal(*name, CHECKSUM_FILE) && (!is_log_name(*name) || rule_for(rules, *name)) &&
            (!is_seldom_a_result(*name) || words_contain(outputs, *name)))
            words_add(arena, &names, *name);
    return names;
}

Comparisons compare_folders(Arena *arena, Rules rules, Words names, const char *expected,
                            const char *actual)
{
    Comparisons comparisons = {0};
    Rule exact = exact_rule();
    FOR_EACH (pair, pair_names(arena, names, expected, actual)) {
        const Rule *rule = rule_for(rules, pair->second);
        rule = rule ? rule : rule_for(rules, pair->first);
        *LIST_ADD(arena, &comparisons) = compare_files(arena, rule ? rule : &exact, pair->second,
                                                       path_join(arena, expected, pair->first),
                                                       path_join(arena, actual, pair->second));
    }
    return comparisons;
}
