/* A task's job.toml can add any words to `create` and `build`. Only options that are known to stay
 * within the run get through to the engine. */
#include "base/path.h"
#include "base/write.h"
#include "runtime/container/engine.h"

#include <string.h>
#include <unistd.h>

#define CHANGE_SETTINGS "--input job.toml=PATH gives the task other settings"

/* Each field holds shell patterns. Those options that are not switches take a value. */
typedef struct {
    const char *verb, *switches, *passed, *replaced;
} KnownOptions;

static const KnownOptions of_create = {
    "create",
    "--init|--read-only|--privileged|-[it]|-it|--tty|--interactive|-P|--publish-all|--replace",
    "-[vemuwh]|--volume|--env|--cpus|--gpus|--memory|--memory-swap|--shm-size|--device|--cap-add|"
    "--cap-drop|--security-opt|--user|--userns|--group-add|--workdir|--entrypoint|--hostname|"
    "--tmpfs|--ulimit|--pids-limit|--platform|--stop-signal|--init|--read-only|--privileged|"
    "-[it]|-it|--tty|--interactive",
    "--name|-[pP]|--publish|--publish-all|--net|--network|--log-driver|--log-opt|--pull|--replace|"
    "--restart"};

static const KnownOptions of_build = {
    "build", "--no-cache|-q|--quiet|--rm|--force-rm|--layers|--squash|--pull*",
    "--build-arg|--target|--platform|--format|--squash|--shm-size|--ulimit",
    "-[tfq]|--tag|--file|--retry|--retry-delay|--network|--pull*|--no-cache|--quiet|--rm|"
    "--force-rm|--layers"};

typedef struct {
    const char *name, *value; /* A switch may have no value. */
} CallOption;

typedef struct {
    LIST(CallOption) options;
    const char *operand;
} Call;

static bool read_call(Arena *arena, const KnownOptions *known, Words words, Call *call,
                      Error *error)
{
    *call = (Call){0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (*word != '-' && !call->operand) {
            call->operand = word;
            continue;
        }
        size_t length = strcspn(word, "=");
        CallOption option = {text_slice(arena, word, length),
                             word[length] ? word + length + 1 : NULL};
        if (!matches_any(known->passed, option.name) && !matches_any(known->replaced, option.name))
            return FAIL(error, CAUSE_CANNOT_START,
                        "the task gives `%s` the argument %.200s, which could reach beyond this "
                        "run; " CHANGE_SETTINGS,
                        known->verb, word);
        if (!option.value && !matches_any(known->switches, option.name))
            option.value = ++i < words.count ? words.items[i] : "";
        *LIST_ADD(arena, &call->options) = option;
    }
    return call->operand ||
           FAIL(error, CAUSE_CANNOT_START, "the wrapper's `%s` is cut short", known->verb);
}

static void pass_option(Arena *arena, Words *call, CallOption option)
{
    if (option.value && matches_any(of_create.switches, option.name)) {
        words_format(arena, call, "%s=%s", option.name, option.value);
        return;
    }
    words_add(arena, call, option.name);
    if (option.value)
        words_add(arena, call, option.value);
}

/* CernVM-FS cannot be written to in any case. A socket can, even through a read-only mount. */
static bool is_only_read(Arena *arena, const char *source, const char *flags)
{
    Words each = text_split(arena, flags, ",");
    return path_is_within(source, "/cvmfs") ||
           (words_contain(each, "ro") && !words_contain(each, "z") && !words_contain(each, "Z") &&
            !words_contain(each, "U") && (is_file(source) || is_directory(source)));
}

static bool confine_mount(Arena *arena, const Engine *engine, const char **mount, Error *error)
{
    Words parts = text_split(arena, *mount, ":");
    if (parts.count < 2)
        return true;
    /* The live container would share a volume that has a name, so ours gets an empty one. */
    if (!strchr("./", *parts.items[0])) {
        *mount = parts.items[1];
        return true;
    }
    const char *source = path_resolved(arena, parts.items[0]);
    if (!path_is_within(source, engine->data_directory) &&
        !is_only_read(arena, source, parts.count > 2 ? parts.items[2] : ""))
        return FAIL(error, CAUSE_CANNOT_START,
                    "the task would mount %s, where the container could change what is not this "
                    "run's; " CHANGE_SETTINGS ", such as a mount that ends in :ro",
                    source);
    /* Docker before version 23 takes no relative path. */
    if (!strchr(source, ':'))
        parts.items[0] = source;
    *mount = words_join(arena, parts, ":");
    return true;
}

static void add_own_options(Arena *arena, const Engine *engine, const char *network, Words *call)
{
    if (!engine->has_network || engine->is_podman)
        words_format(arena, call, "--network=%s", engine->has_network ? network : "none");
    if (!engine->is_podman)
        words_format(arena, call, "--label=" OWNER_LABEL "=%s", engine->name);
    else if (geteuid() == 0)
        words_format(arena, call, "--cgroup-parent=/%s", engine->name);
}

bool create_call(Arena *arena, const Engine *engine, Words given, Words *call, Error *error)
{
    Call read;
    if (!read_call(arena, &of_create, given, &read, error))
        return false;
    *call = WORDS(arena, "create", "--name", engine->name, "--pull=never",
                  engine->is_podman ? "--log-driver=k8s-file" : "--log-driver=json-file");
    add_own_options(arena, engine, podman_network(arena), call);
    /* Without root and without the user's systemd, podman has no cgroup to put limits on. */
    bool has_cgroup = !engine->is_podman || geteuid() == 0;
    FOR_EACH (option, read.options) {
        if (matches_any("-v|--volume", option->name) &&
            !confine_mount(arena, engine, &option->value, error))
            return false;
        if (matches_any(of_create.passed, option->name) &&
            (has_cgroup || !matches_any("--cpus|-m|--memory*|--pids-limit", option->name)))
            pass_option(arena, call, *option);
    }
    words_add(arena, call, engine->name);
    return true;
}

/* Docker's images between the steps have no names, so they are found again by their label. The
 * label also keeps our build from sharing any of them with the live client's. */
static bool adapt_to_docker(Arena *arena, const Engine *engine, const Dockerfile *dockerfile,
                            const char **path, Error *error)
{
    const char *label = text_format(arena, OWNER_LABEL "=%s", engine->name);
    *path = path_join(arena, engine->temporary, "Dockerfile");
    return check_images(arena, engine, dockerfile->images, error) &&
           file_write(*path, dockerfile_labelled(arena, dockerfile, label), 0600, error);
}

bool build_call(Arena *arena, const Engine *engine, Words given, Build *build, Error *error)
{
    Call read;
    if (!read_call(arena, &of_build, given, &read, error))
        return false;
    *build = (Build){.call = WORDS(arena, "build", "--force-rm", "--tag", engine->name), .tag = ""};
    add_own_options(arena, engine, "host", &build->call);
    if (engine->is_podman)
        words_extend(arena, &build->call, WORDS(arena, "--pull=never", "--layers=false"));
    const char *path = "Dockerfile";
    Words arguments = {0};
    FOR_EACH (option, read.options) {
        if (matches_any("-f|--file", option->name))
            path = option->value;
        if (matches_any("-t|--tag", option->name) && !*build->tag)
            build->tag = option->value;
        if (text_equal(option->name, "--build-arg"))
            words_add(arena, &arguments, option->value);
        if (matches_any(of_build.passed, option->name))
            pass_option(arena, &build->call, *option);
    }
    if (!dockerfile_read(arena, path, arguments, &build->dockerfile, error) ||
        !check_downloads(engine, &build->dockerfile, error) ||
        (!engine->is_podman && !adapt_to_docker(arena, engine, &build->dockerfile, &path, error)))
        return false;
    words_extend(arena, &build->call, WORDS(arena, "--file", path, "."));
    return true;
}
