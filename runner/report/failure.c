#include "report/failure.h"

#include "base/path.h"
#include "report/stable_words.h"
#include "watch/observation.h"

#include <math.h>
#include <string.h>

/* Builds have different file names, so the program always goes by this one. */
static const char program_word[] = "the app";

static const char *program_name(const json_t *report)
{
    const char *path = json_string_value(json_array_get(json_at(report, "task.argv"), 0));
    return path ? path_name(path) : "";
}

/* If a run was only slow, the module that it happened to be in says nothing about the cause. */
static const char *hang_module(const json_t *report, const FailureSignature *signature)
{
    bool only_slow = signature->cause == CAUSE_TIMEOUT &&
                     text_equal(signature->phase, phase_word(PHASE_RUNNING)) &&
                     json_number_at(report, "hang.quiet_seconds") < SLOW_NOT_STUCK_SECONDS;
    return only_slow ? "" : json_text_at(report, "hang.module");
}

static const char *exit_code(Arena *arena, const json_t *report)
{
    static const struct {
        const char *path, *label;
    } codes[] = {{"app.windows_exit_code", "exit status"},
                 {"app.exit.status", "exit status"},
                 {"app.exit.signal", "signal"}};
    FOR_EACH_ROW (code, codes)
        if (!isnan(json_number_at(report, code->path)))
            return text_format(arena, "%s %.0f", code->label, json_number_at(report, code->path));
    return "";
}

/* Only an abort follows from the line before it. Any other crash comes after whatever line was
 * last. */
static void read_crash(Arena *arena, const json_t *report, FailureSignature *signature)
{
    signature->code = text_copy(arena, json_text_at(report, "crash.signal"));
    signature->module = json_text_at(report, "crash.module");
    signature->function = text_copy(arena, json_text_at(report, "crash.function"));
    if (!text_equal(signature->code, "SIGABRT"))
        signature->reason = "";
}

/* A program often puts its own name in front of a message. */
static const char *without_program(Arena *arena, const char *line, const char *program)
{
    return *program ? text_replace(arena, line, text_format(arena, "%s: ", program), " ")
                    : text_copy(arena, line);
}

FailureSignature failure_signature(Arena *arena, const json_t *report)
{
    const char *program = program_name(report);
    FailureSignature signature = {
        .phase = "", .module = "", .function = "", .code = "", .reason = ""};
    if (!cause_from_word(json_text_at(report, "cause"), &signature.cause))
        signature.cause = CAUSE_NO_EVIDENCE;
    Cause cause = signature.cause;
    if (cause_verdict(cause) == VERDICT_HANG) {
        signature.phase = text_copy(arena, json_text_at(report, "hang.phase"));
        signature.module = hang_module(report, &signature);
    } else if (cause_verdict(cause) == VERDICT_FAIL && cause != CAUSE_KILLED) {
        signature.reason = without_program(arena, json_text_at(report, "reason"), program);
    }
    if (cause == CAUSE_CRASH || cause == CAUSE_CRASH_AT_EXIT)
        read_crash(arena, report, &signature);
    if (cause == CAUSE_EXIT_STATUS || cause == CAUSE_FINISH_CODE || cause == CAUSE_KILLED)
        signature.code = exit_code(arena, report);
    signature.module = *program && text_equal(signature.module, program)
                           ? program_word
                           : text_copy(arena, signature.module);
    return signature;
}

static bool is_same_module(Arena *arena, const char *a, const char *b)
{
    return words_equal(stable_words_of_file_name(arena, a), stable_words_of_file_name(arena, b));
}

/* Compilers add endings such as ".isra.0", and the C library has a variant of its own functions,
 * such as __memcpy_avx, for each processor. */
static bool is_same_function(Arena *arena, const char *a, const char *b)
{
    static const char endings[] = ".@( ";
    return starts_with(a, "__") || starts_with(b, "__") ||
           text_equal(text_slice(arena, a, strcspn(a, endings)),
                      text_slice(arena, b, strcspn(b, endings)));
}

static bool holds_in_order(Words whole, Words part)
{
    size_t found = 0;
    FOR_EACH (word, whole)
        found += found < part.count && text_equal(*word, part.items[found]);
    return found == part.count;
}

/* A line may repeat the app's options, or gain a detail in a later version. So words that only one
 * of the lines adds are no difference. */
static bool is_same_reason(Arena *arena, const char *a, const char *b)
{
    Words first = stable_words_of_line(arena, a), second = stable_words_of_line(arena, b);
    return holds_in_order(first, second) || holds_in_order(second, first);
}

const char *failure_difference(Arena *arena, const FailureSignature *earlier,
                               const FailureSignature *later)
{
    const struct {
        const char *earlier, *later, *before, *after;
        bool (*is_same)(Arena *arena, const char *a, const char *b);
    } facts[] = {
        {cause_word(earlier->cause), cause_word(later->cause), "with the cause ", "", NULL},
        {earlier->phase, later->phase, "in the phase ", "", NULL},
        {earlier->module, later->module, "in ", "", is_same_module},
        {earlier->function, later->function, "in ", "", is_same_function},
        {earlier->code, later->code, "with ", "", NULL},
        {earlier->reason, later->reason, "with \"", "\"", is_same_reason},
    };
    FOR_EACH_ROW (fact, facts) {
        SCOPED_ARENA(scratch);
        if (is_empty(fact->earlier) || is_empty(fact->later) ||
            text_equal(fact->earlier, fact->later) ||
            (fact->is_same && fact->is_same(&scratch, fact->earlier, fact->later)))
            continue;
        return text_format(arena, "%s%s%s, not %s%s%s", fact->before, fact->later, fact->after,
                           fact->before, fact->earlier, fact->after);
    }
    return NULL;
}
