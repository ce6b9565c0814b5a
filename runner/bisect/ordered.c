/* Searches along an order: a range of numbers, or a list of builds or drivers. */
#include "bisect/finding.h"

typedef struct {
    Trials *trials;
    Words command;
    Series series;
} Order;

static const char *label_of(const Order *order, long position)
{
    return order->series.option ? order->series.values.items[position]
                                : text_format(order->trials->arena, "%ld", position);
}

static Words command_at(const Order *order, long position)
{
    Arena *arena = order->trials->arena;
    const char *label = label_of(order, position);
    Words words = order->series.option ? WORDS(arena, order->series.option, label) : (Words){0};
    FOR_EACH (word, order->command)
        words_add(arena, &words,
                  order->series.option ? *word
                                       : text_replace(arena, *word, NUMBER_PLACEHOLDER, label));
    return words;
}

static Outcome try_position(void *context, long position)
{
    const Order *order = context;
    return trials_try(order->trials, command_at(order, position));
}

static void search_order(Trials *trials, const void *context, Finding *finding, Claim *claim)
{
    Arena *arena = trials->arena;
    Order *order = ARENA_COPY(arena, *(const Order *)context);
    Boundary ends = order->series.ends;
    const char *last = text_format(arena, "The last one, %s,", label_of(order, ends.bad));
    if (!confirm_failure(trials, command_at(order, ends.bad), last, finding))
        return;
    if (try_position(order, ends.good) != OUTCOME_GOOD) {
        finding->reason = text_format(arena, "The first one, %s, must be good, but is not: %s",
                                      label_of(order, ends.good), trials->latest.summary);
        finding->next_step = advice_of_trial(arena, &trials->latest, command_at(order, ends.good));
        return;
    }
    Boundary boundary = narrow(ends, try_position, order);
    const char *good = label_of(order, boundary.good), *bad = label_of(order, boundary.bad);
    finding->boundary = boundary;
    bool has_gap = boundary.bad - boundary.good > 1;
    words_add(arena, &finding->culprit, bad);
    finding->reason = text_format(arena, "%s is the first that fails%s; %s is good.", bad,
                                  has_gap ? " in this way" : "", good);
    if (has_gap)
        words_format(arena, &finding->notes,
                     "Those tried between %s and %s were rejected or failed in another way, so the "
                     "fault may have come in with one of them.",
                     good, bad);
    claim->failing = finding->failing = command_at(order, boundary.bad);
    claim->fullest = command_at(order, boundary.good);
    *LIST_ADD(arena, &claim->working) = claim->fullest;
}

Finding bisect_ordered(Trials *trials, Words command, Series series)
{
    return find_verified_culprit(trials, search_order, &(Order){trials, command, series});
}
