/* Passes the wrapper's calls to the engine, and notes what they show of the payload. */
#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "runtime/container/inside.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A store that copies each layer may take minutes to make a container of a large image. */
enum { ENGINE_SECONDS = 1800, ENGINE_FAILED = 125 };

static Words engine_words(Arena *arena, const EngineCall *call, Words arguments)
{
    Words argv = words_copy(arena, call->engine);
    words_extend(arena, &argv, arguments);
    return argv;
}

const char *ask_engine(Arena *arena, const EngineCall *call, Words arguments, int *status)
{
    ChildCommand command = {engine_words(arena, call, arguments), call->environment,
                            .seconds = ENGINE_SECONDS};
    return command_output(arena, &command, status);
}

/* Both streams go to `output`, unless that is -1. Unlike `ask_engine`, this spares the processes
 * that the engine leaves behind, of which the container is one. */
static pid_t spawn(Arena *arena, const EngineCall *call, Words arguments, int output)
{
    Words argv = engine_words(arena, call, arguments);
    pid_t child = fork();
    if (child != 0)
        return child;
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    interrupts_release();
    execve(argv.items[0], (char *const *)argv.items, (char *const *)call->environment.items);
    _exit(127);
}

static int status_of(pid_t child)
{
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return ENGINE_FAILED;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int open_log(const char *path)
{
    return path ? file_open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666, IGNORED_ERROR) : -1;
}

static void print_file(Arena *arena, const char *path)
{
    Buffer part;
    for (off_t at = 0; path && (part = file_part(arena, path, at, 1 << 16)).count;
         at += (off_t)part.count)
        write_all(STDOUT_FILENO, part.items, part.count);
}

static int run_into(Arena *arena, const EngineCall *call, Words arguments, const char *path)
{
    AUTO_CLOSE int log = open_log(path);
    return status_of(spawn(arena, call, arguments, log));
}

static int build(Arena *arena, const EngineCall *call, Words arguments)
{
    const char *log = needs_read(arena, call->directory).build_log;
    note_remove(call->directory, NOTE_BUILD_FAILED);
    note_write(call->directory, NOTE_BUILDING, "");
    int status = run_into(arena, call, arguments, log);
    if (status)
        note_write(call->directory, NOTE_BUILD_FAILED, text_format(arena, "%d", status));
    note_remove(call->directory, NOTE_BUILDING);
    print_file(arena, log);
    return status;
}

/* A hint at --help may follow the reason. */
static const char *engines_reason(Arena *arena, const char *path)
{
    FOR_EACH (line, text_split(arena, file_head(arena, path, 1 << 16), "\r\n"))
        if (matches_any("Error*|docker: Error*", *line))
            return *line;
    return file_last_line(arena, path);
}

static int run_noting_error(Arena *arena, const EngineCall *call, Words arguments)
{
    const char *path = text_format(arena, "%s/call.log", call->directory);
    int status = run_into(arena, call, arguments, path);
    if (status)
        note_write(call->directory, NOTE_ENGINE_ERROR,
                   text_format(arena, "%s the container: %s", arguments.items[0],
                               engines_reason(arena, path)));
    print_file(arena, path);
    return status;
}

/* Reading this file of podman's is much faster than asking, and a payload may be short. It gives
 * NULL for Docker. */
static const char *pid_file(Arena *arena, const EngineCall *call)
{
    return text_equal(path_name(call->engine.items[0]), "podman")
               ? path_join(arena, call->directory, "pid")
               : NULL;
}

static int create(Arena *arena, const EngineCall *call, Words arguments)
{
    Error error;
    const char *path = pid_file(arena, call);
    Words start = path ? WORDS(arena, "create", "--pidfile", path) : WORDS(arena, "create");
    if (add_needs(arena, call, start, &arguments, &error))
        return run_noting_error(arena, call, arguments);
    note_write(call->directory, NOTE_REFUSAL, error.text);
    const char *line = text_format(arena, "Error: %s\n", error.text);
    write_all(STDOUT_FILENO, line, strlen(line));
    return ENGINE_FAILED;
}

/* The engine's warnings may stand beside the answer, so that is marked. */
static Words inspect(Arena *arena, const EngineCall *call, const char *format)
{
    const char *output = ask_engine(arena, call,
                                    WORDS(arena, "container", "inspect", "--format",
                                          text_format(arena, "<<%s>>", format), call->container),
                                    NULL);
    const char *answer = text_between(arena, output, "<<", ">>");
    return text_split(arena, answer ? answer : "", " ");
}

/* An engine in a VM or on another host gives a pid that means something else here. A container's
 * id is in the paths of its mounts or its cgroup. This gives -1 for a process that we cannot see,
 * and 0 for one that has ended. */
static pid_t first_process(Arena *arena, const EngineCall *call)
{
    const char *path = pid_file(arena, call);
    long pid = 0;
    if (path && parse_integer(text_trim(arena, file_head(arena, path, 32)), &pid))
        return (pid_t)pid;
    for (int attempt = 0; attempt < 2; attempt++) {
        Words state = inspect(arena, call, "{{.State.Pid}} {{.Id}}");
        if (state.count != 2 || !parse_integer(state.items[0], &pid))
            return -1;
        if (!pid || strstr(process_file(arena, (pid_t)pid, 0, "mountinfo"), state.items[1]) ||
            strstr(process_file(arena, (pid_t)pid, 0, "cgroup"), state.items[1]))
            return (pid_t)pid;
    }
    return -1;
}

static int start(Arena *arena, const EngineCall *call, Words arguments)
{
    int status = run_noting_error(arena, call, arguments);
    if (status)
        return status;
    pid_t first = first_process(arena, call);
    uint64_t started = first > 0 ? process_start_time(first) : 0;
    AUTO_CLOSE int log = open_log(needs_read(arena, call->directory).log);
    pid_t copier =
        log < 0 ? 0 : spawn(arena, call, WORDS(arena, "logs", "--follow", call->container), log);
    note_write(call->directory, NOTE_STARTED,
               text_format(arena, "%d %" PRIu64 " %d %" PRIu64, first, started, copier,
                           process_start_time(copier)));
    return 0;
}

/* The copy of the log may lack its last lines, so the whole log takes its place. */
static void note_end(Arena *arena, const EngineCall *call)
{
    if (note_read(arena, call->directory, NOTE_END) ||
        !note_read(arena, call->directory, NOTE_STARTED))
        return;
    Words state = inspect(arena, call,
                          "{{.State.Status}} {{.State.ExitCode}} {{.State.OOMKilled}} "
                          "{{json .State.StartedAt}} {{json .State.FinishedAt}}");
    if (!state.count && !note_read(arena, call->directory, NOTE_ENGINE_ERROR))
        note_write(call->directory, NOTE_ENGINE_ERROR, "tell how the container ended");
    note_write(call->directory, NOTE_END, words_join(arena, state, " "));
    const char *log = needs_read(arena, call->directory).log;
    if (!state.count || !log)
        return;
    remove_file(log);
    run_into(arena, call, WORDS(arena, "logs", call->container), log);
}

int container_call_engine(Arena *arena, const EngineCall *call, Words arguments)
{
    const char *verb = arguments.items[0];
    if (text_equal(verb, "build"))
        return build(arena, call, arguments);
    if (text_equal(verb, "create"))
        return create(arena, call, arguments);
    if (text_equal(verb, "start"))
        return start(arena, call, arguments);
    if (text_equal(verb, "rm") ||
        (text_equal(verb, "container") && text_equal(arguments.items[1], "rm")))
        note_end(arena, call);
    return status_of(spawn(arena, call, arguments, -1));
}
