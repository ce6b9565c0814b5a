/* A rule says how two results are compared. App profiles hold rules as JSON, and task.xml holds
 * them as <compare>. */
#pragma once

#include "base/json.h"
#include "task/layout.h"
#include "xml/fields.h"

/* No text is NULL. docs/comparing.md says what each member means. */
typedef struct {
    const char *method, *output, *recognise;
    const char *ignore_lines, *ignore_from, *decimal;
    bool allow_nan;
    double relative, absolute;
    const char *columns, *key, *tags, *optional_tags;
    double key_tolerance;
    long rank, may_drop;
    const char *swap_columns;
    long may_swap;
    const char *command, *match_output;
    bool repeatable;

    /* This is the work unit or run whose task.xml states the rule, or "" for the user's own
     * rule. */
    const char *work_unit;
    bool trusted; /* The user lets its validator run unconfined, though a work unit states it. */
} Rule;

typedef LIST(Rule) Rules;

typedef struct {
    size_t index; /* Columns are counted from 0 here. */
    double relative, absolute;
    double period; /* This is 360 for an angle in degrees, and otherwise 0. */
} Column;

typedef LIST(Column) Columns;

extern const Field rule_fields[];

Rule exact_rule(void);
/* Returns the rule that a kind of client has for its results. Its `output` is "" if it has none. */
Rule rule_of_layout(const Layout *layout);
/* Returns the rule for an app that is known to give the same result each time. */
Rule rule_for_repeatable_app(const Rule *rule);
/* Returns the rule with all tolerances at zero. What it ignores, such as dates, is still
 * ignored. */
Rule rule_without_tolerance(const Rule *rule);
/* Returns true for a work unit's copy of a built-in rule that has since been corrected. */
bool is_outdated_copy(const Rule *rule);
bool rule_states(const Rule *rule, const Field *field);
/* Reads one object or a list of them. `origin` is the file's path. */
bool rules_from_json(Arena *arena, const char *origin, const json_t *value, Rules *rules,
                     Error *error);
bool rule_from_xml(Arena *arena, const XmlNode *node, Rules *rules, Error *error);
/* Reads "1 5:0.02 6~2", in which a column may have a tolerance in place of the rule's. */
bool parse_columns(Arena *arena, const char *text, const Rule *rule, Columns *columns);
/* Returns the path in a word of a validator's command: the word, or what follows "--option=". */
const char *path_in_word(const char *word);
/* Returns the first rule for a result of this name, or NULL. A rule applies to a log only if it
 * names that log exactly. */
const Rule *rule_for(Rules rules, const char *name);
bool is_log_name(const char *name);
