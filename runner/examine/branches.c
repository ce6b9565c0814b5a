/* Each driver is given the directives alone, with a statement in each branch that marks it as
 * taken. That is quick to compile, and needs no knowledge of any vendor's macros. */
#include "examine/branches.h"

#include "examine/simulation.h"
#include "values/directives.h"

#include <string.h>

/* A faulty suspect may spoil a word, or fail by chance. */
enum { WORDS_PER_MARK = 2, TRIES = 2, LONGEST_QUOTATION = 100 };

typedef struct {
    const char *text;
    bool is_taken, is_disputed;
} Branch;

typedef struct {
    Arena *arena;
    LIST(Branch) branches;
    /* These count what has been rewritten so far. A unit is a source that is compiled by itself. */
    size_t next_branch, units;
} Rewriting;

typedef const char *Rewrite(Rewriting *rewriting, const char *text, bool is_included);

static const ProgramState *rewritten(Rewriting *rewriting, const ProgramState *program,
                                     Rewrite *rewrite, bool is_header)
{
    Arena *arena = rewriting->arena;
    ProgramState *copy = ARENA_COPY(arena, *program);
    copy->includes = (__typeof__(copy->includes)){0};
    copy->parts = (__typeof__(copy->parts)){0};
    if (program->source)
        copy->source = rewrite(rewriting, program->source, is_header);
    FOR_EACH (file, program->includes)
        *LIST_ADD(arena, &copy->includes) =
            (IncludedFile){file->name, rewrite(rewriting, file->text, true)};
    FOR_EACH (part, program->parts)
        *LIST_ADD(arena, &copy->parts) =
            (ProgramPart){part->name, rewritten(rewriting, part->program, rewrite, part->name)};
    return copy;
}

/* Most pragmas need the code that follows them. */
static const char *with_marks(Rewriting *rewriting, const char *text, bool is_included)
{
    Arena *arena = rewriting->arena;
    Buffer marked = {0};
    if (!is_included)
        buffer_format(arena, &marked, "__kernel void branches_%zu(__global uint *marks_)\n{\n",
                      rewriting->units++);
    FOR_EACH (directive, directives_of(arena, text)) {
        if (!text_equal(directive->name, "pragma") || ends_with(directive->text, " once"))
            buffer_format(arena, &marked, "%s\n", directive->text);
        if (!opens_branch(directive))
            continue;
        size_t word = WORDS_PER_MARK * rewriting->branches.count;
        for (size_t i = word; i < word + WORDS_PER_MARK; i++)
            buffer_format(arena, &marked, "marks_[%zu] = %zu;\n", i, i + 1);
        *LIST_ADD(arena, &rewriting->branches) = (Branch){.text = directive->text};
    }
    buffer_format(arena, &marked, "%s\n", is_included ? "" : "}");
    return buffer_text(&marked);
}

/* The lines keep their numbers. An include guard has to go on working, so it is left as it is. */
static const char *with_fixed_conditions(Rewriting *rewriting, const char *text, bool is_included)
{
    Arena *arena = rewriting->arena;
    Buffer fixed = {0};
    size_t done = 0;
    FOR_EACH (directive, directives_of(arena, text)) {
        if (!opens_branch(directive))
            continue;
        const Branch *branch = &rewriting->branches.items[rewriting->next_branch++];
        if (text_equal(directive->name, "else") ||
            (is_included && branch->is_taken && !branch->is_disputed))
            continue;
        buffer_add(arena, &fixed, text + done, directive->start - done);
        buffer_format(arena, &fixed, "#%s %d", starts_with(directive->name, "if") ? "if" : "elif",
                      branch->is_taken);
        for (done = directive->start; done < directive->end; done++) {
            if (text[done] == '\n')
                buffer_add(arena, &fixed, "\n", 1);
        }
    }
    buffer_format(arena, &fixed, "%s", text + done);
    return buffer_text(&fixed);
}

static Excerpt marking_launch(const Examination *exam, Rewriting *rewriting)
{
    Arena *arena = exam->arena;
    Excerpt launch = {.call = {ENTRY_LAUNCH, .range = {1, .global = {1}, .local = {1}}},
                      .entry = exam->excerpt->entry,
                      .launch = exam->excerpt->launch,
                      .program = rewritten(rewriting, exam->excerpt->program, with_marks, false),
                      .facts = exam->excerpt->facts};
    size_t size = rewriting->branches.count * WORDS_PER_MARK * sizeof(uint32_t);
    *LIST_ADD(arena, &launch.buffers) =
        (ExcerptBuffer){1, .before = {arena_alloc(arena, size + 1), size}};
    *LIST_ADD(arena, &launch.arguments) =
        (ExcerptArgument){.state = {ARGUMENT_BUFFER, .buffer = 1}};
    return launch;
}

/* Without a driver, Oclgrind is asked. */
static PlayEnding ask_for_marks(const Examination *exam, Excerpt launch, size_t units,
                                const PlayerDriver *driver, Bytes *marks)
{
    launch = excerpt_copy(exam->arena, &launch);
    for (size_t unit = 0; unit < units; unit++) {
        ExcerptRun run = {0};
        launch.kernel = text_format(exam->arena, "branches_%zu", unit);
        for (int i = 0; i < TRIES && !got_through(&run) && run.stop.ending != PLAY_HUNG; i++)
            run = driver ? run_on(exam, &launch, driver, (PlayerOptions){0}, 1)
                         : simulate_built_with(exam, &(Simulation){.excerpt = launch}, "").run;
        if (!got_through(&run))
            return run.stop.ending ? run.stop.ending : PLAY_CANNOT;
        launch.buffers.items->before = *run.rounds.items->items;
    }
    *marks = launch.buffers.items->before;
    return PLAY_OK;
}

static bool is_marked(Bytes marks, size_t branch)
{
    size_t size = WORDS_PER_MARK * sizeof(uint32_t);
    return !is_all_zeros((Bytes){marks.start + branch * size, size});
}

/* Gives a sentence, or NULL if the witness compiles the suspect's lines or cannot be run at all. */
static const char *departure_of(const Examination *exam, Rewriting *rewriting, Excerpt launch,
                                const PlayerDriver *witness, bool *is_alike)
{
    const char *name = witness ? witness->name : SIMULATOR_NAME, *first = NULL;
    Bytes marks = {0};
    PlayEnding ending = ask_for_marks(exam, launch, rewriting->units, witness, &marks);
    if (ending == PLAY_BUILD_FAILED)
        return text_format(exam->arena, "Which lines of the source %s compiles is unknown.", name);
    for (size_t i = 0; !ending && i < rewriting->branches.count; i++) {
        Branch *branch = &rewriting->branches.items[i];
        if (branch->is_taken == is_marked(marks, i))
            continue;
        branch->is_disputed = true;
        first = first ? first : branch->text;
    }
    *is_alike = !ending && !first;
    return first ? text_format(exam->arena, "At `%.*s`, %s compiles other lines than %s.",
                               LONGEST_QUOTATION, first, exam->inquiry->suspect->name, name)
                 : NULL;
}

/* A suspect that crashes in so small a kernel needs no bug of the app's to do so. */
Branches compare_branches(const Examination *exam, const PlayerDriver *control)
{
    static const char name[] = "branches of the source";
    Rewriting rewriting = {.arena = exam->arena};
    Excerpt launch = marking_launch(exam, &rewriting);
    Branches branches = {.is_control_alike = control && control != exam->inquiry->suspect};
    Bytes marks = {0};
    if (!rewriting.branches.count || !rewriting.units)
        return branches;
    PlayEnding ending =
        ask_for_marks(exam, launch, rewriting.units, exam->inquiry->suspect, &marks);
    if (ending) {
        static const char unknown[] = "Which lines of the source the suspect compiles is unknown.";
        tell_outcome(exam, name, "the suspect fails on a kernel that has only the directives.");
        bool has_run = ending != PLAY_BUILD_FAILED && ending != PLAY_CANNOT;
        return (Branches){.departure = has_run ? NULL : unknown};
    }
    for (size_t i = 0; i < rewriting.branches.count; i++)
        rewriting.branches.items[i].is_taken = is_marked(marks, i);
    PlayerDrivers witnesses = drivers_besides_suspect(exam);
    *LIST_ADD(exam->arena, &witnesses) = NULL;
    FOR_EACH (witness, witnesses) {
        bool is_alike = false;
        const char *departure = departure_of(exam, &rewriting, launch, *witness, &is_alike);
        branches.departure = branches.departure ? branches.departure : departure;
        branches.is_control_alike &= *witness != control || is_alike;
    }
    if (!branches.departure) {
        tell_outcome(exam, name, "all drivers compile the same lines.");
        return branches;
    }
    Excerpt *alike = ARENA_COPY(exam->arena, *exam->excerpt);
    alike->program = rewritten(&rewriting, exam->excerpt->program, with_fixed_conditions, false);
    branches.alike = alike;
    tell_outcome(exam, name, "those who compile other lines are given the suspect's. %s",
                 branches.departure);
    return branches;
}

bool note_other_branches(Examination *exam, const Branches *branches)
{
    add_fact(exam, "%s", branches->departure);
    add_fact(exam, branches->is_control_alike
                       ? "One other driver ran the suspect's lines, but Oclgrind could not."
                       : "The witnesses could not run the suspect's lines, and ran their own.");
    return !branches->is_control_alike;
}
