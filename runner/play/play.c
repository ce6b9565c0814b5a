#include "play/play.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "base/temporary.h"
#include "judge/play.h"
#include "play/checksums.h"
#include "play/place.h"
#include "play/window_again.h"
#include "play/window_cache.h"
#include "player/launch_checksums.h"
#include "replay/select.h"

#include <math.h>
#include <string.h>

enum { MOST_OUTCOME_BYTES = 16 << 20 };
/* A longer play is not repeated only to narrow down where it stopped. */
static const double most_repeated_seconds = 120;

typedef struct {
    SidePlay side; /* Its recording is the one that the player is given. */
    PlayFindings findings;
    bool writes_checksums;
    CachedWindow *cached; /* It is NULL if no cache is used. */
} Playing;

static PlayProgress progress_in(const Slot *slot)
{
    SCOPED_ARENA(scratch);
    PlayProgress progress = {0};
    Buffer bytes =
        file_part(&scratch, slot_path(&scratch, slot, PROGRESS_FILE), 0, sizeof progress);
    if (bytes.count == sizeof progress)
        memcpy(&progress, bytes.items, sizeof progress);
    return progress;
}

/* The fraction rises both when the driver takes a call and when it ends a command. */
static AppStatus read_status(const Slot *slot)
{
    PlayProgress progress = progress_in(slot);
    return (AppStatus){.is_fresh = progress.entries > 0,
                       .mentions_fraction = true,
                       .fraction_done = ((double)progress.entry + (double)progress.ended_entry) /
                                        (2 * (double)progress.entries + 1),
                       .checkpoint_cpu_time = NAN};
}

static void take_checksums(Arena *arena, const Playing *playing, const Slot *slot,
                           PlayFindings *findings)
{
    const char *path =
        path_join(arena, path_directory(arena, slot->data_directory), LAUNCH_CHECKSUMS_FILE);
    const PlayOutcome *outcome = findings->outcome;
    Error error;
    if (!gave_recorded_values(outcome) || !outcome->reached_end)
        error_set(&error, CAUSE_NO_EVIDENCE, "the play did not read back the recorded values");
    else if (write_launch_checksums(&playing->side, path, &findings->unsteady_buffers, &error))
        findings->checksums_path = path;
    findings->checksums_error = findings->checksums_path ? NULL : ARENA_COPY(arena, error);
}

static void read_findings(Arena *arena, void *context, const Slot *slot, Observation *observation)
{
    Playing *playing = context;
    PlayFindings *findings = ARENA_COPY(arena, playing->findings);
    observation->later.play = findings;
    const AppStart *start = last_start(observation);
    const PlayOutcome *outcome = findings->outcome = outcome_parse(
        arena, file_head(arena, slot_path(arena, slot, OUTCOME_FILE), MOST_OUTCOME_BYTES));
    if (playing->writes_checksums && start->ending != ENDED_BY_INTERRUPT)
        take_checksums(arena, playing, slot, findings);
    if (start->ending == ENDED_BY_ITSELF)
        play_wrong_window_again(&playing->side, playing->cached, findings);
    PlayProgress progress = progress_in(slot);
    bool cannot_play = outcome && *outcome->stop_text && !outcome->has_failed;
    if (!progress.entries || progress.phase == PHASE_DONE || cannot_play ||
        start->ending == ENDED_BY_INTERRUPT)
        return;
    /* A call that the driver refuses has nothing to do with the launches that still run. */
    if (outcome && outcome->has_failed && !progress.awaited_entry)
        progress.ended_entry = progress.entry;
    find_place(arena, &playing->side, &progress, start->ending != ENDED_BY_ITSELF,
               start->ending != ENDED_AT_TIMEOUT &&
                   observation->time.active - start->limit.quiet_for < most_repeated_seconds,
               findings);
}

/* The player is a plain app that reports its progress and its findings in files. */
static const Protocol *player_protocol(Arena *arena, Playing *playing)
{
    Protocol *protocol = ARENA_COPY(arena, plain_protocol);
    protocol->without_client = protocol;
    protocol->read_status = read_status;
    protocol->has_own_command = protocol->checks_own_results = true;
    protocol->read_findings = read_findings;
    protocol->context = playing;
    protocol->check_findings = check_play;
    protocol->reword_verdict = reword_for_play;
    return protocol;
}

static bool check_options(const PlayRequest *request, const SidePlay *side,
                          const RecordingFacts *facts, Error *error)
{
    bool is_cuda = facts->api_row == RECORDED_CUDA;
    bool lacks_launch = request->last_launch > facts->last_launch ||
                        (request->writes_checksums && !facts->last_launch);
    if (lacks_launch && facts->is_cut_short && (is_cuda || !facts->entries))
        return FAIL(error, CAUSE_NO_EVIDENCE, "the recording is cut short or damaged before %s",
                    facts->last_launch ? "that launch" : "its first launch");
    if (is_cuda && side->driver.opencl)
        return FAIL(error, CAUSE_USAGE,
                    DRIVER_OPTION " does not apply, since the recording is of CUDA; --env "
                                  "CUDA_VISIBLE_DEVICES=N chooses a card, and --env "
                                  "LD_LIBRARY_PATH=FOLDER a driver");
    if (!request->writes_checksums)
        return true;
    if (!is_cuda || request->first_launch)
        return FAIL(error, CAUSE_USAGE,
                    "--checksums is only for a CUDA recording, and does not go with --launch");
    return !facts->verdict || text_equal(facts->verdict, verdict_word(VERDICT_PASS)) ||
           FAIL(error, CAUSE_USAGE,
                "--checksums needs the recording of a good run, and this run did not pass");
}

static bool check_launches(Arena *arena, const PlayRequest *request, const RecordingFacts *facts,
                           Error *error)
{
    if (request->first_launch >= facts->first_launch && request->last_launch <= facts->last_launch)
        return true;
    return facts->last_launch
               ? FAIL(error, CAUSE_USAGE, "--launch: the recording has launches %s to %s",
                      count_text(arena, facts->first_launch), count_text(arena, facts->last_launch))
               : FAIL(error, CAUSE_USAGE, "--launch: the recording has no launch");
}

static bool take_window(Arena *arena, const PlayRequest *request, Playing *playing, Error *error)
{
    CachedWindow *place = playing->cached =
        window_cache_place(arena, &playing->side, &playing->findings);
    const Recording *cached = place ? window_cache_find(place, &playing->findings) : NULL;
    if (cached) {
        playing->side.recording = cached;
        return true;
    }
    const char *window = path_join(arena, playing->side.folder, RECORDING_FOLDER);
    Recording *recording;
    if (request->before_first_play)
        request->before_first_play(request->first_launch);
    if (!window_write(arena, &playing->side, window, &playing->findings, error) ||
        !recording_open(arena, window, &recording, error))
        return false;
    if (place)
        window_cache_store(place, window, &playing->findings);
    playing->side.recording = recording;
    return true;
}

static bool prepare(Arena *arena, const PlayRequest *request, Playing *playing, Error *error)
{
    Recording *recording;
    if (!recording_open(arena, request->recording, &recording, error) ||
        !check_options(request, &playing->side, recording_facts(recording), error))
        return false;
    playing->side.recording = recording;
    playing->findings.recording = recording_facts(recording);
    return !request->first_launch ||
           (check_launches(arena, request, recording_facts(recording), error) &&
            take_window(arena, request, playing, error));
}

/* These are the words that begin the same command again. */
static Words command_words(Arena *arena, const PlayRequest *request)
{
    Words words = WORDS(arena, "play", path_absolute(arena, request->given));
    if (request->first_launch)
        words_format(arena, &words, "--launch=%llu..%llu",
                     (unsigned long long)request->first_launch,
                     (unsigned long long)request->last_launch);
    if (request->is_exact)
        words_add(arena, &words, "--exact");
    if (request->writes_checksums)
        words_add(arena, &words, "--checksums");
    return words;
}

static const char *explain_command(Arena *arena, const PlayRequest *request,
                                   const ReplayOptions *options)
{
    Words words = WORDS(arena, "boinc-replay", "explain", request->given);
    if (options->opencl)
        words_extend(arena, &words, WORDS(arena, DRIVER_OPTION, options->opencl->given));
    FOR_EACH (variable, options->variables)
        words_extend(arena, &words, WORDS(arena, "--env", *variable));
    return shell_command(arena, words);
}

static bool make_task(Arena *arena, const Recording *recording, Selection *selection, Error *error)
{
    TaskRequest request = {.plain = true, .expect = "none"};
    if (!player_program(arena, &request.program, error) ||
        !select_task(arena, &request, selection, error))
        return false;
    selection->task.name = "play";
    words_add(arena, &selection->task.extra_args,
              path_absolute(arena, recording_facts(recording)->path));
    return true;
}

Report play_recording(Arena *arena, const PlayRequest *request, const ReplayOptions *options)
{
    Error error;
    AUTO_REMOVE const char *folder = NULL;
    SCOPED_SELECTION(selection);
    if (!make_temporary_directory(arena, NULL, &folder, &error))
        return report_of_error(arena, NULL, &error);
    const Limits *limits = &options->limits;
    Playing playing = {
        .side = {.driver = {.opencl = options->opencl, .variables = options->variables},
                 .stall_seconds = fmin(limits->stall, limits->total),
                 .total_seconds = limits->total,
                 .folder = folder},
        .findings = {.is_exact = request->is_exact,
                     .first_launch = request->first_launch,
                     .last_launch = request->last_launch,
                     .explain_command = explain_command(arena, request, options)},
        .writes_checksums = request->writes_checksums};
    if (!prepare(arena, request, &playing, &error) ||
        !make_task(arena, playing.side.recording, &selection, &error))
        return report_of_error(arena, NULL, &error);

    ReplayOptions as_task = *options;
    as_task.protocol = player_protocol(arena, &playing);
    as_task.gpu_api = recorded_api_names[playing.findings.recording->api_row];
    as_task.task_words = command_words(arena, request);
    return replay(arena, ARENA_COPY(arena, selection.task), &as_task);
}
