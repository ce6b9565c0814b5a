/* Fuzzes the reader of what compute-sanitizer prints. */
#include "cuda_examine/sanitizer_log.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *output = text_slice(&arena, (const char *)data, size);
    SanitizerLog log = sanitizer_log_parse(&arena, output, "poke");
    REQUIRE(!log.is_clean || strstr(output, "SUMMARY: 0 "));
    FOR_EACH (report, log.reports) {
        REQUIRE(!log.is_clean);
        REQUIRE(!report->names_kernel || strstr(output, "poke"));
        REQUIRE(!strpbrk(report->text, "\r\n\033"));
    }
    return 0;
}
