/* Fails the build if the fakes' structures or numbers differ from NVIDIA's. It can tell only
 * where the CUDA Toolkit is installed. */
#include "nvidia.h"

#if __has_include(<cupti.h>)
#include <cupti.h>
#include <stddef.h>

#define SAME(ours, theirs) sizeof(char[(size_t)(ours) == (size_t)(theirs) ? 1 : -1])
#define FIELD(Ours, Theirs, field) SAME(offsetof(Ours, field), offsetof(Theirs, field))
#define CALL_FIELD(field) FIELD(CallbackData, CUpti_CallbackData, field)
#define KERNEL_FIELD(field) FIELD(KernelRecord, CUpti_ActivityKernel9, field)
#define COPY_FIELD(field)                                                                          \
    FIELD(CopyRecord, CUpti_ActivityMemcpy5, field) +                                              \
        FIELD(CopyRecord, CUpti_ActivityMemset4, field)
#define DRIVER_NUMBER(name, number) SAME(number, CUPTI_DRIVER_TRACE_CBID_##name)
#define RUNTIME_NUMBER(name, number, version) SAME(number, CUPTI_RUNTIME_TRACE_CBID_##name##version)

const size_t fake_cuda_checks[] = {
    DRIVER_CALLS(DRIVER_NUMBER),
    RUNTIME_CALLS(RUNTIME_NUMBER),
    CALL_FIELD(functionName) + CALL_FIELD(functionParams) + CALL_FIELD(functionReturnValue),
    CALL_FIELD(symbolName) + CALL_FIELD(correlationData) + CALL_FIELD(correlationId),
    KERNEL_FIELD(start) + KERNEL_FIELD(end) + KERNEL_FIELD(streamId) + KERNEL_FIELD(name),
    COPY_FIELD(bytes) + COPY_FIELD(start) + COPY_FIELD(end) + COPY_FIELD(streamId),
    KERNEL_FIELD(correlationId) + COPY_FIELD(correlationId),
    FIELD(CopyRecord, CUpti_ActivityMemcpy5, copyKind),
    SAME(sizeof(KernelRecord), sizeof(CUpti_ActivityKernel9)),
    SAME(sizeof(CopyRecord), sizeof(CUpti_ActivityMemcpy5)),
    SAME(DRIVER_API, CUPTI_CB_DOMAIN_DRIVER_API),
    SAME(RUNTIME_API, CUPTI_CB_DOMAIN_RUNTIME_API),
    SAME(RESOURCE, CUPTI_CB_DOMAIN_RESOURCE),
    SAME(INIT_FINISHED, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED),
    SAME(MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY),
    SAME(MEMSET, CUPTI_ACTIVITY_KIND_MEMSET),
    SAME(CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL),
    SAME(HTOD, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD),
    SAME(DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH),
    SAME(DTOD, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD),
    SAME(FLAG_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED),
    SAME(NO_MORE_RECORDS, CUPTI_ERROR_MAX_LIMIT_REACHED),
    SAME(INVALID_PARAMETER, CUPTI_ERROR_INVALID_PARAMETER),
    SAME(NOT_COMPATIBLE, CUPTI_ERROR_NOT_COMPATIBLE),
    SAME(OTHER_SUBSCRIBER, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED),
    SAME(INVALID_VALUE, CUDA_ERROR_INVALID_VALUE),
    SAME(OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY),
    SAME(STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY),
    SAME(NOT_READY, CUDA_ERROR_NOT_READY),
    SAME(SCHED_SPIN, CU_CTX_SCHED_SPIN),
    SAME(MAP_HOST, CU_CTX_MAP_HOST),
    SAME(SCHED_BLOCKING_SYNC, CU_CTX_SCHED_BLOCKING_SYNC),
    SAME(SCHED_MASK, CU_CTX_SCHED_MASK),
    SAME(BLOCKING_EVENT, CU_EVENT_BLOCKING_SYNC),
};
#endif
