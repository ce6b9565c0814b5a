/* This is all that the player needs of a GPU's API. Each has a folder that defines its row. */
#pragma once

#include "player/program/play.h"

struct BackEndRow {
    /* The driver itself is not loaded unless the recording makes a context. */
    bool (*open)(Play *play);
    /* `play->state` has already been given the entry. */
    bool (*carry_out)(Play *play, const Entry *entry);
    /* Waits for all commands, and checks the guard zones. */
    bool (*finish)(Play *play);
    /* Makes the calls that were put off in case more of the recording followed. It may be NULL. */
    bool (*conclude)(Play *play);

    /* Waits for a read or a map, and gives its bytes, which are valid until the read is forgotten
     * or the next entry is played. Their start is NULL if there is no such read now. */
    bool (*read_back)(Play *play, EntryNumber read, Bytes *bytes);
    void (*forget_read)(Play *play, EntryNumber read);

    /* The rest take buffers that `play->state` has, and ranges that lie inside them. All commands
     * must have ended. */
    bool (*read)(Play *play, ObjectId buffer, ByteRanges ranges, void *target);
    bool (*write)(Play *play, ObjectId buffer, ByteRanges ranges, const void *source);
    /* These are NULL for an API whose buffers have no pages and no addresses. */
    bool (*checksums)(Play *play, ObjectIds buffers, uint64_t *checksums);
    bool (*page_checksums)(Play *play, ObjectId buffer, uint64_t *checksums);
    bool (*address)(Play *play, ObjectId buffer, uint64_t *address);

    /* Gives a line for each argument with its type, a tab and its name, or "" if they are unknown.
     * The kernel may have been released. This may be NULL. */
    const char *(*arguments)(Play *play, Arena *arena, const KernelState *kernel);
    /* Tells what a kernel that was just launched may do. */
    KernelHabits (*habits)(Play *play, const KernelState *kernel);
    bool launch_reaches_all; /* A kernel can use buffers that are not among its arguments. */
    bool binary_is_built;    /* A binary needs no build, so its loading counts as one. */
};

extern const BackEndRow opencl_back_end, cuda_back_end;
