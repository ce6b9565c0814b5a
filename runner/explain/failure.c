/* Finds the call in which a play or the app itself failed, and has it examined. */
#include "examine/examine.h"
#include "explain/api_row.h"
#include "recording/walk.h"

bool take_excerpt(Inquiry *inquiry, Player *player, const Walk *walk, Lead *lead, Error *error)
{
    lead->has_excerpt = player_play(player, walk->entry->number - 1) &&
                        excerpt_take(inquiry->arena, inquiry->recording, walk->state, walk->entry,
                                     player, &lead->excerpt, IGNORED_ERROR);
    return check_not_interrupted(&player->stop, error);
}

Conclusion unrepeatable(Arena *arena, const Side *side, const PlayStop *stop)
{
    Conclusion conclusion = {.kind = kind_of_stop(stop)};
    words_format(arena, &conclusion.summary,
                 "a play on %s failed, and no single call could be shown to do it: %s.", side->name,
                 stop->text);
    words_add(arena, &conclusion.summary,
              "The failure comes and goes. Run the same command again, since it can be examined "
              "only if it comes twice at the same call.");
    return conclusion;
}

bool examine_stop(Inquiry *inquiry, const Side *side, const PlayStop *stop, Lead *lead,
                  Error *error)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    if (stop->entry && walk_to(&walk, stop->entry)) {
        SCOPED_PLAYER(player);
        add_outcome(inquiry, "the failing call", "On %s it is %s: %s.", side->name,
                    walk_call_text(&scratch, &walk), stop->text);
        start_player(&scratch, inquiry, side, &player);
        if (!take_excerpt(inquiry, &player, &walk, lead, error))
            return false;
    }
    lead->conclusion = lead->has_excerpt ? examine_failure(inquiry, &lead->excerpt, stop)
                                         : unrepeatable(inquiry->arena, side, stop);
    return walk_check(&walk, error);
}

bool trace_stop(Inquiry *inquiry, Side side, PlayStop stop, Lead *lead, Error *error)
{
    if (!side.options.waits_for_each && stop.ending != PLAY_BUILD_FAILED) {
        SCOPED_PLAYER(player);
        Side waiting = side;
        waiting.options.waits_for_each = true;
        experiment_status(inquiry->experiment, "playing again, with a wait after each command");
        if (start_player(inquiry->arena, inquiry, &waiting, &player) &&
            player_play(&player, LAST_ENTRY)) {
            lead->conclusion = unrepeatable(inquiry->arena, &side, &stop);
            return true;
        }
        stop = player.stop;
    }
    side.options.waits_for_each = false;
    return check_not_interrupted(&stop, error) &&
           (stop.ending == PLAY_CANNOT ||
            row_of(inquiry)->examine_stop(inquiry, &side, &stop, lead, error));
}

PlayStop stop_of_failed_call(Arena *arena, const Entry *entry)
{
    EntryType type = entry->fields.type;
    bool is_build = type == ENTRY_BUILD || type == ENTRY_COMPILE || type == ENTRY_LINK;
    return (PlayStop){.ending = is_build ? PLAY_BUILD_FAILED : PLAY_CALL_FAILED,
                      .entry = entry->number,
                      .status = entry->status,
                      .text = text_format(arena, "the app got the error %d", entry->status),
                      .log = ""};
}

bool trace_failed_call(Inquiry *inquiry, EntryNumber entry, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    if (!walk_to(&walk, entry))
        return walk_check(&walk, error);
    PlayStop stop = stop_of_failed_call(inquiry->arena, walk.entry);
    Side side = suspect_side(inquiry);
    return examine_stop(inquiry, &side, &stop, lead, error);
}
