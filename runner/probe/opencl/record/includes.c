#include "probe/opencl/record/includes.h"

#include "probe/opencl/record/directives.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 4 << 20, MOST_BYTES = 16 << 20, MOST_MACRO_LOOKUPS = 256 };

typedef struct {
    Includes *includes;
    const char *source, *options;
    size_t macro_lookups;
} Search;

static void note_problem(Includes *includes, const char *name, const char *reason)
{
    if (!*includes->problem)
        snprintf(includes->problem, sizeof includes->problem, "#include %.512s, which %s", name,
                 reason);
}

/* Reads the next of the options. Double quotes keep blanks within it. */
static bool next_word(const char **at, char word[PATH_MAX])
{
    *at += strspn(*at, " \t\r\n");
    if (!**at)
        return false;
    size_t length = 0;
    for (bool is_quoted = false; **at && (is_quoted || !strchr(" \t\r\n", **at)); ++*at)
        if (**at == '"')
            is_quoted = !is_quoted;
        else if (length < PATH_MAX - 1)
            word[length++] = **at;
    word[length] = '\0';
    return true;
}

/* Gives the value of the next option such as -I, which may follow it with or without a blank. */
static const char *next_value(const char **at, const char *option, char word[PATH_MAX])
{
    while (next_word(at, word))
        if (strncmp(word, option, strlen(option)) == 0)
            return word[strlen(option)] ? word + strlen(option) : next_word(at, word) ? word : NULL;
    return NULL;
}

static bool exists_in(const char *folder, size_t length, const char *name, char path[PATH_MAX])
{
    struct stat status;
    return snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

/* Takes "." and ".." out of a path, and returns false if it leads out of its folder. */
static bool normalise(const char *path, char plain[PATH_MAX])
{
    size_t length = 0;
    for (const char *at = path; *at; at += *at == '/') {
        size_t size = strcspn(at, "/");
        plain[length] = '\0';
        if (size == 2 && strncmp(at, "..", 2) == 0) {
            if (!length)
                return false;
            length = folder_length(plain);
        } else if (size > 1 || (size && *at != '.')) {
            if (length)
                plain[length++] = '/';
            memcpy(plain + length, at, size);
            length += size;
        }
        at += size;
    }
    plain[length] = '\0';
    return length && *path != '/';
}

/* Opening a device can have effects, so only a regular file is opened. */
static char *read_text(const char *path, size_t room, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
        (size_t)status.st_size > room)
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return NULL;
    *size = (size_t)status.st_size;
    char *text = calloc(*size + 2, 1);
    if (text && (read(descriptor, text, *size + 1) != status.st_size || strlen(text) != *size)) {
        free(text);
        text = NULL;
    }
    close(descriptor);
    return text;
}

static const Include *include_named(const Includes *includes, const char *name)
{
    for (size_t i = 0; i < includes->count; i++)
        if (strcmp(includes->files[i].name, name) == 0)
            return &includes->files[i];
    return NULL;
}

/* This takes over `text`. */
static void add(Includes *includes, const char *name, const char *path, char *text, size_t size)
{
    Include file = {strdup(name), path ? strdup(path) : NULL, text, size};
    if (text && file.name && (file.path || !path) && includes->count < MOST_INCLUDES) {
        includes->files[includes->count++] = file;
        includes->bytes += path ? size : 0;
        return;
    }
    note_problem(includes, name,
                 text ? "is one of more than 256 files"
                      : "is not a readable text file of at most 4 MB, or 16 MB in all");
    free(file.name);
    free(file.path);
    free(text);
}

void add_given_header(Includes *includes, const char *name, const char *text)
{
    if (name && text)
        add(includes, name, NULL, strdup(text), strlen(text));
}

/* A player puts all the files into one folder, where a name can mean only one of them. */
static void add_file(Includes *includes, const char *asked, const char *path)
{
    char name[PATH_MAX];
    if (!normalise(asked, name)) {
        note_problem(includes, asked, "lies outside the folders that are searched");
        return;
    }
    const Include *known = include_named(includes, name);
    if (known && (!known->path || strcmp(known->path, path) == 0))
        return;
    size_t size = 0;
    char *text = read_text(path, known ? LARGEST_FILE : MOST_BYTES - includes->bytes, &size);
    if (!known) {
        add(includes, name, path, text, size);
        return;
    }
    if (!text || strcmp(text, known->text) != 0)
        note_problem(includes, name, "can mean two different files");
    free(text);
}

/* A file that is not found is the driver's own, or is in a branch that the compiler skips. Drivers
 * differ in whether the working directory comes before the -I folders. */
static void follow_file(Search *search, const Include *includer, const Directive *directive)
{
    char path[PATH_MAX], word[PATH_MAX];
    const char *name = directive->operand, *options = search->options, *folder;
    const Include *known = include_named(search->includes, name);
    if (known && !known->path)
        return;
    if (*name == '/') {
        if (exists_in("", 0, name, path))
            add_file(search->includes, name, path);
        return;
    }
    if (directive->kind == OPERAND_QUOTED && includer && includer->path &&
        exists_in(includer->path, folder_length(includer->path), name, path)) {
        size_t length = folder_length(includer->name);
        snprintf(word, sizeof word, "%.*s%s%s", (int)length, includer->name, length ? "/" : "",
                 name);
        add_file(search->includes, word, path);
        return;
    }
    while ((folder = next_value(&options, "-I", word)))
        if (exists_in(folder, strlen(folder), name, path)) {
            add_file(search->includes, name, path);
            break;
        }
    if (exists_in(".", 1, name, path))
        add_file(search->includes, name, path);
}

static void follow(Search *search, const Include *includer, const Directive *directive);

static bool follow_definitions(Search *search, const Include *includer, const char *text,
                               const char *macro)
{
    bool is_defined = false;
    for (Directive definition; next_directive(&text, &definition);)
        if (strcmp(definition.macro, macro) == 0) {
            is_defined = true;
            follow(search, includer, &definition);
        }
    return is_defined;
}

/* Which definition holds is not known, so each of them is followed. */
static bool follow_macro(Search *search, const Include *includer, const char *macro)
{
    if (++search->macro_lookups > MOST_MACRO_LOOKUPS)
        return false;
    bool is_defined = follow_definitions(search, includer, search->source, macro);
    for (size_t i = 0; i < search->includes->count; i++)
        is_defined |= follow_definitions(search, includer, search->includes->files[i].text, macro);
    size_t length = strlen(macro);
    for (const char *at = search->options; (at = strstr(at, "-D"));) {
        at += 2 + strspn(at + 2, " \t");
        if (strncmp(at, macro, length) != 0 || at[length] != '=')
            continue;
        Directive definition = {.kind = OPERAND_OTHER};
        at += length + 1;
        read_operand(&at, &definition);
        follow(search, includer, &definition);
        is_defined = true;
    }
    return is_defined;
}

static void follow(Search *search, const Include *includer, const Directive *directive)
{
    if (directive->kind == OPERAND_QUOTED || directive->kind == OPERAND_ANGLED)
        follow_file(search, includer, directive);
    else if (directive->kind == OPERAND_OTHER ||
             !follow_macro(search, includer, directive->operand))
        note_problem(search->includes, directive->operand, "only the compiler can work out");
}

static void follow_all(Search *search, const Include *includer, const char *text)
{
    for (Directive directive; next_directive(&text, &directive);)
        if (!*directive.macro)
            follow(search, includer, &directive);
}

void find_includes(Includes *includes, const char *source, const char *options)
{
    Search search = {includes, source, options, 0};
    follow_all(&search, NULL, source);
    for (size_t i = 0; i < includes->count; i++)
        follow_all(&search, &includes->files[i], includes->files[i].text);
}

void includes_free(Includes *includes)
{
    for (size_t i = 0; i < includes->count; i++) {
        free(includes->files[i].name);
        free(includes->files[i].path);
        free(includes->files[i].text);
    }
    includes->count = 0;
}
