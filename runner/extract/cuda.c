#include "base/interrupt.h"
#include "base/variables.h"
#include "cuda_image/image.h"
#include "extract/extracting.h"
#include "snapshot/reproducer.h"

/* A race may show only now and then, and a round of most launches costs next to nothing. */
enum { ROUNDS_ALONE = 50, LEAST_ROUNDS_WITHOUT_PTX = 3 };
static const double seconds_alone = 3;

static bool take_inputs(Extracting *extracting, const RecordingState *state, const Entry *entry,
                        Player *player, Error *error)
{
    Arena *arena = extracting->arena;
    DeviceMemory *before = memory_new(arena, 0);
    if (!memory_update(before, player, state))
        return stopped_before(extracting, &player->stop, error);
    Snapshot snapshot = snapshot_take(arena, extracting->recording, state, entry, before);
    extracting->taken = ARENA_COPY(arena, snapshot);
    return true;
}

static bool take_outputs(Extracting *extracting, Player *player)
{
    Snapshot *snapshot = extracting->taken;
    return memory_changes(extracting->arena, snapshot->before, player, &snapshot->expected);
}

/* A buffer that varies within its rule stays compared only if atomics can explain that. Otherwise
 * it was luck that the rule let those values pass. */
static void weigh_buffer(Extracting *extracting, CudaReproducer *reproducer, const SnapshotRun *run,
                         ObjectId buffer)
{
    Arena *arena = extracting->arena;
    const Snapshot *snapshot = &reproducer->snapshot;
    bool varies = false, is_accepted = true;
    FOR_EACH (round, run->rounds) {
        if (round > run->rounds.items && round->items == run->rounds.items[0].items)
            continue;
        varies = varies || !patches_equal(patches_of_buffer(run->rounds.items[0], buffer),
                                          patches_of_buffer(*round, buffer));
        is_accepted = is_accepted && cuda_reproducer_accepts_buffer(reproducer, buffer, *round);
    }
    if (varies && !(is_accepted && snapshot->hints.uses_atomics)) {
        *LIST_ADD(arena, &reproducer->not_compared) = buffer;
        add_warning(
            extracting,
            "When the launch is made by itself, %s comes out differently from one time to "
            "the next. It is not compared. The kernel may race on purpose, or have a fault, "
            "or the card may be unsteady.",
            snapshot_buffer_title(arena, snapshot, buffer));
    } else if (!is_accepted) {
        add_warning(extracting,
                    "When the launch is made by itself, %s comes out differently, so the program "
                    "can fail on this driver too. boinc-replay explain may say why.",
                    snapshot_buffer_title(arena, snapshot, buffer));
    }
}

static bool always_gave(const SnapshotRun *run, Patches expected)
{
    FOR_EACH (round, run->rounds)
        if (!patches_equal(*round, expected))
            return false;
    return run->rounds.count && run->stop.ending == PLAY_OK;
}

/* Atomics that the PTX shows may come in another order on any day. Without PTX, the rounds have to
 * tell whether there are any. */
static const char *steady_device(const Extracting *extracting, const Snapshot *snapshot,
                                 const SnapshotRun *run)
{
    Arena *arena = extracting->arena;
    const RecordingFacts *facts = snapshot->facts;
    const ProgramState *module = snapshot->kernel.program;
    if (!always_gave(run, snapshot->expected) || !text_equal(run->device, facts->device) ||
        words_contain(environment_with(arena, extracting->request->driver.variables),
                      "CUDA_FORCE_PTX_JIT=1"))
        return NULL;
    CudaImage *image = image_open(module->binary.start, module->binary.size, module->capability);
    bool has_ptx = image_kernel_traits(image, snapshot->kernel.name).is_from_ptx;
    bool has_machine_code = image && image_has_machine_code(image);
    image_close(image);
    if (has_ptx ? snapshot->hints.uses_atomics : run->rounds.count < LEAST_ROUNDS_WITHOUT_PTX)
        return NULL;
    return has_machine_code ? facts->device
           : run->is_recorded_device
               ? text_format(arena, "%s (CUDA %s)", facts->device, facts->platform_version)
               : NULL;
}

static void try_alone(Extracting *extracting, CudaReproducer *reproducer)
{
    SCOPED_ARENA(scratch);
    const ExtractRequest *request = extracting->request;
    request->status(request->context, "Making the launch by itself");
    SnapshotRun run =
        snapshot_run(&scratch, &reproducer->snapshot, &request->driver, &extracting->options,
                     ROUNDS_ALONE, seconds_alone, extracting->temporary);
    if (run.stop.ending != PLAY_OK)
        add_warning(extracting, "When the launch is made by itself, it %s: %s.",
                    run.stop.ending == PLAY_CANNOT ? "cannot be tried" : "goes wrong",
                    run.stop.text);
    FOR_EACH (buffer, reproducer->snapshot.buffers)
        weigh_buffer(extracting, reproducer, &run, buffer->id);
    reproducer->steady_device = steady_device(extracting, &reproducer->snapshot, &run);
}

static bool write_reproducer(Extracting *extracting, Error *error)
{
    Snapshot *snapshot = extracting->taken;
    Extraction *result = extracting->result;
    result->kernel = snapshot->kernel_title;
    snapshot->has_expected = result->has_expected;
    if (!result->has_expected)
        snapshot->expected = (Patches){0};
    CudaReproducer reproducer = cuda_reproducer_of(snapshot);
    if (result->has_expected)
        try_alone(extracting, &reproducer);
    reproducer.notes = extraction_notes(extracting);
    if (result->has_expected && cuda_reproducer_lack(&reproducer))
        add_warning(extracting, "%s", cuda_reproducer_lack(&reproducer));
    return check_interrupt(error) && cuda_reproducer_write(&reproducer, result->folder, error);
}

const Extractor cuda_extractor = {CUDA_REPRODUCER_COMMAND, "", take_inputs, take_outputs,
                                  write_reproducer};
