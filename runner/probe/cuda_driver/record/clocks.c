#include "probe/cuda_driver/record/streams.h"

bool clock_covers(const Clock *clock, Point point)
{
    FOR_EACH (own, *clock)
        if (own->stream == point.stream)
            return own->command >= point.command;
    return false;
}

void clock_free(Clock *clock)
{
    free(clock->items);
    *clock = (Clock){0};
}

bool has_ended(Point point)
{
    const Stream *stream = stream_numbered(point.stream);
    return !stream || point.command <= stream->ended;
}

void clock_add(Clock *clock, Point point)
{
    if (has_ended(point) || clock_covers(clock, point))
        return;
    size_t kept = 0;
    FOR_EACH (own, *clock)
        if (own->stream != point.stream && !has_ended(*own))
            clock->items[kept++] = *own;
    clock->count = kept;
    Point *added = HEAP_LIST_ADD(clock);
    if (added)
        *added = point;
}

void clock_merge(Clock *clock, const Clock *other)
{
    FOR_EACH (point, *other)
        clock_add(clock, *point);
}

void clock_add_stream(Clock *clock, const Stream *stream, EntryNumber command)
{
    clock_add(clock, (Point){stream->number, command});
    clock_merge(clock, &stream->follows);
}
