/* Fuzzes the values of --opencl-force and --cuda-force, which a bug report may hold. */
#include "gpu/forcing.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Forcing forcing = {.api = size % FORCED_APIS}, again = forcing;
    bool is_valid = forcing_add(text_slice(&arena, (const char *)data, size), &forcing);
    REQUIRE(is_valid == forces_anything(&forcing));
    FOR_EACH (value, forcing_values(&arena, &forcing))
        REQUIRE(forcing_add(*value, &again));
    REQUIRE(again.fill == forcing.fill);
    for (ForceKind kind = 0; kind < FORCE_KINDS; kind++) {
        REQUIRE(again.calls[kind].first == forcing.calls[kind].first);
        REQUIRE(again.calls[kind].last == forcing.calls[kind].last);
    }
    return 0;
}
