/* Fuzzes the comparison of failures, whose names and log lines come from any app. */
#include "report/failure.h"
#include "fuzz.h"

static FailureSignature signature_with(const char *text)
{
    return (FailureSignature){CAUSE_CRASH, .module = text, .function = text, .reason = text};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    size_t length = strcspn(text, "\n");
    FailureSignature a = signature_with(text_slice(&arena, text, length)),
                     b = signature_with(text + length);
    REQUIRE(!failure_difference(&arena, &a, &b) == !failure_difference(&arena, &b, &a));
    FailureSignature plain = {CAUSE_CRASH, .reason = text},
                     timed = {CAUSE_CRASH, .reason = text_format(&arena, "12:00:01 %s", text)};
    REQUIRE(!failure_difference(&arena, &plain, &timed));
    return 0;
}
