/* Stands in for `podman` or `docker` on the wrapper's PATH. Whatever names the wrapper gives, the
 * engine is only ever asked about the one container and the one image of this run. */
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "runtime/container/container.h"
#include "runtime/container/engine.h"
#include "runtime/container/inside.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TAG_FILE "tag"

enum { REFUSED = 125, MOST_OUTPUT_BYTES = 4 << 20 };

typedef struct {
    Arena *arena;
    Engine engine;
    const char *verb;
    Words given; /* These follow the verb. */
    Error error;
} WrapperCall;

/* On reading either of these after a build, the wrapper pings berkeley.edu until it answers. */
static void answer(Arena *arena, const char *text)
{
    text = text_replace(arena, text, "unreachable", "not reachable");
    text = text_replace(arena, text, "unable to copy", "cannot copy");
    write_all(STDOUT_FILENO, text, strlen(text));
}

static int refuse(WrapperCall *call)
{
    if (call->engine.directory)
        note_write(call->engine.directory, NOTE_REFUSAL, call->error.text);
    answer(call->arena, text_format(call->arena, "Error: boinc-replay: %s\n", call->error.text));
    return REFUSED;
}

static int pass_on(WrapperCall *call, Words arguments)
{
    const Engine *engine = &call->engine;
    EngineCall target = {engine->directory, WORDS(call->arena, engine->program),
                         engine_environment(call->arena, engine), engine->name};
    return container_call_engine(call->arena, &target, arguments);
}

/* Gives the end of what the engine wrote, which the wrapper has not seen yet. */
static const char *pass_on_silently(WrapperCall *call, Words arguments, int *status)
{
    AUTO_CLOSE int kept = memfd_create("output", MFD_CLOEXEC), wrapper = dup(STDOUT_FILENO);
    dup2(kept, STDOUT_FILENO);
    dup2(kept, STDERR_FILENO);
    *status = pass_on(call, arguments);
    dup2(wrapper, STDOUT_FILENO);
    dup2(wrapper, STDERR_FILENO);
    const char *path = text_format(call->arena, "/proc/self/fd/%d", kept);
    Buffer output =
        file_part(call->arena, path, file_tail_offset(path, MOST_OUTPUT_BYTES), MOST_OUTPUT_BYTES);
    return buffer_text(&output);
}

static int list_containers(WrapperCall *call)
{
    Arena *arena = call->arena;
    const char *ours = call->engine.name, *theirs = ours;
    Words arguments =
        WORDS(arena, "ps", "--all", "--filter", text_format(arena, "name=^%s$", ours));
    FOR_EACH (word, call->given) {
        if (starts_with(*word, "name="))
            theirs = words_join(arena, text_split(arena, *word + strlen("name="), "^$"), "");
        if (text_equal(*word, "--format") && word[1])
            words_extend(arena, &arguments, WORDS(arena, *word, word[1]));
    }
    int status;
    /* The wrapper believes the first line with its name, and a warning may quote a path of ours. */
    const char *rows = text_format(arena, "* %s|%s[!/]*", ours, ours);
    Words lines = text_split(arena, pass_on_silently(call, arguments, &status), "\n");
    /* The wrapper then kills the container and fails, through no fault of the task's. */
    if (status)
        note_write(call->engine.directory, NOTE_ENGINE_ERROR,
                   text_format(arena, "list its containers: %s",
                               lines.count ? lines.items[lines.count - 1] : "it gave no reason"));
    FOR_EACH (line, lines)
        answer(arena, text_format(arena, "%s\n",
                                  matches_any(rows, text_trim(arena, *line))
                                      ? text_replace(arena, *line, ours, theirs)
                                      : *line));
    return status;
}

static int list_images(WrapperCall *call)
{
    Arena *arena = call->arena;
    answer(arena, file_head(arena, path_join(arena, call->engine.temporary, TAG_FILE), 4096));
    return 0;
}

static int build_image(WrapperCall *call)
{
    Arena *arena = call->arena;
    Build build;
    if (!build_call(arena, &call->engine, call->given, &build, &call->error))
        return refuse(call);
    int status;
    answer(arena, pass_on_silently(call, build.call, &status));
    if (status == 0)
        return file_write(path_join(arena, call->engine.temporary, TAG_FILE),
                          text_format(arena, "%s latest\n", build.tag), 0600, &call->error)
                   ? 0
                   : refuse(call);
    /* The live client's build has the network, so this failure may be of our making. */
    if (build.dockerfile.runs_commands && !call->engine.has_network)
        note_write(call->engine.directory, NOTE_REFUSAL, "the build had no network");
    return status;
}

static int create_container(WrapperCall *call)
{
    Words arguments;
    if (!create_call(call->arena, &call->engine, call->given, &arguments, &call->error))
        return refuse(call);
    int status;
    const char *output = pass_on_silently(call, arguments, &status);
    const char *option = text_between(call->arena, output, "unknown flag: ", "\n");
    answer(call->arena, output);
    if (!status || !option)
        return status;
    error_set(&call->error, CAUSE_CANNOT_START,
              "the task needs the option %.100s, which this host's `%s create` does not know; "
              "install a later version, or try the other --container-engine",
              option, path_name(call->engine.program));
    return refuse(call);
}

static int act_on_container(WrapperCall *call)
{
    return pass_on(call, WORDS(call->arena, call->verb, call->engine.name));
}

static int remove_own_container(WrapperCall *call)
{
    return pass_on(call, WORDS(call->arena, "rm", "--volumes", call->engine.name));
}

static int do_nothing(WrapperCall *call)
{
    (void)call;
    return 0;
}

/* The wrapper pauses the container only as it leaves, and on some hosts a frozen process cannot be
 * killed. The image goes with everything else, at the end of the run. The wrapper's figures are not
 * used, and without root `stats` would only put an error into its log. */
static const struct {
    const char *verbs;
    int (*perform)(WrapperCall *call);
} calls[] = {{"ps", list_containers},
             {"images", list_images},
             {"build", build_image},
             {"create", create_container},
             {"start|stop|kill|logs", act_on_container},
             {"rm|container rm", remove_own_container},
             {"stats|pause|unpause|rmi|image rm", do_nothing}};

bool is_engine_call(const char *command)
{
    return matches_any("podman|docker|ping", path_name(command));
}

static bool reach_engine(WrapperCall *call)
{
    const char *temporary = getenv(ENGINE_VARIABLE);
    if (!temporary)
        return FAIL(&call->error, CAUSE_SYSTEM_ERROR, ENGINE_VARIABLE " is not set");
    if (!engine_from_description(call->arena, temporary, &call->engine, &call->error))
        return false;
    return engine_enter(&call->engine) ||
           FAIL_ERRNO(&call->error, CAUSE_SYSTEM_ERROR, "cannot enter the engine's namespace");
}

int engine_call_main(char **argv)
{
    /* A wrapper whose ping is answered gives up at once, and does not wait for the network. */
    if (text_equal(path_name(*argv++), "ping"))
        return 0;
    SCOPED_ARENA(arena);
    WrapperCall call = {.arena = &arena, .verb = *argv ? *argv++ : ""};
    if (matches_any("container|image", call.verb) && *argv)
        call.verb = text_format(&arena, "%s %s", call.verb, *argv++);
    while (*argv)
        words_add(&arena, &call.given, *argv++);
    if (!reach_engine(&call))
        return refuse(&call);
    FOR_EACH_ROW (row, calls)
        if (matches_any(row->verbs, call.verb))
            return row->perform(&call);
    error_set(&call.error, CAUSE_CANNOT_START,
              "the wrapper called `%s %.100s`, which boinc-replay cannot keep within this run",
              path_name(call.engine.program), call.verb);
    return refuse(&call);
}
