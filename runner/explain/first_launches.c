/* Looks for undefined behaviour in launches that no comparison has pointed at. */
#include "examine/examine.h"
#include "explain/search.h"
#include "recording/walk.h"

enum { MOST_FIRST_LAUNCHES = 16 };

typedef struct {
    EntryNumber first, last;
} KernelEntries;

static KernelEntries entries_of_kernel(const Recording *recording, const char *kernel)
{
    SCOPED_ARENA(scratch);
    KernelEntries entries = {0};
    Walk walk = walk_begin(&scratch, recording);
    for (const Entry *entry; (entry = walk_next(&walk));)
        if (!entry->status && text_equal(walk_kernel(&walk), kernel))
            entries = (KernelEntries){entries.first ? entries.first : entry->number, entry->number};
    return entries;
}

static bool play_on_from(Player *player, const Excerpt *excerpt, Contents outputs)
{
    if (!player_play(player, excerpt->entry))
        return false;
    for (size_t i = 0; i < outputs.count; i++)
        if (!player_write(player, excerpt->buffers.items[i].id, outputs.items[i]))
            return false;
    return player_play(player, LAST_ENTRY);
}

/* Gives false only if the app is seen to read back the same after either result of the launch. */
static bool may_reach_app(Inquiry *inquiry, const Excerpt *excerpt, const LaunchFindings *findings)
{
    SCOPED_ARENA(scratch);
    if (!findings->results[0].count || recording_ends_early(inquiry))
        return true;
    SCOPED_PLAYER(one);
    SCOPED_PLAYER(other);
    Side side = suspect_side(inquiry);
    experiment_status(inquiry->experiment, "following the difference");
    if (!start_player(&scratch, inquiry, &side, &one) ||
        !start_player(&scratch, inquiry, &side, &other) ||
        !play_on_from(&one, excerpt, findings->results[0]) ||
        !play_on_from(&other, excerpt, findings->results[1]) ||
        one.read_backs.count != other.read_backs.count)
        return true;
    bool order_is_free = recording_uses_atomics(inquiry);
    for (size_t i = 0; i < one.read_backs.count; i++) {
        Checksums a = one.read_backs.items[i].checksums, b = other.read_backs.items[i].checksums;
        if (order_is_free ? a.unordered != b.unordered : a.exact != b.exact)
            return true;
    }
    return false;
}

/* `lead` stays empty unless that launch has a fault of the app's that may reach the app. */
static bool try_launch(Inquiry *inquiry, EntryNumber entry, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Side side = suspect_side(inquiry);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    LaunchFindings findings = {0};
    if (!walk_to(&walk, entry))
        return walk_check(&walk, error);
    start_player(&scratch, inquiry, &side, &player);
    if (!take_excerpt(inquiry, &player, &walk, lead, error))
        return false;
    if (lead->has_excerpt)
        lead->conclusion = examine_launch(inquiry, &lead->excerpt, &findings);
    if (lead->conclusion.blame != BLAME_APP || !may_reach_app(inquiry, &lead->excerpt, &findings))
        *lead = (Lead){0};
    return true;
}

/* A later launch may overwrite what the first one left, so the kernel's last launch is asked too.
 */
static bool drop_if_never_read(Inquiry *inquiry, const LaunchFindings *findings, Lead *lead,
                               Words *remarks, Error *error)
{
    if (may_reach_app(inquiry, &lead->excerpt, findings))
        return true;
    Lead later = {0};
    EntryNumber last = entries_of_kernel(inquiry->recording, lead->excerpt.kernel).last;
    if (last != lead->excerpt.entry && !try_launch(inquiry, last, &later, error))
        return false;
    if (is_lead(&later))
        return true;
    const char *remark =
        text_format(inquiry->arena, "This was found, but never reaches what the app reads back: %s",
                    lead->conclusion.summary.items[0]);
    add_outcome(inquiry, "following the difference", "%s", remark);
    words_add(inquiry->arena, remarks, remark);
    *lead = (Lead){0};
    return true;
}

bool search_first_launches(Inquiry *inquiry, Lead *lead, Words *remarks, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Side side = suspect_side(inquiry);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    Words seen = {0};
    start_player(&scratch, inquiry, &side, &player);
    while (!player.stop.ending && seen.count < MOST_FIRST_LAUNCHES && walk_next(&walk)) {
        const char *kernel = walk_kernel(&walk);
        LaunchFindings findings = {0};
        if (!kernel || walk.entry->status || words_contain(seen, kernel))
            continue;
        words_add(&scratch, &seen, text_copy(&scratch, kernel));
        if (!take_excerpt(inquiry, &player, &walk, lead, error))
            return false;
        if (lead->has_excerpt)
            lead->conclusion = examine_launch(inquiry, &lead->excerpt, &findings);
        if (!is_lead(lead) || lead->conclusion.is_harmless)
            *lead = (Lead){0};
        else if (!drop_if_never_read(inquiry, &findings, lead, remarks, error))
            return false;
        if (is_lead(lead))
            return true;
        if (findings.warning)
            words_add(inquiry->arena, remarks, findings.warning);
    }
    return walk_check(&walk, error);
}

bool search_earlier_launch(Inquiry *inquiry, Lead *lead, Error *error)
{
    Lead earlier = {0};
    EntryNumber first = entries_of_kernel(inquiry->recording, lead->excerpt.kernel).first;
    if (!first || first >= lead->excerpt.entry)
        return true;
    if (!try_launch(inquiry, first, &earlier, error))
        return false;
    if (earlier.conclusion.kind == lead->conclusion.kind)
        *lead = earlier;
    return true;
}
