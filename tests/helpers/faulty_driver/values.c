/* A word is picked by a hash of the kernel's name and of the right value that it computed. That
 * value follows from the data that the kernel really read. So, like a miscompiled instruction, the
 * fault does not depend on unread bytes, on where a buffer lies, or on the other work-items. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>

static size_t float_size(cl_kernel kernel, cl_uint index)
{
    char type[256] = "";
    real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    return !strncmp(type, "float", 5) ? 4 : !strncmp(type, "double", 6) ? 8 : 0;
}

static uint32_t *words_of(const Outputs *outputs, const Output *output)
{
    uint32_t *words = allocate(output->count * sizeof *words);
    real.clEnqueueReadBuffer(outputs->queue, output->buffer, CL_TRUE, 0,
                             output->count * sizeof *words, words, 0, NULL, NULL);
    return words;
}

static bool is_new_and_writable(const Outputs *outputs, cl_mem buffer)
{
    cl_mem_flags flags = 0;
    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->list[i].buffer == buffer)
            return false;
    real.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    return !(flags & CL_MEM_READ_ONLY);
}

void read_before_launch(Outputs *outputs, cl_kernel kernel)
{
    real.clFinish(outputs->queue);
    for (cl_uint index = 0; index < MAX_ARGUMENTS; index++) {
        size_t size = 0;
        cl_mem buffer = buffer_argument(kernel, index);
        if (!buffer || !is_new_and_writable(outputs, buffer))
            continue;
        real.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
        Output *output = &outputs->list[outputs->count++];
        *output = (Output){buffer, size / 4, float_size(kernel, index), NULL, NULL, false};
        output->before = words_of(outputs, output);
    }
}

void read_after_launch(Outputs *outputs)
{
    real.clFinish(outputs->queue);
    for (size_t i = 0; i < outputs->count; i++)
        outputs->list[i].after = words_of(outputs, &outputs->list[i]);
}

static uint64_t score(const Outputs *outputs, uint32_t value)
{
    return seeded_hash(outputs->name_hash ^ value);
}

/* Whether a 0 was written cannot be seen in a buffer that happens to be new, so it never counts. */
static bool was_written(const Output *output, size_t word)
{
    return output->after[word] && output->after[word] != output->before[word];
}

static bool spoil_lowest(Outputs *outputs, Spoil *spoil)
{
    Output *lowest = NULL;
    size_t lowest_word = 0;
    uint64_t lowest_score = UINT64_MAX;
    for (Output *output = outputs->list; output < outputs->list + outputs->count; output++)
        for (size_t word = 0; word < output->count; word++)
            if (was_written(output, word) && score(outputs, output->after[word]) < lowest_score) {
                lowest = output;
                lowest_word = word;
                lowest_score = score(outputs, output->after[word]);
            }
    if (lowest && spoil)
        spoil(outputs, lowest, lowest_word);
    return lowest;
}

static bool spoil_by_data(Outputs *outputs, Spoil *spoil)
{
    bool picked = false;
    for (Output *output = outputs->list; output < outputs->list + outputs->count; output++)
        for (size_t word = 0; word < output->count; word++)
            if (was_written(output, word) &&
                score(outputs, output->after[word]) % settings.data == 0) {
                picked = true;
                if (spoil)
                    spoil(outputs, output, word);
            }
    return picked;
}

bool spoil_outputs(Outputs *outputs, Spoil *spoil)
{
    bool picked = settings.data ? spoil_by_data(outputs, spoil) : spoil_lowest(outputs, spoil);
    bool spoilt = false;
    for (Output *output = outputs->list; output < outputs->list + outputs->count; output++)
        if (output->spoilt)
            spoilt |= real.clEnqueueWriteBuffer(outputs->queue, output->buffer, CL_TRUE, 0,
                                                output->count * 4, output->after, 0, NULL,
                                                NULL) == CL_SUCCESS;
    return spoil ? spoilt : picked;
}

void free_outputs(Outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        free(outputs->list[i].before);
        free(outputs->list[i].after);
    }
}

/* The bit is a high one, since nobody could tell a float's low bit from rounding. */
void flip_bit(const Outputs *outputs, Output *output, size_t word)
{
    output->after[word] ^= 1U << (20 + (score(outputs, output->after[word]) >> 40) % 6);
    output->spoilt = true;
}

void add_one(const Outputs *outputs, Output *output, size_t word)
{
    (void)outputs;
    output->after[word]++;
    output->spoilt = true;
}

void keep_stale(const Outputs *outputs, Output *output, size_t word)
{
    (void)outputs;
    output->after[word] = output->before[word];
    output->spoilt = true;
}

/* What a work-group wrote is taken to be one word for each work-item, side by side. */
void skip_group(const Outputs *outputs, Output *output, size_t word)
{
    size_t first = word - word % outputs->group_size;
    for (size_t i = first; i < first + outputs->group_size && i < output->count; i++)
        keep_stale(outputs, output, i);
}

/* The word is a float, or the low half of a double. One that ends in zeros was probably exact. */
void round_otherwise(const Outputs *outputs, Output *output, size_t word)
{
    uint32_t value = output->after[word];
    if (!output->float_size || word * 4 % output->float_size || (value & 0xff) < 2)
        return;
    output->after[word] -= 1 + (uint32_t)(score(outputs, value) >> 63);
    output->spoilt = true;
}
