/* Chooses the rule by which a reproducer compares a buffer, and writes it down. */
#pragma once

#include "reproducer/value_rule.h"
#include "values/difference.h"

/* `is_loose` says that the kernel leaves the accuracy of its floats open. */
ValueRule value_rule_for(size_t bytes, ValueHints hints, bool is_loose);
/* Gives its initialiser. */
const char *rule_in_c(Arena *arena, const ValueRule *rule);
/* Gives words such as "exact" or "within 1.5e-05". */
const char *rule_in_words(Arena *arena, const ValueRule *rule);
