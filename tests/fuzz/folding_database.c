/* Fuzzes the reading of a Folding@home client's database. The bytes before the first "WAL:" are
 * the database, and those after it its write-ahead log. */
#include "fuzz.h"
#include "task/folding_directory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    char *bytes = text_slice(&arena, "", 0);
    if (size)
        bytes = arena_copy(&arena, data, size);
    char *mark = memmem(bytes, size, "WAL:", 4);
    DatabaseCopy copy = {.path = CLIENT_DATABASE,
                         .main = {bytes, mark ? (size_t)(mark - bytes) : size, 0}};
    if (mark)
        copy.wal = (Buffer){mark + 4, size - copy.main.count - 4, 0};
    DatabaseRows rows = {0};
    Error error;
    REQUIRE(folding_rows_of_copy(&arena, &copy, &rows, &error) ? rows.count > 0
                                                               : error.cause == CAUSE_BAD_INPUT);
    return 0;
}
