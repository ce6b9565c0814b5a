#include "extract/extract.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/temporary.h"
#include "bundle/saved_recording.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "inquiry/drivers.h"

static const char *extraction_json(Arena *arena, uint64_t launch, const Extraction *extraction)
{
    AUTO_JSON json_t *json =
        json_pack("{s:i, s:o, s:{s:I, s:o}, s:o, s:o, s:b, s:o}", "format", 1, "reproducer",
                  json_text(extraction->folder), "launch", "index", (json_int_t)launch, "kernel",
                  json_text(extraction->kernel), "platform", json_text(extraction->platform),
                  "device", json_text(extraction->device), "has_expected", extraction->has_expected,
                  "warnings", json_words(extraction->warnings));
    return json_render(arena, json);
}

static const char *extraction_text(Arena *arena, uint64_t launch, const Extraction *extraction)
{
    Buffer text = {0};
    buffer_format(arena, &text, "Extracted launch %s (kernel %s).\n", count_text(arena, launch),
                  printable(arena, extraction->kernel));
    if (extraction->has_expected)
        buffer_format(arena, &text, "The expected values are those of %s (%s).\n",
                      printable(arena, extraction->device), printable(arena, extraction->platform));
    FOR_EACH (warning, extraction->warnings)
        buffer_format(arena, &text, "Warning: %s\n", printable(arena, *warning));
    buffer_format(arena, &text, "Reproducer: %s (%s)\n", printable(arena, extraction->folder),
                  extraction->command);
    return buffer_text(&text);
}

int extract_command(Arena *arena, const Options *options)
{
    const ReplayOptions *replay = &options->replay;
    LiveLine line;
    ProgressCallbacks progress = experiment_line_begin(&line);
    ExtractRequest request = {.recording = *options->operands.items,
                              .launch = options->extracted_launch,
                              .driver = *driver_of_choice(arena, replay->opencl, replay->variables),
                              .out = replay->out,
                              .stall_seconds = replay->limits.stall,
                              .status = progress.status,
                              .context = progress.run.context};
    AUTO_REMOVE const char *unpacked = NULL;
    Error error;
    Extraction extraction;
    bool is_written = unpack_recording(arena, &request.recording, &unpacked, &error) &&
                      extract_launch(arena, &request, &extraction, &error);
    live_line_clear(&line);
    if (!is_written)
        return print_failure(arena, options, &error);
    return print_result(
        (options->json ? extraction_json : extraction_text)(arena, request.launch, &extraction), 0);
}
