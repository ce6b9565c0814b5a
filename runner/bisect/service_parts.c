#include "bisect/service_parts.h"

#include "service/directives.h"

static bool may_restrict(Arena *arena, const ServiceLine *line)
{
    const char *looser = line->directive ? line->directive->looser : NULL;
    bool is_on = true;
    if (!looser || !*line->text.value ||
        (line->treatment != LINE_IMITATED && line->treatment != LINE_NOT_IMITATED))
        return false;
    if (ends_with(looser, "false"))
        parse_boolean(line->text.value, &is_on);
    return is_on && !ends_with(text_format(arena, "|%s", looser),
                               text_format(arena, "|%s", line->text.value));
}

/* Leaving out only the last line of a directive would bring an earlier one back. */
static const char *name_for_omitting(Arena *arena, const ServiceLine *line)
{
    return line->directive->combining == LINES_ADD_UP ? line_name(arena, line) : line->text.key;
}

bool part_has_line(Arena *arena, const CommandPart *part, const ServiceLine *line)
{
    return part->kind == PART_UNIT_LINE && may_restrict(arena, line) &&
           text_equal(part->option.flag, name_for_omitting(arena, line));
}

void add_parts_of_service(Arena *arena, SplitCommand *command)
{
    Service service;
    Words names = {0};
    /* If the unit cannot be read, the first trial reports why. */
    if (!command->service.unit || !service_read(arena, &command->service, &service, IGNORED_ERROR))
        return;
    FOR_EACH (line, service.lines)
        if (may_restrict(arena, line))
            words_add_once(arena, &names, name_for_omitting(arena, line));
    FOR_EACH (name, names) {
        CommandPart part = {.kind = PART_UNIT_LINE, .option = {.flag = *name}};
        Words texts = {0};
        FOR_EACH (line, service.lines)
            if (part_has_line(arena, &part, line))
                words_add(arena, &texts, line_text(arena, line));
        part.option.value = words_join(arena, texts, " and ");
        *LIST_ADD(arena, &command->parts) = part;
    }
}

SplitCommand split_command_without_service(Arena *arena, const SplitCommand *command)
{
    SplitCommand rest = split_command_without(arena, command, PART_UNIT_LINE);
    rest.service = (ServiceRequest){0};
    return rest;
}

bool blame_service(Trials *trials, const SplitCommand *smallest, const SplitCommand *whole,
                   Finding *finding, Claim *claim)
{
    Arena *arena = trials->arena;
    SplitCommand outside = split_command_without_service(arena, smallest);
    if (!smallest->service.unit || trials_try_split(trials, &outside) != OUTCOME_GOOD)
        return false;
    bool needs_lines = false;
    FOR_EACH (part, smallest->parts)
        needs_lines |= part->kind == PART_UNIT_LINE && !part->dropped;
    words_format(arena, &finding->culprit, SERVICE_OPTION " %s", smallest->service.unit);
    finding->reason =
        needs_lines ? "It works outside the service, but no one line could be shown to be at fault."
                    : "No line is to blame. It fails in the service's bare environment, or for "
                      "want of root or of the real client's folders, and works outside it.";
    *LIST_ADD(arena, &claim->working) = split_command_words(arena, &outside);
    SplitCommand fullest = split_command_without_service(arena, whole);
    claim->fullest = split_command_words(arena, &fullest);
    return true;
}
