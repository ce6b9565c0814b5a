/* Steers a player over an excerpt. */
#include "base/clock.h"
#include "base/path.h"
#include "base/temporary.h"
#include "reproducer/excerpt_recording.h"

typedef struct {
    Arena *arena;
    const Excerpt *excerpt;
    const Repetition *repetition;
    ExcerptLayout layout;
    Player *player;
    ObjectIds buffers;
    /* These are the buffers' checksums before the call, now, and in the first round kept. */
    uint64_t *before, *now, *first;
    double deadline;
    ExcerptRun run;
} Running;

static bool write_inputs(Running *running, bool only_changed)
{
    for (size_t i = 0; i < running->buffers.count; i++) {
        Bytes before = running->excerpt->buffers.items[i].before;
        if (before.start && (!only_changed || running->now[i] != running->before[i]) &&
            !player_write(running->player, running->buffers.items[i], before))
            return false;
    }
    return true;
}

/* Reads only those buffers whose content is new. */
static bool read_outputs(Arena *arena, Running *running, Contents *contents)
{
    for (size_t i = 0; i < running->buffers.count; i++) {
        Bytes content = running->excerpt->buffers.items[i].before;
        if (running->run.rounds.count && running->now[i] == running->first[i]) {
            content = running->run.rounds.items[0].items[i];
        } else if (!content.start || running->now[i] != running->before[i]) {
            if (!player_read(running->player, running->buffers.items[i], &content))
                return false;
            content.start = arena_copy(arena, content.start, content.size);
        }
        *LIST_ADD(arena, contents) = content;
    }
    return true;
}

static bool keep_round(Running *running)
{
    Contents contents = {0};
    if (!read_outputs(running->arena, running, &contents))
        return false;
    for (size_t i = 0; i < running->buffers.count && !running->run.rounds.count; i++)
        running->first[i] = running->now[i];
    *LIST_ADD(running->arena, &running->run.rounds) = contents;
    return true;
}

static bool is_sought(Running *running)
{
    SCOPED_ARENA(scratch);
    Contents contents = {0};
    return read_outputs(&scratch, running, &contents) &&
           running->repetition->is_sought(running->repetition->context, contents);
}

/* The time is counted from the end of the first call, since that is when many drivers compile. */
static bool has_time(Running *running)
{
    if (running->repetition->seconds == 0 || !running->run.calls)
        return true;
    if (running->deadline == 0)
        running->deadline = running_seconds() + running->repetition->seconds;
    return running_seconds() < running->deadline;
}

static bool play_unchecked(Running *running)
{
    FOR_EACH (last, running->layout.stretches) {
        if (!has_time(running) || !player_play(running->player, *last))
            return false;
        uint64_t calls = running->run.calls + STRETCH_LAUNCHES;
        uint64_t all = running->repetition->unchecked;
        running->run.calls = calls < all ? calls : all;
    }
    return true;
}

static void play_rounds(Running *running)
{
    if (!player_play(running->player, running->layout.ready) || !write_inputs(running, false) ||
        !play_unchecked(running))
        return;
    FOR_EACH (last, running->layout.rounds) {
        bool is_first = last == running->layout.rounds.items;
        if (!is_first && (!has_time(running) || !write_inputs(running, true)))
            return;
        if (!player_ask(running->player, *last, running->buffers) ||
            !player_answer(running->player, running->now))
            return;
        running->run.calls++;
        bool searches = running->repetition->is_sought != NULL;
        if (searches && !is_sought(running) && running->player->stop.ending == PLAY_OK)
            continue;
        if (running->player->stop.ending != PLAY_OK || !keep_round(running) || searches)
            return;
    }
}

static void prepare_checksums(Arena *scratch, Running *running)
{
    size_t count = running->excerpt->buffers.count;
    running->before = arena_alloc(scratch, (3 * count + 1) * sizeof(uint64_t));
    running->now = running->before + count;
    running->first = running->now + count;
    for (ObjectId i = 0; i < count; i++) {
        Bytes before = running->excerpt->buffers.items[i].before;
        *LIST_ADD(scratch, &running->buffers) = running->layout.first_buffer + i;
        running->before[i] = before.start ? exact_checksum(before) : 0;
    }
}

/* Copies what the player knows out of its arena, and puts it in the excerpt's numbers. */
static void take_ending(Running *running)
{
    Arena *arena = running->arena;
    const Player *player = running->player;
    ExcerptRun *run = &running->run;
    size_t buffer = player->stop.buffer - running->layout.first_buffer;
    run->stop = play_stop_copy(arena, &player->stop);
    run->stop.entry = player->stop.entry > running->layout.ready ? running->excerpt->entry : 0;
    run->stop.buffer =
        buffer < running->buffers.count ? running->excerpt->buffers.items[buffer].id : 0;
    run->platform = player->platform ? text_copy(arena, player->platform) : NULL;
    run->device = player->device ? text_copy(arena, player->device) : NULL;
}

ExcerptRun excerpt_repeat(Arena *arena, const Excerpt *excerpt, const PlayerDriver *driver,
                          const PlayerOptions *options, const Repetition *repetition,
                          const char *folder)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *own = NULL;
    SCOPED_PLAYER(player);
    Running running = {arena, excerpt, repetition, .player = &player, .run.output = ""};
    Error error;
    if (!make_temporary_directory(&scratch, folder, &own, &error) ||
        !excerpt_write_recording(&scratch, excerpt, repetition,
                                 path_join(&scratch, own, RECORDING_FOLDER), &running.layout,
                                 &error)) {
        running.run.stop = play_stop_of_error(arena, &error);
        return running.run;
    }
    prepare_checksums(&scratch, &running);
    PlayerOptions chosen = *options;
    chosen.waits_for_each = !repetition->unchecked;
    if (player_start(&scratch, path_join(&scratch, own, RECORDING_FOLDER), driver, &chosen, own,
                     &player))
        play_rounds(&running);
    take_ending(&running);
    running.run.output = player_end_for_output(arena, &player);
    return running.run;
}

ExcerptRun excerpt_run(Arena *arena, const Excerpt *excerpt, const PlayerDriver *driver,
                       const PlayerOptions *options, unsigned rounds, const char *folder)
{
    return excerpt_repeat(arena, excerpt, driver, options, &(Repetition){.rounds = rounds}, folder);
}
