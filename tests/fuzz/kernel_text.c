/* Fuzzes what `explain` reads of a kernel: its source, Oclgrind's log, and its buffers' values. */
#include "examine/oclgrind_log.h"
#include "fuzz.h"
#include "values/difference.h"
#include "values/directives.h"
#include "values/kernel_definitions.h"
#include "values/source_traits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    REQUIRE(!(traits_of_source(text, "", "k") & ~traits_of_source(text, "", NULL)));
    FOR_EACH (report, oclgrind_log_read(&arena, text).reports)
        REQUIRE(!strchr(report->title, '\n'));
    FOR_EACH (directive, directives_of(&arena, text))
        REQUIRE(text[directive->start] == '#');
    const char *emptied = source_with_empty_kernels(&arena, text);
    const char *alone = source_without_other_kernels(&arena, text, "k");
    REQUIRE(!emptied || strlen(emptied) <= strlen(text));
    REQUIRE(!alone || strlen(alone) < strlen(text));

    ValueHints hints = hints_of_source(text, text, NULL);
    hints.type_name = text;
    Bytes first = {data, size / 2}, second = {data + size / 2, size / 2};
    ValueDifference difference = difference_between(&arena, first, second, hints);
    REQUIRE((difference.kind == SAME_BYTES) == !memcmp(first.start, second.start, first.size));
    REQUIRE(difference.kind != ROUNDING_ONLY ||
            !elements_beyond_rounding(&arena, first, second, hints).count);
    REQUIRE(*value_difference_text(&arena, &difference));
    return 0;
}
