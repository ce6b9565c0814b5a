#include "tune/client_waits.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/variables.h"
#include "base/write.h"
#include "gpu/probes.h"
#include "service/environment.h"

#include <string.h>

#define CLIENT_UNIT "boinc-client"
#define DROP_IN_FOLDER "/etc/systemd/system/" CLIENT_UNIT ".service.d"
#define RESTART "  sudo systemctl daemon-reload && sudo systemctl restart " CLIENT_UNIT

/* Gives no variables unless the task is one of the client that the unit starts. */
static Words client_environment(Arena *arena, const Task *task)
{
    Service service;
    Words environment;
    if (!*task->data_directory ||
        !service_read(arena, &(ServiceRequest){.unit = CLIENT_UNIT}, &service, IGNORED_ERROR))
        return (Words){0};
    const char *data = real_data_directory(arena, &service);
    return data && same_file(data, task->data_directory) &&
                   service_environment(arena, &service, data, &environment, IGNORED_ERROR)
               ? environment
               : (Words){0};
}

/* Only the end of a path counts, since the client may load another copy of our libraries. */
static Words names_in_list(Arena *arena, Words environment, const char *name)
{
    const char *list = variable_value_over(&environment, (Words){0}, name);
    Words names = {0};
    FOR_EACH (entry, text_split(arena, list ? list : "", ":"))
        words_add(arena, &names, path_name(*entry));
    return names;
}

static bool has_like_variable(Arena *arena, Words environment, const char *wanted)
{
    const char *name = text_slice(arena, wanted, strcspn(wanted, "="));
    Words present = names_in_list(arena, environment, name);
    FOR_EACH (entry, names_in_list(arena, WORDS(arena, wanted), name))
        if (!words_contain(present, *entry))
            return false;
    return true;
}

bool client_sleeps(Arena *arena, const Task *task)
{
    if (!task_uses_gpu(task) || task->container)
        return false;
    Words wanted = {0}, environment = client_environment(arena, task);
    /* Another tool's library in this variable would keep ours from being asked for. */
    Words base = variables_without(arena, environment, CUDA_INJECTION);
    bool sleeps = sleep_variables(arena, task, base, &wanted, IGNORED_ERROR);
    FOR_EACH (variable, wanted)
        sleeps = sleeps && has_like_variable(arena, environment, *variable);
    return sleeps;
}

/* A drop-in serves the APIs of one app, so that of another app must not replace it. */
static void add_install_steps(Arena *arena, TuneFindings *findings)
{
    SleepingApis apis = sleeping_apis(arena, findings->task);
    const char *installed =
        text_format(arena, DROP_IN_FOLDER "/gpu-wait%s%s.conf", apis.has_cuda ? "-cuda" : "",
                    apis.has_opencl ? "-opencl" : "");
    words_format(arena, &findings->steps,
                 "The setting needs sleeping waits, which app_config.xml cannot ask for. This "
                 "gives them to all the client's %s apps:",
                 !apis.has_cuda     ? "OpenCL"
                 : !apis.has_opencl ? "CUDA"
                                    : "GPU");
    words_format(arena, &findings->steps, "  %s",
                 shell_command(arena, WORDS(arena, "sudo", "install", "-D", "--backup=numbered",
                                            "-m644", findings->drop_in, installed)));
    words_add(arena, &findings->steps, RESTART);
}

static bool write_drop_in(Arena *arena, TuneFindings *findings, Error *error)
{
    Words variables = {0}, environment = client_environment(arena, findings->task);
    if (!sleep_variables(arena, findings->task, environment, &variables, error))
        return false;
    if (sleeping_apis(arena, findings->task).has_cuda &&
        !variable_value_over(&(Words){0}, variables, CUDA_INJECTION))
        words_add(
            arena, &findings->warnings,
            "CUDA's waits will not sleep under the client, since its service sets " CUDA_INJECTION
            ", and CUDA loads only one such library");
    Buffer text = {0};
    buffer_format(arena, &text, "# Makes BOINC's GPU apps sleep while they wait.\n[Service]\n");
    FOR_EACH (variable, variables)
        buffer_format(arena, &text, "Environment=%s\n", in_unit_quotes(arena, *variable));
    findings->drop_in = path_join(arena, findings->directory, DROP_IN_FILE);
    add_install_steps(arena, findings);
    if (matches_any("/home/*|/root/*|/tmp/*", installed_file(arena, "")))
        words_add(arena, &findings->warnings,
                  "the client's service may not be able to read boinc-replay's libraries where "
                  "they are; install boinc-replay first, and run the command again");
    return file_write(findings->drop_in, buffer_text(&text), 0666, error);
}

bool advise_on_waits(Arena *arena, TuneFindings *findings, Error *error)
{
    bool sleeps = findings->best->setting.sleeps;
    if (sleeps == present_sleeps(findings))
        return true;
    if (sleeps)
        return write_drop_in(arena, findings, error);
    words_add(arena, &findings->steps,
              "The setting needs spinning waits, but the client's service makes them sleep. "
              "`systemctl cat " CLIENT_UNIT "` shows the lines that do so. Take them out, unless "
              "other apps need them more, and then:");
    words_add(arena, &findings->steps, RESTART);
    return true;
}
