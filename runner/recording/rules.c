#include "recording/rules.h"

#include "probe/cuda_entry.h"
#include "recording/format.h"

enum { MOST_SOURCE_BYTES = 64 << 20, MOST_BINARY_BYTES = 256 << 20, MOST_VALUE_BYTES = 64 << 10 };

#define COMMAND(what, type) .invalid = "an invalid " what, .object = type, .parent = QUEUE
#define OPENCL_ONLY .only = 1 << RECORDED_OPENCL
#define CUDA_ONLY .only = 1 << RECORDED_CUDA
#define OF_PROGRAM(what)                                                                           \
    .invalid = "an invalid " what, .object = PROGRAM, .is_kept = true, OPENCL_ONLY
#define NEW(what, type, in)                                                                        \
    .invalid = "an invalid " what, .makes = type, .parent = in, .is_kept = true

const Rule entry_rules[ENTRY_TYPE_COUNT] = {
    [ENTRY_PROCESS] = {.invalid = "an invalid start of a process"},
    [ENTRY_CONTEXT] = {NEW("context", CONTEXT, NOTHING)},
    [ENTRY_QUEUE] = {NEW("queue", QUEUE, CONTEXT)},
    [ENTRY_SOURCE] = {NEW("program", PROGRAM, CONTEXT), .most_data = MOST_SOURCE_BYTES,
                      OPENCL_ONLY},
    [ENTRY_BINARY] = {NEW("binary", PROGRAM, CONTEXT), .most_data = MOST_BINARY_BYTES},
    [ENTRY_INCLUDE] = {OF_PROGRAM("included file"), .most_data = MOST_SOURCE_BYTES},
    [ENTRY_BUILD] = {OF_PROGRAM("build")},
    [ENTRY_COMPILE] = {OF_PROGRAM("compilation"), .listed = PROGRAM},
    [ENTRY_LINK] = {NEW("link", PROGRAM, CONTEXT), .listed = PROGRAM, OPENCL_ONLY},
    [ENTRY_BINARY_TAKEN] = {OF_PROGRAM("request for a binary"), .most_data = MOST_BINARY_BYTES,
                            .is_harmless = true},
    [ENTRY_KERNEL] = {NEW("kernel", KERNEL, PROGRAM)},
    [ENTRY_ARGUMENT] = {.invalid = "an invalid argument",
                        .object = KERNEL,
                        .most_data = MOST_VALUE_BYTES},
    [ENTRY_BUFFER] = {NEW("buffer", BUFFER, CONTEXT)},
    [ENTRY_CONTENTS] = {.invalid = "invalid contents of a buffer",
                        .object = BUFFER,
                        .most_data = MOST_DATA_BYTES},
    [ENTRY_WRITE] = {COMMAND("write", BUFFER), .most_data = MOST_DATA_BYTES},
    [ENTRY_READ] = {COMMAND("read", BUFFER)},
    [ENTRY_FILL] = {COMMAND("fill", BUFFER), .most_data = MOST_VALUE_BYTES},
    [ENTRY_COPY] = {COMMAND("copy", BUFFER), .other = BUFFER},
    [ENTRY_MAP] = {COMMAND("map", BUFFER), OPENCL_ONLY},
    [ENTRY_UNMAP] = {COMMAND("unmap", BUFFER), .most_data = MOST_DATA_BYTES, OPENCL_ONLY},
    [ENTRY_LAUNCH] = {COMMAND("launch", KERNEL)},
    [ENTRY_MARKER] = {COMMAND("marker", NOTHING)},
    [ENTRY_BARRIER] = {COMMAND("barrier", NOTHING)},
    [ENTRY_WAIT] = {.invalid = "an invalid wait"},
    [ENTRY_READ_BACK] = {.invalid = "an invalid read-back", .most_data = MOST_DATA_BYTES},
    [ENTRY_RELEASE] = {.invalid = "an invalid release", .is_harmless = true},
    [ENTRY_FAILED] = {.invalid = "a failure of an unknown call"},
    [ENTRY_HOST_CHANGE] = {.invalid = "a change to unknown memory", .is_harmless = true},
    [ENTRY_UNSUPPORTED] = {.invalid = "something unknown"},
    [ENTRY_WINDOW] = {.invalid = "an invalid window"},
    [ENTRY_END] = {.invalid = "an invalid end"},
    [ENTRY_PART] = {.invalid = "an invalid part of a buffer",
                    .object = BUFFER,
                    .most_data = MOST_DATA_BYTES,
                    CUDA_ONLY},
    [ENTRY_SETTING] = {.invalid = "an invalid setting", CUDA_ONLY},
    [ENTRY_TEXTURE] = {.invalid = "an invalid texture",
                       .most_data = sizeof(TextureBinding),
                       CUDA_ONLY},
    [ENTRY_CHECKSUM] = {.invalid = "an invalid checksum", .object = BUFFER, CUDA_ONLY},
};
