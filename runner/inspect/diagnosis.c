#include "inspect/diagnosis.h"

#include "inspect/gpu.h"
#include "inspect/locks.h"
#include "probe/shared_memory.h"

#include <string.h>

/* Gives the first frame outside the C library. The BOINC library is passed over too if something
 * called it, as with `boinc_sleep`, since the caller is what waits. So is CUPTI, which only
 * watches the calls of others. */
static const Frame *first_foreign_frame(const ThreadSnapshot *thread)
{
    const Frame *passed_over = NULL;
    FOR_EACH (frame, thread->frames) {
        if (matches_any("libboinc*|libcupti.so*", frame->module))
            passed_over = passed_over ? passed_over : frame;
        else if (!is_runtime_frame(frame))
            return frame;
    }
    return passed_over ? passed_over : thread->frames.items;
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
    return text_equal(thread->name, COLLECTOR_THREAD) ||
           thread_has_function(thread, "timer_thread*") ||
           (frame && starts_with(frame->module, "libboinc"));
}

/* Threads that wait for each other come first. Otherwise, if the main thread only waits to join
 * another, that other thread is the one that is stuck. */
static const ThreadSnapshot *blocked_thread(const ProcessSnapshot *process)
{
    const ThreadSnapshot *main_thread = process->threads.items, *joined;
    FOR_EACH (thread, process->threads) {
        if (thread->awaits_lock && is_deadlocked(process->threads, thread))
            return thread;
        if (thread->tid == process->pid)
            main_thread = thread;
    }
    if (!main_thread->awaits_lock && (joined = awaited_thread(process->threads, main_thread)))
        return joined;
    if (main_thread->state == 'Z' || thread_has_function(main_thread, "*pthread_*join*"))
        FOR_EACH (thread, process->threads)
            if (thread != main_thread && !is_helper_thread(thread))
                return thread;
    return main_thread;
}

/* A condition variable or a semaphore does not say who is to wake it. The other side is then taken
 * to be a thread that waits too, in the same module but at another place. */
static const ThreadSnapshot *other_side(const ProcessSnapshot *process, const ThreadSnapshot *stuck)
{
    const Frame *here = first_foreign_frame(stuck);
    if (stuck->awaited || !here || !text_equal(stuck->system_call, "futex"))
        return awaited_thread(process->threads, stuck);
    FOR_EACH (thread, process->threads) {
        const Frame *there = first_foreign_frame(thread);
        if (there && text_equal(thread->system_call, "futex") && !is_helper_thread(thread) &&
            thread->awaited != stuck->tid && text_equal(there->module, here->module) &&
            there->offset != here->offset)
            return thread;
    }
    return NULL;
}

/* A thread's mask and its stack must agree, since a program may block a signal for its own ends. */
static void find_crashed_thread(Diagnosis *diagnosis)
{
    FOR_EACH (process, diagnosis->snapshot.processes)
        FOR_EACH (thread, process->threads)
            if (process->of_app && thread->crash_signal && interrupted_frames(thread).count) {
                diagnosis->process = process;
                diagnosis->thread = thread;
                diagnosis->crash = crash_in_frames(interrupted_frames(thread));
                diagnosis->crash.signal_number = thread->crash_signal;
                diagnosis->busy_threads = thread->busy;
                return;
            }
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
    Diagnosis diagnosis = {.snapshot = run_snapshot_take(arena, request)};
    find_stuck_thread(&diagnosis, request->app);
    if (!diagnosis.thread)
        return diagnosis;
    find_crashed_thread(&diagnosis);
    diagnosis.other = other_side(diagnosis.process, diagnosis.thread);
    diagnosis.other_blamed = diagnosis.other ? first_foreign_frame(diagnosis.other) : NULL;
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

static const char *place_text(Arena *arena, const Diagnosis *diagnosis, const Frame *frame)
{
    if (!frame)
        return text_format(arena, "process %s", diagnosis->process->name);
    if (diagnosis->loaded_by && frame == diagnosis->blamed)
        return text_format(arena, "%s, which the tool loaded through %s", frame_text(arena, frame),
                           diagnosis->loaded_by);
    return frame_text(arena, frame);
}

static const char *awaited_text(Arena *arena, const ThreadSnapshot *thread)
{
    if (thread->awaited == thread->tid)
        return " for a lock that it holds itself";
    return thread->awaited ? text_format(arena,
                                         thread->awaits_lock ? " for a lock that thread %d holds"
                                                             : " for thread %d to end",
                                         thread->awaited)
                           : "";
}

static const char *sentence_of_both_sides(Arena *arena, const Diagnosis *diagnosis)
{
    const ThreadSnapshot *thread = diagnosis->thread, *other = diagnosis->other;
    const char *first = text_format(
        arena, "%s %d waits in %s%s",
        is_deadlocked(diagnosis->process->threads, thread) ? "Deadlock: thread" : "Thread",
        thread->tid, place_text(arena, diagnosis, diagnosis->blamed), awaited_text(arena, thread));
    if (other == thread)
        return first;
    if (!other)
        return text_format(arena, "%s, but that thread is gone", first);
    return text_format(arena, "%s, and thread %d waits in %s%s", first, other->tid,
                       place_text(arena, diagnosis, diagnosis->other_blamed),
                       awaited_text(arena, other));
}

static const char *thread_sentence(Arena *arena, const Diagnosis *diagnosis)
{
    const ThreadSnapshot *thread = diagnosis->thread;
    if (!thread)
        return "No process was left to look at";
    const char *place = place_text(arena, diagnosis, diagnosis->blamed);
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
    if (diagnosis->other || thread->awaits_lock)
        return sentence_of_both_sides(arena, diagnosis);
    const char *how = thread->state == 'T'                             ? "is stopped by a signal"
                      : thread->state == 't'                           ? "is held by a debugger"
                      : matches_any("*nanosleep", thread->system_call) ? "is asleep"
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
