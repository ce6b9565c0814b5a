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
    {"relative", FIELD_REAL, offsetof(Rule, relative)},
    {"absolute", FIELD_REAL, offsetof(Rule, absolute)},
    {"columns", FIELD_TEXT, offsetof(Rule, columns)},
    {"key", FIELD_TEXT, offsetof(Rule, key)},
    {"key_tolerance", FIELD_REAL, offsetof(Rule, key_tolerance)},
    {"rank", FIELD_INTEGER, offsetof(Rule, rank)},
    {"may_drop", FIELD_INTEGER, offsetof(Rule, may_drop)},
    {"tags", FIELD_TEXT, offsetof(Rule, tags)},
    {"command", FIELD_TEXT, offsetof(Rule, command)},
    {"match_output", FIELD_TEXT, offsetof(Rule, match_output)},
    {0},
};

/* What each method takes, beside `method`, `output` and `recognise`. */
static const struct {
    const char *method, *needs, *takes;
} methods[] = {
    {"exact", NULL, NULL},
    {"text", NULL, "ignore_lines|ignore_from|relative|absolute|columns"},
    {"rows", "key",
     "ignore_lines|ignore_from|relative|absolute|columns|key|key_tolerance|rank|may_drop"},
    {"tags", "tags", "relative|absolute|tags"},
    {"validator", "command", "command|match_output"},
};

Rule exact_rule(void)
{
    Rule rule = {0};
    fields_clear(rule_fields, &rule);
    rule.method = "exact";
    return rule;
}

bool parse_columns(Arena *arena, const char *text, double relative, Columns *columns)
{
    if (strstr(text, ":0,0")) /* "5:0,02" is a decimal comma, not the columns 5 and 2 */
        return false;
    Words words = text_split(arena, text, " ,");
    FOR_EACH (word, words) {
        const char *colon = strchr(*word, ':');
        Column *column = LIST_ADD(arena, columns);
        long number;
        column->relative = relative;
        if (!parse_integer(text_slice(arena, *word, strcspn(*word, ":")), &number) || number < 1 ||
            (colon && (!parse_real(colon + 1, &column->relative) || column->relative < 0 ||
                       column->relative >= 1)))
            return false;
        column->index = (size_t)number - 1;
    }
    return true;
}

bool rule_states(const Rule *rule, const Field *field)
{
    const void *value = (const char *)rule + field->offset;
    return field->type == FIELD_TEXT   ? **(const char *const *)value
           : field->type == FIELD_REAL ? *(const double *)value != 0
                                       : *(const long *)value != 0;
}

/* NULL, or what is wrong. A member that would be passed over could hide a check that was meant. */
static const char *fault_of(Arena *arena, const Rule *rule)
{
    size_t row = 0;
    while (row < COUNT_OF(methods) && !text_equal(methods[row].method, rule->method))
        row++;
    if (row == COUNT_OF(methods))
        return "method must be exact, text, rows, tags or validator";
    for (const Field *field = rule_fields; field->tag; field++) {
        if (!rule_states(rule, field) && text_equal(field->tag, methods[row].needs))
            return text_format(arena, "method %s needs %s", rule->method, field->tag);
        if (rule_states(rule, field) && !matches_any("method|output|recognise", field->tag) &&
            !matches_any(methods[row].takes, field->tag))
            return text_format(arena, "method %s does not take %s", rule->method, field->tag);
    }
    if (rule->relative < 0 || rule->relative >= 1 || rule->absolute < 0 ||
        rule->key_tolerance < 0 || rule->rank < 0 || rule->may_drop < 0)
        return "no number may be negative, and relative must be below 1: 2 % is 0.02";
    if (!parse_columns(arena, rule->columns, 0, &(Columns){0}) ||
        !parse_columns(arena, rule->key, 0, &(Columns){0}))
        return "columns and key must be like \"1 5:0.02\", with columns counted from 1";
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

static const char *add_rule(Arena *arena, Rule rule, const char *origin, Rules *rules)
{
    /* A command's relative path is from the file that states the rule. */
    const char *first = text_slice(arena, rule.command, strcspn(rule.command, " "));
    if (strchr(first, '/') && !strchr("/\"'", *first))
        rule.command = text_format(
            arena, "%s%s",
            quote_argument(
                arena, path_join(arena, path_real(arena, path_directory(arena, origin)), first)),
            rule.command + strlen(first));
    if (text_equal(rule.method, "tags") && !*rule.output)
        rule.output = STDERR_FILE;
    *LIST_ADD(arena, rules) = rule;
    return fault_of(arena, &rule);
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
    else
        return text_format(arena, "\"%s\" must be %s", name,
                           field->type == FIELD_TEXT ? "text" : "a number");
    return NULL;
}

bool rules_from_json(Arena *arena, const char *origin, const json_t *value, Rules *rules,
                     Error *error)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!rules_from_json(arena, origin, json_array_get(value, i), rules, error))
            return false;
    if (!value || json_is_array(value))
        return true;
    Rule rule = exact_rule();
    const char *fault = json_is_object(value) ? NULL : "it must be an object", *name;
    const json_t *member;
    json_object_foreach ((json_t *)value, name, member)
        fault = fault ? fault : read_member(arena, name, member, &rule);
    fault = fault ? fault : add_rule(arena, rule, origin, rules);
    return !fault || FAIL(error, CAUSE_BAD_INPUT, "%s: in a comparison rule, %s", origin, fault);
}

bool rule_from_xml(Arena *arena, const XmlNode *node, Rules *rules, Error *error)
{
    Rule rule = exact_rule();
    FOR_EACH_CHILD (child, node)
        if (!field_named(child->name))
            return FAIL_AT(error, child, "<%s> does not belong in <compare>", child->name);
    if (!fields_read(arena, node, rule_fields, &rule, error))
        return false;
    const char *fault = add_rule(arena, rule, node->path, rules);
    return !fault || FAIL_AT(error, node, "in <compare>, %s", fault);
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
