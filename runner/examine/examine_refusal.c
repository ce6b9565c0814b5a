/* Finds out whether a driver was right to refuse an OpenCL call or a program. */
#include "examine/failure_trial.h"
#include "examine/variants.h"
#include "gpu/programs.h"

#include <ctype.h>
#include <string.h>

enum {
    ALLOCATION_FAILURE = -4,
    OUT_OF_HOST_MEMORY = -6,
    INVALID_VALUE = -30,
    INVALID_MEM_OBJECT = -38,
    INVALID_BUILD_OPTIONS = -43,
    INVALID_KERNEL = -48,
    INVALID_EVENT_WAIT_LIST = -57,
    INVALID_OPERATION = -59
};

static bool leaves_buffer(const Excerpt *excerpt, ObjectId id, uint64_t offset, uint64_t size)
{
    size_t buffer = excerpt_buffer_index(excerpt, id);
    if (buffer == excerpt->buffers.count)
        return false;
    uint64_t room = excerpt->buffers.items[buffer].before.size;
    return offset > room || size > room - offset;
}

static const char *launch_mistake(const Examination *exam)
{
    const WorkRange *range = &exam->excerpt->call.range;
    bool may_be_uneven = matches_any("*-cl-std=CL[23]*", exam->options) || !*exam->source;
    for (uint64_t i = 0; i < range->dimensions && !may_be_uneven; i++) {
        if (range->local[i] && range->global[i] % range->local[i])
            return text_format(exam->arena,
                               "its %s work-items cannot be divided into work-groups of %s",
                               count_text(exam->arena, range->global[i]),
                               count_text(exam->arena, range->local[i]));
    }
    return NULL;
}

/* Gives what every version of the specification forbids in the call, or NULL. */
static const char *mistake_in_call(const Examination *exam)
{
    const Excerpt *excerpt = exam->excerpt;
    const EntryFields *call = &excerpt->call;
    uint64_t size =
        call->type == ENTRY_WRITE && excerpt->data.size ? excerpt->data.size : call->size;
    uint64_t apart = call->offset > call->other_offset ? call->offset - call->other_offset
                                                       : call->other_offset - call->offset;
    if (call->type == ENTRY_LAUNCH)
        return launch_mistake(exam);
    if (call->type == ENTRY_BUFFER)
        return call->size ? NULL : "a buffer cannot have the size 0";
    if (call->type < ENTRY_WRITE || call->type > ENTRY_MAP)
        return NULL;
    if (leaves_buffer(excerpt, call->object, call->offset, size) ||
        (call->type == ENTRY_COPY && leaves_buffer(excerpt, call->other, call->other_offset, size)))
        return "its range does not lie within the buffer";
    if (call->type == ENTRY_COPY && call->object == call->other && apart < size)
        return "its source and its target overlap";
    return NULL;
}

/* These errors are about memory as a whole, or about handles, events and pointers, none of which a
 * call by itself has as the app did. */
static bool is_about_other_calls(int32_t status)
{
    return status == ALLOCATION_FAILURE || status == OUT_OF_HOST_MEMORY ||
           status == INVALID_KERNEL || (status <= INVALID_VALUE && status >= INVALID_MEM_OBJECT) ||
           (status <= INVALID_EVENT_WAIT_LIST && status >= INVALID_OPERATION);
}

void check_call_against_api(FailureTrial *trial)
{
    static const char name[] = "the API's rules";
    Examination *exam = &trial->exam;
    FailureEvidence *evidence = &trial->evidence;
    const char *mistake = mistake_in_call(exam);
    int32_t status = trial->stop->status;
    evidence->is_invalid = mistake;
    evidence->may_depend_on_others =
        evidence->suspect != RUN_FAILS &&
        (is_about_other_calls(status) || (!evidence->is_launch && status <= INVALID_VALUE));
    if (mistake) {
        tell_outcome(exam, name, "the call is invalid: %s.", mistake);
        add_fact(exam, "OpenCL forbids the call: %s.", mistake);
    } else if (trial->limit) {
        evidence->is_beyond_claims = true;
        tell_outcome(exam, name, "the call exceeds %s.", trial->limit);
        add_fact(exam, "The call exceeds %s.", trial->limit);
    } else {
        tell_outcome(exam, name, "its ranges are valid, and within the driver's stated limits.");
    }
}

static bool builds(const Examination *exam, const char *source, const PlayerDriver *driver)
{
    Excerpt variant = excerpt_copy(exam->arena, exam->excerpt);
    ProgramState program = *variant.program;
    program.source = source;
    variant.program = &program;
    return run_on(exam, &variant, driver, (PlayerOptions){0}, 1).stop.ending == PLAY_OK;
}

/* A compiler defines a macro for each extension that its device has. */
static const char *missing_extension(const Examination *exam, const char *line)
{
    const char *name = strstr(line, "cl_");
    if (!name && !strstr(line, "double"))
        return NULL;
    name =
        name ? text_slice(exam->arena, name, strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_"))
             : "cl_khr_fp64";
    const char *test =
        text_format(exam->arena, "#ifndef %s\n#error\n#endif\nkernel void k(void) {}\n", name);
    return builds(exam, test, exam->inquiry->suspect) ? NULL : name;
}

static const char *unclaimed_need(const FailureTrial *trial, const char *line)
{
    const Examination *exam = &trial->exam;
    const char *lower = text_lower(exam->arena, line), *extension;
    if (!*exam->source)
        return "It is a binary, which a driver need accept only if it made it itself.";
    if (matches_any("*asm*|*assembl*|*instruction*|*constraint*", lower) &&
        exam->traits & TRAIT_ASSEMBLY)
        return "It has inline assembly, which is no part of OpenCL C.";
    if (matches_any("*-cl-std=CL[23]*|*-cl-std=CLC*", exam->options) &&
        (matches_any("*version*|*cl-std*|*requires*|*__opencl_c_*", lower) ||
         trial->stop->status == INVALID_BUILD_OPTIONS))
        return "It asks for a version or a feature of OpenCL C that a driver need not have.";
    if (trial->stop->status == INVALID_BUILD_OPTIONS ||
        matches_any("*option*|*argument: '-*", lower))
        return "One of its build options may be one that a driver need not know.";
    if (exam->excerpt->program->source && (extension = missing_extension(exam, line)))
        return text_format(exam->arena, "It needs %s, which that driver does not claim.",
                           extension);
    return NULL;
}

/* Compilers write a place as FILE:LINE:COLUMN. Gives 0 if there is none. */
static long line_number_in(const char *line)
{
    for (const char *at = line; (at = strchr(at, ':')); at++) {
        char *end;
        long number = isdigit((unsigned char)at[1]) ? strtol(at + 1, &end, 10) : 0;
        if (number && *end == ':')
            return number;
    }
    return 0;
}

/* Those that accept the source may skip the line, or let it pass with a warning. */
static const char *doubt_about_line(const FailureTrial *trial, long number)
{
    const Examination *exam = &trial->exam;
    const char *source = exam->excerpt->program->source, *at = source;
    for (long line = 1; at && line < number; line++)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    if (!at || !number)
        return NULL;
    const char *marked = text_format(exam->arena, "%.*s#error\n%s", (int)(at - source), source, at);
    if (builds(exam, marked, trial->control))
        return text_format(exam->arena, "Line %ld is in a branch that %s does not compile.", number,
                           trial->control->name);
    PlayerOptions strict = {.more_build_options = "-Werror"};
    const char *log = run_on(exam, exam->excerpt, trial->control, strict, 1).stop.log;
    if (strstr(log, text_format(exam->arena, ":%ld:", number)))
        return text_format(exam->arena, "%s accepts line %ld only with a warning.",
                           trial->control->name, number);
    return NULL;
}

void check_rejected_source(FailureTrial *trial)
{
    static const char name[] = "the compiler's reason";
    Examination *exam = &trial->exam;
    const char *line = first_error_line(exam->arena, trial->log, "source"), *fact;
    if (line)
        add_fact(exam, "The compiler says: %s", line);
    if (!trial->control && *exam->source)
        return;
    if ((fact = unclaimed_need(trial, line ? line : "")))
        trial->evidence.is_beyond_claims = true;
    else if (line && (fact = doubt_about_line(trial, line_number_in(line))))
        trial->evidence.is_line_in_doubt = true;
    if (fact)
        add_fact(exam, "%s", fact);
    tell_outcome(exam, name, "%s",
                 fact
                     ? text_format(exam->arena, "the driver may be right. %s", fact)
                     : "the log names no extension, version or assembly that the driver may lack.");
}
