#include "tool/in_container.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "inspect/libraries.h"

#include <string.h>

static bool refuse(Arena *arena, const ToolPlan *plan, const char *reason, Error *error)
{
    Words able = {0};
    FOR_EACH (name, known_tool_names(arena))
        if (known_tool_named(*name)->in_container)
            words_add(arena, &able, *name);
    return FAIL(error, CAUSE_USAGE,
                "%s cannot reach the program in a container: %s. These can: %s, --cpu-profile and "
                "--gpu-trace",
                plan->name, reason, words_join(arena, able, ", "));
}

/* A tool in a folder such as bin, or nsys's target-linux-x64, finds its other files from the folder
 * above. */
static void add_folder_of(Arena *arena, const char *file, ContainedTool *tool)
{
    const char *folder = path_directory(arena, file);
    if (path_is_below(folder, "/usr") && !path_is_below(folder, "/usr/local"))
        folder = "/usr";
    else if (matches_any("bin|target-*", path_name(folder)) && !text_equal(folder, "/bin"))
        folder = path_directory(arena, folder);
    FOR_EACH (other, tool->folders)
        if (path_is_within(folder, *other))
            return;
    words_add(arena, &tool->folders, folder);
}

/* The loader is told of the libraries by an option, so the payload inherits nothing of that. */
static Words with_hosts_libraries(Arena *arena, const char *program, const char *loader,
                                  const char *host_files, ContainedTool *tool)
{
    Words folders = {0};
    loader = path_real(arena, loader);
    add_folder_of(arena, loader, tool);
    FOR_EACH (library, linked_libraries(arena, &(LibrarySearch){program, "/", NULL})) {
        const char *folder = path_real(arena, path_directory(arena, *library));
        add_folder_of(arena, path_join(arena, folder, path_name(*library)), tool);
        words_add_once(arena, &folders, text_format(arena, "%s%s", host_files, folder));
    }
    return WORDS(arena, text_format(arena, "%s%s", host_files, loader), "--library-path",
                 words_join(arena, folders, ":"));
}

/* The script would look in the container, so we look for it, and take the latest version. */
static const char *program_behind(Arena *arena, const ToolPlan *plan)
{
    enum { SCRIPT_BYTES = 16 << 10 };
    const char *program = path_real(arena, plan->program);
    const char *text = file_head(arena, program, SCRIPT_BYTES);
    if (!plan->known->installed_at || !starts_with(text, "#!") || !strstr(text, NVIDIA_TOOLS))
        return program;
    Words installed = paths_matching(arena, plan->known->installed_at);
    return installed.count ? path_real(arena, installed.items[installed.count - 1]) : program;
}

bool tool_contain(Arena *arena, const ToolPlan *plan, const char *host_files, ContainedTool *tool,
                  Error *error)
{
    const KnownTool *known = plan->known;
    if (!known)
        return refuse(arena, plan, "it is not a known tool, so nor are the files that it needs",
                      error);
    if (!known->in_container)
        return refuse(arena, plan, "it needs more of this host than a container is given", error);
    if (!text_equal(plan->argv.items[0], plan->program))
        return refuse(arena, plan, "another command stands before it", error);
    const char *program = program_behind(arena, plan);
    BinaryFacts facts = binary_facts(arena, program);
    *tool = (ContainedTool){0};
    add_folder_of(arena, program, tool);
    if (known->in_container == WITH_HOSTS_LIBRARIES && facts.format != BINARY_ELF)
        return refuse(arena, plan, "it is a script on this host; name the program itself", error);
    if (known->in_container == WITH_HOSTS_LIBRARIES && facts.interpreter)
        tool->argv = with_hosts_libraries(arena, program, facts.interpreter, host_files, tool);
    words_format(arena, &tool->argv, "%s%s", host_files, program);
    tool->trial = words_copy(arena, tool->argv);
    words_add(arena, &tool->trial, known->version_flag ? known->version_flag : "--version");
    for (size_t i = 1; i < plan->argv.count; i++)
        words_add(arena, &tool->argv, plan->argv.items[i]);
    return !known->container_script ||
           file_write(path_join(arena, plan->directory, CONTAINER_SCRIPT), known->container_script,
                      0666, error);
}
