/* Makes an app's undefined behaviour show on any driver. The expected values are those that come
 * out when all that the kernel should not read is zero, and the reproducer puts patterns there. */
#include "hand_over/hand_over_steps.h"

enum { GUARD_BYTES = 1 << 20, MARKING_FILL = 0xff };

/* As floats these are NaNs, tiny and huge, so that no kind of arithmetic hides all of them. */
static const unsigned char patterns[] = {0xff, 0xa5, 0x7e};

static bool read_inputs_with_fill(Arena *arena, const HandOver *hand, unsigned char fill,
                                  Contents *inputs)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    const Inquiry *inquiry = hand->inquiry;
    const Excerpt *excerpt = &hand->reproducer.excerpt;
    PlayerOptions options = {.fills = true, .fill = fill, .stall_seconds = hand->stall_seconds};
    if (!player_start(&scratch, recording_facts(inquiry->recording)->path, inquiry->suspect,
                      &options, inquiry->experiment->temporary, &player) ||
        !player_play(&player, excerpt->entry - 1))
        return false;
    FOR_EACH (buffer, excerpt->buffers) {
        Bytes content;
        if (!player_read(&player, buffer->id, &content))
            return false;
        *LIST_ADD(arena, inputs) = bytes_copy(arena, content);
    }
    return true;
}

/* A byte was never written if it holds the fill in two plays with different fills. */
static bool mark_unwritten_bytes(const HandOver *hand, Reproducer *reproducer)
{
    SCOPED_ARENA(scratch);
    Arena *arena = hand->inquiry->arena;
    Contents zeroed = {0}, marked = {0};
    if (!read_inputs_with_fill(arena, hand, 0, &zeroed) ||
        !read_inputs_with_fill(&scratch, hand, MARKING_FILL, &marked))
        return false;
    bool has_any = false;
    for (size_t i = 0; i < zeroed.count && i < marked.count; i++) {
        Bytes before = reproducer->excerpt.buffers.items[i].before = zeroed.items[i];
        unsigned char *marks = arena_alloc(arena, before.size);
        for (size_t at = 0; at < before.size; at++)
            marks[at] = !before.start[at] && marked.items[i].start[at] == MARKING_FILL;
        if (is_all_zeros((Bytes){marks, before.size}))
            continue;
        reproducer->checks.items[i].unwritten = (Bytes){marks, before.size};
        has_any = true;
    }
    return has_any;
}

/* A launch that writes outside its buffers has no right values, and fails by that write. */
static void expect_values_from_zeros(const HandOver *hand, Reproducer *reproducer)
{
    const Inquiry *inquiry = hand->inquiry;
    PlayerOptions options = {.guard_bytes = reproducer->guard_bytes,
                             .stall_seconds = hand->stall_seconds};
    ExcerptRun run = excerpt_run(inquiry->arena, &reproducer->excerpt, inquiry->suspect, &options,
                                 1, inquiry->experiment->temporary);
    if (run.rounds.count)
        set_expected(&reproducer->excerpt, run.rounds.items[0]);
    FOR_EACH (check, reproducer->checks)
        check->is_not_compared = !run.rounds.count;
}

/* Each buffer gets a byte of its own, so that a copy from one to another shows too. */
static bool shows_with_pattern(HandOver *hand, Reproducer *reproducer, unsigned char pattern)
{
    SCOPED_ARENA(scratch);
    unsigned others = 0;
    reproducer->guard_fill = reproducer->excerpt.leftover = pattern;
    FOR_EACH (check, reproducer->checks)
        if (check->unwritten.size)
            check->fill = (unsigned char)(pattern - others++ % 64);
    PlayerOptions options = {.guard_bytes = reproducer->guard_bytes,
                             .guard_fill = pattern,
                             .stall_seconds = hand->stall_seconds};
    Showing showing = try_on_suspect(&scratch, hand, reproducer, &options, 0);
    if (showing.shows == YES && showing.run.rounds.count)
        hand->actual =
            contents_copy(hand->inquiry->arena, &reproducer->excerpt, showing.run.rounds.items[0]);
    return showing.shows == YES;
}

static bool add_guard_zones(const HandOver *hand, Reproducer *reproducer)
{
    (void)hand;
    reproducer->guard_bytes = GUARD_BYTES;
    return true;
}

static bool add_leftovers(const HandOver *hand, Reproducer *reproducer)
{
    reproducer->excerpt.has_leftovers = hand->reproducer.excerpt.call.type == ENTRY_LAUNCH;
    return reproducer->excerpt.has_leftovers;
}

static const struct {
    FaultKind kind;
    bool (*prepare)(const HandOver *hand, Reproducer *reproducer);
    const char *note;
} exposures[] = {
    {FAULT_OUT_OF_BOUNDS, add_guard_zones,
     "The program puts guard zones around the buffers, so that the fault shows on any driver."},
    {FAULT_UNINITIALISED_READ, mark_unwritten_bytes,
     "The program puts a pattern where the app never wrote, so that the fault shows on any "
     "driver."},
    {FAULT_UNINITIALISED_READ, add_leftovers,
     "The program first has another kernel leave a pattern in local and private memory. Not every "
     "driver lets the app's kernel see it."},
};

bool expose_app_fault(HandOver *hand)
{
    FOR_EACH_ROW (exposure, exposures) {
        Reproducer exposed = reproducer_of(hand->inquiry->arena, &hand->reproducer.excerpt);
        exposed.notes = hand->reproducer.notes;
        if (exposure->kind != hand->conclusion->kind || !exposure->prepare(hand, &exposed))
            continue;
        expect_values_from_zeros(hand, &exposed);
        FOR_EACH_ROW (pattern, patterns) {
            if (!shows_with_pattern(hand, &exposed, *pattern))
                continue;
            hand->reproducer = exposed;
            add_note(hand, false, "%s", exposure->note);
            return true;
        }
    }
    return false;
}
