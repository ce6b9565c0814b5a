#include "play/window_again.h"

#include "values/pages.h"

typedef struct {
    uint64_t checksum; /* This stands for all that it read back. */
    bool is_as_first;
} WindowValues;

static bool play_plainly(const SidePlay *play, WindowValues *values)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    PlayerOptions options = {.stall_seconds = play->stall_seconds};
    if (!player_start(&scratch, recording_facts(play->recording)->path, &play->driver, &options,
                      play->folder, &player) ||
        !player_play(&player, LAST_ENTRY))
        return false;
    *values = (WindowValues){.is_as_first = true};
    FOR_EACH (read, player.read_backs) {
        values->checksum += page_term(read->entry, read->checksums.exact);
        values->is_as_first = values->is_as_first && read->is_as_recorded;
    }
    return true;
}

void play_wrong_window_again(const SidePlay *play, CachedWindow *cached, PlayFindings *findings)
{
    const PlayOutcome *outcome = findings->outcome;
    WindowValues one, other;
    if (!findings->first_launch || findings->recording->api_row != RECORDED_CUDA || !outcome ||
        !outcome->reached_end ||
        !(outcome->mismatches[MISMATCH_VALUES].count ||
          outcome->mismatches[MISMATCH_ROUNDING_ON_SAME_DRIVER].count) ||
        !play_plainly(play, &one) || !play_plainly(play, &other))
        return;
    findings->window_varies = one.checksum != other.checksum;
    /* A first play that went wrong by chance would otherwise fail each later command too. */
    findings->left_cache =
        !findings->window_varies && !one.is_as_first && cached && window_cache_drop(cached);
    if (findings->left_cache && !findings->is_from_cache)
        findings->cached_window = NULL;
}
