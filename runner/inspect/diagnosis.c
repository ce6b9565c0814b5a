#include "inspect/diagnosis.h"

#include "inspect/gpu.h"
#include "probe/shared_memory.h"

#include <string.h>

/* Gives the first frame outside the C library. The BOINC library is passed over too if something
 * called it, as with `boinc_sleep`, since the caller is what waits. */
static const Frame *first_foreign_frame(const ThreadSnapshot *thread)
{
    const Frame *in_boinc = NULL;
    FOR_EACH (frame, thread->frames) {
        if (starts_with(frame->module, "libboinc"))
            in_boinc = in_boinc ? in_boinc : frame;
        else if (!is_runtime_library(frame->module))
            return frame;
    }
    return in_boinc ? in_boinc : thread->frames.items;
}

static bool has_function(const ThreadSnapshot *thread, const char *patterns)
{
    FOR_EACH (frame, thread->frames)
        if (frame->function && matches_any(patterns, frame->function))
            return true;
    return false;
}

static bool is_in_gpu_driver(const ThreadSnapshot *thread)
{
    FOR_EACH (frame, thread->frames)
        if (is_gpu_driver(frame->module))
            return true;
    return false;
}

static bool is_helper_thread(const ThreadSnapshot *thread)
{
    const Frame *frame = first_foreign_frame(thread);
    return text_equal(thread->name, COLLECTOR_THREAD) || has_function(thread, "timer_thread*") ||
           (frame && starts_with(frame->module, "libboinc"));
}

/* If the main thread only waits to join another, that other thread is the one that is stuck. */
static const ThreadSnapshot *blocked_thread(const ProcessSnapshot *process)
{
    const ThreadSnapshot *main_thread = process->threads.items;
    FOR_EACH (thread, process->threads)
        if (thread->tid == process->pid)
            main_thread = thread;
    if (main_thread && (main_thread->state == 'Z' || has_function(main_thread, "*pthread_*join*")))
        FOR_EACH (thread, process->threads)
            if (thread != main_thread && !is_helper_thread(thread))
                return thread;
    return main_thread;
}

/* A wrapper or a shell waits for its child, or polls it between sleeps. The child is then the one
 * that is stuck. */
static bool waits_for_child(const ThreadSnapshot *thread)
{
    return thread->system_call && matches_any("wait*|*nanosleep|restart_syscall|*select*|*poll*|"
                                              "rt_sig*",
                                              thread->system_call);
}

static void find_stuck_thread(Diagnosis *diagnosis, bool app_runs)
{
    FOR_EACH (process, diagnosis->snapshot.processes) {
        if (app_runs && !process->of_app)
            continue;
        FOR_EACH (thread, process->threads) {
            if (!thread->busy)
                continue;
            if (!diagnosis->busy_threads++ || thread->cpu_share > diagnosis->thread->cpu_share) {
                diagnosis->process = process;
                diagnosis->thread = thread;
            }
        }
        bool better = !diagnosis->thread || (process->parent == diagnosis->process->pid &&
                                             waits_for_child(diagnosis->thread));
        if (!diagnosis->busy_threads && better && process->threads.count) {
            diagnosis->process = process;
            diagnosis->thread = blocked_thread(process);
        }
    }
}

static const char *variable_naming(Arena *arena, Words variables, const Frame *frame)
{
    FOR_EACH (variable, variables)
        if (frame && frame->path && strstr(*variable, frame->module))
            return text_slice(arena, *variable, strcspn(*variable, "="));
    return NULL;
}

Diagnosis diagnose(Arena *arena, const SnapshotRequest *request, Words injected)
{
    Diagnosis diagnosis = {.snapshot = snapshot_take(arena, request)};
    find_stuck_thread(&diagnosis, request->app);
    if (!diagnosis.thread)
        return diagnosis;
    diagnosis.blamed = first_foreign_frame(diagnosis.thread);
    diagnosis.kind = diagnosis.busy_threads ? STUCK_SPIN : STUCK_BLOCKED;

    diagnosis.loaded_by = variable_naming(arena, injected, diagnosis.blamed);
    return diagnosis;
}

void diagnosis_add_gpu(Diagnosis *diagnosis, GpuState gpu)
{
    diagnosis->gpu = gpu;
    if (diagnosis->thread &&
        (gpu.is_awaited || (is_in_gpu_driver(diagnosis->thread) && gpu.utilisation >= 0.5)))
        diagnosis->kind = STUCK_GPU;
}

const char *stuck_kind_word(StuckKind kind)
{
    static const char *const words[] = {"blocked", "spin", "gpu"};
    return words[kind];
}

static const char *place_text(Arena *arena, const Diagnosis *diagnosis)
{
    const Frame *frame = diagnosis->blamed;
    if (!frame)
        return text_format(arena, "process %s", diagnosis->process->name);
    const char *where =
        frame->function ? frame->function
                        : text_format(arena, "offset 0x%llx", (unsigned long long)frame->offset);
    const char *origin =
        diagnosis->loaded_by
            ? text_format(arena, ", which the tool loaded through %s", diagnosis->loaded_by)
            : "";
    return text_format(arena, "%s (%s)%s", frame->module, where, origin);
}

static const char *thread_sentence(Arena *arena, const Diagnosis *diagnosis)
{
    const ThreadSnapshot *thread = diagnosis->thread;
    if (!thread)
        return "No process was left to look at";
    const char *place = place_text(arena, diagnosis);
    if (diagnosis->kind == STUCK_GPU &&
        !(diagnosis->gpu.utilisation >= 0.5 && is_in_gpu_driver(thread)))
        return "A thread waits for the GPU";
    if (diagnosis->kind == STUCK_GPU)
        return text_format(arena, "A thread waits in %s for the GPU, which is %.0f %% busy", place,
                           100 * diagnosis->gpu.utilisation);
    if (diagnosis->busy_threads == 1)
        return text_format(arena, "One thread spins at %.0f %% in %s", 100 * thread->cpu_share,
                           place);
    if (diagnosis->busy_threads)
        return text_format(arena, "%zu threads spin, the busiest at %.0f %% in %s",
                           diagnosis->busy_threads, 100 * thread->cpu_share, place);
    const char *how = thread->state == 'T'   ? "is stopped by a signal"
                      : thread->state == 't' ? "is held by a debugger"
                      : thread->system_call
                          ? text_format(arena, "is blocked on %s", thread->system_call)
                          : "is blocked";
    return text_format(arena, "No thread is busy; thread %d %s in %s", thread->tid, how, place);
}

const char *diagnosis_sentence(Arena *arena, const Diagnosis *diagnosis)
{
    const GpuState *gpu = &diagnosis->gpu;
    Words parts = WORDS(arena, thread_sentence(arena, diagnosis));
    if (gpu->call)
        words_format(arena, &parts, "%s has not returned", gpu->call);
    if (gpu->kernel)
        words_format(arena, &parts, "kernel %s has not ended", gpu->kernel);
    return words_join(arena, parts, "; ");
}
