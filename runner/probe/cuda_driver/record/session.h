/* This folder records the app's CUDA calls as probe/cuda_entry.h says. Unless its header says
 * otherwise, a function here needs the session's lock.
 *
 * Objects are followed from their creation, but each is sent only when an entry needs it. So before
 * a window, and in a run that is only forced, the same code runs and sends nothing. */
#pragma once

#include "probe/cuda_driver/forcing/hook.h"
#include "probe/cuda_driver/record/handlers.h"
#include "probe/session.h"

/* These five are called without the lock. The first gives false if no recording is wanted. */
bool recording_attach(void);
/* Makes the app's call, with whatever is forced around it. */
CUresult call_with_work(const DriverCall *call, Work *work);
/* NULL stands for a context. */
void announce_destruction(CUstream stream);
/* Each makes the app's call, and calls `note` with the lock. */
CUresult after_success(const DriverCall *call, void (*note)(const DriverCall *call));
/* This is for a call that frees a handle, which another thread may get as soon as it is free. */
CUresult before_call(const DriverCall *call, void (*note)(const DriverCall *call));

/* These begin the definition of a handler, whose body is the `note`. */
#define AFTER_SUCCESS(name) NOTING_HANDLER(name, after_success)
#define BEFORE_CALL(name) NOTING_HANDLER(name, before_call)
#define NOTING_HANDLER(name, order)                                                                \
    static void note_##name(const DriverCall *call);                                               \
    CUresult name(DriverCall *call)                                                                \
    {                                                                                              \
        return order(call, note_##name);                                                           \
    }                                                                                              \
    static void note_##name(const DriverCall *call)

/* Gives what a call has put where its first argument points. */
#define RESULT_OF(call, Type) (*(Type *)(call)->words[0].pointer)

/* Notes the failure of a call that has no entry. */
void note_failure(const DriverCall *call, CUresult status);
/* Makes the recording incomplete. With NULL, the call names an object that we do not know. */
void note_lacking(const DriverCall *call, const char *feature);
/* This does the same for a constant, but only the first time. `call` may be NULL. */
void name_feature(const DriverCall *call, const char *feature);

/* Each makes the recording incomplete if it gives NULL. The first gives zeros. */
void *new_memory(size_t size);
void *copy_of(const void *bytes, size_t size);
/* Adds a zeroed item to a LIST on the heap, and gives its address. */
#define HEAP_LIST_ADD(list)                                                                        \
    (make_room(&(list)->items, (list)->count, &(list)->capacity,                                   \
               sizeof(__typeof__(*(list)->items)))                                                 \
         ? &(list)->items[(list)->count++]                                                         \
         : NULL)
bool make_room(void *items, size_t count, size_t *capacity, size_t item_size);

/* Sends an entry that makes an object, and gives the object or 0. */
ObjectId send_new_object(Outgoing entry);
/* Does nothing for an object that was never sent. */
void send_release(ObjectId *id);
