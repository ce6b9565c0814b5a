/* A project's own comparer. Some exit 0 whatever they find, and are judged by what they print. */
#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "compare/methods.h"
#include "slot/environment.h"
#include "task/arguments.h"

#include <math.h>
#include <string.h>

enum { PATIENCE_SECONDS = 600 };

static Words command_of(const Comparer *comparer, const char *expected, const char *actual)
{
    Arena *scratch = comparer->scratch;
    Words argv = split_arguments(scratch, comparer->rule->command);
    FOR_EACH (word, argv)
        *word = strstr(*word, "{expected}")
                    ? text_replace(scratch, *word, "{expected}", path_absolute(scratch, expected))
                    : text_replace(scratch, *word, "{actual}", path_absolute(scratch, actual));

    return argv;
}

void ask_validator(const Comparer *comparer, const char *expected, const char *actual)
{
    Arena *scratch = comparer->scratch;
    Comparison *result = comparer->result;
    const char *wanted = comparer->rule->match_output;
    Words argv = command_of(comparer, expected, actual);
    const char *name = argv.count ? argv.items[0] : "", *program = path_of_command(scratch, name);
    if (!program || !argv.count) {
        result->problem = text_format(comparer->arena, "cannot find the validator %s", name);
        return;
    }
    argv.items[0] = program;
    int status;
    Words lines = text_split(scratch,
                             command_output(scratch, argv, environment_with(scratch, (Words){0}),
                                            PATIENCE_SECONDS, &status),
                             "\r\n");
    if (status < 0 || status == 126 || status == 127) {
        result->problem =
            text_format(comparer->arena, "the validator %s did not run to its end", name);
        return;
    }
    bool agrees = !*wanted;
    FOR_EACH (line, lines)
        agrees |= matches_any(wanted, *line);
    result->compared += file_stamp(expected).size || file_stamp(actual).size;
    if (status || !agrees)
        note_difference(
            comparer,
            (Difference){"the validator's answer", status ? "status 0" : wanted,
                         text_format(scratch, "\"%s\" with status %d",
                                     lines.count ? lines.items[lines.count - 1] : "", status),
                         INFINITY});
}
