#include "play/checksums.h"

#include "base/clock.h"
#include "player/channel.h"
#include "player/launch_checksums.h"
#include "recording/table.h"
#include "recording/walk.h"

typedef struct {
    ChecksumChange change;
    uint64_t kernel; /* This stands for the name of the launch's kernel. */
} Sample;

typedef LIST(Sample) Samples;

typedef struct {
    Arena *arena;
    const SidePlay *play;
    Error *error;
    LaunchChecksums result;
} Taking;

bool gave_recorded_values(const PlayOutcome *outcome)
{
    const Mismatch *mismatches = outcome ? outcome->mismatches : NULL;
    return outcome && outcome->last_compared_launch && !outcome->uncompared &&
           !mismatches[MISMATCH_VALUES].count &&
           (!mismatches[MISMATCH_ORDER].count || mismatches[MISMATCH_ORDER].follows_atomics) &&
           !mismatches[MISMATCH_ROUNDING_ON_SAME_DRIVER].count &&
           (!mismatches[MISMATCH_ROUNDING].count || outcome->is_recorded_device);
}

static bool fail_as_stopped(const Taking *taking, const Player *player)
{
    return FAIL(taking->error,
                player->stop.ending == PLAY_INTERRUPTED ? CAUSE_INTERRUPTED : CAUSE_NO_EVIDENCE,
                "a play for them stopped: %s", player->stop.text);
}

static bool sample_launch(Taking *taking, Player *player, const Walk *walk, Table *latest,
                          Samples *samples)
{
    SCOPED_ARENA(scratch);
    ObjectIds buffers = state_buffers(&scratch, walk->state);
    uint64_t *checksums = arena_alloc(&scratch, buffers.count * sizeof *checksums);
    if (!player_ask(player, walk->entry->number, buffers) || !player_answer(player, checksums))
        return fail_as_stopped(taking, player);
    uint64_t kernel = exact_checksum(bytes_of_text(walk_kernel(walk)));
    for (size_t i = 0; i < buffers.count; i++) {
        const uint64_t *known = table_find(latest, buffers.items[i]);
        if (known && *known == checksums[i])
            continue;
        *(uint64_t *)table_put(latest, buffers.items[i]) = checksums[i];
        *LIST_ADD(taking->arena, samples) =
            (Sample){{walk->entry->launch, buffers.items[i], true, checksums[i]}, kernel};
    }
    return samples->count <= MOST_CHECKSUM_CHANGES / 2 ||
           FAIL(taking->error, CAUSE_NO_EVIDENCE,
                "the buffers change more than %s times; record a window of the task",
                count_text(&scratch, MOST_CHECKSUM_CHANGES / 2));
}

static bool sample_play(Taking *taking, Samples *samples)
{
    const SidePlay *play = taking->play;
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    PlayerOptions options = {.compares_values = true, .stall_seconds = play->stall_seconds};
    player_start(&scratch, recording_facts(play->recording)->path, &play->driver, &options,
                 play->folder, &player);
    Walk walk = walk_begin(&scratch, play->recording);
    Table *latest = table_new(&scratch, sizeof(uint64_t));
    double deadline = running_seconds() + play->total_seconds;
    while (walk_next(&walk)) {
        if (walk_kernel(&walk) && !sample_launch(taking, &player, &walk, latest, samples))
            return false;
        if (running_seconds() > deadline)
            return FAIL(taking->error, CAUSE_NO_EVIDENCE, "a play for them ran into --timeout");
    }
    const char *outcome;
    if (!walk_check(&walk, taking->error))
        return false;
    if (!player_play(&player, LAST_ENTRY) || !player_outcome(&player, &outcome))
        return fail_as_stopped(taking, &player);
    if (!gave_recorded_values(outcome_parse(&scratch, outcome)))
        return FAIL(taking->error, CAUSE_NO_EVIDENCE,
                    "a play of one launch after another did not read back the recorded values");
    taking->result.device = text_copy(taking->arena, player.device);
    taking->result.driver_version = text_copy(taking->arena, player.driver_version);
    LIST_SORT(*samples, compare_checksum_changes);
    return true;
}

/* Gives each change of either play, which is steady if both then had the same. */
static Samples merged(Arena *arena, const Samples plays[2])
{
    Samples both = {0};
    size_t next[2] = {0};
    uint64_t latest[2] = {0};
    while (next[0] < plays[0].count || next[1] < plays[1].count) {
        int order =
            next[0] == plays[0].count ? 1
            : next[1] == plays[1].count
                ? -1
                : compare_checksum_changes(&plays[0].items[next[0]], &plays[1].items[next[1]]);
        Sample sample = plays[order > 0].items[next[order > 0]];
        if (order <= 0)
            latest[0] = plays[0].items[next[0]++].change.checksum;
        if (order >= 0)
            latest[1] = plays[1].items[next[1]++].change.checksum;
        sample.change.is_steady = latest[0] == latest[1];
        *LIST_ADD(arena, &both) = sample;
    }
    return both;
}

static uint64_t key_of(const Sample *sample)
{
    return (sample->kernel + page_term(1, sample->change.buffer)) | 1;
}

/* Two runs of a kernel that races may agree by chance. So once it has left a buffer different, none
 * of its changes to that buffer is trusted. */
static size_t keep_changes(Taking *taking, Samples samples)
{
    Table *unsteady = table_new(taking->arena, 0), *buffers = table_new(taking->arena, 0);
    FOR_EACH (sample, samples)
        if (!sample->change.is_steady) {
            table_put(unsteady, key_of(sample));
            table_put(buffers, sample->change.buffer);
        }
    ChecksumChanges *changes = &taking->result.changes;
    FOR_EACH (sample, samples) {
        ChecksumChange change = sample->change;
        const ChecksumChange *last = changes->count ? &changes->items[changes->count - 1] : NULL;
        change.is_steady = !table_find(unsteady, key_of(sample));
        if (change.is_steady || !last || last->is_steady || last->buffer != change.buffer)
            *LIST_ADD(taking->arena, changes) = change;
    }
    return table_count(buffers);
}

bool write_launch_checksums(const SidePlay *play, const char *path, size_t *unsteady_buffers,
                            Error *error)
{
    SCOPED_ARENA(scratch);
    Taking taking = {.arena = &scratch, .play = play, .error = error};
    Samples plays[2] = {0};
    if (!recording_identity(play->recording, &taking.result.recording, error) ||
        !sample_play(&taking, &plays[0]) || !sample_play(&taking, &plays[1]))
        return false;
    *unsteady_buffers = keep_changes(&taking, merged(&scratch, plays));
    return launch_checksums_write(&taking.result, path, error);
}
