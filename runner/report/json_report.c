#include "base/json.h"
#include "report/checkpoint_report.h"
#include "report/comparison_report.h"
#include "report/driver_report.h"
#include "report/gpu_report.h"
#include "report/play_report.h"
#include "report/recording_report.h"
#include "report/report.h"
#include "report/service_report.h"
#include "report/sporadic_report.h"
#include "task/arguments.h"
#include "task/profile.h"
#include "tool/viewers.h"
#include "watch/payload_facts.h"

#include <math.h>
#include <string.h>

static json_t *task_json(Arena *arena, const Task *task)
{
    if (!task)
        return json_pack("{s:n s:n s:[]}", "name", "app", "argv");
    return json_pack("{s:o s:o s:o s:o}", "name", json_text(task->name), "app",
                     json_text(task->version.app_name), "argv", json_words(task_argv(arena, task)),
                     "profile", json_text(task->profile ? task->profile->name : NULL));
}

static json_t *checks_json(const Verdict *verdict)
{
    json_t *checks = json_array();
    FOR_EACH (check, verdict->checks)
        json_append(checks, "{s:o s:o s:o s:b}", "name", json_text(check->name), "ok",
                    check->result == CHECK_UNKNOWN ? json_null()
                                                   : json_boolean(check->result == CHECK_PASSED),
                    "detail", json_text(check->detail), "consequence", check->is_consequence);
    return checks;
}

static json_t *exit_json(Exit ended)
{
    if (!ended.known)
        return json_null();
    return WIFEXITED(ended.status) ? json_pack("{s:i}", "status", WEXITSTATUS(ended.status))
                                   : json_pack("{s:i}", "signal", WTERMSIG(ended.status));
}

static json_t *thread_json(const ProcessSnapshot *process, const ThreadSnapshot *thread)
{
    json_t *frames = json_array();
    FOR_EACH (frame, thread->frames)
        json_append(frames, "{s:o s:o s:I s:o}", "module", json_text(frame->module), "function",
                    json_text(frame->function), "offset", (json_int_t)frame->offset, "source",
                    json_text(frame->source));
    return json_pack("{s:i s:i s:o s:s# s:f s:b s:o s:o s:o s:o}", "tid", thread->tid, "pid",
                     process->pid, "name", json_text(thread->name), "state", &thread->state, 1,
                     "cpu", thread->cpu_share, "busy", thread->busy, "syscall",
                     json_text(thread->system_call), "method", json_text(thread->method),
                     "waits_for", thread->awaited ? json_integer(thread->awaited) : json_null(),
                     "frames", frames);
}

static json_t *hang_json(Arena *arena, const LimitFacts *limit)
{
    const Diagnosis *diagnosis = limit->diagnosis;
    json_t *processes = json_array(), *threads = json_array();
    FOR_EACH (process, diagnosis->snapshot.processes) {
        json_append(processes, "{s:i s:i s:o s:o s:b}", "pid", process->pid, "parent",
                    process->parent, "name", json_text(process->name), "command",
                    json_text(process->command), "app", process->of_app);
        FOR_EACH (thread, process->threads)
            json_array_insert_new(threads,
                                  thread == diagnosis->thread ? 0 : json_array_size(threads),
                                  thread_json(process, thread));
    }
    const Frame *blamed = diagnosis->blamed;
    return json_pack("{s:s s:s s:o s:o s:o s:o s:o s:f s:o s:o}", "phase", phase_word(limit->phase),
                     "kind", stuck_kind_word(diagnosis->kind), "module",
                     json_text(blamed ? blamed->module : NULL), "function",
                     json_text(blamed ? blamed->function : NULL), "call",
                     json_text(diagnosis->gpu.call), "kernel", json_text(diagnosis->gpu.kernel),
                     "explanation", json_text(diagnosis_sentence(arena, diagnosis)),
                     "quiet_seconds", limit->quiet_for, "processes", processes, "threads", threads);
}

static json_t *crash_json(Arena *arena, const Crash *crash)
{
    if (!crash)
        return json_null();
    int number = crash->signal_number;
    return json_pack("{s:o s:o s:o s:o}", "signal",
                     json_text(number ? text_format(arena, "SIG%s", sigabbrev_np(number)) : NULL),
                     "module", json_text(crash->frame.module), "function",
                     json_text(crash->frame.function), "source", json_text(crash->frame.source));
}

static json_t *shares_json(CpuShares shares)
{
    json_t *array = json_array();
    FOR_EACH (share, shares)
        json_append(array, "{s:o s:o* s:f}", "name", json_text(share->name), "module",
                    share->module ? json_text(share->module) : NULL, "share", share->share);
    return array;
}

static json_t *cpu_json(const Observation *observation)
{
    const CpuProfile *profile = observation->use.cpu_profile;
    return json_pack("{s:I s:o s:o s:o s:o s:o s:o}", "samples", (json_int_t)profile->samples,
                     "user", json_known_real(observation->use.user_seconds), "system",
                     json_known_real(observation->use.system_seconds), "modules",
                     shares_json(profile->modules), "functions", shares_json(profile->functions),
                     "busy_wait", json_text(profile->busy_wait_in), "other_processes",
                     shares_json(profile->other_processes));
}

static json_t *time_json(const Observation *watched)
{
    if (!watched)
        return json_pack("{s:n}", "wall");
    return json_pack("{s:f s:o s:o s:o s:o* s:o*}", "wall", watched->time.wall, "user",
                     json_known_real(watched->use.user_seconds), "system",
                     json_known_real(watched->use.system_seconds), "finish_sleep",
                     json_known_real(watched->gpu ? watched->gpu->finish_sleep : NAN), "budget",
                     budget_json(watched->gpu), "container",
                     watched->payload ? json_known_real(watched->payload->now.seconds) : NULL);
}

static json_t *history_json(const History *history)
{
    json_t *times = json_array(), *fractions = json_array(), *cpu = json_array(),
           *gpu = json_array();
    for (size_t i = 0; i < history->count; i++) {
        const HistorySample *sample = &history->samples[i];
        json_array_append_new(times, json_real(sample->time));
        json_array_append_new(fractions, json_known_real(sample->fraction_done));
        json_array_append_new(cpu, json_known_real(history_cpu_use(history, i)));
        json_array_append_new(gpu, json_known_real(sample->gpu_utilisation));
    }
    return json_pack("{s:o s:o s:o s:o}", "time", times, "fraction_done", fractions, "cpu", cpu,
                     "gpu", gpu);
}

static json_t *tool_json(Arena *arena, const Report *report)
{
    const ToolPlan *tool = report->tool;
    const EmptyReport *empty = &report->verdict->empty_report;
    return json_pack("{s:o s:b s:o s:o s:o s:o s:o}", "name", json_text(tool->name), "known",
                     tool->known != NULL, "argv", json_words(tool->argv), "exit",
                     exit_json(last_start(report->observation)->tool_exit), "reports",
                     json_words(report->verdict->tool_reports), "how_to_open",
                     json_words(how_to_open_reports(arena, tool)), "empty_report",
                     empty->reason ? json_pack("{s:s s:o s:o}", "reason", empty->reason,
                                               "explanation", json_text(empty->explanation), "next",
                                               json_text(report->trace_command))
                                   : json_null());
}

static void add_observation(Arena *arena, json_t *object, const Task *task,
                            const Observation *watched)
{
    const AppStart *start = last_start(watched);
    json_object_set_new(
        object, "app",
        json_pack(
            "{s:o s:o s:i s:i s:o}", "exit", exit_json(start->app_exit), "peak_memory_bytes",
            json_known_count(watched->use.peak_memory_bytes > 0 ? watched->use.peak_memory_bytes
                                                                : NAN),
            "launches", start->launches.count, "restarts", restart_count(watched), "fraction_done",
            json_known_real(watched->work.fraction_done > 0 ? watched->work.fraction_done : NAN)));
    if (start->ending == ENDED_AT_STOP_POINT)
        json_object_set_new(json_object_get(object, "app"), "estimated_seconds",
                            json_known_real(estimated_seconds(watched, task)));
    json_object_set_new(object, "checkpoints", checkpoints_json(arena, watched));
    if (watched->sporadic.is_sporadic)
        json_object_set_new(object, "sporadic", sporadic_json(arena, watched));
    json_object_set_new(object, "history", history_json(&watched->use.history));
    if (start->runtime_end.has_code)
        json_object_set_new(json_object_get(object, "app"), "windows_exit_code",
                            json_integer(start->runtime_end.code));
    if (start->limit.diagnosis)
        json_object_set_new(object, "hang", hang_json(arena, &start->limit));
    if (watched->use.cpu_profile)
        json_object_set_new(object, "cpu", cpu_json(watched));
}

const char *report_json(Arena *arena, const Report *report)
{
    const Verdict *verdict = report->verdict;
    const Observation *observation = report->observation;
    const Observation *watched =
        observation && last_start(observation)->ending != ENDED_UNWATCHED ? observation : NULL;
    Words warnings = words_copy(arena, verdict->warnings);
    words_extend(arena, &warnings, verdict->notes);
    AUTO_JSON json_t *object = json_pack(
        "{s:i s:s s:s s:o s:o s:o s:o s:o s:o s:o s:o}", "format", 1, "verdict",
        verdict_word(cause_verdict(verdict->cause)), "cause", cause_word(verdict->cause), "summary",
        json_text(verdict->summary), "task", task_json(arena, report->task), "mode",
        json_text(observation ? observation->protocol->name : NULL), "run_directory",
        json_text(report->run_directory), "checks", checks_json(verdict), "warnings",
        json_words(warnings), "gpu", gpu_json(arena, report), "time", time_json(watched));
    json_object_set_new(object, "next_step",
                        json_text(next_step_text(arena, verdict, report->run_directory)));
    json_object_set_new(object, "reason", json_text(verdict->reason));
    json_object_set_new(object, "crash", crash_json(arena, verdict->crash));
    json_object_set_new(object, "comparisons", comparisons_json(arena, verdict->comparisons));
    json_object_set_new(object, "event", json_text(verdict->event));
    json_object_set_new(object, "opencl_driver", chosen_driver_json(observation));
    json_object_set_new(object, "recording", recording_json(arena, report));
    if (observation && observation->later.play)
        json_object_set_new(object, "play", play_json(report));
    if (report->service)
        json_object_set_new(object, "service", service_json(arena, report->service));
    if (report->recurrence)
        json_object_set_new(object, "bug_report", recurrence_json(report->recurrence));
    if (watched)
        add_observation(arena, object, report->task, watched);
    if (watched && report->tool)
        json_object_set_new(object, "tool", tool_json(arena, report));
    return json_render(arena, object);
}
