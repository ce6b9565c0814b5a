/* Fuzzes the reading of a systemd unit, of an EnvironmentFile, and of strace's refused paths. */
#include "base/variables.h"
#include "bisect/exceptions.h"
#include "fuzz.h"
#include "service/call_lists.h"
#include "service/directives.h"
#include "service/mounts.h"

static bool is_absolute(const RefusedPath *refusal)
{
    REQUIRE(*refusal->path == '/');
    return true;
}

static void check_quoting(Arena *arena, const char *word)
{
    Words words = {0};
    REQUIRE(split_quoted(arena, quote_for_unit(arena, word), true, &words));
    REQUIRE(words.count == 1);
    REQUIRE(text_equal(expand_specifiers(arena, "a.service", words.items[0]), word));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    FOR_EACH (variable, parse_environment_text(&arena, text))
        REQUIRE(is_variable(*variable));
    read_refusals(&arena, scratch_file(&arena, "strace.log", data, size), is_absolute);
    if (*text)
        check_quoting(&arena, text);

    Service service = {.unit = {.name = "a@b.service"}};
    if (!parse_unit_text(&arena, "unit", text_format(&arena, "[Service]\n%s", text),
                         &service.unit.lines, &service.unit.warnings, IGNORED_ERROR))
        return 0;
    REQUIRE(service_interpret(&arena, (Words){0}, &service, IGNORED_ERROR));
    denied_address_families(&arena, &service);
    mount_options(&arena, &service, &(RunPaths){0}, &(Words){0}, IGNORED_ERROR);
    FOR_EACH (line, service.lines) {
        REQUIRE(!strpbrk(line_text(&arena, line), "\r\n") || strchr(line->text.value, '\\'));
        REQUIRE(line->treatment != LINE_NOT_IMITATED || line->reason);
        if (line->directive && line->directive->looser)
            ways_to_loosen(&arena, &service, line);
    }
    return 0;
}
