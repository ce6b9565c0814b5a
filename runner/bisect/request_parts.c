#include "bisect/request_parts.h"

#include "bisect/part_items.h"
#include "bisect/service_parts.h"
#include "slot/slot.h"

static Words program_words(Arena *arena, const BisectRequest *request)
{
    return request->builds.count == 1 ? WORDS(arena, "--app", request->builds.items[0])
                                      : (Words){0};
}

SplitCommand split_request(Arena *arena, const BisectRequest *request)
{
    Words fixed = program_words(arena, request);
    words_extend(arena, &fixed, request->fixed_words);
    SplitCommand command = split_command(arena, fixed, request->replay->variables,
                                         request->task->extra_args, request->replay->tool);
    command.service = request->replay->service;
    add_parts_of_service(arena, &command);
    return command;
}

/* The app needs its other arguments to do the task at all, so only build flags may be left out.
 * Returns false if the line has none. */
static bool add_build_flags(Arena *arena, const Task *task, SplitCommand *command)
{
    const char *line =
        text_format(arena, "%s %s", task->workunit.command_line, task->version.usage.cmdline);
    ToolOptions options = attach_build_flags(
        arena, options_of_words(arena, task->platform->split_arguments(arena, line)));
    bool has_flags = false;
    FOR_EACH (option, options)
        has_flags |= holds_build_flags(option);
    if (!has_flags)
        return false;
    FOR_EACH (option, options)
        *LIST_ADD(arena, &command->parts) = (CommandPart){
            .kind = PART_TASK_ARGUMENT, .option = *option, .is_pinned = !holds_build_flags(option)};
    return true;
}

void add_parts_of_bug_report(Arena *arena, const Reproduction *reproduction, SplitCommand *command)
{
    Words applied = reproduction ? reproduction->applied : (Words){0};
    if (applied.count)
        words_add(arena, &command->fixed, "--own-options");
    for (size_t i = 0; i < applied.count; i++) {
        const char *word = applied.items[i];
        if (text_equal(word, "--env"))
            split_command_add_variables(arena, command, WORDS(arena, applied.items[++i]));
        else if (text_equal(word, DRIVER_OPTION))
            split_command_add_run_option(arena, command, word, applied.items[++i]);
        else
            words_add(arena, &command->fixed, word);
    }
}

void add_parts_of_task(Arena *arena, const BisectRequest *request, const Selection *selection,
                       SplitCommand *command)
{
    const Task *task = &selection->task;
    bool has_build_flags = add_build_flags(arena, task, command);
    /* The checkpoint makes each trial shorter, so it stays until the other parts are searched. */
    if (request->task->resume)
        split_command_add_run_option(arena, command, RESUME_OPTION, NULL)->is_pinned = true;
    command->fixed = program_words(arena, request);
    FOR_EACH (option, request->fixed_options)
        if (!text_equal(option->flag, RESUME_OPTION) &&
            !(has_build_flags && text_equal(option->flag, "--cmdline")))
            words_extend(arena, &command->fixed, tool_option_words(arena, option));
    FOR_EACH (file, task->files)
        if (file->role <= ROLE_INPUT && !file->main_program && !is_copied_into_slot(task, file))
            *LIST_ADD(arena, &command->links) =
                (LinkedFile){logical_name(file), file->source, file->role == ROLE_INPUT,
                             selection->unpacked || selection->unpacked_data_directory};
}
