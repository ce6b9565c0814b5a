/* Fuzzes what a player writes. A kernel on a processor can overwrite any of it. */
#include "fuzz.h"
#include "player/channel.h"
#include "player/outcome.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Bytes rest = {data, size}, body;
    for (MessageHeader header; message_take(&rest, &header, &body);)
        REQUIRE(body.start + body.size + rest.size == data + size);

    const PlayOutcome *outcome =
        outcome_parse(&arena, text_slice(&arena, (const char *)data, size));
    if (!outcome)
        return 0;
    AUTO_JSON json_t *object = outcome_json(outcome);
    const PlayOutcome *again = outcome_parse(&arena, json_render(&arena, object));
    REQUIRE(again != NULL);
    REQUIRE(again->compared == outcome->compared);
    REQUIRE(outcome_exit_status(again) == outcome_exit_status(outcome));
    return 0;
}
