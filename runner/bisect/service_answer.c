#include "bisect/service_answer.h"

#include "base/escape.h"
#include "base/path.h"

#include <sys/stat.h>

static Words drop_in_lines(Arena *arena, const ServiceAnswer *answer)
{
    Words lines = WORDS(arena, "[Service]");
    words_extend(arena, &lines, answer->drop_in);
    return lines;
}

Words drop_in_commands(Arena *arena, const ServiceAnswer *answer)
{
    const Unit *unit = &answer->service.unit;
    const char *path = unit_next_drop_in(arena, unit);
    return WORDS(
        arena,
        text_format(arena, "sudo mkdir -p %s", shell_quote(arena, path_directory(arena, path))),
        text_format(arena, "printf '%%s\\n' %s | sudo tee %s",
                    shell_command(arena, drop_in_lines(arena, answer)), shell_quote(arena, path)),
        "sudo systemctl daemon-reload",
        text_format(arena, "sudo systemctl restart %s", shell_quote(arena, unit->name)));
}

static json_t *drop_in_json(Arena *arena, const ServiceAnswer *answer)
{
    if (!answer->drop_in.count)
        return json_null();
    const char *text =
        text_format(arena, "%s\n", words_join(arena, drop_in_lines(arena, answer), "\n"));
    return json_pack("{s:o s:o s:o s:o}", "path",
                     json_text(unit_next_drop_in(arena, &answer->service.unit)), "text",
                     json_text(text), "commands", json_words(drop_in_commands(arena, answer)),
                     "tested_command", json_words(answer->command));
}

json_t *service_answer_json(Arena *arena, const ServiceAnswer *answer)
{
    json_t *lines = json_array(), *refused = json_array();
    FOR_EACH (line, answer->blamed)
        json_append(lines, "{s:o s:o s:i}", "text", json_text(line_text(arena, *line)), "file",
                    json_text((*line)->text.file), "line", (int)(*line)->text.number);
    FOR_EACH (exception, answer->exceptions)
        if (exception->refused)
            json_append(refused, "{s:o s:b}", "path", json_text(exception->refused), "write",
                        exception->is_write);
    return json_pack("{s:o s:o s:o s:o}", "unit", json_text(answer->service.unit.name), "lines",
                     lines, "refused", refused, "drop_in", drop_in_json(arena, answer));
}

/* The runs were made under our own account, so they say nothing of the service's. */
static bool is_closed_to_others(Arena *arena, const Exception *exception)
{
    struct stat status;
    mode_t needed = exception->is_write ? S_IWOTH : S_IROTH;
    for (const char *path = exception->opened; path && !text_equal(path, "/");
         path = path_directory(arena, path), needed = S_IXOTH)
        if (stat(path, &status) == 0 && !(status.st_mode & needed))
            return true;
    return false;
}

void write_service_answer(Page *page, const ServiceAnswer *answer)
{
    Arena *arena = page->arena;
    const char *user = answer->service.user.text;
    FOR_EACH (line, answer->blamed)
        page_line(page, "%s is line %u of %s.", line_text(arena, *line), (*line)->text.number,
                  (*line)->text.file);
    FOR_EACH (exception, answer->exceptions)
        if (exception->refused)
            page_line(page, "The app was not allowed to %s %s.",
                      exception->is_write ? "write" : "read", exception->refused);
    if (!answer->drop_in.count)
        return;
    page_line(page, "The task passed with this drop-in:");
    FOR_EACH (line, drop_in_lines(arena, answer))
        page_line(page, "  %s", *line);
    page_line(page,
              "Next: Apply it with these commands. The last one restarts the client's tasks.");
    FOR_EACH (command, drop_in_commands(arena, answer))
        page_line(page, "  %s", *command);
    if (user && matches_any("ProtectSystem=*|ProtectHome=*",
                            answer->drop_in.items[answer->drop_in.count - 1]))
        page_line(page, "The account %s may lack permissions that yours has, which was not tested.",
                  user);
    FOR_EACH (exception, answer->exceptions)
        if (user && is_closed_to_others(arena, exception))
            page_line(page, "The account %s also needs permission to %s %s, which was not tested.",
                      user, exception->is_write ? "write" : "read", exception->opened);
}
