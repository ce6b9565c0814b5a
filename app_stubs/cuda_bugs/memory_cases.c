/* These cases are correct, and use memory in various ways. */
#include "job.h"

#include <err.h>
#include <math.h>
#include <string.h>

static void integers(Job *job)
{
    CUdeviceptr numbers = new_buffer(BYTES);
    Word key = next_random(job);
    produce(job, (Production){numbers, .key = key});
    combine(job, NULL, numbers, produced(key));
    CALL(cuMemFree_v2, numbers);
}

static CUdeviceptr new_mapped_flag(void)
{
    void *on_host = NULL;
    CUdeviceptr flag = 0;
    CALL(cuMemHostAlloc, &on_host, sizeof(Word), CU_MEMHOSTALLOC_DEVICEMAP);
    CALL(cuMemHostGetDevicePointer_v2, &flag, on_host, 0);
    return flag;
}

static void unused_flag(Job *job)
{
    new_mapped_flag();
    integers(job);
}

static void pointers(Job *job)
{
    new_buffer(100); /* This leaves a gap before the table. */
    CUdeviceptr table = new_buffer(BYTES), sum = variable_named(job, "total");
    CUdeviceptr parts = new_buffer(COUNT / BLOCK * sizeof(Part));
    Word key = next_random(job), total = 0;
    CALL(cuMemcpyHtoD_v2, table, produced(key), BYTES);
    for (size_t i = 0; i < COUNT / BLOCK; i++) {
        CUdeviceptr part[] = {job->data + i * BLOCK * sizeof(Word), table - sizeof(Word), sum};
        CALL(cuMemcpyHtoD_v2, parts + i * sizeof part, part, sizeof part);
    }
    CALL(cuMemcpyHtoD_v2, variable_named(job, "parts"), &parts, sizeof parts);
    const Word *numbers = produced(key);
    for (Word round = 1; round <= 4; round++) {
        launch(job, (Launch){"count_up", .threads = 1});
        launch(job, (Launch){.kernel = "follow_pointers"});
        total += round;
        for (size_t i = 0; i < COUNT; i++)
            job->expected[i] = MIX(job->expected[i], numbers[i] + total);
    }
}

static void variables(Job *job)
{
    Word weights[8], hidden[] = {1, 2, 3, 4}, total = 0, read = 0;
    for (size_t i = 0; i < 8; i++)
        weights[i] = next_random(job);
    CALL(cuMemcpyHtoD_v2, variable_named(job, "weights"), weights, sizeof weights);
    for (Word round = 1; round <= 4; round++) {
        launch(job, (Launch){"count_up", .threads = 1});
        launch(job, (Launch){"weigh", .arguments = {&job->data}});
        hidden[round % 4] += round;
        total += round;
        for (size_t i = 0; i < COUNT; i++)
            job->expected[i] = MIX(job->expected[i], weights[i % 8] + hidden[i % 4] + total);
    }
    /* A copy into pageable memory is complete when the call returns. */
    CALL(cuMemcpyDtoHAsync_v2, &read, variable_named(job, "total"), sizeof read, NULL);
    report(job, &read, &total, 1);
}

static void pinned(Job *job)
{
    CUstream stream = job->style == AS_PER_THREAD_RUNTIME ? NULL : new_stream(0);
    CUdeviceptr numbers = new_buffer(BYTES);
    Word *sent = new_pinned(BYTES), *received = new_pinned(BYTES);
    for (int round = 0; round < 3; round++) {
        memcpy(sent, produced(next_random(job)), BYTES);
        CALL(cuMemcpyHtoDAsync_v2, numbers, sent, BYTES, stream);
        combine(job, stream, numbers, sent);
        CALL(cuMemcpyDtoHAsync_v2, received, job->data, BYTES, stream);
        while (round == 1 && cuda.cuStreamQuery(stream) == CUDA_ERROR_NOT_READY)
            continue;
        if (round != 1)
            CALL(cuStreamSynchronize, stream);
        report(job, received, job->expected, COUNT);
    }
    /* mfaktc makes this mistake, and does not look at the answer. */
    cuda.cuMemFree_v2((uintptr_t)sent);
    CALL(cuMemFreeHost, received);
}

static void memsets(Job *job)
{
    CUdeviceptr numbers = new_buffer(BYTES);
    Word expected[COUNT], word = next_random(job);
    unsigned char byte = (unsigned char)word;
    unsigned short half = (unsigned short)word;
    Word values[] = {byte * 0x1010101U, half * 0x10001U, word};
    CALL(cuMemsetD8_v2, numbers, byte, 512);
    CALL(cuMemsetD16_v2, numbers + 512, half, 256);
    CALL(cuMemsetD32_v2, numbers + 1024, word, 128);
    CALL(cuMemsetD8Async, numbers + 1536, byte, 512, NULL);
    CALL(cuMemsetD16Async, numbers + 2048, half, 256, NULL);
    CALL(cuMemsetD32Async, numbers + 2560, word, 384, NULL);
    for (size_t i = 0; i < COUNT; i++)
        expected[i] = values[i < 768 ? i / 128 % 3 : 2];
    combine(job, NULL, numbers, expected);
    CALL(cuMemsetD2D8_v2, numbers, 512, 0, 16, 8);
    CALL(cuMemsetD2D16_v2, numbers + 16, 512, 0, 8, 8);
    CALL(cuMemsetD2D32_v2, numbers + 32, 512, 0, 4, 8);
    CALL(cuMemsetD2D8Async, numbers + 48, 512, 0, 16, 8, NULL);
    CALL(cuMemsetD2D16Async, numbers + 64, 512, 0, 8, 8, NULL);
    CALL(cuMemsetD2D32Async, numbers + 80, 512, 0, 4, 8, NULL);
    for (size_t i = 0; i < COUNT; i++)
        expected[i] = i % 128 < 24 ? 0 : expected[i];
    combine(job, NULL, numbers, expected);
}

static void copies(Job *job)
{
    enum { WIDTH = 256, HEIGHT = BYTES / WIDTH };
    CUdeviceptr pitched = 0, packed = new_buffer(BYTES), moved = new_buffer(BYTES);
    size_t pitch = 0;
    Word back[COUNT];
    const Word *numbers = produced(next_random(job));
    CALL(cuMemAllocPitch_v2, &pitched, &pitch, WIDTH + 16, HEIGHT + 1, 4);
    CUDA_MEMCPY2D in = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = numbers,
                        .srcPitch = WIDTH,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = pitched,
                        .dstPitch = pitch,
                        .dstXInBytes = 16,
                        .dstY = 1,
                        .WidthInBytes = WIDTH,
                        .Height = HEIGHT};
    CUDA_MEMCPY2D out = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                         .srcDevice = pitched,
                         .srcPitch = pitch,
                         .srcXInBytes = 16,
                         .srcY = 1,
                         .dstMemoryType = CU_MEMORYTYPE_HOST,
                         .dstHost = back,
                         .dstPitch = WIDTH,
                         .WidthInBytes = WIDTH,
                         .Height = HEIGHT};
    CALL(cuMemcpy2D_v2, &in);
    CALL(cuMemcpy2DAsync_v2, &out, NULL);
    CALL(cuStreamSynchronize, NULL);
    report(job, back, numbers, COUNT);
    out.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    out.dstDevice = packed;
    CALL(cuMemcpy2DUnaligned_v2, &out);
    CALL(cuMemcpyDtoD_v2, moved, packed, BYTES / 2);
    CALL(cuMemcpyAsync, moved + BYTES / 2, packed + BYTES / 2, BYTES / 2, NULL);
    combine(job, NULL, moved, numbers);
    CALL(cuMemcpy, (uintptr_t)back, job->data, BYTES);
    report(job, back, job->expected, COUNT);
}

static void floats(Job *job)
{
    static float singles[COUNT];
    static double doubles[COUNT], read[COUNT];
    CUdeviceptr on_device[] = {new_buffer(sizeof singles), new_buffer(sizeof doubles)};
    for (size_t i = 0; i < COUNT; i++)
        doubles[i] = singles[i] = (float)(next_random(job) % 1000) / 7;
    CALL(cuMemcpyHtoD_v2, on_device[0], singles, sizeof singles);
    CALL(cuMemcpyHtoD_v2, on_device[1], doubles, sizeof doubles);
    for (int round = 0; round < 6; round++) {
        float rate = 0.9F + (float)round / 100;
        launch(job, (Launch){"relax", .arguments = {on_device, on_device + 1, &rate}});
        for (size_t i = 0; i < COUNT; i++) {
            singles[i] = singles[i] * rate + 0.3F;
            doubles[i] = doubles[i] * 0.7 + singles[i];
        }
    }
    CALL(cuMemcpyDtoH_v2, read, on_device[1], sizeof read);
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        sum += read[i];
        job->is_wrong |= !(fabs(read[i] - doubles[i]) < 1e-4 * doubles[i]);
    }
    fprintf(job->result, "%.4g\n", sum);
}

static void use_sparsely(Job *job, size_t size)
{
    CUdeviceptr buffer = new_buffer(size);
    for (size_t part = 1; part <= 3; part++) {
        CUdeviceptr place = buffer + size / BYTES * part / 3 * BYTES - BYTES;
        Word key = next_random(job);
        if (part == 2)
            CALL(cuMemcpyHtoD_v2, place, produced(key), BYTES);
        else
            produce(job, (Production){place, .key = key});
        combine(job, NULL, place, produced(key));
    }
}

static void sparse(Job *job)
{
    use_sparsely(job, 96 << 20);
}

static void huge(Job *job)
{
    use_sparsely(job, 5ULL << 30);
}

static void fill_with_floats(Job *job, CUdeviceptr table, float numbers[COUNT])
{
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = (float)(next_random(job) >> 12);
    CALL(cuMemcpyHtoD_v2, table, numbers, BYTES);
}

/* This does as BRP4 does: it loads PTX by its path, and sets no format. */
static void texture_reference(Job *job)
{
    FILE *file = fopen("texture.ptx", "w");
    if (!file || fputs(texture_ptx, file) < 0 || fclose(file))
        err(1, "texture.ptx");
    CUmodule main_module = job->module;
    CUtexref texture = NULL;
    CALL(cuModuleLoad, &job->module, "texture.ptx");
    CALL(cuModuleGetTexRef, &texture, job->module, "table");
    for (int round = 0; round < 2; round++) {
        float numbers[COUNT];
        CUdeviceptr table = new_buffer(BYTES);
        fill_with_floats(job, table, numbers);
        CALL(cuTexRefSetAddress_v2, NULL, texture, table, BYTES);
        launch(job, (Launch){"add_from_texture", .arguments = {&job->data}});
        for (size_t i = 0; i < COUNT; i++)
            job->expected[i] += (Word)numbers[i];
    }
    CALL(cuCtxSynchronize, );
    CALL(cuTexRefSetAddress_v2, NULL, texture, 0, 0);
    CALL(cuModuleUnload, job->module);
    job->module = main_module;
}

static void texture_object(Job *job)
{
    CUtexObject textures[2] = {0};
    float numbers[COUNT];
    for (size_t round = 0; round < 2; round++) {
        CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_LINEAR};
        resource.res.linear.devPtr = new_buffer(BYTES);
        resource.res.linear.format = CU_AD_FORMAT_FLOAT;
        resource.res.linear.numChannels = 1;
        resource.res.linear.sizeInBytes = BYTES;
        fill_with_floats(job, resource.res.linear.devPtr, numbers);
        CALL(cuTexObjectCreate, &textures[round], &resource, &(CUDA_TEXTURE_DESC){0}, NULL);
        launch(job, (Launch){"look_up", .arguments = {&job->data, &textures[round]}});
        for (size_t i = 0; i < COUNT; i++)
            job->expected[i] = MIX(job->expected[i], (Word)numbers[i]);
    }
    CALL(cuCtxSynchronize, );
    CALL(cuTexObjectDestroy, textures[0]);
    CALL(cuTexObjectDestroy, textures[1]);
}

static void stream_ordered_memory(Job *job)
{
    CUstream stream = new_stream(0);
    CUdeviceptr numbers = 0;
    Word key = next_random(job);
    CALL(cuMemAllocAsync, &numbers, BYTES, stream);
    produce(job, (Production){numbers, key, .stream = stream});
    combine(job, stream, numbers, produced(key));
    CALL(cuMemFreeAsync, numbers, stream);
}

static void reset(Job *job)
{
    variables(job);
    report_data(job);
    CALL(cuDevicePrimaryCtxReset_v2, 0);
    load_kernels(job);
    job->data = new_buffer(BYTES);
    CALL(cuMemcpyHtoD_v2, job->data, job->expected, BYTES);
    variables(job);
}

/* A kernel of the second module reads a variable of the first, and then one changes nothing. */
static void second_module(Job *job)
{
    Word key = next_random(job);
    CUdeviceptr numbers = new_buffer(BYTES), total = variable_named(job, "total");
    CUdeviceptr parts = new_buffer(COUNT / BLOCK * sizeof(Part));
    CALL(cuMemcpyHtoD_v2, total, &key, sizeof key);
    CALL(cuModuleLoadData, &job->module, wrapper.fatbin);
    for (size_t i = 0; i < COUNT / BLOCK; i++) {
        CUdeviceptr part[] = {job->data + i * BLOCK * sizeof(Word), numbers - sizeof(Word), total};
        CALL(cuMemcpyHtoD_v2, parts + i * sizeof part, part, sizeof part);
    }
    CALL(cuMemcpyHtoD_v2, variable_named(job, "parts"), &parts, sizeof parts);
    produce(job, (Production){numbers, .key = key});
    launch(job, (Launch){.kernel = "follow_pointers"});
    const Word *made = produced(key);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], made[i] + key);
    produce(job, (Production){numbers, .key = key});
    CALL(cuMemFree_v2, parts);
}

const Case memory_cases[] = {{"integers", integers, AS_DRIVER_APP},
                             {"unused-flag", unused_flag, AS_DRIVER_APP},
                             {"pointers", pointers, AS_DRIVER_APP},
                             {"variables", variables, AS_DRIVER_APP},
                             {"pinned", pinned, AS_DRIVER_APP},
                             {"memsets", memsets, AS_DRIVER_APP},
                             {"copies", copies, AS_DRIVER_APP},
                             {"floats", floats, AS_DRIVER_APP},
                             {"sparse", sparse, AS_DRIVER_APP},
                             {"huge", huge, AS_DRIVER_APP},
                             {"texture-reference", texture_reference, AS_DRIVER_APP},
                             {"texture-object", texture_object, AS_DRIVER_APP},
                             {"stream-ordered-memory", stream_ordered_memory, AS_DRIVER_APP},
                             {"second-module", second_module, AS_DRIVER_APP},
                             {"reset", reset, AS_RUNTIME},
                             {"library", pointers, AS_RUNTIME},
                             {"per-thread", pinned, AS_PER_THREAD_RUNTIME},
                             {"old-runtime", variables, AS_OLD_RUNTIME},
                             {"no-ptx", pointers, WITHOUT_PTX},
                             {0}};

static void managed(Job *job)
{
    CUdeviceptr numbers = 0;
    CALL(cuMemAllocManaged, &numbers, BYTES, CU_MEM_ATTACH_GLOBAL);
    CALL(cuCtxSynchronize, );
    Word *on_host = (Word *)(uintptr_t)numbers; // NOLINT(performance-no-int-to-ptr)
    combine(job, NULL, numbers, memcpy(on_host, produced(next_random(job)), BYTES));
}

static void mapped(Job *job)
{
    void *on_host = NULL;
    CUdeviceptr numbers = 0;
    CALL(cuMemHostAlloc, &on_host, BYTES, CU_MEMHOSTALLOC_DEVICEMAP);
    CALL(cuMemHostGetDevicePointer_v2, &numbers, on_host, 0);
    combine(job, NULL, numbers, memcpy(on_host, produced(next_random(job)), BYTES));
}

/* A kernel can reach any pinned memory by the host's own pointer. */
static void pinned_argument(Job *job)
{
    Word *numbers = memcpy(new_pinned(BYTES), produced(next_random(job)), BYTES);
    combine(job, NULL, (uintptr_t)numbers, numbers);
}

static void flag_in_table(Job *job)
{
    static CUdeviceptr table[BYTES];
    table[BYTES / 2] = new_mapped_flag();
    CALL(cuMemcpyHtoD_v2, new_buffer(sizeof table), table, sizeof table);
    integers(job);
}

static void flag_in_rows(Job *job)
{
    CUdeviceptr rows[2][2] = {{0}, {new_mapped_flag()}};
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = rows,
                          .srcPitch = sizeof *rows,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = new_buffer(sizeof rows),
                          .dstPitch = sizeof *rows,
                          .WidthInBytes = sizeof **rows,
                          .Height = 2};
    CALL(cuMemcpy2D_v2, &copy);
    integers(job);
}

/* The flag holds one word, so the kernel is told to write no more than that. */
static void flag_as_argument(Job *job)
{
    produce(job,
            (Production){new_mapped_flag(), .key = next_random(job), .extra_elements = 1U - COUNT});
    integers(job);
}

const Case unsupported_cases[] = {{"flag-in-table", flag_in_table, AS_DRIVER_APP},
                                  {"flag-in-rows", flag_in_rows, AS_DRIVER_APP},
                                  {"flag-as-argument", flag_as_argument, AS_DRIVER_APP},
                                  {"managed", managed, AS_DRIVER_APP},
                                  {"mapped", mapped, AS_DRIVER_APP},
                                  {"pinned-argument", pinned_argument, AS_DRIVER_APP},
                                  {0}};
