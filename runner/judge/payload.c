#include "judge/payload.h"

#include "base/file.h"
#include "base/lines.h"
#include "watch/crash_watch.h"
#include "watch/payload_facts.h"

#include <signal.h>
#include <string.h>

enum { SIGNALLED = 128, LONGEST_QUOTE = 400 };

/* These are the engine's own closing words about a build, which only repeat the step. */
#define BUILD_FAREWELLS                                                                            \
    "Error: building at STEP*|Error: error building at STEP*|The command '*' returned a "          \
    "non-zero*|"                                                                                   \
    "*did not complete successfully*|error running container*|--> *| ---> *"

/* Any other reason for which a container does not start may be the host's fault, or ours. */
#define FAULTS_OF_IMAGE                                                                            \
    "*[Nn]o command*|*executable file*not found*|*exec: \"*|*[Ee]xec format error*"

typedef struct {
    const char *step, *last_line, *farewell;
} BuildLog;

static const char *quoted(Arena *arena, const char *line)
{
    return text_trim(arena, text_format(arena, "%.*s", LONGEST_QUOTE, line));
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
        else if (matches_any(BUILD_FAREWELLS, line))
            log.farewell = quoted(arena, strstr(line, "\": ") ? strstr(line, "\": ") + 3 : line);
        else if (line[strspn(line, " \t")])
            log.last_line = quoted(arena, line);
    }
    return log;
}

static const char *step_text(Arena *arena, BuildLog log)
{
    return log.step ? text_format(arena, " at \"%s\"", log.step) : "";
}

static void check_failed_build(Assessment *assessment, const PayloadFacts *facts)
{
    Arena *arena = assessment->arena;
    BuildLog log = read_build_log(arena, facts->build_log);
    const char *words = log.last_line ? log.last_line : log.farewell;
    /* The live client's build has the network, so the failure may be of our making. */
    bool may_be_ours = facts->now.refusal;
    add_check(assessment, "container-started",
              may_be_ours ? CAUSE_CANNOT_START : CAUSE_APP_NOT_STARTED,
              "the image's build%s failed%s%s%s",
              may_be_ours ? ", which has no network without --container-network," : "",
              step_text(arena, log), words ? ": " : "", words ? words : "");
    assessment->verdict.next_step = text_format(arena, "Read its log, %s.", facts->build_log);
}

/* The wrapper takes any output with this word in it for a failure. */
static const char *line_taken_for_error(Arena *arena, const char *path)
{
    SCOPED_LINES(lines, path, 0);
    FOR_EACH_LINE (line, lines)
        if (strstr(line, "Error"))
            return quoted(arena, line);
    return NULL;
}

static void check_never_started(Assessment *assessment, const PayloadFacts *facts)
{
    const Payload *payload = &facts->now;
    const char *mistaken = line_taken_for_error(assessment->arena, facts->build_log);
    if (payload->build_failed)
        check_failed_build(assessment, facts);
    else if (payload->refusal)
        add_check(assessment, "container-started", CAUSE_CANNOT_START, "%s", payload->refusal);
    else if (payload->engine_error)
        add_check(assessment, "container-started",
                  matches_any(FAULTS_OF_IMAGE, payload->engine_error) ? CAUSE_APP_NOT_STARTED
                                                                      : CAUSE_CANNOT_START,
                  "the engine could not %s", payload->engine_error);
    else if (mistaken)
        add_check(assessment, "container-started", CAUSE_APP_NOT_STARTED,
                  "the image was built, but the wrapper started no container. It takes a build for "
                  "failed if that prints \"Error\", as in: %s",
                  mistaken);
    else
        add_check(assessment, "container-started", CAUSE_APP_NOT_STARTED,
                  "the wrapper ended without starting a container%s",
                  reason_quote(assessment->arena, latest_reason(assessment->arena, assessment->slot,
                                                                &assessment->observation->work)));
}

/* The engine and a shell both give a signal as a status, which a program can also exit with. */
static void check_failure(Assessment *assessment, const Payload *payload)
{
    int number = payload->status - SIGNALLED;
    const char *name = number > 0 ? sigabbrev_np(number) : NULL, *quote = quote_log(assessment);
    if (payload->ran_out_of_memory)
        add_check(assessment, "container-status", CAUSE_KILLED,
                  "the container ran out of memory, and ended with status %d%s", payload->status,
                  quote);
    else if (name)
        add_check(assessment, "container-status",
                  is_crash_signal(number) ? CAUSE_CRASH : CAUSE_FINISH_CODE,
                  "the program in the container %s: its status is %d, which stands for SIG%s%s",
                  is_crash_signal(number) ? "crashed" : "was ended", payload->status, name, quote);
    else
        add_check(assessment, "container-status", CAUSE_FINISH_CODE,
                  "the %s in the container exited with status %d%s",
                  assessment->tool ? "program or the tool" : "program", payload->status, quote);
    if (name && is_crash_signal(number) && !assessment->tool) {
        assessment->verdict.next_step = "Find out where it crashes";
        assessment->verdict.next_options = "--tool gdb";
    }
}

static bool was_ended_by_debugger(const Assessment *assessment, const Payload *payload)
{
    const KnownTool *known = assessment->tool ? assessment->tool->known : NULL;
    return known && known->batch_flags && payload->status == SIGNALLED + SIGKILL &&
           !payload->ran_out_of_memory;
}

static void check_debuggers_end(Assessment *assessment)
{
    add_check(assessment, "container-status", CAUSE_KILLED,
              "%s's commands ran out before the program in the container had ended, as at a "
              "breakpoint or a signal",
              assessment->tool->name);
    assessment->verdict.next_step = "Read tool/tool.log. To go on from there, add -ex continue.";
}

/* Under a tool, the container's status is the tool's. */
static bool status_is_payloads(const Assessment *assessment)
{
    const ToolPlan *tool = assessment->tool;
    return !tool || tool->relays_status || assessment->tool_log.clean_exit;
}

static void check_payload_end(Assessment *assessment, const Payload *payload)
{
    if (payload->was_cut_off)
        add_check(assessment, "container-status", CAUSE_NO_FINISH_FILE,
                  "the wrapper ended while its container was still running");
    else if (!payload->has_exited)
        add_unknown_check(assessment, "container-status", true,
                          "it is not known how the program in the container ended");
    else if (payload->status && assessment->tool_log.crash_line)
        return; /* A debugger's word on a crash says more, and is checked with the app's end. */
    else if (was_ended_by_debugger(assessment, payload))
        check_debuggers_end(assessment);
    else if (payload->status)
        check_failure(assessment, payload);
    else if (!status_is_payloads(assessment))
        add_unknown_check(assessment, "container-status", true,
                          "%s did not tell how the program in the container ended",
                          assessment->tool->name);
    else
        add_check(assessment, "container-status", CAUSE_OK,
                  "the program in the container exited with status 0");
}

static void warn_of_limits(Assessment *assessment, const PayloadFacts *facts)
{
    if (facts->now.is_out_of_sight)
        add_warning(assessment,
                    "the engine runs the container where its processes cannot be seen, so their "
                    "CPU time, memory, stacks and use of a GPU were not measured");
    else if (facts->now.was_started && !facts->was_seen)
        words_add(assessment->arena,
                  facts->sampler ? &assessment->verdict.warnings : &assessment->verdict.notes,
                  "the program in the container ended before it could be looked at, so its CPU "
                  "time and memory were not measured");
    if (assessment->slot->has_state)
        add_warning(
            assessment,
            "a container's task reports no checkpoints, so it is not known whether it "
            "resumed: its program started anew, with the files that it had left in the slot");
}

static void tell_of_network(Assessment *assessment, const PayloadFacts *facts)
{
    if (facts->has_network || !facts->now.was_started ||
        (!facts->now.status && assessment->start->ending != ENDED_AT_HANG))
        return;
    bool is_likely =
        matches_any("*network*|*connect*|*resolv*|*resolution*|*bad address*|*http*|*download*",
                    text_lower(assessment->arena, assessment->reason.text));
    words_add(
        assessment->arena, is_likely ? &assessment->verdict.warnings : &assessment->verdict.notes,
        "the container had no network, unlike the live client's; --container-network gives it one");
}

void check_payload(Assessment *assessment)
{
    const PayloadFacts *facts = assessment->observation->payload;
    Ending ending = assessment->start->ending;
    if (!facts)
        return;
    warn_of_limits(assessment, facts);
    tell_of_network(assessment, facts);
    if (facts->now.was_started)
        add_check(assessment, "container-started", CAUSE_OK, "the engine started the container");
    if (ending != ENDED_BY_ITSELF)
        return;
    if (facts->now.was_started)
        check_payload_end(assessment, &facts->now);
    else
        check_never_started(assessment, facts);
}

const char *payload_limit_detail(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const PayloadFacts *facts = assessment->observation->payload;
    Phase phase = assessment->start->limit.phase;
    if (!facts || phase == PHASE_RUNNING)
        return NULL;
    if (facts->now.is_building)
        return text_format(arena, "the image was still being built%s",
                           step_text(arena, read_build_log(arena, facts->build_log)));
    return facts->now.was_started ? "the container had ended, but the wrapper had not"
                                  : "the wrapper had not started its container";
}
