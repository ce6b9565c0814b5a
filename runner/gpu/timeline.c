#include "gpu/timeline.h"

#include "base/clock.h"
#include "base/write.h"
#include "gpu/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Perfetto runs out of memory on a file with many more events than this. */
enum { MOST_SPANS = 4000000 };

/* Chrome's format groups tracks by process, so each of our two groups poses as one. */
enum { THREADS_PID = 1, QUEUES_PID = 2 };

static void name_group(JsonWriter *writer, int pid, const char *name)
{
    json_writer_add(writer, NULL,
                    json_pack("{s:s s:i s:s s:{s:s}}", "ph", "M", "pid", pid, "name",
                              "process_name", "args", "name", name));
}

bool timeline_open(Arena *arena, const char *path, Timeline *timeline, Error *error)
{
    *timeline =
        (Timeline){.arena = arena,
                   .path = path,
                   .writer = {file_create_stream(path, 0666, error), .one_line_values = true},
                   .origin = (uint64_t)(monotonic_seconds() * 1e9),
                   .names = arena_alloc(arena, MOST_COUNTERS * sizeof(const char *))};
    if (!timeline->writer.file)
        return false;
    json_writer_open(&timeline->writer, NULL, '{');
    json_writer_open(&timeline->writer, "traceEvents", '[');
    name_group(&timeline->writer, THREADS_PID, "Threads");
    name_group(&timeline->writer, QUEUES_PID, "GPU queues");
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

/* A queue's first track has the queue's own number. */
static uint32_t track_for(Timeline *timeline, const Span *span)
{
    enum { MOST_TRACKS = 1024, FIRST_ADDED_ID = 1000000 };
    size_t full_tracks = 0;
    FOR_EACH (track, timeline->tracks) {
        if (track->queue != span->track)
            continue;
        if (track->free_from <= span->start) {
            track->free_from = span->end;
            return track->id;
        }
        full_tracks++;
    }
    if (timeline->tracks.count == MOST_TRACKS)
        return span->track;
    uint32_t id = full_tracks ? FIRST_ADDED_ID + (uint32_t)timeline->tracks.count : span->track;
    *LIST_ADD(timeline->arena, &timeline->tracks) = (QueueTrack){span->track, id, span->end};
    const char *name = text_format(timeline->arena, "Queue %" PRIu32 "%s", span->track,
                                   full_tracks ? ", overlapping" : "");
    json_writer_add(&timeline->writer, NULL,
                    json_pack("{s:s s:i s:I s:s s:{s:s}}", "ph", "M", "pid", QUEUES_PID, "tid",
                              (json_int_t)id, "name", "thread_name", "args", "name", name));
    return id;
}

/* Jansson encodes the name, which is the only part that can need escaping. The rest is printed
 * directly, because a Jansson object for each event takes seven times as long, about 2
 * microseconds, and a CUDA app can make two events every 6 microseconds. */
static void write_span(Timeline *timeline, const ProbeMemory *shared, const Span *span,
                       CounterId name)
{
    static const char *const categories[CALL_KINDS] = {
        "host", "context", "compile", "allocation", "copies", "launches", "waiting", "probe"};
    if (++timeline->span_count > MOST_SPANS)
        return;
    uint64_t start = span->start > timeline->origin ? span->start - timeline->origin : 0;
    uint64_t length = span->end - span->start;
    bool is_kernel = span->on_device && span->kind == CALL_LAUNCH;
    uint32_t track = span->on_device ? track_for(timeline, span) : span->track;
    fprintf(timeline->writer.file,
            ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu32 ",\"ts\":%" PRIu64 ".%03" PRIu64
            ",\"dur\":%" PRIu64 ".%03" PRIu64 ",\"cat\":\"%s\",\"name\":%s}",
            span->on_device ? QUEUES_PID : THREADS_PID, track, start / 1000, start % 1000,
            length / 1000, length % 1000,
            is_kernel ? "kernel" : categories[span->kind % CALL_KINDS],
            name_as_json(timeline, shared, name));
}

void timeline_drain(Timeline *timeline, ProbeMemory *shared, bool last)
{
    for (int i = 0;
         timeline->writer.file && i < SPAN_RING_SIZE && shared->spans_read < shared->spans_written;
         i++) {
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
    if (!timeline->writer.file)
        return;
    timeline_drain(timeline, shared, true);
    json_writer_close(&timeline->writer, ']');
    json_writer_close(&timeline->writer, '}');
    bool failed = ferror(timeline->writer.file);
    if (fclose(timeline->writer.file) != 0 || failed)
        words_format(timeline->arena, warnings, "cannot write %s: %s", timeline->path,
                     strerror(errno));
    timeline->writer.file = NULL;
    uint64_t written = timeline->span_count < MOST_SPANS ? timeline->span_count : MOST_SPANS;
    uint64_t lost = timeline->span_count - written + shared->spans_dropped;
    if (lost)
        words_format(timeline->arena, warnings,
                     "the timeline holds %" PRIu64 " events and lacks %" PRIu64
                     "; the counts and the budget lack none",
                     written, lost);
}
