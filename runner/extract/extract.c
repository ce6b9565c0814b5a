#include "base/destination.h"
#include "base/interrupt.h"
#include "base/temporary.h"
#include "extract/extracting.h"
#include "reproducer/folder.h"

enum { LEAST_STEP = 100 };

static const Extractor *const extractors[RECORDED_API_COUNT] = {
    [RECORDED_OPENCL] = &opencl_extractor, [RECORDED_CUDA] = &cuda_extractor};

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

bool stopped_before(Extracting *extracting, const PlayStop *stop, Error *error)
{
    if (stop->ending == PLAY_INTERRUPTED)
        return FAIL(error, CAUSE_INTERRUPTED, "interrupted");
    return FAIL(error, CAUSE_NO_EVIDENCE, "the play on %s does not get as far as launch %s: %s%s",
                extracting->request->driver.name,
                count_text(extracting->arena, extracting->request->launch), stop->text,
                extracting->extractor->advice);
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

static bool play_launch(Extracting *extracting, const Entry *entry, Player *player, Error *error)
{
    Extraction *result = extracting->result;
    bool has_run = player_play(player, entry->number) &&
                   extracting->extractor->take_outputs(extracting, player);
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

static bool take_launch(Extracting *extracting, Error *error)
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
    return extracting->extractor->take_inputs(extracting, state, entry, &player, error) &&
           play_launch(extracting, entry, &player, error);
}

Words extraction_notes(const Extracting *extracting)
{
    const Extraction *result = extracting->result;
    Words notes = {0};
    if (result->has_expected)
        words_format(extracting->arena, &notes,
                     "The expected values are what the launch gave on %s (%s). Nothing has "
                     "confirmed that they are right.",
                     result->device, result->platform);
    words_extend(extracting->arena, &notes, result->warnings);
    return notes;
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
    extracting.extractor = extractors[recording_facts(extracting.recording)->api_row];
    extraction->command = extracting.extractor->command;
    return take_launch(&extracting, error) && extracting.extractor->write(&extracting, error);
}
