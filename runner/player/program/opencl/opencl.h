/* This is shared by the files of the player's OpenCL back end. */
#pragma once

#include "base/answer.h"
#include "player/program/back_end.h"
#include "probe/opencl/probe.h"
#include "recording/table.h"

/* clang-format off */
#define PLAYER_FUNCTIONS(X)                                                                        \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                  \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue)        \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram)                    \
    X(clCompileProgram) X(clLinkProgram) X(clGetProgramBuildInfo) X(clReleaseProgram)              \
    X(clCreateKernel) X(clSetKernelArg) X(clGetKernelInfo) X(clGetKernelArgInfo)                   \
    X(clGetKernelWorkGroupInfo) X(clReleaseKernel) X(clCreateBuffer) X(clCreateSubBuffer)          \
    X(clReleaseMemObject) X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueFillBuffer)    \
    X(clEnqueueCopyBuffer) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)                        \
    X(clEnqueueNDRangeKernel) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)       \
    X(clWaitForEvents) X(clGetEventInfo) X(clReleaseEvent) X(clFlush) X(clFinish)
/* clang-format on */

#define DECLARE_FUNCTION(name) __typeof__(name) *name;
typedef struct {
    PLAYER_FUNCTIONS(DECLARE_FUNCTION)
} Api;

/* Calls the driver, and keeps the function's name in case it fails. */
#define CALL(cl, name, ...) ((cl)->last_call = #name, (cl)->api.name(__VA_ARGS__))

/* The functions here give OpenCL's status, or this one if they have stopped the play themselves. */
enum { STOPPED = 1 };
#define STOP(cl, ...) (play_stop((cl)->play, __VA_ARGS__), STOPPED)

typedef struct {
    cl_platform_id platform_id;
    cl_device_id id;
    const char *platform, *name, *vendor, *extensions;
    bool is_recorded_one; /* The device and the driver's versions are all as in the recording. */
    bool is_other_model;  /* The recording names another platform or device. */
    /* Both are false if the recording names no platform. */
    bool is_recorded_platform, is_other_platform;
    bool is_before_1_2;
    cl_command_queue_properties queue_properties;
    cl_ulong most_buffer_bytes, memory_bytes, local_memory_bytes;
    size_t alignment, most_group_sizes[3];
} Device;

/* One structure serves all objects. `type` is that of the entry which made it, and says which of
 * the later fields are used. All programs have ENTRY_SOURCE. */
typedef struct Object {
    ObjectId id;
    EntryType type;
    void *handle;           /* This is NULL for a buffer or a program that is made when needed. */
    struct Object *context; /* It outlives all objects that belong to it. */

    Device device;
    unsigned users;
    bool is_released;
    cl_command_queue own_queue; /* The player's own transfers go here. */

    bool is_out_of_order;

    bool is_rebuilt; /* The program is built from source, and not from its binary. */

    unsigned launches; /* This counts a kernel's launches since it last got a larger range. */
    uint64_t most_items;
    bool fits_local_memory;
    size_t most_group_items; /* This is 0 until the driver has been asked. */
    /* Some drivers take larger work-groups than they state. This is the largest that was taken. */
    uint64_t accepted_group_items;
    Answer ignores_group_shape;

    uint64_t size;
    cl_mem_flags flags;
    void *host_memory;
    cl_mem whole; /* With guard zones, `handle` is the part of this that begins at `guard_bytes`. */
    size_t guard_bytes;
    bool is_touched; /* Something may have been written to it. */
} Object;

/* This is a command that has an event, and has not yet been seen to end. */
typedef struct {
    EntryNumber entry;
    uint64_t launch;
    cl_command_queue queue;
    bool is_out_of_order;
    cl_event event;    /* This is NULL once it has ended. */
    unsigned commands; /* It stands for so many, since those before it may have no event. */
    void *memory;      /* This is freed at its end. */
    size_t memory_bytes;
} Pending;

/* This is a read whose bytes are still wanted, or a map that has not been unmapped. */
typedef struct {
    EntryNumber entry;
    ObjectId buffer;
    bool is_map;
    void *memory;
    size_t size;
} Transfer;

/* This copy of a program is built so that the driver tells its argument types. */
typedef struct {
    const ProgramState *state;
    cl_program program; /* This is NULL if it did not build. */
} DescribedCopy;

enum { MOST_PENDING = 256 };

typedef struct {
    Play *play;
    Api api;
    const char *last_call, *build_log;
    char failure[192];     /* This reads like "clFinish failed with CL_OUT_OF_RESOURCES (-5)". */
    ObjectId last_context; /* This is the newest, which has that device. */
    Device last_device;
    Table *objects; /* Each value is a pointer to an Object. */
    LIST(Object *) buffers;
    LIST(Transfer) transfers;
    LIST(DescribedCopy) described_copies;
    uint64_t buffer_bytes;
    bool exceeds_limit;        /* The call that stops the play asks for more than the device has. */
    EntryNumber checked_entry; /* All guard zones were whole after this entry. */
    const Object *refused_buffer; /* This is set if the last buffer could not be made. */

    Pending pending[MOST_PENDING]; /* This is a ring, with the oldest at `first_pending`. */
    size_t first_pending, pending_count, pending_bytes;
    unsigned pending_commands, commands_without_event;
    unsigned slow_commands_left; /* After a slow command, so many more each get an event. */
    Object *busy_queue;          /* The last command went here, and may not have ended. */
} BackEnd;

/* objects.c keeps the recording's objects by their numbers. */
Object *object_add(BackEnd *cl, ObjectId id, EntryType type, Object *context, void *handle);
Object *object_find(BackEnd *cl, ObjectId id, EntryType type);
/* Stops the play if there is no such object. */
cl_int object_get(BackEnd *cl, ObjectId id, EntryType type, Object **object);
cl_int release_object(BackEnd *cl, const Entry *entry);

/* contexts.c */
cl_int make_context(BackEnd *cl, const Entry *entry);
cl_int make_queue(BackEnd *cl, const Entry *entry);
/* Stops the play if the device is too old for a function of OpenCL 1.2. */
cl_int need_version_1_2(BackEnd *cl, const Object *context, const char *function);

/* programs.c */
bool is_about_program(EntryType type);
cl_int make_program(BackEnd *cl, const Entry *entry);
cl_int build_program(BackEnd *cl, const Entry *entry);
cl_int link_program(BackEnd *cl, const Entry *entry);
/* Makes a program that was put off, because its binary is for another driver. */
cl_int realise_program(BackEnd *cl, Object *program);
/* Builds a new program from the source behind `state`, with `more_options` added. */
cl_int rebuild_program(BackEnd *cl, const Object *context, const ProgramState *state,
                       const char *more_options, cl_program *program);

/* build_options.c gives the options for this device, and writes the files that they need. */
cl_int options_for_device(BackEnd *cl, Arena *arena, const Device *device,
                          const ProgramState *program, const char **options);

/* kernels.c */
cl_int make_kernel(BackEnd *cl, const Entry *entry);
cl_int set_argument(BackEnd *cl, const Entry *entry);
/* Checks that the device can make the launch, and says whether it may take long. */
cl_int prepare_launch(BackEnd *cl, const Entry *entry, Object **kernel, bool *may_be_slow);
const char *argument_lines(Play *play, Arena *arena, const KernelState *state);

/* Says whether the work-groups of a launch are larger than the device allows for its kernel. */
bool exceeds_group_limits(BackEnd *cl, Object *kernel, const WorkRange *range);
bool has_unequal_groups(const WorkRange *range);
/* Says whether the driver should choose the work-groups, because the recorded ones are another
 * device's and the kernel cannot tell the difference. */
bool leaves_groups_to_driver(BackEnd *cl, Object *kernel, const Entry *entry);

/* buffers.c */
cl_int make_buffer(BackEnd *cl, const Entry *entry);
cl_int set_contents(BackEnd *cl, const Entry *entry);
/* Gives a buffer that has its handle. */
cl_int buffer_get(BackEnd *cl, ObjectId id, Object **buffer);
cl_int read_range(BackEnd *cl, ObjectId id, ByteRange range, void *target);
cl_int write_range(BackEnd *cl, ObjectId id, ByteRange range, const void *source);
cl_int check_guard_zones(BackEnd *cl, const Object *buffer);

/* commands.c */
cl_int enqueue_command(BackEnd *cl, const Entry *entry);
Transfer *transfer_of(BackEnd *cl, EntryNumber entry);
void transfer_remove(BackEnd *cl, Transfer *transfer);

/* pending.c follows the commands until they end, and bounds their number and their memory. */
Pending *pending_of(BackEnd *cl, EntryNumber entry);
/* Waits as much as is needed before this queue takes another command. */
cl_int make_room(BackEnd *cl, Object *queue);
bool wants_event(const BackEnd *cl, const Object *queue, const Entry *entry);
/* `event` may be NULL if `memory` is. */
void add_pending(BackEnd *cl, Object *queue, const Entry *entry, cl_event event, void *memory);
cl_int wait_for_command(BackEnd *cl, EntryNumber entry);
/* Waits for those of the queue's commands that have events. */
cl_int wait_for_events(BackEnd *cl, const Object *queue);
cl_int finish_queue(BackEnd *cl, const Object *queue);
cl_int finish_all(BackEnd *cl);
cl_int repeat_wait(BackEnd *cl, const Entry *entry);

/* lacks.c says what the device lacks, if that explains why a call failed, and otherwise gives
 * NULL. `entry` is NULL for a call that is not the recording's. */
const char *lack_behind(BackEnd *cl, const Entry *entry, cl_int status);
