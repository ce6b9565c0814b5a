/* What an app or a debugger writes to its log. */
#include "fuzz.h"
#include "inspect/crash.h"
#include "inspect/reason.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *path = scratch_file(&arena, "stderr.txt", data, size);
    Reason reason = reason_in_log(&arena, path, 0, (KnownLines){0});
    REQUIRE(strlen(reason.text) < 1400);
    REQUIRE(!strchr(reason.text, '\n'));
    REQUIRE(*reason.text || !reason.is_complaint);
    Crash crash = crash_in_log(&arena, path, 0, "app", NULL);
    REQUIRE(!crash.signal_number || is_crash_signal(crash.signal_number));
    if (crash.frame.module)
        REQUIRE(!is_runtime_library(crash.frame.module));
    return 0;
}
