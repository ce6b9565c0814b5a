#include "settings_file.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void refuse(const char *problem, const char *detail)
{
    fprintf(stderr, "fake CUDA driver: %s: %s\n", problem, detail);
    _exit(99);
}

void *reallocate(void *memory, size_t size)
{
    void *moved = realloc(memory, size ? size : 1);
    if (!moved)
        refuse("cannot allocate", "out of memory");
    return moved;
}

void *allocate(size_t size)
{
    return memset(reallocate(NULL, size), 0, size);
}

static void set(const Setting *known, const char *name, const char *value)
{
    while (known->name && strcmp(known->name, name) != 0)
        known++;
    if (!known->name)
        refuse("unknown setting", name);
    if (known->text) {
        *known->text = value;
        return;
    }
    char *end;
    *known->number = strtoull(value, &end, 0);
    if (end == value || *end)
        refuse("not a number", value);
}

static void set_all(const Setting *known, char *text)
{
    char *rest;
    for (char *word = strtok_r(text, " ,\n", &rest); word; word = strtok_r(NULL, " ,\n", &rest)) {
        char *value = strchr(word, '=');
        if (!value)
            refuse("a setting must be NAME=VALUE", word);
        *value = '\0';
        set(known, word, value + 1);
    }
}

void read_settings(const char *variable, const Setting *known)
{
    static char from_variable[4 * PATH_MAX], from_file[4 * PATH_MAX];
    const char *value = getenv(variable);
    snprintf(from_variable, sizeof from_variable, "%s", value ? value : "");
    set_all(known, from_variable);
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(from_file, &library))
        return;
    snprintf(path, sizeof path, "%s.settings", library.dli_fname);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    from_file[fread(from_file, 1, sizeof from_file - 1, file)] = '\0';
    fclose(file);
    set_all(known, from_file);
}
