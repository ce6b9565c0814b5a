/* The probe declares CUPTI's records itself. This compares them with NVIDIA's own headers. */
#include "probe/cuda/cupti.h"
#include "unit.h"

#if __has_include(<cupti.h>)
#include <cupti.h>

#define SAME_PLACE(Ours, ours, Theirs, theirs)                                                     \
    assert_int_equal(offsetof(Ours, ours), offsetof(Theirs, theirs))

#define SAME_KERNEL(Theirs)                                                                        \
    SAME_PLACE(CuptiKernel, start, Theirs, start);                                                 \
    SAME_PLACE(CuptiKernel, end, Theirs, end);                                                     \
    SAME_PLACE(CuptiKernel, stream, Theirs, streamId);                                             \
    SAME_PLACE(CuptiKernel, name, Theirs, name)

#define SAME_COPY(Theirs)                                                                          \
    SAME_PLACE(CuptiCopy, bytes, Theirs, bytes);                                                   \
    SAME_PLACE(CuptiCopy, start, Theirs, start);                                                   \
    SAME_PLACE(CuptiCopy, end, Theirs, end);                                                       \
    SAME_PLACE(CuptiCopy, stream, Theirs, streamId);                                               \
    SAME_PLACE(CuptiCopy, correlation, Theirs, correlationId)

static void layouts_match(void)
{
    SAME_KERNEL(CUpti_ActivityKernel4);
    SAME_KERNEL(CUpti_ActivityKernel9);
    SAME_COPY(CUpti_ActivityMemcpy);
    SAME_COPY(CUpti_ActivityMemcpy5);
    SAME_COPY(CUpti_ActivityMemset4);
    SAME_PLACE(CuptiCopy, direction, CUpti_ActivityMemcpy5, copyKind);
    SAME_PLACE(CuptiCall, arguments, CUpti_CallbackData, functionParams);
    SAME_PLACE(CuptiCall, status, CUpti_CallbackData, functionReturnValue);
    SAME_PLACE(CuptiCall, kernel, CUpti_CallbackData, symbolName);
    SAME_PLACE(CuptiCall, scratch, CUpti_CallbackData, correlationData);
    SAME_PLACE(CuptiCall, correlation, CUpti_CallbackData, correlationId);
    SAME_PLACE(LaunchArguments, grid, cuLaunchKernel_params, gridDimX);
    SAME_PLACE(LaunchArguments, block, cuLaunchKernel_params, blockDimX);
    SAME_PLACE(LaunchArguments, grid, cudaLaunchKernel_v7000_params, gridDim);
    SAME_PLACE(LaunchArguments, block, cudaLaunchKernel_v7000_params, blockDim);
}

static void declarations_match(void **state)
{
    (void)state;
    layouts_match();
    const int pairs[][2] = {
        {DOMAIN_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API},
        {DOMAIN_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API},
        {DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE},
        {RESOURCE_INIT_FINISHED, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED},
        {ACTIVITY_COPY, CUPTI_ACTIVITY_KIND_MEMCPY},
        {ACTIVITY_FILL, CUPTI_ACTIVITY_KIND_MEMSET},
        {ACTIVITY_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL},
        {FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED},
        {FROM_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD},
        {TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH},
        {ARRAY_FROM_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA},
        {ARRAY_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH},
        {STATUS_NOT_READY, CUDA_ERROR_NOT_READY},
        {RESULT_OTHER_SUBSCRIBER, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED},
        {CONTEXT_SCHEDULING, CU_CTX_SCHED_MASK},
        {CONTEXT_BLOCKS, CU_CTX_SCHED_BLOCKING_SYNC},
        {EVENT_BLOCKS, CU_EVENT_BLOCKING_SYNC},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        assert_int_equal(pairs[i][0], pairs[i][1]);
}
#else
static void declarations_match(void **state)
{
    (void)state;
    print_message("CUPTI's headers were not found\n");
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(declarations_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
