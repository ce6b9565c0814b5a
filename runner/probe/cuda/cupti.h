/* The parts of CUPTI's interface that we use are declared here, so that one build, made without the
 * CUDA Toolkit, works with whichever CUPTI suits the driver. Only the first fields of each record
 * are declared, and they are the same in every version since CUDA 9. tests/unit/test_cupti_layout.c
 * compares them with the real headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DOMAIN_DRIVER = 1, DOMAIN_RUNTIME = 2, DOMAIN_RESOURCE = 3, RESOURCE_INIT_FINISHED = 5 };
enum { ACTIVITY_COPY = 1, ACTIVITY_FILL = 2, ACTIVITY_KERNEL = 10 };
enum { FLUSH_FORCED = 1 };
enum { FROM_HOST = 1, TO_HOST = 2, ARRAY_FROM_HOST = 3, ARRAY_TO_HOST = 4 };
enum { STATUS_NOT_READY = 600 };
enum { RESULT_OTHER_SUBSCRIBER = 39 };
enum { CONTEXT_SCHEDULING = 7, CONTEXT_BLOCKS = 4, EVENT_BLOCKS = 1 };

typedef struct {
    uint32_t is_exit;
    const char *function;
    void *arguments;
    const int *status;
    const char *kernel;
    void *context;
    uint32_t context_id;
    uint64_t *scratch;
    uint32_t correlation;
} CuptiCall;

/* The arguments of cuLaunchKernel and of cudaLaunchKernel begin like this. */
typedef struct {
    const void *function;
    uint32_t grid[3], block[3];
} LaunchArguments;

typedef struct {
    uint32_t kind, unused[3];
    uint64_t start, end, completed;
    uint32_t device, context, stream, shape[10], correlation;
    int64_t grid;
    const char *name;
} CuptiKernel;

/* A fill has the same shape, with its value in place of the direction. */
typedef struct {
    uint32_t kind;
    uint8_t direction, unused[3];
    uint64_t bytes, start, end;
    uint32_t device, context, stream, correlation;
} CuptiCopy;

typedef void CuptiCallback(void *user, uint32_t domain, uint32_t id, const void *data);
typedef void CuptiBufferRequest(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void CuptiBufferReturn(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                               size_t used);

typedef struct {
    int (*subscribe)(void **subscriber, CuptiCallback *callback, void *user);
    int (*unsubscribe)(void *subscriber);
    int (*enable_domain)(uint32_t enable, void *subscriber, uint32_t domain);
    int (*enable_callback)(uint32_t enable, void *subscriber, uint32_t domain, uint32_t id);
    int (*register_buffers)(CuptiBufferRequest *request, CuptiBufferReturn *give_back);
    int (*enable_activity)(uint32_t kind);
    int (*disable_activity)(uint32_t kind);
    int (*next_record)(uint8_t *buffer, size_t used, void **record);
    int (*flush)(uint32_t flags);
    int (*timestamp)(uint64_t *now);
    int (*callback_name)(uint32_t domain, uint32_t id, const char **name);
    int (*result_text)(int result, const char **text);
} Cupti;

extern Cupti cupti;

/* Loads the libraries of `cupti_paths` in turn, the best for the driver first, until `start`
 * succeeds with one. */
bool cupti_start(bool (*start)(void));
/* Returns true for 0. Any other result is recorded as the reason why nothing is traced. */
bool cupti_succeeded(int result);
/* Returns the CUDA driver's function of that name, or NULL. */
void *driver_function(const char *name);
