#include "judge/image_build.h"

#include "base/file.h"
#include "base/lines.h"

#include <string.h>

enum { LONGEST_QUOTE = 400, SIGNALLED = 128 };

/* These are the engine's own closing words about a build, which only repeat the step. */
#define BUILD_FAREWELLS                                                                            \
    "Error: building at STEP*|Error: error building at STEP*|"                                     \
    "The command '*' returned a non-zero*|*did not complete successfully*|"                        \
    "error running container*|--> *| ---> *"
#define ENGINE_CHATTER "time=\"*\" level=*"
#define FAULTS_OF_HOST                                                                             \
    SIGNS_OF_FULL_DISK                                                                             \
    "|*error running container*creating container*|*oci runtime*|"                                 \
    "*cannot connect to the docker daemon*|*insufficient uids or gids*|*image not known*|"         \
    "*cannot allocate memory*|*input/output error*"
/* An engine fails in many ways before its first step, and only these are the Dockerfile's doing. */
#define FAULTS_OF_DOCKERFILE "*pars*|*syntax*|*instruction*|*requires*argument*|*target*not*found*"

typedef struct {
    const char *step, *last_line, *farewell;
    const char *host_fault, *network_fault; /* These are lines of the last step, or NULL. */
} BuildLog;

/* An engine gives its reason last, after long paths. */
static const char *quoted(Arena *arena, const char *line)
{
    size_t length = strlen(line), half = LONGEST_QUOTE / 2;
    return text_trim(arena, length <= LONGEST_QUOTE ? line
                                                    : text_format(arena, "%.*s ... %s", (int)half,
                                                                  line, line + length - half));
}

static void read_step_line(Arena *arena, const char *line, BuildLog *log)
{
    SCOPED_ARENA(scratch);
    const char *lower = text_lower(&scratch, line), *after_step = strstr(line, "\": ");
    if (matches_any(FAULTS_OF_HOST, lower) && !matches_any(FAULTS_OF_IMAGE, line))
        log->host_fault = quoted(arena, line);
    if (matches_any(SIGNS_OF_NO_NETWORK, lower))
        log->network_fault = quoted(arena, line);
    if (matches_any(BUILD_FAREWELLS, line))
        log->farewell = quoted(arena, after_step ? after_step + 3 : line);
    else if (line[strspn(line, " \t")] && !matches_any(ENGINE_CHATTER, line))
        log->last_line = quoted(arena, line);
}

/* podman writes "STEP 2/3: RUN x", Docker "Step 2/3 : RUN x", and its BuildKit "#5 [2/3] RUN x". */
static BuildLog read_build_log(Arena *arena, const char *path)
{
    BuildLog log = {0};
    SCOPED_LINES(lines, path, file_tail_offset(path, 1 << 20));
    FOR_EACH_LINE (line, lines) {
        if (matches_any("STEP [0-9]*|\\[*] STEP [0-9]*|Step [0-9]*|#[0-9]* \\[*[0-9]/[0-9]*] *",
                        line))
            log = (BuildLog){.step = quoted(arena, line)};
        else
            read_step_line(arena, line, &log);
    }
    return log;
}

static const char *step_text(Arena *arena, BuildLog log)
{
    return log.step ? text_format(arena, " at \"%s\"", log.step) : "";
}

const char *build_step_text(Arena *arena, const char *log)
{
    return step_text(arena, read_build_log(arena, log));
}

/* A step that only copies the task's own files does the same with and without a network. */
static bool may_need_network(Arena *arena, const BuildLog *log)
{
    const char *step = text_lower(arena, log->step ? log->step : "run ");
    return matches_any("*run *|*--from=*|*onbuild*|*: from *", step);
}

/* Gives the words that show why the task may not be to blame, or NULL. */
static const char *fault_of_host(Arena *arena, const PayloadFacts *facts, const BuildLog *log)
{
    const char *words = log->last_line ? log->last_line : log->farewell;
    if (facts->now.build_status > SIGNALLED)
        return "the engine was ended by a signal";
    if (log->host_fault)
        return log->host_fault;
    if (facts->has_network && log->network_fault)
        return log->network_fault;
    if (!words && !log->step)
        return "the engine gave no reason";
    bool is_before_steps = !log->step && file_stamp(facts->build_log).size < 1 << 20;
    return is_before_steps && !matches_any(FAULTS_OF_DOCKERFILE, text_lower(arena, words)) ? words
                                                                                           : NULL;
}

void check_failed_build(Assessment *assessment, const PayloadFacts *facts)
{
    Arena *arena = assessment->arena;
    BuildLog log = read_build_log(arena, facts->build_log);
    const char *words = log.last_line ? log.last_line : log.farewell;
    const char *of_host = fault_of_host(arena, facts, &log);
    /* The live client's build has the network, so the failure may be of our making. */
    bool may_be_ours = facts->now.refusal && may_need_network(arena, &log);
    if (of_host)
        add_check(assessment, "container-started", CAUSE_CANNOT_START,
                  "the image's build failed%s, for a reason that may lie with this host: %s",
                  step_text(arena, log), of_host);
    else
        add_check(assessment, "container-started",
                  may_be_ours ? CAUSE_CANNOT_START : CAUSE_APP_NOT_STARTED,
                  "the image's build%s failed%s%s%s",
                  may_be_ours ? ", which has no network without --container-network," : "",
                  step_text(arena, log), words ? ": " : "", words ? words : "");
    assessment->verdict.next_step = text_format(arena, "Read its log, %s.", facts->build_log);
}

const char *line_taken_for_error(Arena *arena, const char *log)
{
    SCOPED_LINES(lines, log, 0);
    FOR_EACH_LINE (line, lines)
        if (strstr(line, "Error"))
            return quoted(arena, line);
    return NULL;
}
