#include "emulator.h"

static size_t index_from(const Spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spans->items[middle].address + spans->items[middle].size > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void spans_add(Spans *spans, Span span)
{
    if (spans->count == spans->room) {
        spans->room = 2 * spans->room + 16;
        spans->items = reallocate(spans->items, spans->room * sizeof span);
    }
    size_t index = index_from(spans, span.address);
    memmove(spans->items + index + 1, spans->items + index, (spans->count++ - index) * sizeof span);
    spans->items[index] = span;
}

void spans_remove(Spans *spans, const Span *span)
{
    size_t index = (size_t)(span - spans->items);
    memmove(spans->items + index, span + 1, (--spans->count - index) * sizeof *span);
}

Span *spans_from(const Spans *spans, uint64_t address)
{
    size_t index = index_from(spans, address);
    return index < spans->count ? spans->items + index : NULL;
}

Span *spans_find(const Spans *spans, uint64_t address)
{
    Span *span = spans_from(spans, address);
    return span && span->address <= address ? span : NULL;
}

bool spans_overlap(const Spans *spans, uint64_t address, uint64_t size)
{
    const Span *span = spans_from(spans, address);
    return span && span->address < address + size;
}

uint64_t spans_gap(const Spans *spans, Span within, uint64_t size, uint64_t unit, uint64_t padding)
{
    uint64_t address = ROUND_UP(within.address, unit);
    for (size_t i = index_from(spans, address); i < spans->count; i++) {
        const Span *span = &spans->items[i];
        if (span->address >= address + size + padding)
            break;
        address = ROUND_UP(span->address + span->size + padding, unit);
    }
    return address + size + padding <= within.address + within.size ? address : 0;
}
