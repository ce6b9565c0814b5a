/* How two results are compared. App profiles hold rules as JSON, and task.xml as <compare>. */
#pragma once

#include "base/json.h"
#include "xml/fields.h"

/* No text is NULL. docs/comparing.md says what each member means. */
typedef struct {
    const char *method, *output, *recognise;
    const char *ignore_lines, *ignore_from;
    double relative, absolute;
    const char *columns, *key, *tags;
    double key_tolerance;
    long rank, may_drop;
    const char *command, *match_output;

} Rule;

typedef LIST(Rule) Rules;

typedef struct {
    size_t index; /* from 0 */
    double relative;
} Column;

typedef LIST(Column) Columns;

extern const Field rule_fields[];

Rule exact_rule(void);
bool rule_states(const Rule *rule, const Field *field);
/* From one object or a list of them. `origin` is the file's path. */
bool rules_from_json(Arena *arena, const char *origin, const json_t *value, Rules *rules,
                     Error *error);
bool rule_from_xml(Arena *arena, const XmlNode *node, Rules *rules, Error *error);
/* Reads "1 5:0.02", in which a column may have a tolerance of its own. */
bool parse_columns(Arena *arena, const char *text, double relative, Columns *columns);
/* The first rule for a result of this name, or NULL. Only a rule that names a log applies to it. */
const Rule *rule_for(Rules rules, const char *name);
bool is_log_name(const char *name);
