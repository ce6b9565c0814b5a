#include "report/page.h"

#include "base/escape.h"
#include "base/path.h"

#include <string.h>
#include <sys/param.h>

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

/* Every byte of UTF-8 but the first of a character begins with the bits 10. */
static size_t columns_of(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

void page_table(Page *page, TextTable table)
{
    size_t widths[16] = {0};
    FOR_EACH (row, table)
        for (size_t i = 0; row != table.items && i < row->count && i < COUNT_OF(widths); i++)
            if (*row->items[i])
                widths[i] = MAX(MAX(widths[i], columns_of(row->items[i])),
                                columns_of(table.items->items[i]));
    FOR_EACH (row, table) {
        Buffer line = {0};
        for (size_t i = 0; i < row->count && i < COUNT_OF(widths); i++)
            if (widths[i])
                buffer_format(page->arena, &line, "%s%*s  ", row->items[i],
                              (int)(widths[i] - columns_of(row->items[i])), "");
        page_line(page, "%s", text_trim(page->arena, buffer_text(&line)));
    }
}
