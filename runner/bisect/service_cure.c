#include "bisect/service_cure.h"

#include "base/escape.h"
#include "base/path.h"
#include "bisect/service_parts.h"
#include "bundle/variables.h"

/* An app may get to a second path only once it has been let at the first. */
enum { MOST_TRACES = 4 };

typedef struct {
    Trials *trials;
    SplitCommand command; /* It has the whole unit, as systemd would run it. */
    ServiceAnswer *answer;
    RefusedPaths refusals; /* These are of the first traced run. */
} CureSearch;

static SplitCommand command_with(const CureSearch *search, Exceptions exceptions)
{
    Arena *arena = search->trials->arena;
    SplitCommand command = search->command;
    Words lines = {0};
    FOR_EACH (exception, exceptions)
        FOR_EACH (line, exception->lines)
            words_add_once(arena, &lines, *line);
    command.service.added = words_copy(arena, command.service.added);
    words_extend(arena, &command.service.added, lines);
    return command;
}

static bool works_with(const CureSearch *search, Exceptions exceptions)
{
    SplitCommand command = command_with(search, exceptions);
    return exceptions.count && trials_try_split(search->trials, &command) == OUTCOME_GOOD;
}

static RefusedPaths trace(const CureSearch *search, Exceptions exceptions)
{
    Trials *trials = search->trials;
    Arena *arena = trials->arena;
    SplitCommand command = command_with(search, exceptions);
    Words words = words_without_tool(arena, &command);
    words_extend(arena, &words, text_split(arena, "-- " REFUSAL_TRACER, " "));
    trials_try(trials, words);
    const Experiment *experiment = ((const TrialRunner *)trials->context)->experiment;
    const char *log =
        path_join(arena, trial_directory(arena, experiment, trials->latest.number), REFUSAL_LOG);
    RefusedPaths refusals = {0};
    FOR_EACH (refusal, read_refusals(arena, log, is_refused_by_sandbox))
        /* The folders above the run are not where they are under a client. */
        if (!path_is_within(refusal->path, experiment->directory.path) &&
            (refusal->is_write || !path_is_within(experiment->directory.path, refusal->path)))
            *LIST_ADD(arena, &refusals) = *refusal;
    return refusals;
}

static Exceptions only_needed(const CureSearch *search, Exceptions exceptions)
{
    Arena *arena = search->trials->arena;
    for (size_t i = 0; i < exceptions.count;) {
        Exceptions rest = {0};
        FOR_EACH (exception, exceptions)
            if (exception != &exceptions.items[i])
                *LIST_ADD(arena, &rest) = *exception;
        if (works_with(search, rest))
            exceptions = rest;
        else
            i++;
    }
    return exceptions;
}

/* These are the user's own variables that drivers and loaders read. */
static Exceptions missing_variables(Arena *arena)
{
    Exceptions exceptions = {0};
    FOR_EACH (variable, inherited_variables(arena))
        if (text_equal(printable(arena, *variable), *variable))
            LIST_ADD(arena, &exceptions)->lines = WORDS(
                arena, text_format(arena, "Environment=%s", quote_for_unit(arena, *variable)));
    return exceptions;
}

static Exceptions cure_by_exceptions(CureSearch *search)
{
    Arena *arena = search->trials->arena;
    const ServiceAnswer *answer = search->answer;
    Exceptions exceptions = answer->blamed.count ? (Exceptions){0} : missing_variables(arena);
    for (int traces = 0; !works_with(search, exceptions); traces++) {
        if (traces == MOST_TRACES || !path_of_command(arena, "strace"))
            return (Exceptions){0};
        RefusedPaths refusals = trace(search, exceptions);
        search->refusals = traces ? search->refusals : refusals;
        if (!add_exceptions(arena, &answer->service, refusals, &exceptions))
            return (Exceptions){0};
    }
    return only_needed(search, exceptions);
}

static Exceptions cure_by_loosening(const CureSearch *search, bool of_variables)
{
    Arena *arena = search->trials->arena;
    FOR_EACH (line, search->answer->blamed) {
        if (starts_with((*line)->text.key, "Environment") != of_variables)
            continue;
        FOR_EACH (way, ways_to_loosen(arena, &search->answer->service, *line)) {
            Exceptions one = {.items = way, .count = 1};
            if (!works_with(search, one))
                continue;
            FOR_EACH (refusal, search->refusals) {
                if (!way->refused && way->opened && path_is_within(refusal->path, way->opened)) {
                    way->refused = refusal->path;
                    way->is_write = refusal->is_write;
                }
            }
            return one;
        }
    }
    return (Exceptions){0};
}

/* The search may have ended its runs early, and one of them may have passed by luck. */
static bool passes_again(Trials *trials, Words command)
{
    trials->runs_to_end = true;
    Outcome outcome = trials_verify(trials, command, 0);
    trials->runs_to_end = false;
    return outcome == OUTCOME_GOOD;
}

static bool is_blamed(Arena *arena, const SplitCommand *whole, Words culprit,
                      const ServiceLine *line)
{
    FOR_EACH (part, whole->parts)
        if (part_has_line(arena, part, line) && words_contain(culprit, part_text(arena, part)))
            return true;
    return false;
}

static void add_notes(Arena *arena, const ServiceAnswer *answer, Words *notes)
{
    if (!answer->drop_in.count)
        words_add(arena, notes, "No drop-in that was tried cures it.");
    if (!path_of_command(arena, "strace"))
        words_add(arena, notes,
                  "With strace installed, bisect can also find a path that the app was refused.");
}

static void note_changed_outcome(Trials *trials, const SplitCommand *whole, Words *notes)
{
    RunCount count = trials_count(trials, split_command_words(trials->arena, whole));
    if (count.failures && count.runs > count.failures + count.other_failures)
        words_add(trials->arena, notes,
                  "A trial without the service's limits may have left a file that the app then "
                  "reused, such as a cache in /tmp. If the failure names one, remove it, and try "
                  "--service-add PrivateTmp=true.");
}

void find_service_cure(Trials *trials, const SplitCommand *whole, Finding *finding)
{
    Arena *arena = trials->arena;
    ServiceAnswer *answer = arena_alloc(arena, sizeof *answer);
    CureSearch search = {trials, split_command_copy(arena, whole), answer, {0}};
    search.command.service.omitted = (Words){0};
    if (whole->service.unit && !finding->culprit.count)
        note_changed_outcome(trials, whole, &finding->notes);
    if (!whole->service.unit || !finding->culprit.count ||
        !service_read(arena, &search.command.service, &answer->service, IGNORED_ERROR))
        return;
    FOR_EACH (line, answer->service.lines)
        if (is_blamed(arena, whole, finding->culprit, line))
            *LIST_ADD(arena, &answer->blamed) = line;
    if (!answer->blamed.count && !starts_with(finding->culprit.items[0], SERVICE_OPTION " "))
        return;
    finding->service = answer;
    Exceptions cure = cure_by_exceptions(&search);
    cure = cure.count ? cure : cure_by_loosening(&search, false);
    /* Variables come last, since one may choose the very driver that the user wants. */
    cure = cure.count ? cure : cure_by_loosening(&search, true);
    SplitCommand cured = command_with(&search, cure);
    if (cure.count && passes_again(trials, split_command_words(arena, &cured))) {
        answer->exceptions = cure;
        answer->drop_in = cured.service.added;
        answer->command = split_command_words(arena, &cured);
    }
    add_notes(arena, answer, &finding->notes);
}
