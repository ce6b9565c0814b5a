#include "tool/reports.h"

#include "base/path.h"

#include <string.h>

static bool is_stream(const char *value)
{
    return *value == '|' || *value == '!' ||
           matches_any("-|stdout|stderr|/dev/null|/dev/std*|/dev/tty|/dev/fd/*", value);
}

/* Some tools expand %p, %h and %q{VARIABLE} in a path, and read %% as a percent sign. */
static const char *path_pattern(Arena *arena, const KnownTool *tool, const char *path)
{
    Buffer pattern = {0};
    for (const char *at = glob_escape(arena, path); *at; at++) {
        if (!tool->expands_percent || at[0] != '%' || !at[1]) {
            buffer_add(arena, &pattern, at, 1);
            continue;
        }
        at++;
        buffer_add(arena, &pattern, *at == '%' ? "%" : "*", 1);
        if (at[0] == 'q' && at[1] == '{' && strchr(at, '}'))
            at = strchr(at, '}');
    }
    return buffer_text(&pattern);
}

static Words report_patterns(Arena *arena, const char *pattern, const char *ending_list)
{
    Words endings = text_split(arena, ending_list ? ending_list : "=", "|"), patterns = {0};
    const char *stem = pattern;
    FOR_EACH (ending, endings)
        if (stem == pattern && ends_with(pattern, *ending))
            stem = text_slice(arena, pattern, strlen(pattern) - strlen(*ending));
    FOR_EACH (ending, endings)
        words_add(arena, &patterns,
                  text_equal(*ending, "=") ? pattern : text_format(arena, "%s%s", stem, *ending));
    return patterns;
}

static Words report_files(Arena *arena, const ExpectedReport *report)
{
    Words files = {0};
    FOR_EACH (pattern, report->patterns) {
        Words paths = paths_matching(arena, *pattern);
        FOR_EACH (path, paths)
            if (is_file(*path) && !words_contain(files, *path))
                words_add(arena, &files, *path);
    }
    return files;
}

static const char *below(Arena *arena, const KnownTool *tool, const char *directory,
                         const char *name)
{
    if (tool->expands_percent)
        directory = text_replace(arena, directory, "%", "%%");
    return text_equal(name, ".") ? directory : path_join(arena, directory, name);
}

static const char *route_output(Arena *arena, ToolCommand *command, const ToolOutput *output,
                                const char *tool_directory)
{
    ToolOption *option = tool_option_find(command, output->flags);
    if (!option) {
        option = LIST_ADD(arena, &command->options);
        *option = (ToolOption){first_flag(arena, output->flags),
                               below(arena, command->known, tool_directory, output->name),
                               output->joined};
    } else if (*option->value != '/' && !is_stream(option->value)) {
        option->value = below(arena, command->known, path_real(arena, "."), option->value);
    }
    return option->value;
}

ExpectedReports route_reports(Arena *arena, ToolCommand *command, const char *tool_directory,
                              Words *warnings)
{
    ExpectedReports reports = {0};
    FOR_EACH_ROW (output, command->known->outputs) {
        if (!output->flags || !tool_command_meets(command, output->when, output->unless))
            continue;
        const char *path = route_output(arena, command, output, tool_directory);
        if (output->not_a_report)
            continue;
        if (is_stream(path)) {
            words_format(arena, warnings, "the tool's report goes to %s, so it was not checked",
                         path);
            continue;
        }
        ExpectedReport *report = LIST_ADD(arena, &reports);
        report->given = path;
        report->may_be_empty = output->may_be_empty;
        report->patterns =
            report_patterns(arena, path_pattern(arena, command->known, path), output->endings);
        Words old = report_files(arena, report);
        FOR_EACH (file, old)
            *LIST_ADD(arena, &report->old_files) = (OldFile){*file, file_stamp(*file)};
    }
    return reports;
}

Words fresh_report_files(Arena *arena, const ExpectedReport *report)
{
    Words files = report_files(arena, report), fresh = {0};
    FOR_EACH (file, files) {
        FileStamp stamp = file_stamp(*file);
        bool counts = stamp.size || report->may_be_empty;
        FOR_EACH (old, report->old_files)
            counts &= !(text_equal(old->path, *file) && same_stamp(old->stamp, stamp));
        if (counts)
            words_add(arena, &fresh, *file);
    }
    return fresh;
}
