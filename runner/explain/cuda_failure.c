/* Has the CUDA call examined in which a play or the app itself failed. */
#include "cuda_image/driver_errors.h"
#include "explain/cuda_search.h"
#include "inquiry/cuda_drivers.h"
#include "inquiry/cuda_progress.h"

ExaminedLaunch *take_launch(Inquiry *inquiry, const Side *side, EntryNumber entry, Player *player)
{
    Arena *arena = inquiry->arena;
    Walk walk = walk_begin(arena, inquiry->recording);
    DeviceMemory *memory = memory_new(arena, side->options.fills ? side->options.fill : 0);
    PlayerOptions options = side->options;
    options.masked_byte = 0;
    experiment_status(inquiry->experiment, "playing up to the launch");
    if (!start_play(arena, inquiry, side->driver, options, player) ||
        !player_ask(player, entry - 1, (ObjectIds){0}) || !walk_to(&walk, entry) ||
        !walk_kernel(&walk) || !player_answer(player, NULL) ||
        !memory_update(memory, player, walk.state))
        return NULL;
    ExaminedLaunch launch = {
        .snapshot = snapshot_take(arena, inquiry->recording, walk.state, walk.entry, memory)};
    return ARENA_COPY(arena, launch);
}

Lead lead_of_launch(const ExaminedLaunch *launch, Conclusion conclusion)
{
    bool is_stray_write = conclusion.blame == BLAME_APP && launch->writes_outside;
    return (Lead){conclusion, .entry = launch->snapshot.entry, .launch = launch,
                  .counts_anyway = is_stray_write || launch->basis == UNSURE_CHANCE};
}

static bool same_inputs(const Snapshot *one, const Snapshot *other)
{
    SCOPED_ARENA(scratch);
    return patches_equal(memory_used(&scratch, one->before), memory_used(&scratch, other->before));
}

/* A correct kernel may leave its buffers too, once a driver has spoilt its inputs. */
static bool compare_inputs(Inquiry *inquiry, const Side *side, const PlayStop *stop, Lead *lead,
                           Error *error)
{
    static const char name[] = "the reference's inputs";
    SCOPED_PLAYER(player);
    const PlayerDriver *driver = inquiry->reference ? inquiry->reference : inquiry->suspect;
    Side trusted = {inquiry->reference ? driver->name : "a second play", driver, side->options};
    Conclusion *conclusion = &lead->conclusion;
    ExaminedLaunch *other = take_launch(inquiry, &trusted, lead->entry, &player);
    player_end(&player);
    lead->inputs_differ = !other || !same_inputs(&lead->launch->snapshot, &other->snapshot);
    add_outcome(inquiry, name, "With %s, %s.", trusted.name,
                !other                ? "the play does not get as far as the launch"
                : lead->inputs_differ ? "the launch has other inputs"
                                      : "the launch has the same inputs");
    if (lead->inputs_differ && conclusion->blame == BLAME_APP &&
        (!other || examine_cuda_stop(inquiry, other, stop).blame != BLAME_APP)) {
        conclusion->blame = BLAME_NOBODY;
        words_format(inquiry->arena, &conclusion->summary,
                     "An earlier difference may have spoilt its inputs: with those of %s, it shows "
                     "no fault of the app. Another --reference would decide.",
                     trusted.name);
    }
    return check_not_interrupted(&player.stop, error);
}

/* Each witness shares the suspect's card or its driver, so a fault that spoils the inputs may do so
 * in each play. A good recording shows it. */
static void doubt_if_recording_differs(Inquiry *inquiry, const PlayStop *stop, Lead *lead)
{
    Conclusion *conclusion = &lead->conclusion;
    bool is_unlike_recording = stop->ending != PLAY_LEFT_BUFFER
                                   ? app_got_through(inquiry->recording, lead->entry)
                                   : !inquiry->play_is_as_recorded && inquiry->recording_is_good;
    if (conclusion->blame != BLAME_APP || !is_unlike_recording ||
        (independent_witness(inquiry) && inquiry->recording_sides_with_reference))
        return;
    conclusion->blame = BLAME_NOBODY;
    words_add(inquiry->arena, &conclusion->summary,
              "The recorded run went otherwise, so this card or its driver may have spoilt the "
              "launch or its inputs. The checksums from a good host, or a card or driver that "
              "plays the recording rightly, as the --reference would decide.");
}

static void state_assumption(Inquiry *inquiry, Conclusion *conclusion)
{
    bool is_borne_out = inquiry->recording_is_good &&
                        (inquiry->play_is_as_recorded || inquiry->recording_sides_with_reference);
    if (conclusion->blame != BLAME_APP || is_borne_out)
        return;
    words_format(inquiry->arena, &conclusion->summary,
                 "This assumes that %s: one that always spoils this launch, or what it is given, "
                 "would look the same.",
                 !independent_witness(inquiry)   ? "the only card and driver that were tried work"
                 : witness_is_same_card(inquiry) ? "the card that both drivers share works"
                                                 : "the driver that both cards share works");
}

static bool examine_launch_stop(Inquiry *inquiry, const Side *side, const PlayStop *stop,
                                Lead *lead, Error *error)
{
    SCOPED_PLAYER(player);
    ExaminedLaunch *launch = take_launch(inquiry, side, stop->entry, &player);
    player_end(&player);
    if (!launch) {
        lead->conclusion = unrepeatable(inquiry->arena, side, stop);
        return check_not_interrupted(&player.stop, error);
    }
    *lead = lead_of_launch(launch, examine_cuda_stop(inquiry, launch, stop));
    Conclusion *conclusion = &lead->conclusion;
    if (conclusion->blame == BLAME_DRIVER || conclusion->is_harmless)
        return true;
    if (conclusion->kind != FAULT_API_ERROR) {
        doubt_if_recording_differs(inquiry, stop, lead);
        if (!compare_inputs(inquiry, side, stop, lead, error))
            return false;
    }
    state_assumption(inquiry, conclusion);
    return true;
}

static bool examine_entry(Inquiry *inquiry, const Side *side, const PlayStop *stop,
                          bool has_failed_again, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    if (!stop->entry || !walk_to(&walk, stop->entry)) {
        lead->conclusion = unrepeatable(inquiry->arena, side, stop);
        return walk_check(&walk, error);
    }
    add_outcome(inquiry, "the failing call", "On %s it is %s: %s.", side->name,
                walk_call_text(&scratch, &walk), stop->text);
    if (walk_kernel(&walk))
        return examine_launch_stop(inquiry, side, stop, lead, error);
    *lead = (Lead){examine_cuda_call(inquiry, stop, has_failed_again), .entry = stop->entry};
    return true;
}

bool examine_cuda_play_stop(Inquiry *inquiry, const Side *side, const PlayStop *stop, Lead *lead,
                            Error *error)
{
    return examine_entry(inquiry, side, stop, false, lead, error);
}

/* A failure that no play repeats is left to the later steps. */
bool trace_failed_cuda_call(Inquiry *inquiry, EntryNumber entry, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    if (!walk_to(&walk, entry))
        return walk_check(&walk, error);
    PlayStop stop = stop_of_failed_call(inquiry->arena, walk.entry);
    Side side = suspect_side(inquiry);
    stop.text = text_format(inquiry->arena, "the app got %s", cuda_error_text(stop.status).text);
    return cuda_error_is_sticky(stop.status) ||
           play_to_stop(inquiry, inquiry->suspect, &stop) != RUN_FAILS ||
           examine_entry(inquiry, &side, &stop, true, lead, error);
}

/* The launch is expected to do what it does on the reference, or else on the suspect. */
static const ExaminedLaunch *take_named_launch(Inquiry *inquiry, uint64_t number)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    while (walk_next(&walk) && (!walk_kernel(&walk) || walk.entry->launch != number))
        continue;
    Side side = suspect_side(inquiry);
    side.driver = independent_witness(inquiry) ? inquiry->reference : side.driver;
    ExaminedLaunch *launch =
        walk.entry ? take_launch(inquiry, &side, walk.entry->number, &player) : NULL;
    Snapshot *snapshot = launch ? &launch->snapshot : NULL;
    if (snapshot)
        snapshot->has_expected =
            player_play(&player, snapshot->entry) &&
            memory_changes(inquiry->arena, snapshot->before, &player, &snapshot->expected);
    return launch;
}

bool write_cuda_reproducer(Inquiry *inquiry, Lead *lead, const char *folder, Error *error)
{
    Conclusion *conclusion = &lead->conclusion;
    bool needs_app =
        conclusion->kind == FAULT_MISSING_SYNC || conclusion->kind == FAULT_HOST_MEMORY;
    if (!conclusion->launch || lead->has_no_reproducer || needs_app)
        return true;
    const ExaminedLaunch *launch =
        lead->launch ? lead->launch : take_named_launch(inquiry, conclusion->launch);
    return launch ? hand_over_launch(inquiry, launch, conclusion, folder, error)
                  : FAIL(error, CAUSE_NO_EVIDENCE, "no play gets as far as the launch");
}
