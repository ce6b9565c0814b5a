/* Runs a validator, which is a project's own program for comparing results. Some exit 0 whatever
 * they find, so those are judged by what they print. */
#include "base/child.h"
#include "base/copy.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "compare/confine.h"
#include "compare/methods.h"
#include "compare/validator_files.h"
#include "slot/environment.h"
#include "task/arguments.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 600 };

#define NOT_CONFINED "it came with the work unit, and cannot be confined here: "
#define ADVICE "if you trust the work unit, --trust-validator runs it with your rights"
/* Programs print these when confinement refuses them something, or hides something from them. */
#define REFUSALS "*Permission denied*|*Operation not permitted*|*Function not implemented*"
#define ABSENCES "*No such file*|*: not found|*command not found|*No module named*|*t locate *"

typedef struct {
    const char *name, *paths[2];
    bool is_confined;
    Words lines;
    int status;
} ValidatorRun;

static bool enter_confinement(const void *confinement)
{
    Error error;
    if (confine(confinement, &error))
        return true;
    dprintf(STDOUT_FILENO, NOT_CONFINED "%s\n", error.text);
    return false;
}

/* A word that holds more than the path may be a shell script, and a result's name could inject
 * commands there. So a path that would need quoting is replaced by a link with a plain name. */
static bool put_path(Arena *arena, const char **word, const char *placeholder, const char *path,
                     const char *link, Error *error)
{
    if (strstr(*word, placeholder) && strpbrk(*word, " \t") && shell_quote(arena, path) != path) {
        if (!path_exists(link) && !make_symbolic_link(path, link, error))
            return false;
        path = link;
    }
    *word = text_replace(arena, *word, placeholder, path);
    return true;
}

static bool run_validator(Arena *arena, const Rule *rule, ValidatorRun *run, Error *error)
{
    const char *program = validator_program(arena, rule);
    if (!program)
        return FAIL(error, CAUSE_TOOL_NOT_FOUND, "cannot find the validator %s", run->name);
    AUTO_REMOVE const char *folder = NULL;
    if (!make_temporary_directory(arena, NULL, &folder, error))
        return false;
    ChildCommand command = {split_arguments(arena, rule->command), .seconds = TIME_LIMIT_SECONDS};
    Confinement confinement = {.folder = folder};
    for (int side = 0; side < 2; side++) {
        const char *path = run->paths[side];
        const char *link = path_join(arena, folder, side ? "actual-result" : "expected-result");
        words_add(arena, &confinement.readable, path);
        FOR_EACH (word, command.argv)
            if (!put_path(arena, word, side ? "{actual}" : "{expected}", path, link, error))
                return false;
    }
    command.argv.items[0] = program;
    if (run->is_confined) {
        words_extend(arena, &confinement.readable, validator_own_files(arena, rule));
        command.environment = text_split(arena, "PATH=" SYSTEM_SEARCH_PATH " LC_ALL=C.UTF-8", " ");
        words_format(arena, &command.environment, "HOME=%s", folder);
        words_format(arena, &command.environment, "TMPDIR=%s", folder);
        command.prepare = enter_confinement;
        command.context = &confinement;
    } else {
        command.environment = environment_with(arena, (Words){0});
    }
    run->lines = text_split(arena, command_output(arena, &command, &run->status), "\r\n");
    return true;
}

static const char *find_line(const ValidatorRun *run, const char *patterns)
{
    FOR_EACH (line, run->lines)
        if (matches_any(patterns, *line))
            return *line;
    return NULL;
}

/* Returns why the validator's answer does not count, or NULL. A script that was refused a helper
 * program may go on to compare two empty texts, so a refusal makes a match doubtful too. */
static const char *problem_of(Arena *arena, const ValidatorRun *run, bool agrees, bool same)
{
    int status = run->status;
    bool ended = status >= 0 && status != 126 && status != 127;
    const char *name = run->name, *line = find_line(run, NOT_CONFINED "*");
    if (!run->is_confined)
        return ended ? NULL : text_format(arena, "the validator %s did not run to its end", name);
    if (line && status == 126)
        return text_format(arena, "the validator %s was not run: %.200s; " ADVICE, name, line);
    line = agrees && same ? NULL : find_line(run, REFUSALS "|" ABSENCES);
    if (line)
        return text_format(
            arena, "the validator %s ran confined, which may be why it said \"%.200s\"; " ADVICE,
            name, line);
    return ended ? NULL
                 : text_format(arena, "the validator %s, confined, did not run to its end; " ADVICE,
                               name);
}

void ask_validator(const Comparer *comparer, const char *expected, const char *actual)
{
    SCOPED_ARENA(scratch);
    Comparison *result = comparer->result;
    const Rule *rule = comparer->rule;
    Words words = split_arguments(&scratch, rule->command);
    ValidatorRun run = {
        .name = words.count ? words.items[0] : "",
        .paths = {path_absolute(&scratch, expected), path_absolute(&scratch, actual)},
        .is_confined = *rule->work_unit && !rule->trusted};
    Error error;
    if (!run_validator(&scratch, rule, &run, &error)) {
        result->problem = text_copy(comparer->arena, error.text);
        return;
    }
    int status = run.status;
    bool agrees = !status && (!*rule->match_output || find_line(&run, rule->match_output));
    bool same = same_content(expected, actual);
    const char *problem = problem_of(comparer->arena, &run, agrees, same);
    if (problem) {
        result->problem = problem;
        return;
    }
    result->compared += file_stamp(expected).size || file_stamp(actual).size;
    result->is_tolerance_unknown |= !same;
    Words lines = run.lines;
    if (!agrees)
        note_difference(comparer,
                        (Difference){.where = run.is_confined ? "the confined validator's answer"
                                                              : "the validator's answer",
                                     .expected = status ? "status 0" : rule->match_output,
                                     .actual = text_format(
                                         &scratch, "\"%s\" with status %d",
                                         lines.count ? lines.items[lines.count - 1] : "", status),
                                     .size = INFINITY});
}
