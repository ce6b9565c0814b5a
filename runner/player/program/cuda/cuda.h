/* This is shared by the files of the player's CUDA back end. */
#pragma once

#include "cuda_image/identity.h"
#include "cuda_image/image.h"
#include "player/program/back_end.h"
#include "player/program/cuda/checksum_kernel.h"
#include "recording/room.h"
#include "recording/table.h"

/* The functions here give CUDA's status, or this one if they have stopped the play themselves. */
enum { STOPPED = -1 };
#define STOP(cuda, ...) (play_stop((cuda)->play, __VA_ARGS__), STOPPED)

/* Calls the driver, and keeps the function's name in case it fails. */
#define CALL(cuda, name, ...)                                                                      \
    ((cuda)->last_call = #name,                                                                    \
     (cuda)->api.name ? (cuda)->api.name(__VA_ARGS__) : (stop_without_function(cuda), STOPPED))

typedef struct Cuda Cuda;

/* Operations are counted through, across all streams. */
typedef struct Stream {
    CUstream handle;
    uint64_t last_operation, ended_before;
    unsigned open_operations, without_event;
    bool is_released;
    struct Stream *next_unused;
} Stream;

typedef struct {
    const ProgramState *state;
    CudaImage *image; /* These two are NULL until it is needed, and after its release. */
    CUmodule handle;
    ObjectIds variables;
    bool has_texture_options;
} Module;

typedef struct {
    CUfunction handle; /* This is NULL until it is needed. */
    unsigned launches; /* This counts its launches since it last got a larger grid. */
    uint64_t most_threads;
} Kernel;

typedef struct {
    const BufferState *state;
    CUdeviceptr address;    /* This is 0 for a variable whose module has not been loaded. */
    CUdeviceptr allocation; /* This is set if the buffer is moved, and includes its guard zones. */
    EntryNumber made_at;
    bool is_doubtful;
} DeviceBuffer;

/* Bytes come from the device in pieces. Each is handed to `receive` once it is there. */
typedef struct Delivery {
    void (*receive)(Cuda *cuda, const struct Delivery *piece);
    void *target;
    uint64_t first, offset; /* These are where all the bytes begin in their buffer, and these. */
    unsigned char *bytes;
    size_t size;
} Delivery;

/* This is a command, or a piece of a large copy, that has not yet been seen to end. */
typedef struct {
    EntryNumber entry;
    uint64_t launch;
    Stream *stream;
    bool has_event;
    size_t staged_bytes;
    Delivery delivery;
} Operation;

typedef struct {
    LIST(Extent) extents;
    Translation translation;
} Pointers;

typedef struct {
    ObjectId context;
    CUtexObject handle;
} TextureObject;

enum { MOST_OPERATIONS = 512, MOST_IDLE_PAGES = 16, PIECE_OF_COPY_BYTES = 4 << 20 };

struct Cuda {
    Play *play;
    CudaDriver api;
    const char *last_call, *build_log;
    char failure[192]; /* This reads like "cuMemCreate failed with CUDA_ERROR_OUT_OF_MEMORY (2)". */
    char load_log[16 << 10];
    CUdevice device;
    CudaIdentity identity;
    bool is_recorded_model, is_recorded_device;
    bool moves_buffers, uses_ptx, optimises;
    Room *parameters;

    ByteRanges addresses;       /* The recorded buffers lie in these ranges. */
    CUresult recorded_fault;    /* This is the first sticky error that the app got, or 0. */
    EntryNumber last_good_wait; /* It came before that error. */

    /* These hold Stream *, Module *, Kernel, DeviceBuffer, and the Bytes of a read. */
    Table *streams, *modules, *kernels, *buffers, *reads;
    LIST(TextureObject) texture_objects;
    Pointers recorded, actual; /* The first leads to the second, and the second back. */
    uint64_t buffer_bytes;
    size_t guard_bytes;
    bool has_unchecked_launch;

    size_t page_bytes;
    Table *entered_pages; /* This is the set of pages inside which some buffer begins. */
    Table *page_users;    /* This has each mapped page that buffers may share. */
    CUdeviceptr idle_pages[MOST_IDLE_PAGES]; /* These have no user, and the oldest comes first. */
    size_t idle_page_count;

    Stream own_stream, *unused_streams;
    EntryNumber last_command;
    Operation operations[MOST_OPERATIONS]; /* This is a ring, and each place has its event. */
    CUevent events[MOST_OPERATIONS];
    uint64_t first_operation, next_operation;
    unsigned slow_operations_left; /* After a slow one, so many more each get an event. */
    unsigned char *staging;        /* This pinned memory is a ring too. */
    size_t staging_end, staged_bytes, bytes_being_staged;

    struct Summer *summer;
};

static inline void *device_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* back_end.c */
void stop_without_function(Cuda *cuda);
const char *cuda_failure_text(Cuda *cuda, CUresult status);

/* device.c loads the driver, reserves the recorded addresses and makes the context. */
CUresult start_driver(Cuda *cuda);
CUresult apply_context_setting(Cuda *cuda, Setting setting);

/* addresses.c */
CUresult note_addresses(Cuda *cuda, const EntryFields *buffer);
bool addresses_look_free(const Cuda *cuda);
/* Reserves all of them or none. */
CUresult reserve_addresses(Cuda *cuda, bool *are_reserved);

/* mappings.c gives memory to a buffer at its recorded address. */
void note_start_of_buffer(Cuda *cuda, uint64_t address);
CUresult map_buffer(Cuda *cuda, const BufferState *buffer);
CUresult unmap_buffer(Cuda *cuda, const BufferState *buffer);

/* pointers.c */
void add_recorded_extent(Cuda *cuda, const BufferState *buffer);
void place_buffer(Cuda *cuda, DeviceBuffer *buffer, CUdeviceptr address);
void remove_extents(Cuda *cuda, const DeviceBuffer *buffer);
/* `offset` is that of the bytes in their buffer, or among the parameters. */
CUresult pointers_to_device(Cuda *cuda, unsigned char *bytes, size_t size, uint64_t offset);
void pointers_from_device(const Translation *translation, unsigned char *bytes, size_t size,
                          uint64_t offset);

/* buffers.c */
CUresult add_buffer(Cuda *cuda, const Entry *entry);
CUresult put_part(Cuda *cuda, const Entry *entry);
CUresult remove_buffer(Cuda *cuda, ObjectId id);
/* Gives where the player has a buffer of the state, and loads a variable's module. */
CUresult buffer_address(Cuda *cuda, ObjectId id, CUdeviceptr *address);

/* guard_zones.c checks one buffer, or with 0 all of them. */
CUresult check_zones(Cuda *cuda, ObjectId id);

/* modules.c */
CUresult add_module(Cuda *cuda, const Entry *entry);
CUresult loaded_module(Cuda *cuda, ObjectId id, Module **module);
CUresult remove_module(Cuda *cuda, ObjectId id);
CUresult add_variable(Cuda *cuda, DeviceBuffer *variable);
KernelHabits kernel_habits(Play *play, const KernelState *kernel);

/* launches.c */
CUresult add_kernel(Cuda *cuda, const Entry *entry);
CUresult apply_setting(Cuda *cuda, const Entry *entry);
CUresult launch_kernel(Cuda *cuda, const Entry *entry, Stream *stream);

/* textures.c */
CUresult bind_texture(Cuda *cuda, const Entry *entry);
CUresult remove_texture_objects(Cuda *cuda, ObjectId context);

/* commands.c */
CUresult issue_command(Cuda *cuda, const Entry *entry);
CUresult wait_as_recorded(Cuda *cuda, const Entry *entry);
void drop_read(Cuda *cuda, EntryNumber read);

/* copies.c moves bytes through the pinned memory, and waits only for room in that. */
CUresult send_plain(Cuda *cuda, Stream *stream, CUdeviceptr address, Bytes bytes);
/* These take the address of a buffer's start, or of whatever `range` is counted from. */
CUresult send_translated(Cuda *cuda, Stream *stream, CUdeviceptr start, uint64_t offset,
                         Bytes bytes);
CUresult send_data(Cuda *cuda, Stream *stream, CUdeviceptr start, const Entry *entry);
CUresult fetch(Cuda *cuda, Stream *stream, CUdeviceptr start, ByteRange range, Delivery delivery);
void receive_plain(Cuda *cuda, const Delivery *piece);
void receive_translated(Cuda *cuda, const Delivery *piece);

/* operations.c follows them until they end, and bounds their number and their memory. */
CUresult stream_of(Cuda *cuda, ObjectId queue, Stream **stream);
void remove_stream(Cuda *cuda, ObjectId queue);
/* Waits until another fits, and gives it `size` bytes of pinned memory. `bytes` may be NULL. */
CUresult begin_operation(Cuda *cuda, size_t size, unsigned char **bytes);
CUresult add_operation(Cuda *cuda, Stream *stream, bool needs_event, Delivery delivery);
Operation *operation_at(Cuda *cuda, uint64_t number);
/* Finds the last operation of a command, unless that has been seen to end. */
bool find_operation(Cuda *cuda, EntryNumber command, uint64_t *number);
CUresult await_command(Cuda *cuda, EntryNumber command);
CUresult await_stream(Cuda *cuda, const Stream *stream);
CUresult await_all(Cuda *cuda);

/* checksums.c gives one for each buffer. With one buffer, `page_sums` may ask for its pages'. */
CUresult take_checksums(Cuda *cuda, ObjectIds buffers, uint64_t *sums, uint64_t *page_sums);

/* summer.c has the kernel compute them, if it can be used. The request points to the host's memory,
 * except for the buffers' contents. */
CUresult sum_on_device(Cuda *cuda, const ChecksumRequest *request, bool *is_done);

/* lacks.c says what the device lacks, if that explains why a call failed, and otherwise gives NULL.
 * `entry` is NULL for a call that is not the recording's. */
const char *device_lack(Cuda *cuda, const Entry *entry, CUresult status, bool *exceeds_limit);
