#include "tool/reports.h"

#include "base/destination.h"
#include "base/path.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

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

static Words report_patterns(Arena *arena, const char *pattern, const char *choices)
{
    Words endings = text_split(arena, choices ? choices : "=", "|"), patterns = {0};
    const char *stem = pattern;
    FOR_EACH (ending, endings)
        if (stem == pattern && ends_with(pattern, *ending))
            stem = text_slice(arena, pattern, strlen(pattern) - strlen(*ending));
    FOR_EACH (ending, endings)
        words_add(arena, &patterns,
                  text_equal(*ending, "=") ? pattern : text_format(arena, "%s%s", stem, *ending));
    return patterns;
}

static Words files_matching(Arena *arena, Words patterns)
{
    Words files = {0};
    FOR_EACH (pattern, patterns) {
        FOR_EACH (path, paths_matching(arena, *pattern))
            if (is_file(*path))
                words_add_once(arena, &files, *path);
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
        report->output = output;
        const char *pattern = path_pattern(arena, command->known, path);
        report->patterns = report_patterns(arena, pattern, output->endings);
        if (output->leftovers)
            report->leftover_patterns = report_patterns(arena, pattern, output->leftovers);
        Words old = files_matching(arena, report->patterns);
        words_extend(arena, &old, files_matching(arena, report->leftover_patterns));
        FOR_EACH (file, old)
            *LIST_ADD(arena, &report->old_files) = (OldFile){*file, file_stamp(*file)};
    }
    return reports;
}

static bool names_place(const KnownTool *known, const ToolOption *option)
{
    FOR_EACH_ROW (output, known->outputs)
        if (matches_any(output->flags, option->flag))
            return true;
    return matches_any(known->other_places, option->flag);
}

/* The tool follows a link in the file's own place, even one to a file that is not there yet. */
static const char *end_of_links(Arena *arena, const char *path)
{
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++) {
        const char *next = text_slice(arena, target, (size_t)length);
        path = *next == '/' ? next : path_join(arena, path_directory(arena, path), next);
    }
    return path;
}

/* Only absolute paths are checked, since one that is still relative leads into the slot. */
bool check_places(const ToolCommand *command, Error *error)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (option, command->options) {
        if (!option->value || *option->value != '/' || is_stream(option->value) ||
            !names_place(command->known, option))
            continue;
        const char *what = text_format(&scratch, "the tool's option %s", option->flag), *resolved;
        const char *path = command->known->expands_percent
                               ? text_replace(&scratch, option->value, "%%", "%")
                               : option->value;
        if (!destination_folder(&scratch, what, end_of_links(&scratch, path), &resolved, error))
            return false;
    }
    return true;
}

static Words fresh_files(Arena *arena, const ExpectedReport *report, Words patterns,
                         bool may_be_empty)
{
    Words files = files_matching(arena, patterns), fresh = {0};
    FOR_EACH (file, files) {
        FileStamp stamp = file_stamp(*file);
        bool counts = stamp.size || may_be_empty;
        FOR_EACH (old, report->old_files)
            counts &= !(text_equal(old->path, *file) && same_stamp(old->stamp, stamp));
        if (counts)
            words_add(arena, &fresh, *file);
    }
    return fresh;
}

Words fresh_report_files(Arena *arena, const ExpectedReport *report)
{
    return fresh_files(arena, report, report->patterns, report->output->may_be_empty);
}

Words fresh_leftovers(Arena *arena, const ExpectedReport *report)
{
    return fresh_files(arena, report, report->leftover_patterns, true);
}
