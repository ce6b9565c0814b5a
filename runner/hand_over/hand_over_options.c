/* Finds the build option that a driver's fault depends on. */
#include "hand_over/hand_over_steps.h"

#include <string.h>

#define NO_OPTIMISER "-cl-opt-disable"
/* Any other option changes what the source means, or where it is found. */
#define SWITCHES "-cl-*|-O*|-f*|-m*"
#define BLANKS " \t\n"

static void add_switches(Arena *arena, const ProgramState *program, Words *switches)
{
    FOR_EACH (word, text_split(arena, program->options, BLANKS))
        if (matches_any(SWITCHES, *word) && !starts_with(*word, "-cl-std=") &&
            !strpbrk(*word, "\"'"))
            words_add_once(arena, switches, *word);
    FOR_EACH (part, program->parts)
        add_switches(arena, part->program, switches);
}

/* The other options keep their blanks, which may lie within quotes. */
static const char *options_without(Arena *arena, const char *options, const char *dropped)
{
    Buffer kept = {0};
    for (const char *at = options; *at;) {
        size_t length = strcspn(at, BLANKS), blanks = strspn(at + length, BLANKS);
        if (length != strlen(dropped) || !starts_with(at, dropped))
            buffer_add(arena, &kept, at, length + blanks);
        at += length + blanks;
    }
    return buffer_text(&kept);
}

static const ProgramState *program_without(Arena *arena, const ProgramState *program,
                                           const char *dropped)
{
    ProgramState copy = *program;
    copy.options = options_without(arena, program->options, dropped);
    copy.parts = (__typeof__(copy.parts)){0};
    FOR_EACH (part, program->parts)
        *LIST_ADD(arena, &copy.parts) =
            (ProgramPart){part->name, program_without(arena, part->program, dropped)};
    return ARENA_COPY(arena, copy);
}

/* Tells whether the fault is cured. It is UNKNOWN if the call goes wrong in another way. */
static Answer is_cured(const HandOver *hand, const char *added, const char *dropped)
{
    SCOPED_ARENA(scratch);
    Reproducer changed = hand->reproducer;
    PlayerOptions options = hand_over_options(hand);
    options.more_build_options = added;
    /* One right answer might be luck. */
    changed.rounds = changed.excerpt.launch ? 3 : 1;
    if (dropped)
        changed.excerpt.program = program_without(&scratch, changed.excerpt.program, dropped);
    Showing showing = try_on_suspect(&scratch, hand, &changed, &options, 0);
    return showing.shows == NO ? YES : shows_same_fault(hand, &showing) ? NO : UNKNOWN;
}

static void try_without_optimiser(HandOver *hand)
{
    static const char *const outcomes[] = {
        [UNKNOWN] = "With " NO_OPTIMISER " the call goes wrong in another way.",
        [NO] = "With " NO_OPTIMISER " the fault stays.",
        [YES] = "With " NO_OPTIMISER " the fault is gone, which points to the driver's optimiser."};
    Answer cured = is_cured(hand, NO_OPTIMISER, NULL);
    add_outcome(hand->inquiry, "the optimiser", "%s", outcomes[cured]);
    bool is_told = false;
    FOR_EACH (line, hand->conclusion->summary)
        is_told = is_told || strstr(*line, NO_OPTIMISER);
    if (!is_told)
        add_note(hand, cured == YES, "%s", outcomes[cured]);
}

void find_option_that_matters(HandOver *hand)
{
    SCOPED_ARENA(scratch);
    const ProgramState *program = hand->reproducer.excerpt.program;
    if (!program || !program->made_by || program->binary.size)
        return;
    Words switches = {0}, harmless = {0};
    add_switches(&scratch, program, &switches);
    if (!words_contain(switches, NO_OPTIMISER))
        try_without_optimiser(hand);
    FOR_EACH (option, switches) {
        Answer cured = has_time_to_shrink(hand) ? is_cured(hand, NULL, *option) : UNKNOWN;
        if (cured == NO)
            words_add(&scratch, &harmless, *option);
        if (cured != YES)
            continue;
        add_outcome(hand->inquiry, "the app's build options", "Without %s the fault is gone.",
                    *option);
        add_note(hand, true, "Without the app's build option %s, the fault is gone.", *option);
    }
    if (harmless.count)
        add_outcome(hand->inquiry, "the app's build options", "The fault stays without %s%s.",
                    harmless.count > 1 ? "any one of " : "", words_join(&scratch, harmless, " "));
}
