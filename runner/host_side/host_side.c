/* Looks for the faults that a play cannot show, since the player uses host memory and waits as the
 * specification demands. */
#include "host_side/host_side.h"

#include "host_side/host_trials.h"

#include <ctype.h>

/* A summary goes on from the word for the blame. */
static void begin_in_lower_case(Arena *arena, Conclusion *conclusion)
{
    const char **line = conclusion->summary.items;
    if (conclusion->summary.count && matches_any("The *|No *", *line))
        *line = text_format(arena, "%c%s", tolower((unsigned char)**line), *line + 1);
}

static const char *excuse_for(const Inquiry *inquiry, HazardKind kind)
{
    if (kind == HAZARD_UNORDERED && host_api(inquiry->recording)->reaches_any_buffer)
        return " That is harmless if they use different parts of it.";
    return kind == HAZARD_TRUSTED_WRITE ? " OpenCL allows that since version 2.2." : "";
}

static bool report_hazards(Inquiry *inquiry, Hazards *hazards, Error *error)
{
    if (!find_hazards(inquiry->recording, hazards, error))
        return false;
    for (HazardKind kind = 0; kind < HAZARD_KINDS; kind++) {
        uint64_t count = hazards->of_kind[kind].count;
        if (count)
            add_outcome(
                inquiry, "hazards", "%s%s The recording has %s such case%s.",
                describe_hazard(inquiry->arena, inquiry->recording, hazards, kind, &(HostCall){0}),
                excuse_for(inquiry, kind), count_text(inquiry->arena, count), plural(count));
    }
    if (!has_hazards(hazards))
        add_outcome(inquiry, "hazards",
                    "The recording shows no change to host memory that the driver owns, and no "
                    "missing wait.");
    return true;
}

bool examine_hazards(Inquiry *inquiry, Conclusion *conclusion, Error *error)
{
    Hazards hazards;
    *conclusion = (Conclusion){0};
    if (!report_hazards(inquiry, &hazards, error))
        return false;
    HazardKind kind = 0;
    while (kind < HAZARD_KINDS && !hazards.of_kind[kind].count)
        kind++;
    const char *verdict = recording_facts(inquiry->recording)->verdict;
    if (kind == HAZARD_KINDS || (host_api(inquiry->recording)->reaches_any_buffer &&
                                 text_equal(verdict, verdict_word(VERDICT_PASS))))
        return true;
    HostCall call;
    const char *hazard = describe_hazard(inquiry->arena, inquiry->recording, &hazards, kind, &call);
    bool is_change = kind != HAZARD_UNORDERED && kind != HAZARD_UNAWAITED_READ;
    *conclusion = (Conclusion){BLAME_NOBODY, is_change ? FAULT_HOST_MEMORY : FAULT_MISSING_SYNC,
                               call.launch, call.kernel, .summary = WORDS(inquiry->arena, hazard)};
    if (kind == HAZARD_TRUSTED_WRITE)
        words_add(inquiry->arena, &conclusion->summary,
                  "The recorded driver returned from that blocking write before it was complete, "
                  "which OpenCL forbids since version 2.2.");
    words_add(inquiry->arena, &conclusion->summary,
              "A recording cannot show whether that changes the app's results. Explaining the task "
              "itself, with --wu, would decide.");
    begin_in_lower_case(inquiry->arena, conclusion);
    return true;
}

static bool has_symptom(HostSearch *search)
{
    LiveApp *app = search->app;
    return cause_verdict(app->on_suspect.cause) != VERDICT_PASS ||
           (app->on_reference.directory &&
            runs_end_alike(search, app->on_reference, app->on_suspect) == NO);
}

/* One run with all that may upset an app is enough for most apps that have nothing wrong. */
static bool withstands_everything(HostSearch *search)
{
    DriverList drivers = witnesses(search);
    Setup plain = plain_on(drivers.count ? drivers.items[0] : search->inquiry->suspect);
    Setup upsetting = with_fill(with(plain, FORCE_LATE), UPSETTING_FILL);
    if (search->hazards.uses_host_memory)
        upsetting = with(upsetting, FORCE_PRIVATE_BUFFERS);
    return !try_setup(search, "late commands and filled buffers", upsetting, plain);
}

/* An app that looks at a read's data too soon may get the same wrong values on every driver. */
static bool reads_matter(HostSearch *search)
{
    Setup plain = plain_on(search->inquiry->suspect);
    return search->hazards.first_non_blocking_read &&
           try_setup(search, "blocking reads", with(plain, FORCE_BLOCKING_READS), plain);
}

/* Recording slows the app's calls, which may hide a race with the driver. */
static void look_for_hidden_symptom(HostSearch *search)
{
    LiveApp *app = search->app;
    LiveRun bare = run_of(search, plain_on(search->inquiry->suspect), 0);
    if (runs_end_alike(search, app->on_suspect, bare) != NO)
        return;
    add_outcome(search->inquiry, "run without recording", "On %s the app ends otherwise: %s",
                search->inquiry->suspect->name, bare.summary);
    app->on_suspect = bare;
    search->has_symptom = has_symptom(search);
}

static Conclusion examine_queues(HostSearch *search)
{
    static Conclusion (*const examinations[])(HostSearch *) = {
        examine_timing, examine_private_buffers, examine_new_buffers};
    Conclusion conclusion = {0};
    if (!search->has_symptom && has_hazards(&search->hazards))
        look_for_hidden_symptom(search);
    search->may_race = search->has_symptom || has_hazards(&search->hazards) || reads_matter(search);
    if (!search->may_race && withstands_everything(search))
        return conclusion;
    FOR_EACH_ROW (examine, examinations) {
        Conclusion found = (*examine)(search);
        if (found.blame != BLAME_NOBODY || conclusion.kind == FAULT_NONE)
            conclusion = found;
        if (found.blame != BLAME_NOBODY)
            break;
    }
    return conclusion;
}

bool examine_host_side(LiveApp *app, Conclusion *conclusion, Error *error)
{
    static Conclusion (*const searches[RECORDED_API_COUNT])(HostSearch *) = {
        [RECORDED_OPENCL] = examine_queues, [RECORDED_CUDA] = examine_streams};
    const Recording *recording = app->inquiry->recording;
    LiveApp copy = *app;
    HostSearch search = {&copy, app->inquiry, app->inquiry->arena, host_api(recording),
                         .error = error};
    *conclusion = (Conclusion){0};
    if (!report_hazards(app->inquiry, &search.hazards, error))
        return false;
    search.has_symptom = has_symptom(&search);
    *conclusion = searches[recording_facts(recording)->api_row](&search);
    begin_in_lower_case(search.arena, conclusion);
    return !search.has_failed;
}
