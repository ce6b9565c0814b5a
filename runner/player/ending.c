/* Keeps what a player knows of its end, for those who run it in an arena of its own. */
#include "base/file.h"
#include "player/player.h"

enum { MOST_OUTPUT_BYTES = 1 << 20 };

PlayStop play_stop_copy(Arena *arena, const PlayStop *stop)
{
    PlayStop copy = *stop;
    copy.text = text_copy(arena, stop->text ? stop->text : "");
    copy.log = text_copy(arena, stop->log ? stop->log : "");
    copy.limit = stop->limit ? text_copy(arena, stop->limit) : NULL;
    return copy;
}

const char *player_end_for_output(Arena *arena, Player *player)
{
    const char *output = player->output_path;
    player_end(player);
    return output ? file_head(arena, output, MOST_OUTPUT_BYTES) : "";
}

PlayStop play_stop_of_error(Arena *arena, const Error *error)
{
    return (PlayStop){error->cause == CAUSE_INTERRUPTED ? PLAY_INTERRUPTED : PLAY_CANNOT,
                      .text = text_copy(arena, error->text), .log = ""};
}
