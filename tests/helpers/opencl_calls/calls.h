/* opencl-calls uses OpenCL in the ways that are hard to record. Its arguments name the cases to
 * run, one after another. They share one program, since PoCL is slow to compile. */
#pragma once

#include "probe/opencl/functions.h"

#include <stdbool.h>

enum { COUNT = 64, BYTES = COUNT * sizeof(cl_uint) };
typedef cl_uint Numbers[COUNT];

typedef struct {
    const char *name;
    void (*run)(void);
} Case;

/* Each list ends with a case that has no name. */
extern const Case memory_cases[], order_cases[], object_cases[];

extern cl_device_id device;
extern cl_context context;
extern Queue queue;
extern cl_program program;
/* Its arguments are the numbers to change, a 64-bit number, a buffer or null, and local memory. */
extern cl_kernel kernel;

#define REQUIRE(condition) require(condition, #condition)
#define CHECK(call) require((call) == CL_SUCCESS, #call)
void require(bool holds, const char *text);

void fill_numbers(cl_uint *numbers, cl_uint seed);
Queue new_queue(cl_command_queue_properties properties);
cl_mem new_buffer(cl_mem_flags flags, void *host);
cl_mem seeded_buffer(cl_uint seed);
cl_kernel new_kernel(void);
void set_buffer(cl_kernel target, cl_uint index, cl_mem buffer);
/* Each of these enqueues a command after the event `after`, which may be NULL. */
cl_event launch(Queue on, cl_kernel which, cl_event after);
cl_event start_read(Queue on, cl_mem buffer, void *host, cl_event after);
cl_event start_write(Queue on, cl_mem buffer, const void *host, cl_event after);
/* These use `queue` and `kernel`. The second waits. */
void change(cl_mem buffer);
void read_back(cl_mem buffer);
