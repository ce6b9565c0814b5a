#include "tool/reports.h"

#include "base/destination.h"
#include "base/path.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_stream(const char *value)
{
    return *value == '|' || *value == '!' ||
           matches_any("-|%[12]|stdout|stderr|/dev/null|/dev/std*|/dev/tty|/dev/fd/*", value);
}

/* Gives the length of the key that `text` begins with, or 0. */
static size_t key_length(const KnownTool *tool, const char *text, bool is_typed)
{
    enum { LONGEST_KEY = 64 };
    if (tool->expands_percent && text[0] == '%' && text[1])
        return starts_with(text, "%q{") && strchr(text, '}') ? strcspn(text, "}") + 1 : 2;
    SCOPED_ARENA(scratch);
    size_t length = is_typed ? strcspn(text, "/") : 0;
    length = length < LONGEST_KEY ? length : LONGEST_KEY;
    while (length && !matches_any(tool->name_keys, text_slice(&scratch, text, length)))
        length--;
    return length;
}

/* Some tools expand keys such as %p, %h and %q{VARIABLE} in a path, and read %% as a percent sign.
 * `is_typed` says that the user chose the path. */
static const char *path_pattern(Arena *arena, const KnownTool *tool, const char *path,
                                bool is_typed)
{
    Buffer pattern = {0};
    for (const char *at = path; *at;) {
        size_t length = key_length(tool, at, is_typed);
        bool is_key = length && !starts_with(at, "%%");
        buffer_format(arena, &pattern, "%s",
                      is_key ? "*" : glob_escape(arena, text_slice(arena, at, 1)));
        at += length ? length : 1;
    }
    return buffer_text(&pattern);
}

static const char *without_ending(Arena *arena, const ToolOutput *output, const char *path)
{
    const char *endings = output->replaces ? output->replaces : output->endings;
    FOR_EACH (ending, text_split(arena, endings ? endings : "", "|"))
        if (**ending == '.' && ends_with(path, *ending))
            return text_slice(arena, path, strlen(path) - strlen(*ending));
    return path;
}

static Words with_endings(Arena *arena, const char *stem, const char *endings)
{
    Words paths = {0};
    FOR_EACH (ending, text_split(arena, endings ? endings : "=", "|"))
        words_format(arena, &paths, "%s%s", stem, text_equal(*ending, "=") ? "" : *ending);
    return paths;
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

static ExpectedReport expect_report(Arena *arena, const KnownTool *tool, const ToolOutput *output,
                                    const char *given, bool is_typed)
{
    const char *stem = without_ending(arena, output, given);
    const char *pattern = path_pattern(arena, tool, stem, is_typed);
    ExpectedReport report = {
        .given = given,
        .path = output->replaces
                    ? text_format(arena, "%s%s", stem, first_flag(arena, output->endings))
                    : given,
        .output = output,
        .patterns = with_endings(arena, pattern, output->endings)};
    if (output->leftovers)
        report.leftover_patterns = with_endings(arena, pattern, output->leftovers);
    Words old = files_matching(arena, report.patterns);
    words_extend(arena, &old, files_matching(arena, report.leftover_patterns));
    FOR_EACH (file, old)
        *LIST_ADD(arena, &report.old_files) = (OldFile){*file, file_stamp(*file)};
    return report;
}

ExpectedReports route_reports(Arena *arena, ToolCommand *command, const char *tool_directory,
                              ExpectedReports *logs, Words *warnings)
{
    ExpectedReports reports = {0};
    const ToolCommand as_typed = *command;
    FOR_EACH_ROW (output, command->known->outputs) {
        if (!output->flags || !tool_command_meets(command, output->when, output->unless))
            continue;
        bool is_typed = tool_option_find(&as_typed, output->flags);
        const char *path = route_output(arena, command, output, tool_directory);
        if (output->not_a_report || (output->is_log && is_stream(path)))
            continue;
        if (is_stream(path))
            words_format(arena, warnings,
                         "the tool's report goes to %s, so it was not checked; name a file to have "
                         "it checked",
                         path);
        else
            *LIST_ADD(arena, output->is_log ? logs : &reports) =
                expect_report(arena, command->known, output, path, is_typed);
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

static Words fresh_parts(Arena *arena, const ExpectedReport *report, bool may_be_empty)
{
    const char *names = report->output->file_names;
    Words parts = {0};
    FOR_EACH (file, fresh_files(arena, report, report->patterns, may_be_empty))
        if (!names || matches_any(names, path_name(*file)))
            words_add(arena, &parts, *file);
    return parts;
}

Words fresh_report_files(Arena *arena, const ExpectedReport *report)
{
    return fresh_parts(arena, report, report->output->may_be_empty);
}

Words empty_report_files(Arena *arena, const ExpectedReport *report)
{
    Words empty = {0};
    FOR_EACH (file, fresh_parts(arena, report, true))
        if (!file_stamp(*file).size)
            words_add(arena, &empty, *file);
    return empty;
}

Words fresh_leftovers(Arena *arena, const ExpectedReport *report)
{
    return fresh_files(arena, report, report->leftover_patterns, true);
}
