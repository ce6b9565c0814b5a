/* Reads the arguments of each way to copy. */
#include "probe/cuda_driver/record/commands.h"

static CUresult run_copy(DriverCall *call, Copy copy)
{
    return run_command(&(Command){.call = call}, describe_copy, &copy);
}

static Copy plain_copy(CUmemorytype to_type, Word to, CUmemorytype from_type, Word from, Word size)
{
    return (Copy){
        {to_type, .address = to.number}, {from_type, .address = from.number}, size.number, 1, 1};
}

static CUresult copy_bytes(DriverCall *call, CUmemorytype to, CUmemorytype from)
{
    return run_copy(call, plain_copy(to, call->words[0], from, call->words[1], call->words[2]));
}

CUresult copy_to_device(DriverCall *call)
{
    return copy_bytes(call, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST);
}

CUresult copy_to_host(DriverCall *call)
{
    return copy_bytes(call, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE);
}

CUresult copy_on_device(DriverCall *call)
{
    return copy_bytes(call, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE);
}

CUresult copy_by_address(DriverCall *call)
{
    return copy_bytes(call, CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED);
}

/* Without a stream, it comes after the earlier and before the later work of each context. */
static void describe_peer_copy(Command *command, void *copy)
{
    if (command->call->function->stream_argument == NO_STREAM) {
        for (const Stream *stream = streams; stream; stream = stream->next)
            if (stream->is_blocking)
                command_follow_stream(command, stream);
        command->work.is_blocking = command->may_return_early = true;
    }
    describe_copy(command, copy);
}

CUresult copy_to_peer(DriverCall *call)
{
    const Word *words = call->words;
    Copy copy =
        plain_copy(CU_MEMORYTYPE_DEVICE, words[0], CU_MEMORYTYPE_DEVICE, words[2], words[4]);
    return run_command(&(Command){.call = call}, describe_peer_copy, &copy);
}

#define END_OF(volume, end)                                                                        \
    (CopyEnd)                                                                                      \
    {                                                                                              \
        volume->end##MemoryType,                                                                   \
            (volume->end##MemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)volume->end##Host          \
                                                           : volume->end##Device) +                \
                (volume->end##Z * volume->end##Height + volume->end##Y) * volume->end##Pitch +     \
                volume->end##XInBytes,                                                             \
            volume->end##Pitch, volume->end##Pitch * volume->end##Height                           \
    }

/* The driver takes a pitch or a height of 0 for that of the copy itself. */
Copy copy_of_volume(const CUDA_MEMCPY3D *given)
{
    CUDA_MEMCPY3D whole = *given, *volume = &whole;
    whole.srcPitch = whole.srcPitch ? whole.srcPitch : whole.WidthInBytes;
    whole.dstPitch = whole.dstPitch ? whole.dstPitch : whole.WidthInBytes;
    whole.srcHeight = whole.srcHeight ? whole.srcHeight : whole.Height;
    whole.dstHeight = whole.dstHeight ? whole.dstHeight : whole.Height;
    return (Copy){END_OF(volume, dst), END_OF(volume, src), whole.WidthInBytes, whole.Height,
                  whole.Depth};
}

#define SAME_END(area, end)                                                                        \
    .end##XInBytes = area->end##XInBytes, .end##Y = area->end##Y,                                  \
    .end##MemoryType = area->end##MemoryType, .end##Host = area->end##Host,                        \
    .end##Device = area->end##Device, .end##Pitch = area->end##Pitch

CUresult copy_2d(DriverCall *call)
{
    const CUDA_MEMCPY2D *area = call->words[0].pointer;
    if (!area)
        return call_driver(call);
    CUDA_MEMCPY3D volume = {SAME_END(area, src), SAME_END(area, dst),
                            .WidthInBytes = area->WidthInBytes, .Height = area->Height, .Depth = 1};
    return run_copy(call, copy_of_volume(&volume));
}

/* A copy between peers has its contexts in the two reserved fields. */
CUresult copy_3d(DriverCall *call)
{
    const CUDA_MEMCPY3D *volume = call->words[0].pointer;
    if (!volume)
        return call_driver(call);
    Copy copy = copy_of_volume(volume);
    bool is_between_peers = volume->reserved0 != volume->reserved1;
    return run_command(&(Command){.call = call},
                       is_between_peers ? describe_peer_copy : describe_copy, &copy);
}
