/* Follows the app's buffers, the variables of its modules, and its pinned memory. */
#pragma once

#include "probe/cuda_driver/record/contexts.h"

/* ranges.c keeps objects that begin with a Range in the order of their addresses. */
typedef struct {
    uint64_t start, size;
    Context *context;
} Range;

typedef LIST(Range *) Ranges;

/* Gives one that overlaps these bytes, or NULL. */
void *range_overlapping(const Ranges *ranges, uint64_t start, uint64_t size);
bool range_holds(const Range *range, uint64_t start, uint64_t size);
bool ranges_add(Ranges *ranges, Range *range);
void ranges_remove(Ranges *ranges, const Range *range);

/* buffers.c */
typedef struct Program Program;

typedef struct {
    Range range;
    ObjectId id;
    bool is_untouched; /* It still holds what the driver left in it. */
    /* If this is not 0, the memory is the buffer's only once that stream has come so far. */
    uint64_t stream;
    /* These are set for a variable. */
    Program *program;
    char *name;
} Buffer;

extern Ranges buffers;

Buffer *buffer_at(uint64_t address);
/* Whatever lay at these addresses has been freed. It gives NULL without memory. */
Buffer *add_buffer(Buffer buffer);
void send_buffer(Buffer *buffer);
/* Sends whatever a player must know of the buffer before a command uses it. It gives false for a
 * variable whose module cannot be sent. */
bool use_buffer(Buffer *buffer, bool overwrites_all);
/* A kernel can reach all buffers. */
void use_all_buffers(void);
/* Drops the buffers of a context, or the variables of a program. */
void drop_buffers_of(const void *context_or_program);

/* contents.c reads a buffer from the device, and sends its parts. Those of a variable include its
 * zeros, since it begins as its image says. */
void send_contents(const Buffer *buffer, uint64_t flags);
void forget_staging_of(const Context *context);

/* zero_pages.c */
enum { SCANNED_PAGE_BYTES = 4096 };
/* Between these two, other threads help to scan. */
void begin_helped_scans(void);
void end_helped_scans(void);
/* Sets a flag for each page of the bytes. The last page may be shorter. */
void find_used_pages(const char *bytes, size_t size, bool *is_used);

/* pinned.c */
typedef struct {
    Range range;
    bool is_registered; /* The app owns it, and might unmap it. */
    bool is_meant_for_kernels, is_copied;
    bool is_flag;       /* It is small, and the app has asked for its address on the GPU. */
    bool is_pointed_to; /* Something that a kernel can read looks like a pointer to it. */
} Pinned;

Pinned *pinned_at(uint64_t address);
void drop_pinned_of(const Context *context);
/* Looks for pointers that a recording has to know of in a parameter or in the data of a write. */
void look_for_pointers(const void *bytes, size_t size);
/* Looks only for the addresses of small mapped flags, if the app has had any. */
extern bool has_mapped_flags;
void look_for_flags(const void *bytes, size_t size);
