/* This compiles only if the tests' declarations agree with NVIDIA's, where those are installed. */
#include "calls.h"
#include "constants.h"

#if __has_include(<cuda.h>)
#define __CUDA_API_VERSION_INTERNAL // NOLINT(bugprone-reserved-identifier)
#include <cuda.h>
#endif

#if defined(CUDA_VERSION) && CUDA_VERSION / 1000 == 13
#include <stddef.h>

#include "layout.h"

#define CHECK_VALUE(name, value) _Static_assert(name == value, #name);
#define CHECK_ERROR(name, value, text) CHECK_VALUE(name, value)
#define CHECK_ATTRIBUTE(name, value, given) CHECK_VALUE(CU_DEVICE_ATTRIBUTE_##name, value)
FOR_ALL_CONSTANTS(CHECK_VALUE)
FOR_ALL_ERRORS(CHECK_ERROR)
FOR_ALL_DEVICE_ATTRIBUTES(CHECK_ATTRIBUTE)

#define CHECK_CALL(needs, name, suffix, version, ...)                                              \
    _Static_assert(_Generic(name##suffix, CUresult(*)(__VA_ARGS__) : 1), #name);
#define CHECK_STREAM_CALL(per_thread, ...) CHECK_CALL(__VA_ARGS__)
FOR_ALL_CALLS(CHECK_CALL, CHECK_STREAM_CALL)
#endif

typedef int TranslationUnitIsNotEmpty;
