/* Hands two texts to the rule's method, and checks that it found something to compare. */
#include "compare/methods.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *name;
    void (*compare)(TextComparer *text, char *expected, char *actual);
} text_methods[] = {{"text", compare_lines}, {"rows", compare_rows}, {"tags", compare_tags}};

bool is_text_method(const char *method)
{
    FOR_EACH_ROW (row, text_methods)
        if (text_equal(row->name, method))
            return true;
    return false;
}

/* A first line such as "id,count" shows that commas separate the values below it. */
static bool has_csv_heading(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    for (size_t i = 1; i < length && text[i] != ';'; i++)
        if (text[i] == ',' && isalpha((unsigned char)text[i - 1]) &&
            isalpha((unsigned char)text[i + 1]))
            return true;
    return false;
}

static CommaUse use_of_commas(const Rule *rule, const char *expected, const char *actual)
{
    if (*rule->decimal)
        return *rule->decimal == ',' ? COMMAS_ARE_DECIMAL : COMMAS_SEPARATE_VALUES;
    bool is_csv = !*rule->tags && has_csv_heading(expected) && has_csv_heading(actual);
    return is_csv || (!strchr(expected, ',') && !strchr(actual, ',')) ? COMMAS_SEPARATE_VALUES
                                                                      : COMMAS_UNKNOWN;
}

void compare_texts(const Comparer *comparer, char *expected, char *actual)
{
    SCOPED_ARENA(scratch);
    const Rule *rule = comparer->rule;
    Comparison *result = comparer->result;
    TextComparer text = {.comparer = *comparer, .commas = use_of_commas(rule, expected, actual)};
    text.has_semicolons =
        text.commas == COMMAS_UNKNOWN && (strchr(expected, ';') || strchr(actual, ';'));
    parse_columns(&scratch, rule->columns, rule, &text.columns);
    parse_columns(&scratch, rule->key, rule, &text.key);
    parse_columns(&scratch, rule->swap_columns, rule, &text.swap_columns);
    bool were_same = strcmp(expected, actual) == 0;
    size_t ignored_before = result->ignored_lines;
    FOR_EACH_ROW (method, text_methods)
        if (text_equal(method->name, rule->method))
            method->compare(&text, expected, actual);
    if (!text.lines && !were_same && result->ignored_lines > ignored_before)
        result->problem = "the rule ignores every line, and those lines differ";
}
