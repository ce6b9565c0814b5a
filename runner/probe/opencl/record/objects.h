/* Follows the app's objects by their handles. Call these functions only with the session's lock. */
#pragma once

#include "base/answer.h"
#include "probe/opencl/record/session.h"
#include "probe/snapshot.h"

#include <pthread.h>

typedef enum {
    OBJECT_LEFT_OUT, /* This is one that a recording cannot hold, or whose creation failed. */
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_BUFFER,
    OBJECT_EVENT
} ObjectKind;

typedef struct Object Object;

typedef struct {
    cl_device_id device;
    bool is_at_least_1_2; /* An older driver lacks functions, and the loader would crash on them. */
    Answer has_prompt_callbacks;
    Queue own_queue; /* The probe reads buffers on this, so that it waits for none of the app's. */
} ContextPart;

typedef struct {
    bool is_out_of_order;
    EntryNumber accepted;      /* This is the latest command that the driver is known to have. */
    EntryNumber barrier;       /* This is the latest barrier of a queue that is out of order. */
    EntryNumber ended_through; /* The app knows that all commands up to this one have ended. */
    /* Threads take turns to enqueue. `turn` is 0 while none is doing so. */
    uint64_t turn;
    pthread_t thread;
    Object *next_queue;
} QueuePart;

typedef struct {
    char *source;
    bool is_binary_sent; /* This holds for the latest build. */
    bool is_part;        /* A compilation or link before the window has used it. */
} ProgramPart;

typedef enum { HOLDS_NOTHING, HOLDS_VALUE, HOLDS_BUFFER, HOLDS_LOCAL } Holding;
typedef enum { TAKES_UNKNOWN, TAKES_VALUE, TAKES_BUFFER, TAKES_LOCAL } Taking;

typedef struct {
    Holding holds;
    Taking takes; /* This is what the kernel declares, which is found out only where it matters. */
    Object *buffer;
    size_t size;
    void *value;
} Argument;

typedef struct {
    Argument *arguments;
    cl_uint count;
} KernelPart;

typedef struct Mapping {
    struct Mapping *next;
    void *address;
    size_t offset, size;
    bool writes;
    EntryNumber entry;  /* This is 0 for a map from before the window. */
    uint64_t uses_then; /* This is the buffer's count of uses when it was mapped. */
} Mapping;

typedef struct {
    size_t size;
    cl_mem_flags flags;
    bool is_untouched; /* It still holds what the driver left in it. */
    uint64_t uses;
    Mapping *mappings;
    /* The rest is for CL_MEM_USE_HOST_PTR. The snapshot is of a part that must not change now. */
    const char *host;
    Snapshot snapshot;
    bool is_written; /* A command has changed it on the device. */
    Object *next_with_host;
} BufferPart;

/* The event's parent is its queue. */
typedef struct {
    EntryNumber command, barrier;
    bool has_ended;
} EventPart;

/* An object lives while the app has a reference to it or another object holds it. */
struct Object {
    ObjectKind kind;
    ObjectId id; /* This is 0 until the object is in the recording. */
    uint32_t app_references, holders;
    void *handle;
    Object *parent, *next_in_bucket, *older, *newer;
    EntryNumber latest_entry;
    struct Definition *definitions;
    union {
        ContextPart context;
        QueuePart queue;
        ProgramPart program;
        KernelPart kernel;
        BufferPart buffer;
        EventPart event;
    };
};

/* objects.c */
extern Object *oldest_object, *newest_queue;
#define FOR_EACH_OBJECT(object) for (Object *object = oldest_object; object; object = object->newer)
/* The queues have a list of their own, since an app may leak an event with each launch. */
#define FOR_EACH_QUEUE(each) for (Object *each = newest_queue; each; each = each->queue.next_queue)

/* The object has one reference of the app's, and holds its parent. It is NULL without memory. */
Object *object_new(ObjectKind kind, Object *parent);
/* Whatever had this handle before has been freed by the driver. */
void object_set_handle(Object *object, void *handle);
/* Gives NULL unless the handle is that of such an object. */
Object *object_of(const void *handle, ObjectKind kind);
/* These accept NULL. The first returns its argument. */
Object *object_hold(Object *object);
void object_let_go(Object *object);
/* Call this when the driver has answered the call that was to make `object`, which is NULL if that
 * call could not be put into an entry. */
void object_made(Object *object, void *handle, cl_int status, const char *function);
/* This does the same, but takes the lock itself. It returns `handle`. */
void *creation_returned(Object *object, void *handle, const cl_int *status, const char *function);
/* Notes a handle that is left out, so that it is not mistaken for a number. */
void object_left_out(void *handle);
bool was_buffer_lately(const void *handle);
void forget_objects(void);

/* definitions.c. A definition is an entry that makes an object or builds it. Before the window it
 * is kept with the object, and is sent only if that still lives when the window begins. */
typedef struct {
    Object *const *objects;
    size_t count;
} Parts;

/* This sets the entry's object and parent, and its list from `parts`. */
void define(Object *object, Outgoing entry, Parts parts);
void send_definitions(Object *object);
size_t count_definitions(const Object *object);
/* Drops those from the place `first` up to, but not including, the place `end`. */
void drop_definitions(Object *object, size_t first, size_t end);

/* Each of these frees what only its kind of object has. */
void close_own_queue(Object *context);
void kernel_clear(Object *kernel);
void buffer_clear(Object *buffer);

/* kernels.c and programs.c have these for the start of a window. */
void send_arguments(Object *kernel);
void let_go_of_saved_programs(void);
void forget_saved_programs(void);
