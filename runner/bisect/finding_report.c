#include "bisect/finding_report.h"

#include "base/escape.h"
#include "base/json.h"
#include "bisect/service_answer.h"
#include "report/page.h"

#include <math.h>

static json_t *command_json(Words command)
{
    return command.count ? json_words(command) : json_null();
}

static json_t *failure_json(const Trials *trials)
{
    const FailureSignature *signature = &trials->failure.signature;
    if (!trials->has_failure)
        return json_null();
    return json_pack("{s:s s:o s:o s:o}", "cause", cause_word(signature->cause), "phase",
                     json_text(*signature->phase ? signature->phase : NULL), "module",
                     json_text(*signature->module ? signature->module : NULL), "summary",
                     json_text(trials->failure.summary));
}

static json_t *run_count_json(RunCount count)
{
    return json_pack("{s:I s:I}", "runs", (json_int_t)count.runs, "failures",
                     (json_int_t)count.failures);
}

static json_t *verification_json(const Verification *verification)
{
    if (verification->conclusion == CLAIM_UNTESTED)
        return json_null();
    return json_pack("{s:o s:o}", "failing", run_count_json(verification->failing), "working",
                     run_count_json(verification->working));
}

static size_t search_trials(const Trials *trials)
{
    return trials->done.count - trials->verifications;
}

/* The odds are rounded down, so that the text claims no more than the trials showed. */
static const char *odds_text(Arena *arena, double chance)
{
    double odds = fmin(1 / chance, 1e6), unit = pow(10, floor(log10(odds)));
    long thousands = (long)(floor(odds / unit) * unit) / 1000;
    return thousands == 1000 ? "1 in a million" : text_format(arena, "1 in %ld,000", thousands);
}

static const char *certainty_sentence(Arena *arena, const Finding *finding)
{
    const Verification *verification = &finding->verification;
    RunCount failing = verification->failing, working = verification->working;
    if (!finding->culprit.count)
        return NULL;
    if (!working.runs)
        return text_format(arena,
                           "Verified: it failed in all of %zu new runs. The chance of that is "
                           "under %s for an app that passes half of the time.",
                           failing.runs, odds_text(arena, verification->chance));
    return text_format(
        arena,
        "Verified: it failed in %zu of %zu new runs with the culprit, and in none of "
        "%zu without. The chance that random failures gave this answer is under %s.",
        failing.failures, failing.runs, working.runs, odds_text(arena, verification->chance));
}

static const char *summary_of(Arena *arena, const Finding *finding)
{
    return finding->own_reason
               ? text_format(arena, "%s The failure: %s", finding->reason, finding->own_reason)
               : finding->reason;
}

static bool has_drop_in(const Finding *finding)
{
    return finding->service && finding->service->drop_in.count;
}

static const char *next_step_of(Arena *arena, const Finding *finding)
{
    if (has_drop_in(finding))
        return words_join(arena, drop_in_commands(arena, finding->service), " && ");
    if (finding->next_step || !finding->working.count)
        return finding->next_step;
    return text_format(arena, "boinc-replay %s", shell_command(arena, finding->working));
}

const char *finding_json(Arena *arena, const Finding *finding)
{
    const Trials *trials = finding->trials;
    double chance = finding->culprit.count ? finding->verification.chance : NAN;
    AUTO_JSON json_t *object = json_pack(
        "{s:i s:o s:I s:o s:o s:o s:o s:o s:o s:o s:o s:I s:I s:o s:o s:o}", "format", 1, "culprit",
        json_words(finding->culprit), "trials", (json_int_t)trials->done.count, "summary",
        json_text(summary_of(arena, finding)), "failure", failure_json(trials), "injected",
        json_words(finding->injected), "failing_command", command_json(finding->failing),
        "working_command", command_json(finding->working), "working_ran_to_end",
        finding->working.count ? json_boolean(finding->working_ran_to_end) : json_null(), "notes",
        json_words(finding->notes), "directory", json_text(finding->directory), "search_trials",
        (json_int_t)search_trials(trials), "verification_trials", (json_int_t)trials->verifications,
        "verification", verification_json(&finding->verification), "chance_wrong",
        json_known_real(chance), "certainty", json_text(certainty_sentence(arena, finding)));
    json_object_set_new(object, "next_step", json_text(next_step_of(arena, finding)));
    if (finding->service)
        json_object_set_new(object, "service", service_answer_json(arena, finding->service));
    return json_render(arena, object);
}

static void write_command(Page *page, const char *heading, Words command)
{
    if (!command.count)
        return;
    page_line(page, "%s", heading);
    page_line(page, "  boinc-replay %s", shell_command(page->arena, command));
}

static void write_answer(Page *page, const Finding *finding)
{
    Arena *arena = page->arena;
    const Trials *trials = finding->trials;
    size_t count = search_trials(trials);
    const char *effort = text_format(
        arena, "%zu trial%s%s", count, plural(count),
        trials->verifications ? text_format(arena, " and %zu to verify", trials->verifications)
                              : "");
    if (finding->culprit.count)
        page_line(page, "CULPRIT after %s: %s", effort,
                  words_join(arena, finding->culprit, " with "));
    else
        page_line(page, "NO CULPRIT after %s.", effort);
    page_line(page, "%s", summary_of(arena, finding));
    if (finding->service)
        write_service_answer(page, finding->service);
    if (has_drop_in(finding))
        return;
    const char *next_step = next_step_of(arena, finding);
    if (next_step)
        page_line(page, "Next: %s", next_step);
    if (finding->working.count)
        page_line(page, "That is the fullest working command. It was run %s.",
                  finding->working_ran_to_end
                      ? "to its end"
                      : "only until it was past the failure, not to its end");
}

const char *finding_text(Arena *arena, const Finding *finding)
{
    Page page = {.arena = arena};
    write_answer(&page, finding);
    FOR_EACH (note, finding->notes)
        page_line(&page, "%s", *note);
    page_line(&page, "%s", "");
    if (finding->trials->has_failure && !finding->own_reason)
        page_line(&page, "The failure: %s", finding->trials->failure.summary);
    if (finding->culprit.count)
        page_line(&page, "%s", certainty_sentence(arena, finding));
    write_command(&page, "Smallest failing command:", finding->failing);
    write_command(&page, "It also fails without the tool, given what the tool injects:",
                  finding->failing_without_tool);
    page_line(&page, "Trials: %s", shown_path(arena, finding->directory));
    return buffer_text(&page.text);
}
