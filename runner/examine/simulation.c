#include "examine/simulation.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "gpu/programs.h"

#include <math.h>
#include <string.h>

enum {
    MOST_WHOLE_ITEMS = 1 << 16,
    MOST_PART_ITEMS = 512,
    MOST_PART_GROUPS = 4,
    GROUP_SIZE = 64,
    /* The search for races takes about 50 bytes for each byte of a buffer. */
    MOST_RACE_BYTES = 24 << 20,
    /* With more, the search for uninitialised values would take many gigabytes. */
    MOST_SHADOWED_BYTES = 512 << 20,
    MOST_LOG_BYTES = 32 << 20
};

static const double whole_seconds = 6, least_part_seconds = 10, most_part_seconds = 30;

static double part_seconds(const Examination *exam)
{
    return fmax(least_part_seconds, fmin(exam->inquiry->stall_seconds, most_part_seconds));
}

typedef struct {
    bool is_quick, finds_races, finds_uninitialised;
    double seconds;
    const char *build_options; /* If this is NULL, the optimiser is turned off. */
} SimulatorSettings;

/* The simulated device is given limits that no real one exceeds. */
static Words launcher_for(Arena *arena, const char *program, const char *log,
                          SimulatorSettings settings)
{
    Words words = WORDS(arena, program, "--log", log, "--max-errors", "20000", "--check-api",
                        "--global-mem-size", "4000000000", "--local-mem-size", "16000000",
                        "--constant-mem-size", "1000000000", "--max-wgsize", "8192");
    if (settings.is_quick)
        words_add(arena, &words, "--quick");
    if (settings.finds_races)
        words_add(arena, &words, "--data-races");
    if (settings.finds_uninitialised)
        words_add(arena, &words, "--uninitialized");
    return words;
}

static const char *problem_of(const Examination *exam, const Simulation *simulation, double seconds)
{
    const PlayStop *stop = &simulation->run.stop;
    const char *line = first_error_line(exam->arena, stop->log, "the source");
    if (simulation->log.fatal_error)
        return text_format(exam->arena, "it gave up: %s", simulation->log.fatal_error);
    if (stop->ending == PLAY_HUNG)
        return text_format(exam->arena, "it did not finish in %s",
                           duration_text(exam->arena, seconds));
    if (stop->ending == PLAY_BUILD_FAILED && line)
        return text_format(exam->arena, "it cannot build the program: %s", line);
    return got_through(&simulation->run) ? NULL : stop->text;
}

/* An optimiser would fold a read of an undefined value away, and so hide it. */
static Simulation run_simulator(const Examination *exam, const Excerpt *excerpt,
                                SimulatorSettings settings)
{
    Arena *arena = exam->arena;
    Simulation simulation = {.scope = "",
                             .excerpt = *excerpt,
                             .is_quick = settings.is_quick,
                             .run.stop = {PLAY_CANNOT, .text = "", .log = ""}};
    const char *program = path_of_command(arena, "oclgrind");
    if (!program) {
        simulation.problem = "it is not installed";
        return simulation;
    }
    const char *log = path_join(arena, exam->inquiry->experiment->temporary, unique_name(arena));
    PlayerDriver driver = {SIMULATOR_NAME, .launcher = launcher_for(arena, program, log, settings)};
    PlayerOptions options = {.stall_seconds = settings.seconds,
                             .more_build_options = excerpt->launch ? "-cl-opt-disable" : NULL};
    if (settings.build_options)
        options.more_build_options = settings.build_options;
    simulation.run = run_on(exam, excerpt, &driver, options, 1);
    simulation.log =
        oclgrind_log_read(arena, text_format(arena, "%s\n%s", file_head(arena, log, MOST_LOG_BYTES),
                                             simulation.run.output));
    remove_file(log);
    simulation.problem = problem_of(exam, &simulation, settings.seconds);
    return simulation;
}

static size_t buffer_bytes(const Excerpt *excerpt)
{
    size_t bytes = 0;
    FOR_EACH (buffer, excerpt->buffers)
        bytes += buffer->before.size;
    return bytes;
}

/* The search for uninitialised values knows fewer instructions than the simulator itself. */
static Simulation run_checks(const Examination *exam, const Excerpt *excerpt,
                             SimulatorSettings settings)
{
    settings.finds_races = buffer_bytes(excerpt) <= MOST_RACE_BYTES;
    settings.finds_uninitialised = buffer_bytes(excerpt) <= MOST_SHADOWED_BYTES;
    Simulation simulation = run_simulator(exam, excerpt, settings);
    if (settings.finds_uninitialised &&
        (simulation.log.fatal_error || simulation.run.stop.ending == PLAY_CRASHED)) {
        settings.finds_uninitialised = false;
        simulation = run_simulator(exam, excerpt, settings);
    }
    if (!settings.finds_races || !settings.finds_uninitialised)
        simulation.omitted = settings.finds_races           ? "uninitialised values"
                             : settings.finds_uninitialised ? "races"
                                                            : "races or uninitialised values";
    return simulation;
}

static Simulation simulate_part(const Examination *exam, const Excerpt *excerpt, GroupFinder *find,
                                void *context, uint64_t most_groups)
{
    GroupBox box = all_groups(&excerpt->call.range);
    uint64_t groups = box_size(box);
    uint64_t most = MOST_PART_ITEMS / (work_item_count(&excerpt->call.range) / groups + 1) + 1;
    Excerpt part;
    most = most > most_groups ? most_groups : most;
    bool is_found = find && groups > 2 && find(context, excerpt, most, &box) &&
                    variant_of_groups(exam->arena, excerpt, box, &part);
    Simulation simulation =
        run_checks(exam, is_found ? &part : excerpt,
                   (SimulatorSettings){!is_found && groups > 2, .seconds = part_seconds(exam)});
    const char *all = count_text(exam->arena, groups);
    if (is_found)
        simulation.scope =
            text_format(exam->arena, " in the part that matters (%s of %s work-groups)",
                        count_text(exam->arena, box_size(box)), all);
    else if (groups > 2)
        simulation.scope =
            text_format(exam->arena, " in the first and last of %s work-groups", all);
    if (!simulation.problem)
        simulation.coverage = groups > 2 ? SIMULATED_IN_PART : SIMULATED_WHOLE;
    return simulation;
}

/* Left to itself, Oclgrind gives each work-item a group of its own. A wrong flag on a buffer would
 * fill its log, and is tested on the suspect instead. */
Simulation simulate(const Examination *exam, GroupFinder *find, void *context)
{
    Excerpt excerpt;
    variant_unrestricted(exam->arena, exam->excerpt, &excerpt);
    if (!excerpt.call.range.local[0])
        excerpt = variant_with_group_size(exam->arena, &excerpt, GROUP_SIZE);
    if (work_item_count(&excerpt.call.range) > MOST_WHOLE_ITEMS ||
        buffer_bytes(&excerpt) > MOST_SHADOWED_BYTES ||
        box_size(all_groups(&excerpt.call.range)) <= 2)
        return simulate_part(exam, &excerpt, find, context, MOST_PART_GROUPS);
    Simulation whole = run_checks(exam, &excerpt, (SimulatorSettings){.seconds = whole_seconds});
    if (!whole.problem)
        whole.coverage = SIMULATED_WHOLE;
    if (whole.run.stop.ending != PLAY_HUNG)
        return whole;
    Simulation part = simulate_part(exam, &excerpt, find, context, 1);
    LIST_EXTEND(exam->arena, &part.log.reports, whole.log.reports);
    return part;
}

Simulation simulate_acceptance(const Examination *exam)
{
    return run_simulator(exam, exam->excerpt,
                         (SimulatorSettings){true, .seconds = part_seconds(exam)});
}

ExcerptRun simulate_in_reverse(const Examination *exam, const Simulation *simulation)
{
    Excerpt reversed;
    if (!variant_reversed_in_groups(exam->arena, &simulation->excerpt, &reversed))
        return (ExcerptRun){.stop = {PLAY_CANNOT, .text = "the work-items cannot be renumbered"}};
    SimulatorSettings settings = {simulation->is_quick, .seconds = part_seconds(exam)};
    return run_simulator(exam, &reversed, settings).run;
}

Simulation simulate_built_with(const Examination *exam, const Simulation *simulation,
                               const char *options)
{
    SimulatorSettings settings = {simulation->is_quick, .seconds = part_seconds(exam),
                                  .build_options = options};
    return run_simulator(exam, &simulation->excerpt, settings);
}

bool has_report(const Simulation *simulation, OclgrindKind kind)
{
    FOR_EACH (report, simulation->log.reports) {
        if (report->kind == kind)
            return true;
    }
    return false;
}

bool has_race(const Simulation *simulation)
{
    return has_report(simulation, OCLGRIND_READ_RACE) ||
           has_report(simulation, OCLGRIND_WRITE_RACE);
}

bool breaks_buffer_flags(const Examination *exam)
{
    Simulation simulation = simulate_acceptance(exam);
    return has_report(&simulation, OCLGRIND_AGAINST_FLAGS);
}

FaultKind fault_of_report(const OclgrindReport *report)
{
    switch (report->kind) {
    case OCLGRIND_DIVERGENCE:
    case OCLGRIND_WRITE_RACE:
    case OCLGRIND_READ_RACE:
        return FAULT_RACE;
    case OCLGRIND_UNINITIALISED_STORE:
    case OCLGRIND_UNINITIALISED_USE:
        return FAULT_UNINITIALISED_READ;
    case OCLGRIND_AGAINST_FLAGS:
    case OCLGRIND_INVALID_CALL:
        return FAULT_API_ERROR;
    case OCLGRIND_ZERO_DIVISOR:
    case OCLGRIND_BROKEN_ASSUMPTION:
        return FAULT_WRONG_VALUE;
    default:
        return FAULT_OUT_OF_BOUNDS;
    }
}

bool is_near_buffer(const Examination *exam, const OclgrindReport *report)
{
    int64_t guard = (int64_t)with_guard_zones(exam, 0).guard_bytes;
    FOR_EACH (buffer, exam->excerpt->buffers) {
        int64_t beyond = report->offset - (int64_t)buffer->before.size;
        if (report->is_global &&
            (report->offset < 0 ? -report->offset <= guard : beyond > -128 && beyond < guard))
            return true;
    }
    return false;
}

/* Oclgrind's own quotation takes no account of includes, nor of the lines that we put first. */
static const char *text_of_file(const ProgramState *program, const char *file)
{
    if (!file)
        return program->parts.count == 1 && !program->source ? program->parts.items->program->source
                                                             : program->source;
    FOR_EACH (included, program->includes) {
        if (text_equal(path_name(included->name), path_name(file)))
            return included->text;
    }
    return NULL;
}

static const char *quoted_report(const Examination *exam, const OclgrindReport *report)
{
    enum { LONGEST_QUOTATION = 160 };
    Arena *arena = exam->arena;
    if (report->line <= 0)
        return text_format(arena, "\"%s\"", report->title);
    const char *at = text_of_file(exam->excerpt->program, report->file);
    for (long line = 1; at && line < report->line; line++)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    const char *quoted = at ? text_trim(arena, text_slice(arena, at, strcspn(at, "\n"))) : "";
    return text_format(arena, "\"%s\" at line %ld%s%s%s%.*s%s", report->title, report->line,
                       report->file ? " of " : "", report->file ? path_name(report->file) : "",
                       *quoted ? ": `" : "", LONGEST_QUOTATION, quoted, *quoted ? "`" : "");
}

static const char *finding_sentence(const Examination *exam, const Simulation *simulation,
                                    const OclgrindReport *report, Bearing bearing)
{
    static const char *const remarks[] = {[REPORT_UNRELATED] =
                                              " Tests show that this is not the cause.",
                                          [REPORT_MAY_BEAR] = "",
                                          [REPORT_BEARS] = ""};
    if (report && report->kind >= OCLGRIND_ZERO_DIVISOR)
        return text_format(exam->arena, "Oclgrind shows that %s.", report->title);
    if (report)
        return text_format(exam->arena, "Oclgrind reports %s.%s", quoted_report(exam, report),
                           remarks[bearing]);
    if (simulation->problem)
        return text_format(exam->arena, "Oclgrind could not test it: %s.", simulation->problem);
    if (simulation->omitted)
        return text_format(exam->arena,
                           "Oclgrind finds no bad access%s, but could not look for %s.",
                           simulation->scope, simulation->omitted);
    return text_format(exam->arena, "Oclgrind finds no undefined behaviour%s.", simulation->scope);
}

Simulated weigh_simulation(Examination *exam, const Simulation *simulation, ReportWeigher *weigh,
                           const void *context)
{
    Simulated simulated = {.coverage = simulation->coverage};
    const OclgrindReport *gravest = NULL;
    FOR_EACH (report, simulation->log.reports) {
        if (report->kind == OCLGRIND_INVALID_CALL)
            continue;
        Bearing bearing = weigh(context, report);
        if (!gravest || bearing > simulated.bearing ||
            (bearing == simulated.bearing && report->kind < gravest->kind)) {
            gravest = report;
            simulated.bearing = bearing;
            simulated.kind = fault_of_report(report);
        }
    }
    if (simulation->log.is_cut_short && simulated.bearing == REPORT_UNRELATED)
        simulated.bearing = REPORT_MAY_BEAR;
    if (simulation->omitted && simulated.coverage == SIMULATED_WHOLE)
        simulated.coverage = SIMULATED_IN_PART;
    const char *sentence = finding_sentence(exam, simulation, gravest, simulated.bearing);
    tell_outcome(exam, SIMULATOR_NAME, "%s", sentence);
    add_fact(exam, "%s", sentence);
    return simulated;
}
