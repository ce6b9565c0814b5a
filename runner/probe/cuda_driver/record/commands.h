/* A call that adds to a stream is described by a function that sends its entries with the lock. The
 * call is then made without it. */
#pragma once

#include "probe/cuda_driver/record/streams.h"

typedef struct {
    DriverCall *call;
    Work work;
    bool launches; /* It may then begin the window. */

    Stream *stream; /* This is valid only while the command is described. */
    uint64_t stream_number, turn;
    Clock named;   /* Its first entry waits for these. */
    Clock follows; /* These include what those follow. */
    EntryNumber first;
    LIST(EntryNumber) later;
    bool is_in_graph, is_captured, has_transfers;
    bool may_return_early; /* It counts as blocking, but a driver may not have waited. */
    bool is_left_out;
    const char *lacks; /* If it is left out, this is as for `note_lacking`. */
} Command;

/* Call this without the lock. `describe` is not called under capture, or for an unknown stream. */
typedef void Describer(Command *command, void *subject);
CUresult run_command(Command *command, Describer *describe, void *subject);

/* Makes the command's first entry wait for this one, which comes after `earlier`. */
void command_follow(Command *command, Point point, const Clock *earlier);
void command_follow_stream(Command *command, const Stream *stream);
/* Sets the entry's queue and list. It gives 0 before the window. */
EntryNumber command_send(Command *command, Outgoing *entry);
EntryNumber command_send_marker(Command *command);
/* The recording becomes incomplete if the call succeeds. */
void leave_out(Command *command, const char *feature);

/* window.c */
void begin_window(void);

/* copies.c and copy_calls.c. An address is that of the first byte to be copied. */
typedef struct {
    CUmemorytype type;
    uint64_t address, pitch, slice_pitch;
} CopyEnd;

typedef struct {
    CopyEnd to, from;
    uint64_t width, height, depth;
} Copy;

enum { MOST_ROWS = 65536 };
#define TOO_MANY_ROWS "a copy or memset of more than 65,536 rows"

Copy copy_of_volume(const CUDA_MEMCPY3D *given);
/* The subject is a Copy. */
void describe_copy(Command *command, void *subject);

/* fills.c. The subject is a CUDA_MEMSET_NODE_PARAMS. */
void describe_fill(Command *command, void *subject);

/* launches.c */
typedef struct {
    const void *function;
    unsigned grid[3], block[3], cluster[3], shared_bytes;
    bool is_cooperative;
    /* The values are either each at its own address, or packed as the kernel gets them. */
    void *const *values;
    const char *packed;
    size_t packed_size;
} Launch;

void launch_take_values(Launch *launch, void *const *values, void *const *extra);
/* Gives false for an attribute that a recording cannot hold. */
bool launch_take_attribute(Launch *launch, const CUlaunchAttribute *attribute);
/* Gives a copy of the values on the heap and makes the launch use it, or gives NULL. */
char *launch_keep_values(Launch *launch);
/* The subject is a Launch. */
void describe_launch(Command *command, void *subject);
