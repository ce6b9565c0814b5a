#include "tool/known.h"

#include "base/path.h"
#include "tool/rows.h"

#include <string.h>
#include <strings.h>

/* Gives NULL after the last row. */
static const KnownTool *row(size_t index)
{
    const KnownTools parts[] = {gpu_profilers, debuggers, cpu_profilers};
    FOR_EACH_ROW (part, parts) {
        if (index < part->count)
            return &part->items[index];
        index -= part->count;
    }
    return NULL;
}

static const char *programs_of(const KnownTool *tool)
{
    return tool->programs ? tool->programs : tool->name;
}

const KnownTool *known_tool_named(const char *name)
{
    const KnownTool *tool;
    for (size_t i = 0; (tool = row(i)); i++)
        if (strcasecmp(tool->name, name) == 0 || matches_any(programs_of(tool), name))
            return tool;
    return NULL;
}

static bool has_subcommand(const KnownTool *tool, const char *const *words)
{
    while (*words && matches_any(tool->leading_flags, *words))
        words++;
    bool names_none = !*words || **words == '-' || text_equal(*words, APP_PLACEHOLDER);
    return text_equal(tool->subcommand, *words) || (tool->subcommand_implied && names_none);
}

const KnownTool *known_tool_for(const char *const *words)
{
    const KnownTool *tool;
    for (size_t i = 0; (tool = row(i)); i++)
        if (matches_any(programs_of(tool), path_name(words[0])) &&
            (!tool->subcommand || has_subcommand(tool, words + 1)))
            return tool;
    return NULL;
}

Words known_tool_names(Arena *arena)
{
    Words names = {0};
    const KnownTool *tool;
    for (size_t i = 0; (tool = row(i)); i++)
        words_add(arena, &names, tool->name);
    return names;
}

Words known_tool_preset(Arena *arena, const KnownTool *tool, const char *name)
{
    const char *choices = matches_any(programs_of(tool), name) ? name : programs_of(tool);
    Words programs = text_split(arena, choices, "|"), words = {0};
    FOR_EACH (program, programs)
        if (!words.count && find_tool_program(arena, *program))
            words_add(arena, &words, *program);
    if (!words.count)
        words_add(arena, &words, programs.count ? programs.items[0] : tool->name);
    if (tool->subcommand)
        words_add(arena, &words, tool->subcommand);
    FOR_EACH_ROW (word, tool->preset)
        if (*word)
            words_add(arena, &words, *word);
    return words;
}

const char *find_tool_program(Arena *arena, const char *program)
{
    static const char *const toolkits[] = {
        "/usr/local/cuda/bin",
        "/opt/rocm/bin",
        "/opt/intel/oneapi/vtune/latest/bin64",
        "/opt/nvidia/nsight-systems/*/bin",
        "/opt/nvidia/nsight-compute/*",
        "/opt/nvidia/nsight-compute/*/host/target-linux-x64",
    };
    const char *path = path_of_command(arena, program);
    FOR_EACH_ROW (toolkit, toolkits) {
        if (path || strpbrk(program, "/*?["))
            break;
        Words found = paths_matching(arena, path_join(arena, *toolkit, program));
        if (found.count)
            path = path_of_command(arena, found.items[found.count - 1]);
    }
    return path;
}
