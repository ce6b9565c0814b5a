/* Exports each function of the driver. The names are indirect functions, so that a harmless one can
 * be the driver's own, and one that the driver lacks can be absent. */
#include "probe/cuda_driver/functions.h"
#include "probe/cuda_driver/harmless_functions.h"
#include "probe/cuda_driver/record/handlers.h"

#define ARRAYS "arrays, surfaces and tensor maps"
#define GRAPH_CHANGES "this way of changing a graph"
#define INTEROP "objects shared with another API"
#define OLDEST_CALLS "the calls of CUDA 3.1 and older"
#define OWN_MAPPINGS "device memory that the app maps by itself"
#define RARE_COMMANDS "a rare kind of command or context"
#define SHARED_WITH_PROCESSES "memory or events shared between processes"

/* Each of the three macros gets a name, and then what its list has for it. */
#define EACH_OF(list, X) list(X, X##_PTSZ, X##_PTDS)
#define TWINS(X, suffix, name, ...) X(name, __VA_ARGS__) X(name##suffix, __VA_ARGS__)
#define ALL_FUNCTIONS(X)                                                                           \
    EACH_OF(RECORDED_FUNCTIONS, X) EACH_OF(UNRECORDED_FUNCTIONS, X) EACH_OF(HARMLESS_FUNCTIONS, X)

#define NUMBER(...) NUMBER_OF(__VA_ARGS__, 0)
#define NUMBER_OF(name, ...) NUMBER_##name,
#define NUMBER_PTSZ(...) TWINS(NUMBER_OF, _ptsz, __VA_ARGS__, 0)
#define NUMBER_PTDS(...) TWINS(NUMBER_OF, _ptds, __VA_ARGS__, 0)
enum { ALL_FUNCTIONS(NUMBER) FUNCTION_COUNT };

#define EXPORT(...) EXPORT_AS(__VA_ARGS__, 0)
#define EXPORT_PTSZ(...) TWINS(EXPORT_AS, _ptsz, __VA_ARGS__, 0)
#define EXPORT_PTDS(...) TWINS(EXPORT_AS, _ptds, __VA_ARGS__, 0)
#define EXPORT_AS(name, ...)                                                                       \
    FORWARDER(forward_##name, driver_functions[NUMBER_##name])                                     \
    __attribute__((used)) static AnyFunction *resolve_##name(void)                                 \
    {                                                                                              \
        return resolve(&driver_functions[NUMBER_##name], forward_##name,                           \
                       __builtin_return_address(0));                                               \
    }                                                                                              \
    EXPORTED CUresult name(ANY_PARAMETERS) __attribute__((ifunc("resolve_" #name)));
#define FORWARDER(name, row)                                                                       \
    static CUresult name(ANY_PARAMETERS)                                                           \
    {                                                                                              \
        return dispatch(ANY_ARGUMENTS, &(row));                                                    \
    }
ALL_FUNCTIONS(EXPORT)

#define ROW(function, ...) {.name = #function, .forwarder = forward_##function, __VA_ARGS__},
#define RECORDED(name, by, stream) ROW(name, .handler = by, .stream_argument = stream)
#define RECORDED_PTSZ(...) TWINS(RECORDED, _ptsz, __VA_ARGS__)
#define RECORDED_PTDS(...) TWINS(RECORDED, _ptds, __VA_ARGS__)
#define UNRECORDED(name, text) ROW(name, .handler = name_unrecorded, .feature = text)
#define UNRECORDED_PTSZ(...) TWINS(UNRECORDED, _ptsz, __VA_ARGS__)
#define UNRECORDED_PTDS(...) TWINS(UNRECORDED, _ptds, __VA_ARGS__)
#define HARMLESS(name) ROW(name, .handler = NULL)
#define HARMLESS_PTSZ(name) HARMLESS(name) HARMLESS(name##_ptsz)

DriverFunction driver_functions[FUNCTION_COUNT] = {EACH_OF(RECORDED_FUNCTIONS, RECORDED) EACH_OF(
    UNRECORDED_FUNCTIONS, UNRECORDED) EACH_OF(HARMLESS_FUNCTIONS, HARMLESS)};
const size_t driver_function_count = FUNCTION_COUNT;

/* The spare rows have octal numbers. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n)                                                                           \
    EIGHT(X, n##0)                                                                                 \
    EIGHT(X, n##1)                                                                                 \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define SPARES(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)
#define SPARE_FORWARDER(number) FORWARDER(forward_##number, spares[number])
#define SPARE_NAME(number) forward_##number,

static DriverFunction spares[128];
SPARES(SPARE_FORWARDER)

DriverFunction *spare_function(AnyFunction *real)
{
    static AnyFunction *const forwarders[COUNT_OF(spares)] = {SPARES(SPARE_NAME)};
    for (size_t i = 0; i < COUNT_OF(spares); i++) {
        spares[i].forwarder = forwarders[i];
        if (!spares[i].real || spares[i].real == real)
            return &spares[i];
    }
    return NULL;
}
