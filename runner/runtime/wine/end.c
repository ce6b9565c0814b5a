/* Reads how a Windows app ended, from its whole exit code and from what Wine logged. */
#include "base/lines.h"
#include "runtime/wine/wine.h"

#include <sys/wait.h>

enum { LOW_BYTE_OF_DLL_NOT_FOUND = 0x35, MOST_MISSING_DLLS = 20 };

static const struct {
    uint32_t code;
    bool is_crash;
    const char *meaning;
} windows_codes[] = {
    {0x40000015, true, "a fatal exit"},
    {0x80000003, true, "a breakpoint"},
    {0x80000100, true, "a function that Wine lacks"},
    {0xC0000005, true, "an access violation"},
    {0xC0000017, false, "out of memory"},
    {0xC000001D, true, "an illegal instruction"},
    {0xC000007B, false, "a file is not a valid program"},
    {0xC000008E, true, "a floating-point division by zero"},
    {0xC0000094, true, "a division by zero"},
    {0xC0000096, true, "a privileged instruction"},
    {0xC00000FD, true, "a stack overflow"},
    {0xC0000135, false, "a DLL was not found"},
    {0xC0000139, false, "a DLL lacks a function"},
    {0xC000013A, false, "ended by Ctrl-C"},
    {0xC0000142, false, "a DLL failed to start"},
    {0xC0000374, true, "a corrupt heap"},
    {0xC0000409, true, "a buffer overrun or an abort"},
    {0xE06D7363, true, "an uncaught C++ exception"},
};

/* Gives the names of the DLLs that Wine did not find. */
static Words read_log(Arena *arena, const char *path, RuntimeEnd *end)
{
    Words dlls = {0};
    SCOPED_LINES(lines, path, 0);
    FOR_EACH_LINE (line, lines) {
        if (!end->crash &&
            matches_any("*wine: Unhandled *|*wine: Call from * to unimplemented function *|"
                        "*wine: Assertion failed*|*wine: Unimplemented function *",
                        line))
            end->crash = text_format(
                arena, "\"%s\"",
                text_trim(arena, text_replace(arena, line, ", starting debugger...", "")));
        if (dlls.count < MOST_MISSING_DLLS &&
            matches_any("*:import_dll Library * (* not found", line))
            words_add_once(arena, &dlls, text_between(arena, line, "Library ", " ("));
    }
    return dlls;
}

/* Windows' own codes are known in hexadecimal. A small or negative code is the app's own. */
static void explain_code(Arena *arena, RuntimeEnd *end)
{
    if (end->code >> 16 && end->code >> 16 != 0xFFFF)
        end->code_text = text_format(arena, "0x%08X", end->code);
    FOR_EACH_ROW (row, windows_codes) {
        if (row->code != end->code)
            continue;
        end->code_text = text_format(arena, "0x%08X (%s)", row->code, row->meaning);
        if (row->is_crash)
            end->crash = text_format(arena, "it ended with %s", end->code_text);
    }
}

RuntimeEnd wine_end(Arena *arena, const RuntimeSetup *setup, const Launch *launch, const Exit *exit)
{
    RuntimeEnd end = {0};
    end.has_code = exit && wine_session_exit_code(setup->state, &end.code);
    wine_session_close(setup->state);
    Words missing_dlls = read_log(arena, launch->stderr_path, &end);
    explain_code(arena, &end);
    const char *place = end.crash ? wine_crash_place(arena, setup, launch->stderr_path) : NULL;
    if (place)
        end.crash = text_format(arena, "%s in %s", end.crash, place);
    if (missing_dlls.count && exit && exit->status == W_EXITCODE(LOW_BYTE_OF_DLL_NOT_FOUND, 0))
        end.obstacle =
            text_format(arena,
                        "it needs %s, which neither the task nor Wine has; --input NAME=PATH or "
                        "--wine-prefix can supply it",
                        words_join(arena, missing_dlls, ", "));
    return end;
}
