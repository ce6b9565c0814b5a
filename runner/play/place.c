#include "play/place.h"

#include "recording/walk.h"

#include <math.h>

/* The launches of a range were quick until then, or each would have been waited for by itself. */
static const double most_stall_seconds = 10;

typedef struct {
    EntryNumber entry;
    uint64_t number;
    const char *kernel;
} Suspect;

typedef LIST(Suspect) Suspects;

static const Suspect *failing_again(const SidePlay *play, Suspects suspects, bool is_stuck)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    PlayerOptions options = {.stall_seconds = fmin(play->stall_seconds, most_stall_seconds)};
    player_start(&scratch, recording_facts(play->recording)->path, &play->driver, &options,
                 play->folder, &player);
    FOR_EACH (suspect, suspects) {
        if (!player_play(&player, suspect->entry - 1))
            break;
        if (player_play(&player, suspect->entry))
            continue;
        PlayEnding ending = player.stop.ending;
        bool is_alike =
            is_stuck ? ending == PLAY_HUNG : ending == PLAY_CRASHED || ending == PLAY_CALL_FAILED;
        return is_alike ? suspect : NULL;
    }
    return NULL;
}

static void name_launch(Arena *arena, const Suspect *suspect, PlayFindings *findings)
{
    findings->launch = suspect->number;
    findings->kernel = suspect->kernel;
    findings->place = text_format(arena, "in launch %s (kernel %s)",
                                  count_text(arena, suspect->number), suspect->kernel);
}

void find_place(Arena *arena, const SidePlay *play, const PlayProgress *progress, bool is_stuck,
                bool may_play_again, PlayFindings *findings)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, play->recording);
    EntryNumber last =
        is_stuck && progress->awaited_entry ? progress->awaited_entry : progress->entry;
    Suspects suspects = {0};
    const Entry *entry;
    while ((entry = walk_next(&walk)) && entry->number <= last) {
        if (walk_kernel(&walk) && (entry->number > progress->ended_entry || entry->number == last))
            *LIST_ADD(arena, &suspects) =
                (Suspect){entry->number, entry->launch, text_copy(arena, walk_kernel_title(&walk))};
        if (entry->number == last)
            break;
    }
    if (!entry || entry->number != last) {
        findings->place = "before its first call";
        return;
    }
    const Suspect *found = suspects.count == 1 && progress->phase == PHASE_PLAYING ? suspects.items
                           : suspects.count && may_play_again
                               ? failing_again(play, suspects, is_stuck)
                               : NULL;
    if (found)
        name_launch(arena, found, findings);
    else if (suspects.count && progress->phase == PHASE_PLAYING)
        findings->place = text_format(arena, "in one of the launches %s to %s",
                                      count_text(arena, suspects.items[0].number),
                                      count_text(arena, suspects.items[suspects.count - 1].number));
    else
        findings->place = text_format(arena, "in %s", walk_call_text(arena, &walk));
}
