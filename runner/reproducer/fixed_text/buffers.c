#include "reproducer/fixed_text/declarations.h"

/* ---- Buffers ---- */

static unsigned char chosen_fill(unsigned char fill)
{
    return settings.fills_with_zeros ? 0 : fill;
}

static void write_bytes(cl_mem memory, size_t offset, size_t size, const unsigned char *bytes)
{
    CHECK(clEnqueueWriteBuffer(queue, memory, CL_TRUE, offset, size, bytes, 0, NULL, NULL));
}

static unsigned char *read_bytes(cl_mem memory, size_t offset, size_t size)
{
    unsigned char *bytes = allocate(size);
    CHECK(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, size, bytes, 0, NULL, NULL));
    return bytes;
}

static cl_mem new_memory(cl_mem_flags flags, size_t size)
{
    cl_mem memory = clCreateBuffer(context, flags, size, NULL, &status);
    check(status, "clCreateBuffer");
    return memory;
}

static void create_between_guards(DeviceBuffer *buffer)
{
    cl_buffer_region region = {settings.guard_bytes, buffer->size};
    buffer->with_guards = new_memory(buffer->flags, 2 * region.origin + region.size);
    unsigned char *zone = allocate(region.origin);
    memset(zone, chosen_fill(settings.guard_fill), region.origin);
    write_bytes(buffer->with_guards, 0, region.origin, zone);
    write_bytes(buffer->with_guards, region.origin + region.size, region.origin, zone);
    free(zone);
    buffer->memory =
        clCreateSubBuffer(buffer->with_guards, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "clCreateSubBuffer");
}

void create_buffer(DeviceBuffer *buffer)
{
    size_t size = buffer->size;
    buffer->before = buffer->input.path ? read_data(buffer->input, size) : allocate(size);
    buffer->after = buffer->expected.path ? read_data(buffer->expected, size) : buffer->before;
    buffer->is_unwritten = buffer->unwritten.path ? read_data(buffer->unwritten, size) : NULL;
    for (size_t i = 0; buffer->is_unwritten && i < size; i++)
        if (buffer->is_unwritten[i])
            buffer->before[i] = chosen_fill(buffer->fill);
    if (settings.guard_bytes && !settings.is_bare)
        create_between_guards(buffer);
    else
        buffer->memory = new_memory(buffer->flags, size);
    if (settings.unchecked_calls && (buffer->expected.path || buffer->is_not_compared)) {
        buffer->saved = new_memory(CL_MEM_READ_WRITE, size);
        write_bytes(buffer->saved, 0, size, buffer->before);
    }
}

void write_input(const DeviceBuffer *buffer)
{
    const unsigned char *skipped = settings.is_bare ? buffer->is_unwritten : NULL;
    for (size_t start = 0, end; start < buffer->size; start = end + 1) {
        end = skipped ? start : buffer->size;
        while (end < buffer->size && !skipped[end])
            end++;
        if (end > start)
            write_bytes(buffer->memory, start, end - start, buffer->before + start);
    }
}

/* This is quicker than write_input, since the data stays on the device. */
void restore_input(const DeviceBuffer *buffer)
{
    if (buffer->saved)
        CHECK(clEnqueueCopyBuffer(queue, buffer->saved, buffer->memory, 0, 0, buffer->size, 0, NULL,
                                  NULL));
}

static bool is_untouched(const DeviceBuffer *buffer, size_t start)
{
    unsigned char *zone = read_bytes(buffer->with_guards, start, settings.guard_bytes);
    size_t i = 0;
    while (i < settings.guard_bytes && zone[i] == chosen_fill(settings.guard_fill))
        i++;
    free(zone);
    if (i < settings.guard_bytes)
        printf("%s has %zu bytes, but byte %lld was written\n", buffer->name, buffer->size,
               (long long)(start + i) - (long long)settings.guard_bytes);
    return i == settings.guard_bytes;
}

bool has_expected_values(const DeviceBuffer *buffer)
{
    if (buffer->with_guards &&
        !(is_untouched(buffer, 0) && is_untouched(buffer, settings.guard_bytes + buffer->size)))
        return false;
    if (buffer->is_not_compared)
        return true;
    ValueRule rule = settings.is_exact ? exact_rule(buffer->rule) : buffer->rule;
    unsigned char *actual = read_bytes(buffer->memory, 0, buffer->size);
    /* A byte that the call has not written either is no output. */
    for (size_t i = 0; buffer->is_unwritten && i < buffer->size; i++)
        if (buffer->is_unwritten[i] && !buffer->after[i] &&
            (settings.is_bare || actual[i] == buffer->before[i]))
            actual[i] = 0;
    size_t places[SHOWN_VALUES];
    size_t wrong =
        count_wrong_values(rule, buffer->after, actual, buffer->size, places, SHOWN_VALUES);
    if (wrong)
        printf("%s: %zu of %zu elements differ\n", buffer->name, wrong, buffer->size / rule.size);
    for (size_t i = 0; i < wrong && i < SHOWN_VALUES; i++)
        print_wrong_element(&rule, buffer->after, actual, places[i], places[i]);
    free(actual);
    return !wrong;
}

void check_read(const DeviceBuffer *buffer, size_t offset, size_t size, const void *bytes)
{
    if (offset <= buffer->size && size <= buffer->size - offset &&
        !memcmp(buffer->before + offset, bytes, size))
        return;
    printf("Reading %s gives other bytes than were written to it\n", buffer->name);
    finish(FAILED);
}
