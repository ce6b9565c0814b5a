/* Looks for the buffers that can be zeros or cut short while a driver's fault still shows. */
#include "hand_over/hand_over_steps.h"

enum { CUT_STEP = 256, LEAST_SAVING = 1024 };

/* This and the next give false if there is nothing to do to the buffer. */
static bool make_zeros(const HandOver *hand, ExcerptBuffer *buffer)
{
    if (is_all_zeros(buffer->before))
        return false;
    buffer->before.start = arena_alloc(hand->inquiry->arena, buffer->before.size);
    return true;
}

/* Keeps all that the launch writes, and as much of the rest as was kept of the work range. */
static bool cut_short(const HandOver *hand, ExcerptBuffer *buffer)
{
    const unsigned char *before = buffer->before.start, *after = buffer->expected.start;
    size_t used = buffer->before.size, share = (size_t)(hand->range_part * (double)used);
    while (used > 1 && before[used - 1] == after[used - 1] && (used > share || !before[used - 1]))
        used--;
    /* One more step is kept for kernels that look at their neighbours. */
    used = (used + 2 * (size_t)CUT_STEP - 1) / CUT_STEP * CUT_STEP;
    if (used + LEAST_SAVING > buffer->before.size)
        return false;
    buffer->before.size = used;
    return true;
}

/* Makes the change to all buffers from `first` to before `end`, or else to each half of them. */
static void change_buffers(HandOver *hand, Reduction reduction, size_t first, size_t end)
{
    Excerpt smaller = excerpt_copy(hand->inquiry->arena, &hand->reproducer.excerpt);
    size_t changed = 0;
    for (size_t i = first; i < end && has_time_to_shrink(hand); i++)
        changed += (reduction == ZEROS ? make_zeros : cut_short)(hand, &smaller.buffers.items[i]);
    if (!changed || adopt_smaller_case(hand, &smaller, reduction) || changed == 1)
        return;
    change_buffers(hand, reduction, first, (first + end) / 2);
    change_buffers(hand, reduction, (first + end) / 2, end);
}

static uint64_t bytes_of_buffers(const Excerpt *excerpt, bool counts_zeros)
{
    uint64_t bytes = 0;
    FOR_EACH (buffer, excerpt->buffers)
        bytes += counts_zeros || !is_all_zeros(buffer->before) ? buffer->before.size : 0;
    return bytes;
}

void shrink_data(HandOver *hand)
{
    Arena *arena = hand->inquiry->arena;
    const Excerpt *excerpt = &hand->reproducer.excerpt;
    uint64_t size = bytes_of_buffers(excerpt, true);
    if (!size || !has_time_to_shrink(hand))
        return;
    change_buffers(hand, SHORTER_BUFFERS, 0, excerpt->buffers.count);
    uint64_t filled = bytes_of_buffers(excerpt, false);
    change_buffers(hand, ZEROS, 0, excerpt->buffers.count);
    uint64_t new_size = bytes_of_buffers(excerpt, true),
             zeroed = filled - bytes_of_buffers(excerpt, false);
    if (new_size == size && !zeroed) {
        add_outcome(hand->inquiry, "the data", "No buffer was found that can be zeros or shorter.");
        return;
    }
    Words changes = {0};
    if (new_size < size)
        words_format(arena, &changes, "the buffers cut from %s to %s bytes",
                     count_text(arena, size), count_text(arena, new_size));
    if (zeroed)
        words_format(arena, &changes, "zeros in place of %s bytes of the app's data",
                     count_text(arena, zeroed));
    const char *outcome =
        text_format(arena, "The fault still shows with %s.", words_join(arena, changes, ", and "));
    add_outcome(hand->inquiry, "the data", "%s", outcome);
    add_note(hand, false, "%s", outcome);
}
