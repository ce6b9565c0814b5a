#include "snapshot/fixed_text/declarations.h"

/* ---- Filling and checking the buffers ---- */

static size_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static bool find_ranges(const DeviceBuffer *buffer, Pages *pages, const unsigned char *file,
                        size_t size)
{
    if (size < sizeof pages->count)
        return false;
    memcpy(&pages->count, file, sizeof pages->count);
    if (pages->count > (size - sizeof pages->count) / sizeof(Range))
        return false;
    pages->ranges = (const void *)(file + sizeof pages->count);
    pages->bytes = (const void *)(pages->ranges + pages->count);
    for (uint64_t i = 0, end = 0; i < pages->count; i++) {
        Range range = pages->ranges[i];
        if (range.offset < end || range.offset % PAGE_BYTES || range.offset > buffer->size ||
            !range.size || range.size > buffer->size - range.offset)
            return false;
        end = range.offset + range.size;
        if (end % PAGE_BYTES && end != buffer->size)
            return false;
        pages->size += range.size;
    }
    return pages->size == (size_t)(file + size - pages->bytes);
}

void read_pages(const DeviceBuffer *buffer, Pages *pages)
{
    size_t size = 0;
    const unsigned char *file = pages->path ? read_file(pages->path, &size) : NULL;
    if (file && !find_ranges(buffer, pages, file, size)) {
        printf("%s is damaged or cut short.\n", pages->path);
        finish(COULD_NOT_TRY);
    }
}

/* A variable's file has all of it. */
void write_input(const DeviceBuffer *buffer)
{
    const unsigned char *bytes = buffer->input.bytes;
    if (buffer->input.size < buffer->size)
        CHECK(cuMemsetD8_v2(buffer->place, settings.background, buffer->size));
    for (uint64_t i = 0; i < buffer->input.count; i++) {
        Range range = buffer->input.ranges[i];
        for (size_t done = 0, size; done < range.size; done += size, bytes += size) {
            size = least(range.size - done, STAGING_BYTES);
            translate_pointers(memcpy(staging, bytes, size), size);
            CHECK(cuMemcpyHtoD_v2(buffer->place + range.offset + done, staging, size));
        }
    }
}

typedef struct {
    const Pages *pages;
    uint64_t range, start; /* That range begins at this byte of `pages->bytes`. */
} PageCursor;

/* Gives NULL if the file lacks that page. The offsets must rise from call to call. */
static const unsigned char *page_at(PageCursor *cursor, uint64_t offset)
{
    for (; cursor->range < cursor->pages->count; cursor->range++) {
        const Range *range = &cursor->pages->ranges[cursor->range];
        if (offset < range->offset)
            break;
        if (offset - range->offset < range->size)
            return cursor->pages->bytes + cursor->start + (offset - range->offset);
        cursor->start += range->size;
    }
    return NULL;
}

typedef struct {
    PageCursor input, expected;
    unsigned char unused[PAGE_BYTES];
    unsigned char *changed; /* This gets what the device has in the expected pages. */
    size_t stray_bytes;     /* So many have changed in the other pages. The first is described. */
    uint64_t stray_offset;
    unsigned char stray_before, stray_after;
} Reading;

static void take_page(Reading *reading, uint64_t offset, unsigned char *page, size_t size)
{
    const unsigned char *expected = page_at(&reading->expected, offset);
    const unsigned char *wanted = expected ? expected : page_at(&reading->input, offset);
    wanted = wanted ? wanted : reading->unused;
    bool differs = memcmp(page, wanted, size) != 0;
    if (differs)
        translate_back(page, wanted, size);
    if (expected)
        memcpy(reading->changed + (expected - reading->expected.pages->bytes), page, size);
    if (expected || !differs || !memcmp(page, wanted, size))
        return;
    for (size_t i = 0; i < size; i++)
        if (page[i] != wanted[i] && !reading->stray_bytes++) {
            reading->stray_offset = offset + i;
            reading->stray_before = wanted[i];
            reading->stray_after = page[i];
        }
}

static void read_buffer(const DeviceBuffer *buffer, Reading *reading)
{
    memset(reading->unused, settings.background, PAGE_BYTES);
    for (size_t done = 0, size; done < buffer->size; done += size) {
        size = least(buffer->size - done, STAGING_BYTES);
        CHECK(cuMemcpyDtoH_v2(staging, buffer->place + done, size));
        for (size_t at = 0; at < size; at += PAGE_BYTES)
            take_page(reading, done + at, staging + at, least(size - at, PAGE_BYTES));
    }
}

static uint64_t offset_in_buffer(const Pages *pages, uint64_t byte)
{
    const Range *range = pages->ranges;
    for (; byte >= range->size; range++)
        byte -= range->size;
    return range->offset + byte;
}

static bool has_right_changes(const DeviceBuffer *buffer, const unsigned char *changed, bool prints)
{
    const Pages *expected = &buffer->expected;
    ValueRule rule = settings.is_exact ? exact_rule(buffer->rule) : buffer->rule;
    size_t places[SHOWN_VALUES];
    size_t wrong =
        count_wrong_values(rule, expected->bytes, changed, expected->size, places, SHOWN_VALUES);
    if (wrong && prints)
        printf("%s: %zu of %zu elements differ\n", buffer->name, wrong, buffer->size / rule.size);
    for (size_t i = 0; prints && i < wrong && i < SHOWN_VALUES; i++)
        print_wrong_element(&rule, expected->bytes, changed, places[i],
                            offset_in_buffer(expected, places[i] * rule.size) / rule.size);
    static bool has_warned;
    if (!wrong && prints && !has_warned && memcmp(expected->bytes, changed, expected->size) != 0) {
        has_warned = true;
        printf("Warning: %s matches only but for rounding or another order. --exact allows "
               "neither.\n",
               buffer->name);
    }
    return !wrong;
}

static bool is_untouched(const DeviceBuffer *buffer, long long start)
{
    for (size_t done = 0, size; done < settings.guard_bytes; done += size) {
        size = least(settings.guard_bytes - done, STAGING_BYTES);
        CHECK(cuMemcpyDtoH_v2(staging, buffer->place + (CUdeviceptr)start + done, size));
        for (size_t i = 0; i < size; i++)
            if (staging[i] != settings.guard_fill) {
                printf("%s has %zu bytes, but byte %lld was written\n", buffer->name, buffer->size,
                       start + (long long)(done + i));
                return false;
            }
    }
    return true;
}

bool has_expected_values(const DeviceBuffer *buffer, bool prints)
{
    if (!buffer->module && !(is_untouched(buffer, -(long long)settings.guard_bytes) &&
                             is_untouched(buffer, (long long)buffer->size)))
        return false;
    if (!settings.has_expected || buffer->is_not_compared)
        return true;
    Reading reading = {.input = {.pages = &buffer->input},
                       .expected = {.pages = &buffer->expected},
                       .changed = allocate(buffer->expected.size)};
    read_buffer(buffer, &reading);
    alarm(0);
    bool is_right = !buffer->expected.size || has_right_changes(buffer, reading.changed, prints);
    allow_time(1);
    if (reading.stray_bytes && prints)
        printf(
            "%s: %zu byte%s changed where nothing should\n  byte %llu is 0x%02x, expected 0x%02x\n",
            buffer->name, reading.stray_bytes, reading.stray_bytes == 1 ? "" : "s",
            (unsigned long long)reading.stray_offset, reading.stray_after, reading.stray_before);
    free(reading.changed);
    return is_right && !reading.stray_bytes;
}
