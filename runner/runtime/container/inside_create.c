/* Puts the probes, a driver and a tool into the container, once a trial shows that they can work in
 * its image. */
#include "base/json.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "runtime/container/inside.h"
#include "tool/options.h"

#include <signal.h>
#include <string.h>

/* Our part of these lists is added to the image's. */
#define PREPENDED "LD_LIBRARY_PATH=*"
#define APPENDED "OPENCL_LAYERS=*"

typedef struct {
    Arena *arena;
    const EngineCall *call;
    PayloadNeeds needs;
    Words options; /* These stand between the verb and the image. */
    const char *image;
    Words image_variables, image_command;
} Creation;

static void add_option(Creation *creation, const char *flag, const char *value)
{
    words_extend(creation->arena, &creation->options, WORDS(creation->arena, flag, value));
}

static bool add_mounts(Creation *creation, Words paths, const char *below, const char *mode,
                       Error *error)
{
    FOR_EACH (path, paths) {
        if (strchr(*path, ':'))
            return FAIL(error, CAUSE_CANNOT_START,
                        "cannot put %s into the container: its path has a colon in it", *path);
        add_option(creation, "-v",
                   text_format(creation->arena, "%s:%s%s:%s", path_real(creation->arena, *path),
                               below, *path, mode));
    }
    return true;
}

static bool read_image(Creation *creation, Error *error)
{
    Arena *arena = creation->arena;
    const char *output = ask_engine(
        arena, creation->call,
        WORDS(arena, "image", "inspect", "--format", "<<{{json .Config}}", creation->image), NULL);
    const char *text = strstr(output, "<<");
    AUTO_JSON json_t *config =
        text ? json_parse("", text_slice(arena, text + 2, strcspn(text + 2, "\n")), error) : NULL;
    if (!config)
        return FAIL(error, CAUSE_CANNOT_START, "cannot read the image's settings: %s",
                    text_trim(arena, output));
    creation->image_variables = words_of_json(arena, json_object_get(config, "Env"));
    creation->image_command = words_of_json(arena, json_object_get(config, "Entrypoint"));
    words_extend(arena, &creation->image_command,
                 words_of_json(arena, json_object_get(config, "Cmd")));
    return true;
}

/* Gives the value that the variable has so far, from the image or from an option. */
static const char *present_value(const Creation *creation, const char *prefix)
{
    Words all = words_copy(creation->arena, creation->image_variables);
    words_extend(creation->arena, &all, creation->options);
    const char *value = "";
    FOR_EACH (word, all) {
        const char *variable = starts_with(*word, "--env=") ? *word + strlen("--env=") : *word;
        value = starts_with(variable, prefix) ? variable + strlen(prefix) : value;
    }
    return value;
}

static void add_probe_variables(Creation *creation)
{
    Arena *arena = creation->arena;
    FOR_EACH (variable, creation->needs.probe_variables) {
        const char *prefix = text_slice(arena, *variable, strcspn(*variable, "=") + 1);
        const char *ours = *variable + strlen(prefix), *theirs = present_value(creation, prefix);
        const char *value =
            *theirs && matches_any(PREPENDED, prefix)  ? text_format(arena, "%s:%s", ours, theirs)
            : *theirs && matches_any(APPENDED, prefix) ? text_format(arena, "%s:%s", theirs, ours)
                                                       : ours;
        add_option(creation, "-e", text_format(arena, "%s%s", prefix, value));
    }
}

static Words with_command(const Creation *creation, Words start, Words command)
{
    Arena *arena = creation->arena;
    words_extend(arena, &start, creation->options);
    if (command.count)
        words_extend(arena, &start, WORDS(arena, "--entrypoint", command.items[0]));
    words_add(arena, &start, creation->image);
    for (size_t i = 1; i < command.count; i++)
        words_add(arena, &start, command.items[i]);
    return start;
}

/* Gives NULL if the command runs in the image, and otherwise the reason. The trial has the
 * container's own name, so whatever removes that removes this too. */
static const char *obstacle_to(const Creation *creation, Words command)
{
    Arena *arena = creation->arena;
    int status;
    const char *output =
        ask_engine(arena, creation->call,
                   with_command(creation, WORDS(arena, "run", "--rm"), command), &status);
    Words lines = text_split(arena, output, "\r\n");
    FOR_EACH (line, lines)
        if (matches_any("*version `*' not found*|*=> not found*", *line))
            return text_trim(arena, *line);
    if (!status)
        return NULL;
    FOR_EACH (line, lines)
        if (matches_any("*exec*[Nn]o such file or directory*", *line))
            return "the image has no GNU C library (it may use musl, or hold only static programs)";
    return lines.count ? text_trim(arena, lines.items[lines.count - 1]) : "it failed with no word";
}

static const char *obstacle_to_library(const Creation *creation, const char *library)
{
    const char *loader = binary_facts(creation->arena, "/proc/self/exe").interpreter;
    return obstacle_to(creation, WORDS(creation->arena, loader, "--list", library));
}

static bool check_drivers(const Creation *creation, Error *error)
{
    FOR_EACH (driver, creation->needs.drivers) {
        const char *obstacle = obstacle_to_library(creation, *driver);
        if (obstacle)
            return FAIL(error, CAUSE_CANNOT_START, "the driver %s cannot load in the container: %s",
                        *driver, obstacle);
    }
    return true;
}

static void add_probes(Creation *creation)
{
    const char *probe = creation->needs.probe;
    const char *obstacle = probe ? obstacle_to_library(creation, probe) : NULL;
    if (obstacle)
        note_write(
            creation->call->directory, NOTE_PROBE_OBSTACLE,
            text_format(creation->arena, "the probes cannot load in the container: %s", obstacle));
    else
        add_probe_variables(creation);
}

static bool has_own_entry_point(const Creation *creation)
{
    FOR_EACH (option, creation->options)
        if (matches_any("--entrypoint|--entrypoint=*", *option))
            return true;
    return false;
}

/* A script counts as its shell. Only the image's loader can tell, since the image's files are not
 * ours to read. */
static bool command_is_static(const Creation *creation)
{
    Arena *arena = creation->arena;
    const char *name = creation->image_command.items[0],
               *loader = binary_facts(arena, "/proc/self/exe").interpreter;
    Words paths = strchr(name, '/') ? WORDS(arena, name) : (Words){0};
    FOR_EACH (folder, text_split(arena, paths.count ? "" : present_value(creation, "PATH="), ":"))
        words_add(arena, &paths, path_join(arena, *folder, name));
    words_add(arena, &paths, "/bin/sh");
    FOR_EACH (path, paths) {
        int status;
        const char *output = ask_engine(arena, creation->call,
                                        with_command(creation, WORDS(arena, "run", "--rm"),
                                                     WORDS(arena, loader, "--list", *path)),
                                        &status);
        if (!strstr(output, "error while loading"))
            return status == 128 + SIGSEGV || strstr(output, "statically linked") ||
                   strstr(output, "not a dynamic executable");
    }
    return false;
}

static const char *obstacle_to_tool(const Creation *creation)
{
    if (has_own_entry_point(creation))
        return "job.toml sets --entrypoint";
    if (!creation->image_command.count)
        return "the image has no command";
    if (creation->needs.tool_needs_dynamic_command && command_is_static(creation))
        return "the image's command or shell is a static program, whose children it crashes";
    return obstacle_to(creation, creation->needs.tool_trial);
}

static bool put_under_tool(const Creation *creation, Words *command, Error *error)
{
    const PayloadNeeds *needs = &creation->needs;
    if (!needs->tool.count)
        return true;
    const char *obstacle = obstacle_to_tool(creation);
    if (obstacle)
        return FAIL(error, CAUSE_CANNOT_START, "%s cannot run in the container: %s",
                    needs->tool_name, obstacle);
    FOR_EACH (word, needs->tool) {
        if (text_equal(*word, APP_PLACEHOLDER))
            words_extend(creation->arena, command, creation->image_command);
        else
            words_add(creation->arena, command, *word);
    }
    return true;
}

bool add_needs(Arena *arena, const EngineCall *call, Words start, Words *arguments, Error *error)
{
    if (arguments->count < 2)
        return true;
    Creation creation = {
        arena, call, needs_read(arena, call->directory),
        words_copy(arena, (Words){.items = arguments->items + 1, .count = arguments->count - 2}),
        .image = arguments->items[arguments->count - 1]};
    const PayloadNeeds *needs = &creation.needs;
    FOR_EACH (variable, needs->variables)
        add_option(&creation, "-e", *variable);
    /* SELinux would keep the container from the host's files, unless they were labelled anew. */
    if (needs->visible.count || needs->writable.count)
        add_option(&creation, "--security-opt", "label=disable");
    Words command = {0};
    if (!add_mounts(&creation, needs->below_host_files, HOST_FILES, "ro", error) ||
        !add_mounts(&creation, needs->visible, "", "ro", error) ||
        !add_mounts(&creation, needs->writable, "", "rw", error) ||
        ((needs->probe || needs->tool.count) && !read_image(&creation, error)) ||
        !check_drivers(&creation, error) || !put_under_tool(&creation, &command, error))
        return false;
    add_probes(&creation);
    *arguments = with_command(&creation, start, command);
    return true;
}
