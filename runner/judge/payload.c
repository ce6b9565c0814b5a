#include "judge/payload.h"

#include "judge/image_build.h"
#include "watch/crash_watch.h"
#include "watch/payload_facts.h"

#include <signal.h>
#include <string.h>

enum { SIGNALLED = 128 };

#define LOST_TRACK                                                                                 \
    "the engine lost track of the container, so it is not known how its program ended"

static void check_never_started(Assessment *assessment, const PayloadFacts *facts)
{
    const Payload *payload = &facts->now;
    const char *mistaken = line_taken_for_error(assessment->arena, facts->build_log);
    if (payload->build_status)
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
    if (payload->engine_error)
        add_check(assessment, "container-status", CAUSE_SYSTEM_ERROR, "the engine could not %s",
                  payload->engine_error);
    else if (payload->status < 0)
        add_check(assessment, "container-status", CAUSE_SYSTEM_ERROR, LOST_TRACK);
    else if (payload->was_cut_off)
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
    if (facts->disk_was_full)
        add_warning(assessment,
                    "the disk of the run directory was full, so a file may be cut short");
    if (assessment->slot->has_state)
        add_warning(
            assessment,
            "a container's task reports no checkpoints, so it is not known whether it "
            "resumed: its program started anew, with the files that it had left in the slot");
}

static bool lacked_network(const Assessment *assessment, const PayloadFacts *facts)
{
    return facts->now.was_started && !facts->has_network &&
           matches_any(SIGNS_OF_NO_NETWORK, text_lower(assessment->arena, assessment->reason.text));
}

static void tell_of_network(Assessment *assessment, const PayloadFacts *facts)
{
    if (facts->has_network || !facts->now.was_started || lacked_network(assessment, facts) ||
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

static bool blames_task(const Assessment *assessment)
{
    bool blames = false;
    FOR_EACH (check, assessment->verdict.checks) {
        VerdictKind kind = cause_verdict(check->cause);
        if (kind == VERDICT_ERROR && check->cause != CAUSE_NO_EVIDENCE)
            return false;
        blames |= kind == VERDICT_FAIL || kind == VERDICT_HANG;
    }
    return blames;
}

/* The wrapper needs no word of progress, and many programs give none. */
static void advise_patience(Assessment *assessment)
{
    Verdict *verdict = &assessment->verdict;
    Ending ending = assessment->start->ending;
    if (ending == ENDED_AT_TIMEOUT && payload_limit_detail(assessment)) {
        verdict->next_step = "The build and the wrapper's waiting count too. Give it more time";
        verdict->next_options = "--timeout none";
    } else if (ending == ENDED_AT_HANG && verdict->stuck && verdict->stuck->kind != STUCK_BLOCKED &&
               !(assessment->observation->work.fraction_done > 0)) {
        verdict->next_step = "It is busy and has never said how far it is, so it may be only "
                             "silent. Give it more time";
        verdict->next_options = "--stall-timeout none";
    }
}

void reconsider_payload(Assessment *assessment)
{
    const PayloadFacts *facts = assessment->observation->payload;
    if (!facts || !blames_task(assessment))
        return;
    const char *words = text_lower(assessment->arena, assessment->reason.text);
    if (facts->disk_was_full || matches_any(SIGNS_OF_FULL_DISK, words))
        add_check(assessment, "container-host", CAUSE_SYSTEM_ERROR,
                  "a disk was full, so it is not known whether the task is to blame for its "
                  "failure%s",
                  facts->now.was_started ? quote_complaint(assessment) : "");
    else if (facts->is_lost && assessment->start->ending == ENDED_AT_HANG)
        add_check(assessment, "container-host", CAUSE_SYSTEM_ERROR, LOST_TRACK);
    else if (lacked_network(assessment, facts))
        add_check(assessment, "container-host", CAUSE_CANNOT_START,
                  "the program in the container needs the network, which it has only with "
                  "--container-network%s",
                  quote_log(assessment));
    else
        advise_patience(assessment);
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
                           build_step_text(arena, facts->build_log));
    return facts->now.was_started ? "the container had ended, but the wrapper had not"
                                  : "the wrapper had not started its container";
}
