/* Fuzzes the editing of a user's app_config.xml. */
#include "tune/config_edit.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    const struct {
        ConfigEntry entry;
        const char *path;
    } edits[] = {{{"a", NULL}, "gpu_versions/gpu_usage"}, {{"a", "c"}, "cmdline"}};
    FOR_EACH_ROW (edit, edits) {
        const char *edited = config_with_value(&arena, text, edit->entry, edit->path, "<1>");
        REQUIRE(!edited || strstr(edited, ">&lt;1"));
    }
    return 0;
}
