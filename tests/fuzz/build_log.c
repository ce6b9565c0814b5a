/* Fuzzes the search for the first error in an OpenCL compiler's log. */
#include "fuzz.h"
#include "gpu/programs.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *log = text_slice(&arena, (const char *)data, size);
    const char *line = first_error_line(&arena, log, "001.cl");
    REQUIRE(line || !starts_with(log, "error"));
    REQUIRE(!line || (strlen(line) <= 300 && !strpbrk(line, "\r\n")));
    return 0;
}
