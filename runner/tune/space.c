#include "tune/space.h"

#include "base/escape.h"
#include "inspect/memory.h"
#include "task/app_config.h"
#include "task/arguments.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define USUAL_THREADS_OPTION "--nthreads"

static const long usual_gpu_counts[] = {1, 2, 3, 4, 6, 8};

static const char *value_of_option(Arena *arena, const Task *task, const char *option)
{
    const char *value = NULL;
    FOR_EACH (word, task_argv(arena, task))
        if (text_equal(*word, option))
            value = word[1];
    return value;
}

static const char *joined(Arena *arena, const char *first, const char *second)
{
    return text_trim(arena, text_format(arena, "%s %s", first, second));
}

static const char *without_option(Arena *arena, const char *cmdline, const char *option)
{
    Words words = split_arguments(arena, cmdline), kept = {0};
    FOR_EACH (word, words_without_option(arena, words, option))
        words_add(arena, &kept, quote_argument(arena, *word));
    return kept.count == words.count ? cmdline : words_join(arena, kept, " ");
}

static int by_load(const void *left, const void *right)
{
    const Choice *a = left, *b = right;
    return (int)(a->tasks != b->tasks ? a->tasks - b->tasks : a->threads - b->threads);
}

static void add_load(Arena *arena, Dimension *load, Choice choice)
{
    FOR_EACH (other, load->choices)
        if (by_load(other, &choice) == 0)
            return;
    if (choice.tasks >= 1 && choice.tasks <= MOST_TASKS_AT_ONCE)
        *LIST_ADD(arena, &load->choices) = choice;
}

static void sort_loads(Dimension *load)
{
    Choice present = load->choices.count ? load->choices.items[0] : (Choice){0};
    LIST_SORT(load->choices, by_load);
    FOR_EACH (choice, load->choices)
        load->present += by_load(choice, &present) < 0;
}

/* The client starts tasks while their shares of a GPU add up to no more than 1. */
static Dimension gpu_loads(Arena *arena, const Space *space, Counts counts)
{
    Dimension load = {.has_one_peak = true};
    double share = space->task->version.usage.gpu_count;
    double present = fmin(share > 0 ? floor(1 / share + 1e-9) : 1, (double)space->cap);
    add_load(arena, &load, (Choice){.tasks = (long)fmin(fmax(present, 1), MOST_TASKS_PER_GPU)});
    FOR_EACH_ROW (usual, usual_gpu_counts)
        if (!counts.count && share <= 1)
            add_load(arena, &load, (Choice){.tasks = *usual});
    FOR_EACH (count, counts)
        add_load(arena, &load, (Choice){.tasks = *count});
    return load;
}

/* It starts another while the budgets add up to less than its processors. The last may go over
 * them, unless the user has limited their number. */
long tasks_that_fill(const Space *space, double avg_ncpus)
{
    double fitting = (double)space->processors / fmax(avg_ncpus, 1e-3);
    double count =
        space->processors < available_processors() ? floor(fitting + 1e-9) : ceil(fitting - 1e-9);
    return (long)fmin(fmax(count, 1), MOST_TASKS_AT_ONCE);
}

/* A budget that lets too few run is lowered to a share of the processors. */
static double cpu_budget_of(const Space *space, const Setting *setting)
{
    double budget =
        setting->threads ? (double)setting->threads : space->task->version.usage.avg_ncpus;
    if (task_uses_gpu(space->task) || tasks_that_fill(space, budget) >= setting->tasks)
        return budget;
    double share = 1e4 * (double)space->processors / (double)setting->tasks;
    return (space->processors < available_processors() ? floor(share) : ceil(share)) / 1e4;
}

static const char *threads_option_of(Arena *arena, const TuneOptions *options, const Task *task)
{
    if (options->threads_option)
        return options->threads_option;
    if (task->profile && task->profile->threads_option)
        return task->profile->threads_option;
    return value_of_option(arena, task, USUAL_THREADS_OPTION) ? USUAL_THREADS_OPTION : NULL;
}

/* Each number of threads is tried on all processors and on half of them, since two threads that
 * share a core or a cache may do less than one. */
static Dimension cpu_loads(Arena *arena, const TuneOptions *options, const Space *space)
{
    const Task *task = space->task;
    const char *option = threads_option_of(arena, options, task);
    const char *given = option ? value_of_option(arena, task, option) : NULL;
    long all = space->processors, present;
    if (!given || !parse_integer(given, &present) || present < 1)
        present = (long)fmin(fmax(ceil(task->version.usage.avg_ncpus), 1), (double)all);
    /* A bare program has no budget but its threads, and runs once if the user gives the counts. */
    bool is_bare = !*task->data_directory && !*task->version.usage.plan_class;
    long filling =
        tasks_that_fill(space, is_bare ? (double)present : task->version.usage.avg_ncpus);
    Dimension load = {.has_one_peak = !option};
    add_load(
        arena, &load,
        (Choice){.tasks = is_bare && options->task_counts.count ? 1 : MIN(filling, space->cap)});
    for (long threads = 1; threads <= all || threads == present; threads++) {
        bool is_round = (threads & (threads - 1)) == 0 || threads == all || 2 * threads == all;
        if (threads != present && !(option && is_round))
            continue;
        Choice choice = {0};
        if (threads != present)
            choice = (Choice){.arguments = text_format(arena, "%s %ld", option, threads),
                              .replaced_option = option,
                              .threads = threads};
        long usual[] = {all / threads, all / threads / 2};
        Counts counts = options->task_counts;
        FOR_EACH (count, counts.count ? counts : ((Counts){usual, COUNT_OF(usual), 0})) {
            choice.tasks = *count;
            if (threads == present || *count * threads <= all)
                add_load(arena, &load, choice);
        }
    }
    return load;
}

static Dimension new_dimension(Arena *arena)
{
    Dimension dimension = {0};
    *LIST_ADD(arena, &dimension.choices) = (Choice){0};
    return dimension;
}

static void add_dimension(Arena *arena, Space *space, Dimension dimension)
{
    if (dimension.choices.count > 1)
        *LIST_ADD(arena, &space->dimensions) = dimension;
}

static bool add_variants(Arena *arena, Words variants, Space *space, Error *error)
{
    Dimension dimension = new_dimension(arena);
    Words seen = WORDS(arena, "");
    FOR_EACH (variant, variants) {
        const char *arguments = text_trim(arena, *variant);
        if (!fits_app_config(joined(arena, space->task->version.usage.cmdline, arguments)))
            return FAIL(error, CAUSE_USAGE,
                        "with --variant \"%.40s...\" the command line has more than the %d bytes "
                        "that app_config.xml can hold",
                        arguments, LONGEST_CMDLINE);
        if (!words_contain(seen, arguments))
            *LIST_ADD(arena, &dimension.choices) = (Choice){.arguments = arguments};
        words_add(arena, &seen, arguments);
    }
    add_dimension(arena, space, dimension);
    return true;
}

static void add_tunable(Arena *arena, const Tunable *tunable, Space *space)
{
    Dimension dimension = new_dimension(arena);
    const char *present = value_of_option(arena, space->task, tunable->option);
    FOR_EACH (value, tunable->values)
        if (!text_equal(*value, present))
            *LIST_ADD(arena, &dimension.choices) =
                (Choice){.arguments = joined(arena, tunable->option, quote_argument(arena, *value)),
                         .replaced_option = tunable->option};
    add_dimension(arena, space, dimension);
}

static bool check_counts(const Task *task, Counts counts, Error *error)
{
    FOR_EACH (count, counts) {
        if (*count > 1 && task->version.usage.gpu_count > 1)
            return FAIL(error, CAUSE_USAGE, "task %s uses several GPUs, so it cannot share one",
                        task->name);
        if (*count > MOST_TASKS_PER_GPU && task_uses_gpu(task))
            return FAIL(error, CAUSE_USAGE, "--tasks-per-gpu takes at most %d for a GPU task",
                        MOST_TASKS_PER_GPU);
    }
    return true;
}

static long usable_processors(Arena *arena, const Task *task)
{
    const char *given =
        text_between(arena, task->client.global_preferences, "<max_ncpus_pct>", "<");
    double percent, all = (double)available_processors();
    if (!given || !parse_real(text_trim(arena, given), &percent) || percent <= 0 || percent > 100)
        percent = 100;
    return (long)fmax(floor(all * percent / 100), 1);
}

bool space_of_task(Arena *arena, const TuneRequest *request, const Task *task, long cap,
                   Space *space, Error *error)
{
    const TuneOptions *options = &request->options;
    *space = (Space){task, .processors = usable_processors(arena, task), .cap = cap};
    Dimension load = task_uses_gpu(task) ? gpu_loads(arena, space, options->task_counts)
                                         : cpu_loads(arena, options, space);
    sort_loads(&load);
    *LIST_ADD(arena, &space->dimensions) = load;
    Dimension builds = new_dimension(arena);
    for (size_t i = 1; i < request->builds.count; i++)
        *LIST_ADD(arena, &builds.choices) = (Choice){.build = i};
    add_dimension(arena, space, builds);
    for (size_t i = 0; task->profile && i < task->profile->tunables.count; i++)
        add_tunable(arena, &task->profile->tunables.items[i], space);
    return check_counts(task, options->task_counts, error) &&
           add_variants(arena, options->variants, space, error);
}

void space_add_waits(Arena *arena, Space *space, bool sleeps_now)
{
    Dimension dimension = {0};
    *LIST_ADD(arena, &dimension.choices) = (Choice){.sleeps = sleeps_now};
    *LIST_ADD(arena, &dimension.choices) = (Choice){.sleeps = !sleeps_now};
    add_dimension(arena, space, dimension);
}

double space_size(const Space *space)
{
    double size = 1;
    FOR_EACH (dimension, space->dimensions)
        size *= (double)dimension->choices.count;
    return size;
}

Point space_present(const Space *space)
{
    Point point = {0};
    for (size_t i = 0; i < space->dimensions.count; i++)
        point.choices[i] = space->dimensions.items[i].present;
    return point;
}

bool space_next(const Space *space, Point *point)
{
    for (size_t i = space->dimensions.count; i--;) {
        if (++point->choices[i] < space->dimensions.items[i].choices.count)
            return true;
        point->choices[i] = 0;
    }
    return false;
}

Setting setting_at(Arena *arena, const Space *space, Point point)
{
    Setting setting = {point, .arguments = "", .cmdline = space->task->version.usage.cmdline};
    for (size_t i = 0; i < space->dimensions.count; i++) {
        const Dimension *dimension = &space->dimensions.items[i];
        const Choice *choice = &dimension->choices.items[point.choices[i]];
        if (choice->replaced_option)
            setting.cmdline = without_option(arena, setting.cmdline, choice->replaced_option);
        if (choice->arguments) {
            setting.arguments = joined(arena, setting.arguments, choice->arguments);
            setting.cmdline = joined(arena, setting.cmdline, choice->arguments);
        }
        setting.build += choice->build;
        setting.tasks += choice->tasks;
        setting.threads += choice->threads;
        setting.sleeps |= choice->sleeps;
        setting.changes += point.choices[i] != dimension->present;
    }
    setting.avg_ncpus = cpu_budget_of(space, &setting);
    return setting;
}

bool same_variant(const Setting *a, const Setting *b)
{
    return a->build == b->build && text_equal(a->cmdline, b->cmdline);
}

/* The client counts the bytes as they stand in the file. */
bool fits_app_config(const char *cmdline)
{
    SCOPED_ARENA(scratch);
    return strlen(xml_escape(&scratch, cmdline, XML_AS_CLIENT_TEXT)) <= LONGEST_CMDLINE;
}
