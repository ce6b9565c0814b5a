#include "gpu/programs.h"

#include "base/path.h"
#include "base/write.h"
#include "gpu/trace.h"

#include <string.h>
#include <sys/param.h>

const char *build_step_word(BuildStep step)
{
    static const char *const words[BUILD_STEPS] = {"build", "compile", "link", "load", "header"};
    return words[step];
}

const char *build_outcome_word(BuildOutcome outcome)
{
    static const char *const words[BUILD_OUTCOMES] = {"unfinished", "ok", "failed"};
    return words[outcome];
}

static const char *with_source_name(Arena *arena, const char *line, const char *source_name)
{
    static const char temporary[] = "*/tempfile_*|/tmp/*|<kernel>|<source>|input.cl";
    FOR_EACH (part, text_split(arena, line, " :\""))
        if (source_name && matches_any(temporary, *part))
            return text_replace(arena, line, *part, source_name);
    return line;
}

/* A warning may quote a line of source that holds the word "error", so the compilers' usual form is
 * looked for first. */
const char *first_error_line(Arena *arena, const char *log, const char *source_name)
{
    enum { LONGEST_LINE = 300 };
    static const char *const forms[] = {"error:*|*: error:*|*: fatal error:*",
                                        "error*|*error *:*|*fatal *:*", "*error*", "*[! \t]*"};
    Words lines = text_split(arena, log, "\r\n");
    FOR_EACH_ROW (form, forms)
        for (size_t i = 0; i < lines.count; i++) {
            SCOPED_ARENA(scratch);
            const char *line =
                text_trim(&scratch, text_format(&scratch, "%.1000s", lines.items[i]));
            if (!matches_any(*form, text_lower(&scratch, line)))
                continue;
            if (ends_with(line, ":") && i + 1 < lines.count)
                line =
                    text_format(&scratch, "%s %s", line, text_trim(&scratch, lines.items[i + 1]));
            return text_format(arena, "%.*s", LONGEST_LINE,
                               with_source_name(&scratch, line, source_name));
        }
    return NULL;
}

typedef struct {
    Arena *arena;
    const ProbeMemory *shared;
    const char *run_directory;
    size_t room; /* The app can overwrite the lengths, so they alone do not bound the files. */
    Error error;
} Saving;

static BuildText within_bounds(const ProbeMemory *shared, BuildText text)
{
    return text.length <= LONGEST_BUILD_TEXT &&
                   text.offset <= sizeof shared->build_text - text.length
               ? text
               : (BuildText){0};
}

static const char *save_text(Saving *saving, BuildText text, unsigned number, const char *ending)
{
    text = within_bounds(saving->shared, text);
    if (!text.length || text.length > saving->room)
        return NULL;
    saving->room -= text.length;
    const char *name = text_format(saving->arena, PROGRAMS_FOLDER "/%03u.%s", number, ending);
    const char *path = path_join(saving->arena, saving->run_directory, name);
    SCOPED_OUTPUT(output);
    if (!make_parent_directories(path, 0777, &saving->error) ||
        !output_replace(saving->arena, path, 0666, &output, &saving->error))
        return NULL;
    fwrite(saving->shared->build_text + text.offset, 1, text.length, output.file);
    return output_commit(&output, &saving->error) ? name : NULL;
}

static const char *text_of(Arena *arena, const ProbeMemory *shared, BuildText text)
{
    text = within_bounds(shared, text);
    return text_format(arena, "%.*s", (int)text.length, shared->build_text + text.offset);
}

static const char *save_code(Saving *saving, const BuildRecord *build, KeptBuilds earlier)
{
    FOR_EACH (program, earlier)
        if (program->code_file && program->code_hash == build->code_hash)
            return program->code_file;
    return save_text(saving, build->texts[BUILD_CODE], build->number,
                     build->is_binary             ? "bin"
                     : build->step == STEP_HEADER ? "h"
                                                  : "cl");
}

static KeptBuild save_program(Saving *saving, BuildRecord build, KeptBuilds earlier)
{
    Arena *arena = saving->arena;
    const ProbeMemory *shared = saving->shared;
    uint64_t launches = launches_made(shared);
    KeptBuild program = {.number = build.number,
                         .step = build.step,
                         .outcome = build.outcome,
                         .code_file = save_code(saving, &build, earlier),
                         .options_file = save_text(saving, build.texts[BUILD_OPTIONS], build.number,
                                                   build.step == STEP_HEADER ? "name" : "options"),
                         .log_file = save_text(saving, build.texts[BUILD_LOG], build.number, "log"),
                         .options = text_of(arena, shared, build.texts[BUILD_OPTIONS]),
                         .was_needed = build.was_needed,
                         .code_hash = build.code_hash,
                         .launches_after = launches - MIN(launches, build.launches_at_end),
                         .ended_at = (double)build.ended_at / 1e9};
    FOR_EACH_ROW (text, build.texts)
        program.is_cut |= text->is_cut != 0;
    if (build.outcome == BUILD_FAILED) {
        program.error = counter_name(arena, shared, build.error);
        program.first_error =
            first_error_line(arena, text_of(arena, shared, build.texts[BUILD_LOG]),
                             program.code_file ? path_name(program.code_file) : NULL);
    }
    return program;
}

KeptBuilds programs_save(Arena *arena, const ProbeMemory *shared, const char *run_directory,
                         Words *warnings)
{
    Saving saving = {arena, shared, run_directory, .room = sizeof shared->build_text};
    KeptBuilds programs = {0};
    FOR_EACH_ROW (build, shared->builds) {
        if (!build->number || build->step >= BUILD_STEPS || build->outcome >= BUILD_OUTCOMES)
            continue;
        KeptBuild program = save_program(&saving, *build, programs);
        *LIST_ADD(arena, &programs) = program;
    }
    if (*saving.error.text)
        words_add(arena, warnings, text_copy(arena, saving.error.text));
    return programs;
}
