#include "base/interrupt.h"
#include "extract/extracting.h"
#include "reproducer/reproducer.h"

enum { ROUNDS_ALONE = 3 };

static bool take_inputs(Extracting *extracting, const RecordingState *state, const Entry *entry,
                        Player *player, Error *error)
{
    Excerpt *excerpt = extracting->taken = arena_alloc(extracting->arena, sizeof *excerpt);
    return excerpt_take(extracting->arena, extracting->recording, state, entry, player, excerpt,
                        error);
}

static bool take_outputs(Extracting *extracting, Player *player)
{
    Excerpt *excerpt = extracting->taken;
    FOR_EACH (buffer, excerpt->buffers) {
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

static bool write_reproducer(Extracting *extracting, Error *error)
{
    Excerpt *excerpt = extracting->taken;
    Extraction *result = extracting->result;
    result->kernel = excerpt->kernel;
    if (!result->has_expected)
        FOR_EACH (buffer, excerpt->buffers)
            buffer->expected = (Bytes){0};
    Reproducer reproducer = reproducer_of(extracting->arena, excerpt);
    if (result->has_expected)
        try_alone(extracting, &reproducer);
    reproducer.notes = extraction_notes(extracting);
    return check_interrupt(error) && reproducer_write(&reproducer, result->folder, error);
}

const Extractor opencl_extractor = {REPRODUCER_COMMAND,
                                    ". Choose another driver with " DRIVER_OPTION, take_inputs,
                                    take_outputs, write_reproducer};
