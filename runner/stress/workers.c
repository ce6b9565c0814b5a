#include "stress/workers.h"

#include "base/child_group.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/write.h"
#include "inspect/memory.h"
#include "stress/stress_report.h"
#include "stress/stress_trial.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const StressedTask *task;
    const Scenario *scenario;
    Child child;
    Buffer answer;
} Worker;

typedef struct {
    Arena *arena;
    const WorkerPlan *plan;
    LIST(Worker) workers; /* They are started in this order. */
    ChildGroup children;
    size_t started, running;
    bool is_stopping;
    double started_at;
    Error *error;
} Pool;

static void work(const void *context)
{
    SCOPED_ARENA(arena);
    const Worker *worker = context;
    AUTO_CLOSE int socket = child_take_socket();
    ScenarioResult result = run_scenario(&arena, worker->task, worker->scenario);
    AUTO_JSON json_t *object = result_to_json("", &result);
    const char *answer = json_render_line(&arena, object);
    write_all(socket, answer, strlen(answer));
}

static size_t most_at_once(const StressedTask *task)
{
    if (task->options->jobs)
        return (size_t)task->options->jobs;
    /* An app with one busy thread measures a little more than one processor. */
    return (size_t)fmax(1, 1.1 * (double)available_processors() /
                               fmax(undisturbed_processors(task), 0.01));
}

static void start_workers(Pool *pool, size_t most)
{
    for (; pool->started < pool->workers.count && pool->running < most; pool->started++) {
        Worker *worker = &pool->workers.items[pool->started];
        worker->child = child_start(work, worker);
        if (!worker->child.pid) {
            /* If other workers are running, the fork is tried again. */
            error_set_errno(pool->error, CAUSE_SYSTEM_ERROR, "cannot start a process");
            pool->is_stopping = !pool->running;
            return;
        }
        pool->running++;
    }
}

static ScenarioResult result_of(Arena *arena, const Worker *worker)
{
    AUTO_JSON json_t *object = json_loads(buffer_text(&worker->answer), 0, NULL);
    ScenarioResult result;
    if (result_from_json(arena, object, &result))
        return result;
    return (ScenarioResult){worker->scenario->name, CAUSE_SYSTEM_ERROR,
                            "Our process that ran this scenario ended without a result.",
                            .command = repeating_command(
                                arena, worker->task, worker->scenario->name, (Disturbances){0})};
}

/* What a worker says after an interrupt may be due to the interrupt, so it is not taken. */
static void hear(Pool *pool, Worker *worker)
{
    char chunk[4096];
    ssize_t length = read(worker->child.socket, chunk, sizeof chunk);
    if (length > 0) {
        buffer_add(pool->arena, &worker->answer, chunk, (size_t)length);
        return;
    }
    child_finish(pool->arena, &worker->child, 5);
    pool->running--;
    ScenarioResult result = result_of(pool->arena, worker);
    pool->is_stopping =
        pool->is_stopping || !pool->plan->take_result(pool->plan->context, &result, pool->error);
}

static void wait_for_workers(Pool *pool)
{
    SCOPED_ARENA(scratch);
    const bool *is_ready = child_group_wait(&scratch, &pool->children, 100);
    pool->is_stopping = pool->is_stopping || !check_interrupt(pool->error);
    for (size_t i = 0; i < pool->workers.count; i++)
        if (is_ready[i])
            hear(pool, &pool->workers.items[i]);
    if (pool->is_stopping)
        child_group_interrupt(&pool->children);
}

static void show_progress(const Pool *pool)
{
    SCOPED_ARENA(scratch);
    Words names = {0};
    FOR_EACH (worker, pool->workers)
        if (worker->child.pid)
            words_add(&scratch, &names, worker->scenario->name);
    experiment_status(pool->plan->task->experiment,
                      text_format(&scratch, "%s, %zu of %zu done, %s %s",
                                  duration_text(&scratch, running_seconds() - pool->started_at),
                                  pool->started - pool->running, pool->workers.count,
                                  pool->is_stopping ? "stopping" : "running",
                                  words_join(&scratch, names, ", ")));
}

bool run_in_workers(Arena *arena, const WorkerPlan *plan, Error *error)
{
    Pool pool = {arena, plan, .is_stopping = !check_interrupt(error),
                 .started_at = running_seconds(), .error = error};
    for (int is_long = 1; is_long >= 0; is_long--)
        FOR_EACH (scenario, plan->scenarios)
            if ((*scenario)->is_long == is_long)
                *LIST_ADD(arena, &pool.workers) =
                    (Worker){plan->task, *scenario, .child = NO_CHILD};
    FOR_EACH (worker, pool.workers)
        *LIST_ADD(arena, &pool.children.members) = &worker->child;
    size_t most = most_at_once(plan->task);
    for (;;) {
        if (!pool.is_stopping)
            start_workers(&pool, most);
        if (!pool.running)
            return !pool.is_stopping;
        show_progress(&pool);
        wait_for_workers(&pool);
    }
}
