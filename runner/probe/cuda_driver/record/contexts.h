/* Follows contexts, and the handles that live in them. */
#pragma once

#include "probe/cuda_driver/record/session.h"

/* The last place is that of the cache's configuration. */
enum { SETTING_PLACES = 32, CACHE_PLACE = SETTING_PLACES - 1 };

typedef struct {
    uint64_t values[SETTING_PLACES];
    uint32_t given, unsent; /* These have a bit for each place. */
} Settings;

void change_setting(Settings *settings, const DriverCall *call, int index, uint64_t value);
void send_settings(Settings *settings, ObjectId object);

typedef struct Context {
    struct Context *next;
    CUcontext handle;
    CUdevice device;
    ObjectId id;
    unsigned capability;
    bool is_created; /* Otherwise it is its device's primary context. */
    bool is_broken;  /* It has had a sticky error, and nothing more of it is recorded. */
    Settings settings;
    CUstream own_stream; /* The probe reads buffers in this, so that it waits for no kernel. */
} Context;

extern Context *contexts;

/* This needs no lock. */
bool has_driver_ended(void);
/* Each gives NULL if there is no such context, or it is broken. */
Context *calling_context(void);
Context *known_context(CUcontext handle);
/* Sends the context if that has not been done. It must be called only in the window. */
ObjectId context_id(Context *context);

/* The probe's own work with the driver needs the right context, and must not spoil a capture. */
typedef struct {
    bool is_pushed, is_relaxed;
    CUstreamCaptureMode mode;
} OwnWork;

OwnWork own_work_begin(const Context *context);
void own_work_end(OwnWork *work);
#define SCOPED_OWN_WORK(context) CLEANUP(own_work_end) OwnWork own_work = own_work_begin(context)

/* handles.c */
typedef enum {
    HANDLE_MODULE,
    HANDLE_KERNEL,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_TEXTURE
} HandleKind;

typedef struct Handle {
    HandleKind kind;
    const void *value;
    void *object;
    /* The handle ends with either of these. Each may be NULL. */
    Context *context;
    const void *module;
    void (*free_object)(void *object); /* This is NULL if the object has another owner. */
    struct Handle *next_in_bucket, *older, *newer;
} Handle;

extern Handle *oldest_handle;

/* This replaces any earlier meaning of the value. Without memory, it frees the object. */
Handle *handle_add(Handle handle);
Handle *handle_find(HandleKind kind, const void *value);
/* Gives the object, or NULL. */
void *handle_object(HandleKind kind, const void *value);
/* This accepts NULL. */
void handle_drop(Handle *handle);
void drop_handles_of(const void *context_or_module);
