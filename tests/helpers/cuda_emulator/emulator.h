/* The parts of the emulator share this. One lock guards all of it. */
#pragma once

#include "api/calls.h"
#include "api/types.h"
#include "module/module.h"
#include "settings_file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(needs, name, suffix, version, ...) CUresult on_##name##suffix(__VA_ARGS__);
#define DECLARE_STREAM_CALL(per_thread, ...) DECLARE(__VA_ARGS__)
FOR_ALL_CALLS(DECLARE, DECLARE_STREAM_CALL)

#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return CUDA_ERROR_##error;                                                             \
    } while (0)
#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult tried = (call);                                                                   \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)
#define UNUSED __attribute__((unused))
#define IS(setting, value) (!strcmp(settings.setting, value))
#define POINTER(address) ((void *)(uintptr_t)(address)) // NOLINT(performance-no-int-to-ptr)
#define ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))

enum { PAGE = 2 << 20, CHUNK = 32 << 20, MOST_DEVICES = 8, PARAMETER_ROOM = 4096 };

typedef struct {
    uint64_t version, devices, capability, megabytes, leftover, padding, steady;
    const char *name, *schedule, *order, *hint, *miscompiled, *cured_by, *trace, *tool, *findings;
    const char *counter;
} Settings;

extern Settings settings;
extern pthread_mutex_t lock;
extern bool is_initialised;
extern _Atomic bool is_shut_down;
extern _Thread_local bool is_per_thread_call, is_in_host_function;

/* spans.c */
typedef struct {
    uint64_t address, size;
    void *data;
} Span;

/* They are sorted, and do not overlap. A change makes pointers into the list stale. */
typedef struct {
    Span *items;
    size_t count, room;
} Spans;

void spans_add(Spans *spans, Span span);
void spans_remove(Spans *spans, const Span *span);
/* Gives the first span that ends after the address, or NULL. */
Span *spans_from(const Spans *spans, uint64_t address);
Span *spans_find(const Spans *spans, uint64_t address);
bool spans_overlap(const Spans *spans, uint64_t address, uint64_t size);
/* Gives the lowest free address in `within`, or 0. Each span counts as `padding` longer. */
uint64_t spans_gap(const Spans *spans, Span within, uint64_t size, uint64_t unit, uint64_t padding);

/* objects.c */
typedef enum {
    CONTEXT,
    STREAM,
    EVENT,
    MODULE,
    LIBRARY,
    FUNCTION,
    KERNEL,
    TEXTURE,
    GRAPH,
    EXECUTABLE,
    NODE,
    PHYSICAL
} Kind;

typedef struct {
    Kind kind;
    struct Context *context;
    void *owner; /* An object ends with its owner. */
    void (*end)(void *object);
} Object;

void *new_object(size_t size, Object header);
bool object_is(const void *handle, Kind kind);
void end_object(void *handle);
void end_objects_of(const void *owner);
/* Gives the next such object after `previous`, which may be NULL. */
void *next_object(const void *previous, Kind kind);

/* devices.c and contexts.c */
typedef struct Context {
    Object object;
    CUdevice device;
    unsigned flags, retained;
    bool is_active;
    CUresult error; /* It is sticky. */
    size_t limits[CU_LIMIT_MAX];
} Context;

bool is_device(CUdevice device);
Context *current_context(void);

/* addresses.c */
typedef struct {
    unsigned char *bytes;
    unsigned char
        *is_touched; /* It has a byte for each BLOCK. Others are zeros, and cost nothing. */
    uint64_t size;
    unsigned references;
} Backing;

typedef enum { FOR_BUFFERS, FOR_LARGE_BUFFER, FOR_VARIABLES, FOR_APP, FOR_HOST } Use;

typedef struct {
    Use use;
    Backing *backing; /* It is NULL for the host's memory. */
    unsigned access;
    Context *context;
} Mapping;

enum { BLOCK = 1 << 16 };
extern Spans mappings;
extern uint64_t bytes_in_use;
void remember_address_space(void);
uint64_t reserve_pages(uint64_t size);
void release_pages(uint64_t address);
Backing *new_backing(uint64_t size);
void release_backing(Backing *backing);
void map(uint64_t address, uint64_t size, Mapping mapping);
void unmap(uint64_t address);
/* Gives the bytes at a device address, and lowers `size` to as many as follow in one piece. Gives
 * NULL if they are not mapped for that access. */
unsigned char *reach(uint64_t address, uint64_t *size, Access access);
bool is_untouched(uint64_t address);

/* memory.c */
typedef enum { IN_DEVICE, IN_VARIABLE, IN_MAPPING, IN_MANAGED, IN_PINNED, IN_REGISTERED } Place;

typedef struct {
    Place place;
    Context *context;
    unsigned char *is_written; /* The sanitizer's initcheck has a byte for each byte. */
} Allocation;

extern Spans allocations;
void add_allocation(uint64_t address, uint64_t size, Place place);
uint64_t allocate_variable(size_t size, size_t alignment);
void free_allocation(uint64_t address);
void free_memory_of(const Context *context);
bool is_accessible(uint64_t address, uint64_t size);

/* images.c, modules.c and textures.c */
typedef struct {
    const ModuleCode *code;
    bool is_from_ptx, is_unoptimised;
} Program;

typedef struct {
    unsigned count;
    const CUjit_option *names;
    void **values;
} JitOptions;

typedef struct Module {
    Object object;
    Program program;
    uint64_t addresses[]; /* There is one for each variable, and a CUtexref for each texture. */
} Module;

typedef struct Function {
    Object object; /* A function's owner is its module, and a kernel's is its library. */
    const KernelCode *code;
    int attributes[CU_FUNC_ATTRIBUTE_MAX];
    Dimensions block; /* The old way to launch keeps all the rest in the function. */
    unsigned shared_size, parameters_size;
    unsigned char parameters[PARAMETER_ROOM];
} Function;

typedef struct Texture {
    Object object;
    uint64_t address, size;
} Texture;

CUresult load_program(const void *image, JitOptions options, Program *program);
CUresult load_program_file(const char *path, JitOptions options, Program *program);
Module *new_module(Program program, void *owner);
CUresult find_function(Function **function, Object header, Program program, const char *name);
CUresult parameter_info(const Function *function, size_t index, size_t *offset, size_t *size);
CUresult get_attribute(const Function *function, CUfunction_attribute attribute, int *value);
CUresult set_attribute(Function *function, CUfunction_attribute attribute, int value);
/* Gives the address of a module's variable from one in its host code, or else the same address. */
uint64_t device_address(const Module *module, const volatile void *pointer);
const Texture *texture_object(uint64_t handle);
/* builtin.c */
const ModuleCode *builtin_module(const char *ptx);

/* schedule.c */
typedef struct {
    Function *function;
    Dimensions grid, block;
    unsigned shared_size;
    Texture textures[MOST_TEXTURES]; /* These are the references as they were bound. */
    unsigned char parameters[PARAMETER_ROOM];
} Launch;

typedef struct {
    CUgraphNodeType type;
    union {
        Launch launch;
        CUDA_MEMCPY3D copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        CUDA_HOST_NODE_PARAMS host;
    };
    void *staged; /* This is freed at the end. */
    bool runs_after_error;
} Work;

typedef struct {
    Context *context;
    uint64_t stream; /* Streams are numbered from 1. */
    bool is_legacy, is_blocking, follows_all;
    uint64_t follows; /* This is the number of one more operation to wait for. */
} Order;

uint64_t now(void);
/* Gives the operation's number. */
uint64_t submit(Order order, const Work *work);
/* These concern all that an operation with this order would wait for. */
CUresult wait_for(Order order);
CUresult query(Order order);
CUresult wait_for_context(Context *context);

/* streams.c and capture.c */
enum { MOST_DEPENDENCIES = 16 };

typedef struct {
    struct Node *items[MOST_DEPENDENCIES];
    size_t count;
} Nodes;

typedef struct Stream {
    Object object;
    Order order;
    unsigned flags;
    uint64_t last;
    pthread_t thread; /* This is set for a thread's default stream. */
    struct Graph *capture;
    Nodes captured; /* The next node follows these. */
} Stream;

typedef struct Event {
    Object object;
    unsigned flags;
    uint64_t marker, time;
    struct Graph *capture;
    Nodes captured;
} Event;

CUresult find_stream(CUstream handle, Stream **stream);
CUresult enqueue(CUstream handle, const Work *work);
CUresult capture_work(Stream *stream, const Work *work);
CUresult capture_wait(Stream *stream, const Event *event);
/* Each of these spoils the captures that forbid what its name says. */
CUresult check_unsafe_call(void);
CUresult check_context_wait(const Context *context);
CUresult check_legacy_stream(const Context *context);
CUresult spoil_capture(struct Graph *graph, CUresult error);

/* graphs.c */
typedef struct Node {
    Object object;
    Work work;
    Nodes follows;
    struct Node *next, *original;
    void *pointers[MOST_PARAMETERS];
} Node;

typedef struct Graph {
    Object object;
    Node *first;
    Stream *origin; /* This and the rest matter during a capture. */
    CUstreamCaptureMode mode;
    pthread_t thread;
    bool is_spoilt;
} Graph;

Node *add_node(Graph *graph, Nodes follows, const Work *work);

/* order.c */
/* Gives 0 unless the order is to be shuffled. */
uint64_t new_shuffle(void);
/* Gives the things from 0 to `count` in the chosen order. */
uint64_t in_order(uint64_t turn, uint64_t count, uint64_t shuffle);

/* copies.c, launches.c and kernels.c */
CUresult check_copy(const CUDA_MEMCPY3D *copy);
CUresult check_fill(const CUDA_MEMSET_NODE_PARAMS *fill);
CUresult run_copy(const CUDA_MEMCPY3D *copy);
CUresult run_fill(const CUDA_MEMSET_NODE_PARAMS *fill);
CUresult describe_launch(const CUDA_KERNEL_NODE_PARAMS *given, Work *work);
/* If the kernel takes time, it is not run, `waited` is set, and it must be run again with that. */
CUresult run_kernel(const Launch *launch, uint64_t *waited);
/* Leaves out the rest of the running kernel's threads. */
_Noreturn void end_kernel(void);

/* sanitizer.c */
typedef struct {
    const char *kernel;
    const Thread *thread;
    uint64_t address, size;
    Access access;
    unsigned line;
} KernelAccess;

/* These give false if the sanitizer stops the kernel. */
bool sanitize_global(KernelAccess access);
bool sanitize_shared(KernelAccess access, bool is_inside);
void sanitize_barrier(void);
void sanitize_kernel_end(void);
void sanitize_call(const char *name, CUresult error);
void note_written(uint64_t address, uint64_t size);
