#include "task/rule.h"

#include "base/path.h"
#include "task/arguments.h"
#include "task/slot_files.h"

#include <string.h>

const Field rule_fields[] = {
    {"method", FIELD_TEXT, offsetof(Rule, method)},
    {"output", FIELD_TEXT, offsetof(Rule, output)},
    {"recognise", FIELD_TEXT, offsetof(Rule, recognise)},
    {"ignore_lines", FIELD_TEXT, offsetof(Rule, ignore_lines)},
    {"ignore_from", FIELD_TEXT, offsetof(Rule, ignore_from)},
    {"decimal", FIELD_TEXT, offsetof(Rule, decimal)},
    {"allow_nan", FIELD_FLAG, offsetof(Rule, allow_nan)},
    {"relative", FIELD_REAL, offsetof(Rule, relative)},
    {"absolute", FIELD_REAL, offsetof(Rule, absolute)},
    {"columns", FIELD_TEXT, offsetof(Rule, columns)},
    {"key", FIELD_TEXT, offsetof(Rule, key)},
    {"key_tolerance", FIELD_REAL, offsetof(Rule, key_tolerance)},
    {"rank", FIELD_INTEGER, offsetof(Rule, rank)},
    {"may_drop", FIELD_INTEGER, offsetof(Rule, may_drop)},
    {"swap_columns", FIELD_TEXT, offsetof(Rule, swap_columns)},
    {"may_swap", FIELD_INTEGER, offsetof(Rule, may_swap)},
    {"tags", FIELD_TEXT, offsetof(Rule, tags)},
    {"optional_tags", FIELD_TEXT, offsetof(Rule, optional_tags)},
    {"command", FIELD_TEXT, offsetof(Rule, command)},
    {"match_output", FIELD_TEXT, offsetof(Rule, match_output)},
    {"repeatable", FIELD_FLAG, offsetof(Rule, repeatable)},
    {0},
};

/* Each method needs and takes these members, beside `method`, `output` and `recognise`. */
static const struct {
    const char *method, *needs, *takes;
} methods[] = {
    {"exact", NULL, "allow_nan"},
    {"text", NULL, "ignore_lines|ignore_from|decimal|allow_nan|relative|absolute|columns"},
    {"rows", "key",
     "ignore_lines|ignore_from|decimal|allow_nan|relative|absolute|columns|key|key_tolerance|rank|"
     "may_drop|swap_columns|may_swap"},
    {"tags", "tags", "decimal|allow_nan|relative|absolute|tags|optional_tags"},
    {"validator", "command", "command|match_output"},
    {"folding", NULL, "repeatable"},
};

Rule exact_rule(void)
{
    Rule rule = {.work_unit = ""};
    fields_clear(rule_fields, &rule);
    rule.method = "exact";
    return rule;
}

Rule rule_of_layout(const Layout *layout)
{
    Rule rule = exact_rule();
    if (layout->result_method) {
        rule.method = layout->result_method;
        rule.output = layout->result_file;
    }
    return rule;
}

Rule rule_for_repeatable_app(const Rule *rule)
{
    Rule strict = *rule;
    FOR_EACH_ROW (row, methods)
        if (text_equal(row->method, rule->method))
            strict.repeatable = matches_any(row->takes, "repeatable");
    return strict;
}

Rule rule_without_tolerance(const Rule *rule)
{
    Rule strict = rule_for_repeatable_app(rule);
    if (text_equal(rule->method, "validator"))
        strict.method = "exact";
    strict.relative = strict.absolute = strict.key_tolerance = 0;
    strict.may_drop = strict.may_swap = 0;
    strict.columns = strict.swap_columns = strict.command = strict.match_output = "";
    return strict;
}

/* A capture holds a copy of its profile's rule. Older captures may hold one of these two, which
 * fail to compare Einstein@Home's orbits and Asteroids@home's poles. */
bool is_outdated_copy(const Rule *rule)
{
    SCOPED_ARENA(scratch);
    const char *members =
        text_format(&scratch, "%s/%s/%s/%s/%ld/%ld/%g/%g/%g", rule->method, rule->ignore_lines,
                    rule->key, rule->columns, rule->rank, rule->may_drop, rule->relative,
                    rule->absolute, rule->key_tolerance);
    return *rule->work_unit && !*rule->output && !*rule->ignore_from &&
           (text_equal(members, "rows/% */1/5:0.02 6:0.03/6/5/0/0/0") ||
            text_equal(members, "text///1:0.001 2:0.1 3:0.1/0/0/0/0/0"));
}

/* Reads the number that follows `mark`, if the text goes on with that mark. */
static bool take_tolerance(Arena *arena, const char **text, char mark, double *value)
{
    if (**text != mark)
        return true;
    const char *number = text_slice(arena, *text + 1, strcspn(*text + 1, ":~/"));
    *text += 1 + strlen(number);
    return parse_real(number, value) && *value >= 0;
}

bool parse_columns(Arena *arena, const char *text, const Rule *rule, Columns *columns)
{
    /* A decimal comma, as in "5:0,02", must not be read as a second column. */
    if (strstr(text, ":0,0") || strstr(text, "~0,"))
        return false;
    FOR_EACH (word, text_split(arena, text, " ,")) {
        const char *rest = *word + strcspn(*word, ":~");
        Column column = {.relative = rule->relative, .absolute = rule->absolute};
        long number;
        if (!parse_integer(text_slice(arena, *word, (size_t)(rest - *word)), &number) ||
            number < 1 || !take_tolerance(arena, &rest, ':', &column.relative) ||
            column.relative >= 1 || !take_tolerance(arena, &rest, '~', &column.absolute) ||
            !take_tolerance(arena, &rest, '/', &column.period) || *rest)
            return false;
        column.index = (size_t)number - 1;
        *LIST_ADD(arena, columns) = column;
    }
    return true;
}

bool rule_states(const Rule *rule, const Field *field)
{
    const void *value = (const char *)rule + field->offset;
    return field->type == FIELD_TEXT   ? **(const char *const *)value
           : field->type == FIELD_REAL ? *(const double *)value != 0
           : field->type == FIELD_FLAG ? *(const bool *)value
                                       : *(const long *)value != 0;
}

/* Returns what is wrong with the rule, or NULL. A member that the method does not use is an error,
 * because its author expects a check that would not be made. */
static const char *problem_of(Arena *arena, const Rule *rule)
{
    size_t row = 0;
    while (row < COUNT_OF(methods) && !text_equal(methods[row].method, rule->method))
        row++;
    if (row == COUNT_OF(methods))
        return "method must be exact, text, rows, tags, validator or folding";
    for (const Field *field = rule_fields; field->tag; field++) {
        if (!rule_states(rule, field) && text_equal(field->tag, methods[row].needs))
            return text_format(arena, "method %s needs %s", rule->method, field->tag);
        if (rule_states(rule, field) && !matches_any("method|output|recognise", field->tag) &&
            !matches_any(methods[row].takes, field->tag))
            return text_format(arena, "method %s does not take %s", rule->method, field->tag);
    }
    if (rule->relative < 0 || rule->relative >= 1 || rule->absolute < 0 ||
        rule->key_tolerance < 0 || rule->rank < 0 || rule->may_drop < 0 || rule->may_swap < 0)
        return "no number may be negative, and relative must be below 1: 2 % is 0.02";
    if (!parse_columns(arena, rule->columns, rule, &(Columns){0}) ||
        !parse_columns(arena, rule->swap_columns, rule, &(Columns){0}) ||
        !parse_columns(arena, rule->key, rule, &(Columns){0}))
        return "columns and key must be like \"1 5:0.02\", with columns counted from 1";
    if (!*rule->swap_columns != !rule->may_swap)
        return "may_swap and swap_columns need each other";
    if (*rule->decimal && !matches_any(".|,", rule->decimal))
        return "decimal must be \".\" or \",\"";
    bool names_both = strstr(rule->command, "{expected}") && strstr(rule->command, "{actual}");
    return *rule->command && !names_both ? "command must hold {expected} and {actual}" : NULL;
}

static const Field *field_named(const char *name)
{
    const Field *field = rule_fields;
    while (field->tag && !text_equal(field->tag, name))
        field++;
    return field->tag ? field : NULL;
}

const char *path_in_word(const char *word)
{
    const char *equals = strchr(word, '=');
    return *word == '-' && equals ? equals + 1 : word;
}

/* Makes the command's relative paths absolute, taking them from `folder`. An argument counts as a
 * path only if such a file is there. */
static const char *with_absolute_paths(Arena *arena, const char *command, const char *folder)
{
    Words words = split_arguments(arena, command);
    bool changed = false;
    FOR_EACH (word, words) {
        const char *name = path_in_word(*word), *path = path_join(arena, folder, name);
        bool is_path =
            word == words.items ? strchr(name, '/') != NULL : strpbrk(name, "./") && is_file(path);
        if (is_path && *name != '/') {
            *word = text_format(arena, "%.*s%s", (int)(name - *word), *word, path);
            changed = true;
        }
        *word = quote_argument(arena, *word);
    }
    return changed ? words_join(arena, words, " ") : command;
}

static const char *add_rule(Arena *arena, Rule rule, const char *origin, Rules *rules)
{
    if (*rule.command)
        rule.command = with_absolute_paths(arena, rule.command,
                                           path_real(arena, path_directory(arena, origin)));
    if (text_equal(rule.method, "tags") && !*rule.output)
        rule.output = STDERR_FILE;
    *LIST_ADD(arena, rules) = rule;
    return problem_of(arena, &rule);
}

static const char *read_member(Arena *arena, const char *name, const json_t *value, Rule *rule)
{
    const Field *field = field_named(name);
    if (!field)
        return text_format(arena, "there is no \"%s\"", name);
    void *member = (char *)rule + field->offset;
    if (field->type == FIELD_TEXT && json_is_string(value))
        *(const char **)member = text_copy(arena, json_string_value(value));
    else if (field->type == FIELD_REAL && json_is_number(value))
        *(double *)member = json_number_value(value);
    else if (field->type == FIELD_INTEGER && json_is_integer(value))
        *(long *)member = (long)json_integer_value(value);
    else if (field->type == FIELD_FLAG && json_is_boolean(value))
        *(bool *)member = json_is_true(value);
    else
        return text_format(arena, "\"%s\" must be %s", name,
                           field->type == FIELD_TEXT   ? "text"
                           : field->type == FIELD_FLAG ? "true or false"
                                                       : "a number");
    return NULL;
}

bool rules_from_json(Arena *arena, const char *origin, const json_t *value, Rules *rules,
                     Error *error)
{
    FOR_EACH_JSON (rule_json, value)
        if (!rules_from_json(arena, origin, rule_json, rules, error))
            return false;
    if (!value || json_is_array(value))
        return true;
    Rule rule = exact_rule();
    const char *problem = json_is_object(value) ? NULL : "it must be an object", *name;
    const json_t *member;
    json_object_foreach ((json_t *)value, name, member)
        problem = problem ? problem : read_member(arena, name, member, &rule);
    problem = problem ? problem : add_rule(arena, rule, origin, rules);
    return !problem ||
           FAIL(error, CAUSE_BAD_INPUT, "%s: in a comparison rule, %s", origin, problem);
}

bool rule_from_xml(Arena *arena, const XmlNode *node, Rules *rules, Error *error)
{
    Rule rule = exact_rule();
    FOR_EACH_CHILD (child, node)
        if (!field_named(child->name))
            return FAIL_AT(error, child, "<%s> does not belong in <compare>", child->name);
    if (!fields_read(arena, node, rule_fields, &rule, error))
        return false;
    rule.work_unit = path_real(arena, path_directory(arena, node->path));
    const char *problem = add_rule(arena, rule, node->path, rules);
    return !problem || FAIL_AT(error, node, "in <compare>, %s", problem);
}

bool is_log_name(const char *name)
{
    return matches_any(STDERR_FILE "|stdout.txt|trickle_up_*", name);
}

const Rule *rule_for(Rules rules, const char *name)
{
    FOR_EACH (rule, rules)
        if (is_log_name(name) ? text_equal(rule->output, name)
                              : !*rule->output || matches_any(rule->output, name))
            return rule;
    return NULL;
}
