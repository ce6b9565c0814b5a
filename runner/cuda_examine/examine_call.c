/* Finds out whose fault a call is that runs no kernel, by plays up to it. */
#include "cuda_examine/launch_trial.h"
#include "cuda_image/driver_errors.h"
#include "inquiry/cuda_drivers.h"
#include "recording/walk.h"

bool is_beyond_limits(const Inquiry *inquiry, const PlayStop *stop)
{
    switch (stop->ending == PLAY_CRASHED ? CUDA_SUCCESS : stop->status) {
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER:
    case CUDA_ERROR_NOT_SUPPORTED:
        return true;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
        return !witness_is_same_model(inquiry);
    default:
        return stop->limit;
    }
}

static bool ends_alike(const PlayStop *one, const PlayStop *other)
{
    return one->entry == other->entry && one->ending == other->ending;
}

RunEnd play_to_stop(Inquiry *inquiry, const PlayerDriver *driver, const PlayStop *stop)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    PlayerOptions options = {.waits_for_each = true, .stall_seconds = inquiry->stall_seconds};
    if (stop->ending == PLAY_LEFT_BUFFER) {
        options.guard_bytes = GUARD_ZONE_BYTES;
        options.guard_fill = FILL_PATTERN;
    }
    experiment_status(inquiry->experiment, "playing up to the failing call again");
    bool passes = start_play(&scratch, inquiry, driver, options, &player) &&
                  player_play(&player, stop->entry);
    FOR_EACH (call, player.repeated_calls)
        passes &= call->entry != stop->entry || !call->status;
    RunEnd end = passes                                                  ? RUN_PASSES
                 : !player.stop.ending || ends_alike(&player.stop, stop) ? RUN_FAILS
                                                                         : RUN_NOT_MADE;
    const char *outcome = end == RUN_PASSES ? "gets through the failing call"
                          : end == RUN_FAILS
                              ? "fails at the same call"
                              : text_format(&scratch, "ends otherwise: %s", player.stop.text);
    add_outcome(inquiry, "another play", "On %s it %s.", driver->name, outcome);
    return end;
}

static bool lies_outside(const RecordingState *state, ObjectId id, uint64_t offset, uint64_t size)
{
    const BufferState *buffer = state_buffer(state, id);
    return buffer && (offset > buffer->size || size > buffer->size - offset);
}

static bool leaves_its_buffer(const Walk *walk)
{
    const EntryFields *call = &walk->entry->fields;
    if (call->type < ENTRY_WRITE || call->type > ENTRY_COPY)
        return false;
    uint64_t size = call->size ? call->size : walk->entry->data.size;
    return lies_outside(walk->state, call->object, call->offset, size) ||
           (call->type == ENTRY_COPY &&
            lies_outside(walk->state, call->other, call->other_offset, size));
}

Conclusion examine_cuda_call(Inquiry *inquiry, const PlayStop *stop, bool has_failed_again)
{
    SCOPED_ARENA(scratch);
    Walk walk = walk_begin(&scratch, inquiry->recording);
    const PlayerDriver *witness = independent_witness(inquiry);
    bool is_found = walk_to(&walk, stop->entry);
    StopEvidence evidence = {kind_of_stop(stop), .is_invalid = is_found && leaves_its_buffer(&walk),
                             .is_beyond_limits = is_beyond_limits(inquiry, stop)};
    evidence.fails_again =
        has_failed_again || play_to_stop(inquiry, inquiry->suspect, stop) == RUN_FAILS;
    evidence.independent = witness ? play_to_stop(inquiry, witness, stop) : RUN_NOT_MADE;
    Words lines = {0};
    words_format(&scratch, &lines, "%s fails on %s: %s.",
                 is_found ? walk_call_text(&scratch, &walk) : "a call", inquiry->suspect->name,
                 stop->text);
    if (evidence.is_invalid)
        words_add(&scratch, &lines, "Its range does not lie inside its buffer.");
    if (evidence.independent)
        words_format(&scratch, &lines, "It %s on %s.",
                     evidence.independent == RUN_PASSES ? "succeeds" : "fails in the same way",
                     witness->name);
    return conclusion_of_ruling(inquiry->arena, rule_on_stop(&evidence), lines);
}
