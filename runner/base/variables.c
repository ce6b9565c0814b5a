#include "base/variables.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_variable(const char *text)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at != text && *at == '=' && !isdigit((unsigned char)*text);
}

void variables_put(Arena *arena, Words *variables, const char *variable)
{
    size_t name_length = strcspn(variable, "=") + 1;
    bool replaced = false;
    FOR_EACH (entry, *variables) {
        if (strncmp(*entry, variable, name_length) == 0) {
            *entry = variable;
            replaced = true;
        }
    }
    if (!replaced)
        words_add(arena, variables, variable);
}

static bool has_name(const char *variable, const char *name)
{
    return name && starts_with(variable, name) && variable[strlen(name)] == '=';
}

Words variables_without(Arena *arena, Words variables, const char *name)
{
    Words kept = {0};
    FOR_EACH (variable, variables)
        if (!has_name(*variable, name))
            words_add(arena, &kept, *variable);
    return kept;
}

Words environment_over(Arena *arena, const Words *base, Words variables)
{
    Words environment = base ? words_copy(arena, *base) : (Words){0};
    for (char **entry = environ; !base && *entry; entry++)
        words_add(arena, &environment, *entry);
    FOR_EACH (variable, variables)
        variables_put(arena, &environment, *variable);
    return environment;
}

Words environment_with(Arena *arena, Words variables)
{
    return environment_over(arena, NULL, variables);
}

static const char *last_value(Words variables, const char *name, const char *value)
{
    FOR_EACH (variable, variables)
        if (has_name(*variable, name))
            value = *variable + strlen(name) + 1;
    return value;
}

const char *variable_value_over(const Words *base, Words variables, const char *name)
{
    return last_value(variables, name, base ? last_value(*base, name, NULL) : getenv(name));
}

const char *variable_value(Words variables, const char *name)
{
    return variable_value_over(NULL, variables, name);
}
