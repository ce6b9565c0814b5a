#include "reproducer/rules.h"

#include "values/element.h"

#include <math.h>

/* OpenCL lets the half_ functions be 8192 ulp off, and those of its relaxed mode about as much. */
static const double loose_float_tolerance = 0x1p-10;

static double tolerance_of(const ElementType *type, bool is_loose)
{
    double usual = ldexp(type->rounding_ulps, -type->fraction_bits);
    return is_loose && type->size == 4 ? loose_float_tolerance : usual;
}

/* The type is chosen as `difference_between` chooses it, so both count the same elements. */
ValueRule value_rule_for(size_t bytes, ValueHints hints, bool is_loose)
{
    const ElementType *type = element_type_named(hints.type_name);
    bool is_guess = !type || bytes % type->size;
    if (is_guess)
        type = element_type_named(hints.uses_double && bytes % 8 == 0 ? "double"
                                  : bytes % 4                         ? "uchar"
                                  : hints.uses_float                  ? "float"
                                                                      : "uint");
    ValueRule rule = {.size = type->size, .any_order = hints.uses_atomics};
    rule.type = type->fraction_bits ? AS_REAL : type->is_signed ? AS_SIGNED : AS_UNSIGNED;
    if (rule.type != AS_REAL)
        return rule;
    rule.is_guess = is_guess;
    if (hints.uses_float || hints.uses_double)
        rule.tolerance = tolerance_of(type, is_loose);
    if (is_guess && type->size == 8 && hints.uses_float)
        rule.float_tolerance = tolerance_of(element_type_named("float"), is_loose);
    return rule;
}

const char *rule_in_c(Arena *arena, const ValueRule *rule)
{
    static const char *const types[] = {
        [AS_UNSIGNED] = "AS_UNSIGNED", [AS_SIGNED] = "AS_SIGNED", [AS_REAL] = "AS_REAL"};
    Buffer text = {0};
    buffer_format(arena, &text, "{.type = %s, .size = %zu", types[rule->type], rule->size);
    if (rule->tolerance != 0)
        buffer_format(arena, &text, ", .tolerance = %a", rule->tolerance);
    if (rule->float_tolerance != 0)
        buffer_format(arena, &text, ", .float_tolerance = %a", rule->float_tolerance);
    buffer_format(arena, &text, "%s%s}", rule->is_guess ? ", .is_guess = true" : "",
                  rule->any_order ? ", .any_order = true" : "");
    return buffer_text(&text);
}

const char *rule_in_words(Arena *arena, const ValueRule *rule)
{
    const char *order = rule->any_order ? ", or the same in another order" : "";
    if (rule->tolerance == 0)
        return text_format(arena, "exact%s", order);
    return text_format(arena, "within %.1e%s", rule->tolerance, order);
}
