/* Fuzzes the rows and the logs of a Folding@home client. The byte 1 parts the input into a unit's
 * id, its row, a core's row, a group's row and a log. */
#include "task/folding_client.h"
#include "fuzz.h"
#include "task/folding_files.h"
#include "task/folding_progress.h"
#include "task/folding_secrets.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Words parts = text_split(&arena, text_slice(&arena, (const char *)data, size), "\001");
    while (parts.count < 5)
        words_add(&arena, &parts, "");
    DatabaseRow table[] = {{"units", parts.items[0], parts.items[1]},
                           {"cores", "url", parts.items[2]},
                           {"groups", "", parts.items[3]},
                           {"config", "key", parts.items[3]}};
    DatabaseRows rows = {table, COUNT_OF(table), 0};
    const char *log = scratch_file(&arena, "log.txt", parts.items[4], strlen(parts.items[4]));
    Catalog catalog = {.origin = "", .directory = scratch_directory()};
    REQUIRE(folding_catalog_of_rows(&arena, rows, &catalog, IGNORED_ERROR));
    FOR_EACH (task, catalog.tasks) {
        REQUIRE(path_stays_inside(task->project.directory));
        REQUIRE(!strpbrk(task->version.usage.cmdline, "\"'/\n"));
        FOR_EACH (file, task->files)
            REQUIRE(!*file->source || (path_is_below(file->source, catalog.directory) &&
                                       !strstr(file->source, "/../")));
    }
    Privacy privacy = privacy_new(&arena);
    learn_folding_rows(&arena, &privacy, rows);
    double fractions[] = {logged_checkpoint_fraction(log),
                          unit_fraction(scratch_file(&arena, UNIT_PROGRESS_FILE, data, size), 0)};
    FOR_EACH_ROW (fraction, fractions)
        REQUIRE(isnan(*fraction) || (*fraction >= 0 && *fraction <= 1));
    return 0;
}
