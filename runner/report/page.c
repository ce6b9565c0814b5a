#include "report/page.h"

#include "base/escape.h"
#include "base/path.h"

#include <string.h>

void page_line(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format(page->arena, &page->text, "%s\n",
                  printable(page->arena, text_vformat(page->arena, format, arguments)));
    va_end(arguments);
}

void page_coloured(Page *page, const char *code, const char *word)
{
    if (page->colour)
        buffer_format(page->arena, &page->text, "\033[%sm%s\033[0m", code, word);
    else
        buffer_format(page->arena, &page->text, "%s", word);
}

const char *shown_path(Arena *arena, const char *path)
{
    const char *here = path_join(arena, path_real(arena, "."), "");
    return starts_with(path, here) ? path + strlen(here) : path;
}

const char *bytes_text(Arena *arena, double bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    if (bytes < 1000)
        return text_format(arena, "%.0f bytes", bytes);
    size_t unit = 0;
    for (bytes /= 1000; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    return text_format(arena, "%.1f %s", bytes, units[unit]);
}
