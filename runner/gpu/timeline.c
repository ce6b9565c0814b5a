#include "gpu/timeline.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/write.h"
#include "gpu/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Perfetto runs out of memory on files not much larger than this makes. */
enum { MOST_SPANS = 4000000 };

bool timeline_open(Arena *arena, const char *path, Timeline *timeline, Error *error)
{
    *timeline = (Timeline){.arena = arena,
                           .path = path,
                           .file = file_create_stream(path, 0666, error),
                           .origin = (uint64_t)(monotonic_seconds() * 1e9),
                           .names = arena_alloc(arena, MOST_COUNTERS * sizeof(const char *))};
    if (!timeline->file)
        return false;
    fputs("{\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Threads\"}},\n"
          "{\"ph\":\"M\",\"pid\":2,\"name\":\"process_name\",\"args\":{\"name\":\"GPU queues\"}}",
          timeline->file);
    return true;
}

static const char *name_as_json(Timeline *timeline, const ProbeMemory *shared, CounterId id)
{
    const char **name = &timeline->names[id % MOST_COUNTERS];
    if (!*name) {
        AUTO_JSON json_t *text = json_text(counter_name(timeline->arena, shared, id));
        char *dumped = json_dumps(text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        *name = text_copy(timeline->arena, dumped ? dumped : "\"?\"");
        free(dumped);
    }
    return *name;
}

static void write_span(Timeline *timeline, const ProbeMemory *shared, const Span *span,
                       CounterId name)
{
    static const char *const categories[CALL_KINDS] = {
        "host", "context", "compile", "allocation", "copies", "launches", "waiting", "probe"};
    if (timeline->written == MOST_SPANS) {
        timeline->left_out++;
        return;
    }
    timeline->written++;
    uint64_t start = span->start > timeline->origin ? span->start - timeline->origin : 0;
    uint64_t length = span->end - span->start;
    bool is_kernel = span->on_device && span->kind == CALL_LAUNCH;
    fprintf(timeline->file,
            ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu32 ",\"ts\":%" PRIu64 ".%03" PRIu64
            ",\"dur\":%" PRIu64 ".%03" PRIu64 ",\"cat\":\"%s\",\"name\":%s}",
            span->on_device ? 2 : 1, span->track, start / 1000, start % 1000, length / 1000,
            length % 1000, is_kernel ? "kernel" : categories[span->kind % CALL_KINDS],
            name_as_json(timeline, shared, name));
}

void timeline_drain(Timeline *timeline, ProbeMemory *shared, bool last)
{
    for (int i = 0;
         timeline->file && i < SPAN_RING_SIZE && shared->spans_read < shared->spans_written; i++) {
        Span *span = &shared->spans[shared->spans_read % SPAN_RING_SIZE];
        CounterId name = span->name;
        if (!name && !last)
            break;
        if (name)
            write_span(timeline, shared, span, name);
        span->name = 0;
        shared->spans_read++;
    }
}

void timeline_close(Timeline *timeline, ProbeMemory *shared, Words *warnings)
{
    if (!timeline->file)
        return;
    timeline_drain(timeline, shared, true);
    fputs("\n]}\n", timeline->file);
    bool failed = ferror(timeline->file);
    if (fclose(timeline->file) != 0 || failed)
        words_format(timeline->arena, warnings, "cannot write %s: %s", timeline->path,
                     strerror(errno));
    timeline->file = NULL;
    uint64_t lost = timeline->left_out + shared->spans_dropped;
    if (lost)
        words_format(timeline->arena, warnings,
                     "the timeline holds %" PRIu64 " events and lacks %" PRIu64
                     "; the counts and the budget lack none",
                     timeline->written, lost);
}
