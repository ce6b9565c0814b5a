/* A recording is a list of entries, in the order in which the app made its calls. The probe makes
 * them, recording/ stores them, and the player carries them out.
 *
 * The numbers in this file are stored in recordings, so none of them can ever change. */
#pragma once

#include <stdint.h>

/* Objects are numbered from 1 through the whole recording, and no number is used twice. */
typedef uint32_t ObjectId;
/* Entries are numbered from 1 by their position. In both types, 0 means none. */
typedef uint64_t EntryNumber;

/* An entry is made before its call reaches the driver, so that a call which never returns is in the
 * recording too. The comments name the fields that each type uses. */
typedef enum {
    /* A process begins to use the API. `text` is the API's name. */
    ENTRY_PROCESS = 1,
    /* `object`. `text` has five lines: the platform's name and version, and the device's name,
     * vendor and driver version. They are the real ones, even with --cpu-as-gpu. */
    ENTRY_CONTEXT = 2,
    ENTRY_QUEUE = 3, /* `object`, `parent` is its context, and `flags` are its properties. */

    ENTRY_SOURCE = 4, /* `object` is a program, `parent` its context, and `data` its source. */
    ENTRY_BINARY = 5, /* This is the same for a program that is made from a binary. */
    /* The program `object` needs a file that an #include names. `text` is a relative path without
     * "..", by which the source or another such file asks for it, and `data` is its content. */
    ENTRY_INCLUDE = 6,
    ENTRY_BUILD = 7, /* `object` is a program, and `text` holds the options. */
    /* This is the same, with header programs in `list`. Their names follow the options in `text`,
     * each after a line feed. Line feeds in the options become spaces. */
    ENTRY_COMPILE = 8,
    /* `object` is the new program, `parent` its context, `list` its inputs, `text` the options. */
    ENTRY_LINK = 9,
    /* The app took the binary of the program `object`, and `data` is what it got. A later program
     * from the same bytes can thus be built from source on another driver. */
    ENTRY_BINARY_TAKEN = 10,

    ENTRY_KERNEL = 11, /* `object`, `parent` is its program, and `text` its name. */
    /* `object` is a kernel and `index` its argument. With FLAG_BUFFER, `other` is the buffer or 0.
     * With FLAG_LOCAL, `size` is that of the local memory. Otherwise `data` is the value. */
    ENTRY_ARGUMENT = 12,

    ENTRY_BUFFER = 13, /* `object`, `parent` is its context, `size`, and the API's `flags`. */
    /* From here on the whole buffer `object` holds `data`. That is what the app made it from, or
     * what it held when a window began. With FLAG_UNINITIALISED, it is what the driver happened to
     * leave in a new buffer. A buffer whose first use overwrites all of it has no such entry. */
    ENTRY_CONTENTS = 14,

    /* These are commands. `parent` is the queue, `list` holds the numbers of the commands to wait
     * for, and FLAG_BLOCKING says that the call itself waited. */
    ENTRY_WRITE = 15, /* `data` goes to the buffer `object` at `offset`. */
    ENTRY_READ = 16,  /* `size` bytes are read from the buffer `object` at `offset`. */
    ENTRY_FILL = 17,  /* `size` bytes of `object` at `offset` get the pattern in `data`. */
    ENTRY_COPY = 18,  /* `size` bytes go from `other` at `other_offset` to `object` at `offset`. */
    /* `size` bytes of `object` at `offset` are mapped, with FLAG_READS, FLAG_WRITES or both. A map
     * with FLAG_READS is followed by an ENTRY_READ_BACK, unless it is the buffer's first use. */
    ENTRY_MAP = 19,
    /* This ends the map `refers_to`, whose `object`, `offset` and `size` it repeats. If that had
     * FLAG_WRITES, `data` is the whole mapped range as the app left it. */
    ENTRY_UNMAP = 20,
    ENTRY_LAUNCH = 21,  /* `object` is the kernel, and `range` is set. */
    ENTRY_MARKER = 22,  /* It ends after the commands in `list`, or else all earlier ones. */
    ENTRY_BARRIER = 23, /* This is a marker that later commands of its queue wait for. */

    /* The app learned that the commands in `list` had ended, by waiting or by asking. If `parent`
     * is set, it waited for that whole queue. */
    ENTRY_WAIT = 24,
    /* The read or map `refers_to` gave `data`. This comes once the app can know that it ended. */
    ENTRY_READ_BACK = 25,
    /* The app gave up its last reference to `object`, or the process that had it has gone. */
    ENTRY_RELEASE = 26,
    /* The call of `refers_to` returned the error `status`. `text` is the log of a failed build.
     * If `refers_to` is 0, the call fits no entry, as with an invalid handle, and `text` names it.
     */
    ENTRY_FAILED = 27,

    /* The app changed host memory that the driver still owned: that of the write `refers_to`, or
     * where that is 0, that of the buffer `object` while it was not mapped. `offset` is the first
     * such byte, counted in the buffer. */
    ENTRY_HOST_CHANGE = 28,
    ENTRY_UNSUPPORTED = 29, /* `text` names something that the app used and that is left out. */
    /* A window begins. `size` launches came before it, and are not in the recording. */
    ENTRY_WINDOW = 30,
    /* The recording was closed. With FLAG_AT_LIMIT, that was while the app went on. */
    ENTRY_END = 31,

    /* From here on the buffer `object` holds `data` at `offset`. This is ENTRY_CONTENTS for a
     * buffer that is mostly zeros, and FLAG_UNINITIALISED means the same. */
    ENTRY_PART = 32,
    /* The kernel or context `object` has the value `size` for the setting `index`. */
    ENTRY_SETTING = 33,
    /* A texture now reads what `data` describes, or nothing if that is empty. Either `object` is a
     * program and `text` names its texture, or it is a context and `offset` is the handle. */
    ENTRY_TEXTURE = 34,
    /* The buffer `object` should now have the checksum `offset`, as values/pages.h defines it. */
    ENTRY_CHECKSUM = 35,
    ENTRY_TYPE_COUNT
} EntryType;

enum {
    FLAG_BLOCKING = 1,
    FLAG_READS = 2,
    FLAG_WRITES = 4,
    FLAG_BUFFER = 8,
    FLAG_LOCAL = 16,
    FLAG_UNINITIALISED = 32,
    FLAG_AT_LIMIT = 64,
    FLAG_COOPERATIVE = 128
};

/* `local` is all zero if the app left the size of a work-group to the driver. */
typedef struct {
    uint64_t dimensions, offset[3], global[3], local[3];
} WorkRange;

/* These are the fields of a fixed size. `text`, `list` and `data` go beside them. */
typedef struct {
    EntryType type;
    ObjectId object, parent, other;
    uint32_t index;
    int32_t status;
    uint64_t flags, offset, other_offset, size;
    EntryNumber refers_to;
    WorkRange range;
} EntryFields;
