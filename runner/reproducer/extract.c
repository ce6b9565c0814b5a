#include "reproducer/extract.h"

#include "base/destination.h"
#include "base/interrupt.h"
#include "base/temporary.h"

enum { ROUNDS_ALONE = 3, LEAST_STEP = 100 };

typedef struct {
    Arena *arena;
    const ExtractRequest *request;
    Extraction *result;
    Recording *recording;
    PlayerOptions options;
    const char *temporary;
    Excerpt excerpt;
} Extracting;

#define add_warning(extracting, ...)                                                               \
    words_format((extracting)->arena, &(extracting)->result->warnings, __VA_ARGS__)

static bool check_launch(Arena *arena, const RecordingFacts *facts, uint64_t launch, Error *error)
{
    if (!facts->first_launch)
        return FAIL(error, CAUSE_BAD_INPUT, "%s has no launch", facts->path);
    return (launch >= facts->first_launch && launch <= facts->last_launch) ||
           FAIL(error, CAUSE_USAGE, "there is no launch %s: %s has the launches %s to %s",
                count_text(arena, launch), facts->path, count_text(arena, facts->first_launch),
                count_text(arena, facts->last_launch));
}

/* Leaves the state at the entry before the launch. */
static const Entry *find_launch(Extracting *extracting, RecordingState *state, Error *error)
{
    uint64_t launch = extracting->request->launch;
    Cursor *cursor = recording_cursor(extracting->arena, extracting->recording);
    for (const Entry *entry; (entry = cursor_next(cursor)) && entry->launch <= launch;) {
        if (entry->launch == launch && entry->fields.type == ENTRY_LAUNCH)
            return entry;
        if (!state_apply(state, entry, error) ||
            (entry->number % 4096 == 0 && !check_interrupt(error)))
            return NULL;
    }
    if (cursor_check(cursor, error))
        error_set(error, CAUSE_BAD_INPUT, "launch %s of %s uses something that was not recorded",
                  count_text(extracting->arena, launch), extracting->request->recording);
    return NULL;
}

static bool stopped_before(Extracting *extracting, const PlayStop *stop, Error *error)
{
    if (stop->ending == PLAY_INTERRUPTED)
        return FAIL(error, CAUSE_INTERRUPTED, "interrupted");
    return FAIL(error, CAUSE_NO_EVIDENCE,
                "the play on %s does not get as far as launch %s: %s. Choose another driver "
                "with " DRIVER_OPTION,
                extracting->request->driver.name,
                count_text(extracting->arena, extracting->request->launch), stop->text);
}

static void warn_of_inputs(Extracting *extracting, const Player *player)
{
    Arena *arena = extracting->arena;
    const RecordingFacts *facts = recording_facts(extracting->recording);
    size_t differing = 0;
    FOR_EACH (read_back, player->read_backs)
        differing += !read_back->is_as_recorded;
    if (differing)
        add_warning(extracting,
                    "Before this launch, %s of %s read-backs differ from the recording's. The "
                    "inputs may not be the same as in the recorded run.",
                    count_text(arena, differing), count_text(arena, player->read_backs.count));
    if (facts->unsupported.count)
        add_warning(extracting, "The recording leaves out %s, so the inputs may not be the app's.",
                    words_join(arena, facts->unsupported, ", "));
}

static bool take_outputs(Extracting *extracting, Player *player)
{
    if (!player_play(player, extracting->excerpt.entry))
        return false;
    FOR_EACH (buffer, extracting->excerpt.buffers) {
        Bytes content;
        if (!player_read(player, buffer->id, &content))
            return false;
        bool stays = exact_checksum(content) == exact_checksum(buffer->before);
        buffer->expected = buffer->before;
        if (!stays)
            buffer->expected.start = arena_copy(extracting->arena, content.start, content.size);
    }
    return true;
}

static bool play_launch(Extracting *extracting, const Entry *entry, Player *player, Error *error)
{
    Extraction *result = extracting->result;
    bool has_run = take_outputs(extracting, player);
    int32_t status = 0;
    FOR_EACH (call, player->repeated_calls)
        status = call->entry == entry->number ? call->status : status;
    result->has_expected = has_run && !status;
    if (player->stop.ending == PLAY_INTERRUPTED)
        return FAIL(error, CAUSE_INTERRUPTED, "interrupted");
    if (player->stop.ending == PLAY_CANNOT)
        return FAIL(error, CAUSE_NO_EVIDENCE, "cannot play the launch: %s", player->stop.text);
    if (result->has_expected)
        return true;
    FOR_EACH (buffer, extracting->excerpt.buffers)
        buffer->expected = (Bytes){0};
    add_warning(extracting,
                "The launch goes wrong on %s: %s. So there are no expected values, and the program "
                "checks only that the launch gets through.",
                result->platform,
                status ? text_format(extracting->arena, "it fails with error %d", status)
                       : player->stop.text);
    return true;
}

static bool play_up_to(const Extracting *extracting, Player *player, EntryNumber last)
{
    SCOPED_ARENA(scratch);
    const ExtractRequest *request = extracting->request;
    for (EntryNumber played = 0; played < last;) {
        request->status(request->context, text_format(&scratch, "Playing up to the launch: %.0f%%",
                                                      100 * (double)played / (double)last));
        EntryNumber step = last / 100 + LEAST_STEP;
        played = last - played > step ? played + step : last;
        if (!player_play(player, played))
            return false;
    }
    return true;
}

static bool take_excerpt(Extracting *extracting, Error *error)
{
    Arena *arena = extracting->arena;
    Extraction *result = extracting->result;
    RecordingState *state = state_new(arena, extracting->recording);
    const Entry *entry = find_launch(extracting, state, error);
    if (!entry)
        return false;
    SCOPED_PLAYER(player);
    if (!player_start(arena, recording_facts(extracting->recording)->path,
                      &extracting->request->driver, &extracting->options, extracting->temporary,
                      &player) ||
        !play_up_to(extracting, &player, entry->number - 1))
        return stopped_before(extracting, &player.stop, error);
    result->platform = text_copy(arena, player.platform ? player.platform : "");
    result->device = text_copy(arena, player.device ? player.device : "");
    warn_of_inputs(extracting, &player);
    return excerpt_take(arena, extracting->recording, state, entry, &player, &extracting->excerpt,
                        error) &&
           play_launch(extracting, entry, &player, error);
}

/* With atomics, a buffer may hold more than a list, such as each work-item's place in one. Without
 * them, no correct driver may change its answer, so the comparison stays. */
static void warn_of_changing_buffer(Extracting *extracting, Reproducer *reproducer, size_t index)
{
    BufferCheck *check = &reproducer->checks.items[index];
    check->is_not_compared = check->rule.any_order;
    add_warning(
        extracting, "When the launch is made by itself, %s comes out differently, %s.",
        excerpt_buffer_title(extracting->arena, &reproducer->excerpt, index),
        check->is_not_compared
            ? "which the order of its atomics may explain. It is not compared"
            : "so the program can fail on this driver too. boinc-replay explain may say why");
}

static void try_alone(Extracting *extracting, Reproducer *reproducer)
{
    SCOPED_ARENA(scratch);
    ExcerptRun run = excerpt_run(&scratch, &reproducer->excerpt, &extracting->request->driver,
                                 &extracting->options, ROUNDS_ALONE, extracting->temporary);
    if (run.stop.ending != PLAY_OK)
        add_warning(extracting, "When the launch is made by itself, it goes wrong: %s.",
                    run.stop.text);
    for (size_t i = 0; i < reproducer->checks.count; i++) {
        bool is_steady = true;
        FOR_EACH (round, run.rounds)
            is_steady = is_steady && reproducer_accepts_buffer(reproducer, i, round->items[i]);
        if (!is_steady)
            warn_of_changing_buffer(extracting, reproducer, i);
    }
}

bool extract_launch(Arena *arena, const ExtractRequest *request, Extraction *extraction,
                    Error *error)
{
    AUTO_REMOVE const char *temporary = NULL;
    Extracting extracting = {arena, request, extraction,
                             .options.stall_seconds = request->stall_seconds};
    *extraction = (Extraction){0};
    if (!destination_folder(arena, "--out", request->out, &extraction->folder, error) ||
        !reproducer_check_folder(extraction->folder, error) ||
        !recording_open(arena, request->recording, &extracting.recording, error) ||
        !check_launch(arena, recording_facts(extracting.recording), request->launch, error) ||
        !make_temporary_directory(arena, NULL, &temporary, error))
        return false;
    extracting.temporary = temporary;
    if (!take_excerpt(&extracting, error))
        return false;
    extraction->kernel = extracting.excerpt.kernel;
    Reproducer reproducer = reproducer_of(arena, &extracting.excerpt);
    if (extraction->has_expected) {
        try_alone(&extracting, &reproducer);
        words_format(arena, &reproducer.notes,
                     "The expected values are what the launch gave on %s (%s). Nothing has "
                     "confirmed that they are right.",
                     extraction->device, extraction->platform);
    }
    words_extend(arena, &reproducer.notes, extraction->warnings);
    return check_interrupt(error) && reproducer_write(&reproducer, extraction->folder, error);
}
