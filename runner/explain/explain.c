#include "explain/explain.h"

#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "explain/api_row.h"
#include "explain/steps.h"
#include "inquiry/cuda_drivers.h"
#include "inquiry/drivers.h"

#include <math.h>

static json_t *journal_header_of(Arena *arena, const ExplainRequest *request)
{
    Words words = words_copy(arena, request->replay->task_words);
    words_extend(arena, &words, request->replay->run_words);
    return json_pack("{s:i s:o s:o s:o}", "format", 1, "explain", json_words(words), "recording",
                     json_text(request->recording), "reference", json_text(request->reference));
}

static bool start_or_resume(Arena *arena, const ExplainRequest *request, Experiment *experiment,
                            Error *error)
{
    AUTO_JSON json_t *header = journal_header_of(arena, request);
    if (!experiment_open(arena, experiment, request->replay->out, &explain_kind, &live_journal,
                         header, error))
        return false;
    if (experiment->earlier.is_finished)
        return FAIL(error, CAUSE_USAGE, "the explanation in %s is finished; choose another --out",
                    experiment->directory.path);
    size_t count = experiment->earlier.entries.count;
    if (count)
        experiment_note(experiment, "Resuming after %zu run%s of the app.", count, plural(count));
    return experiment_start(experiment, header, experiment->earlier.entries, error);
}

static bool record_task(LiveApp *app, const char *name, Recording **recording, Error *error)
{
    Inquiry *inquiry = app->inquiry;
    ProbeOptions probes = app->trial.options.probes;
    const LiveRun *run = &app->on_suspect;
    probes.record = true;
    if (!live_run(app, name, inquiry->suspect, probes, &app->on_suspect, error))
        return false;
    if (cause_verdict(run->cause) == VERDICT_ERROR && run->cause != CAUSE_NO_EVIDENCE)
        return FAIL(error, run->cause, "%s", run->summary);
    if (!is_recording(run->directory))
        return FAIL(error, CAUSE_NO_EVIDENCE,
                    "the app did no OpenCL work and no CUDA work, so there is no launch to "
                    "explain. The run: %s",
                    run->summary);
    add_outcome(inquiry, "the app on the suspect", "On %s: %s", inquiry->suspect->name,
                run->summary);
    return recording_open(inquiry->arena, run->directory, recording, error);
}

/* Only the recording shows for certain which API the app uses. */
static bool record_for_its_api(LiveApp *app, const ExplainRequest *request, Recording **recording,
                               Error *error)
{
    Inquiry *inquiry = app->inquiry;
    RecordedApi guess = inquiry->api;
    if (!record_task(app, "suspect", recording, error))
        return false;
    inquiry->api = recording_facts(*recording)->api_row;
    if (inquiry->api == guess)
        return true;
    if (!row_of(inquiry)->check_request(inquiry, request, error))
        return false;
    bool was_misled =
        inquiry->api == RECORDED_CUDA ? app->had_cpu_as_gpu : has_only_processor(inquiry->suspect);
    return !was_misled || record_task(app, "suspect-again", recording, error);
}

/* No single command can take longer than the whole run did, unless that hung. */
static double stall_limit(const Limits *limits, const LiveApp *app)
{
    static const double least = 5, least_by_default = 30, unknown = 120;
    bool is_known = app && cause_verdict(app->on_suspect.cause) != VERDICT_HANG;
    double wanted = is_known ? fmax(least_by_default, 5 * app->on_suspect.seconds) : unknown;
    return limits->stall != default_limits().stall ? fmax(limits->stall, least) : wanted;
}

static bool add_reproducer(Inquiry *inquiry, Lead *lead, Explanation *explanation, Error *error)
{
    Arena *arena = inquiry->arena;
    const char *folder =
        path_not_taken(arena, path_join(arena, explanation->directory, "reproducer"));
    Error failure;
    if (!row_of(inquiry)->write_reproducer(inquiry, lead, folder, &failure))
        add_outcome(inquiry, "reproducer", "None could be written: %s.", failure.text);
    else if (path_exists(folder))
        explanation->reproducer = folder;
    return check_interrupt(error);
}

static bool inquire(Inquiry *inquiry, const ExplainRequest *request, Recording *recording,
                    Explanation *explanation, Error *error)
{
    LiveApp live = {.inquiry = inquiry,
                    .trial = {.request = *request->task, .options = *request->replay}};
    LiveApp *app = request->recording ? NULL : &live;
    Diagnosed found;
    if (app && !record_for_its_api(app, request, &recording, error))
        return false;
    const RecordingFacts *facts = recording_facts(recording);
    if (!app && facts->is_cut_short && !facts->entries)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "the recording %s is damaged or cut short, and nothing is left of it; copy it "
                    "again, or record the task again",
                    facts->path);
    inquiry->recording = recording;
    inquiry->stall_seconds = stall_limit(&request->replay->limits, app);
    if (!row_of(inquiry)->find_drivers(inquiry, request, app, error))
        return false;
    live.reference = can_run_app(inquiry->reference) ? inquiry->reference : NULL;
    /* An experiment that Ctrl-C cut short proves nothing, so nothing is concluded after one. */
    if (!take_steps(inquiry, app, fmax(request->replay->limits.stall, inquiry->stall_seconds),
                    &found, error) ||
        !check_interrupt(error))
        return false;
    *explanation = (Explanation){.names_cause = found.names_cause,
                                 .recording = recording,
                                 .suspect = inquiry->suspect->name,
                                 .reference = inquiry->reference ? inquiry->reference->name : NULL,
                                 .directory = inquiry->experiment->directory.path};
    if (!add_reproducer(inquiry, &found.lead, explanation, error))
        return false;
    explanation->conclusion = found.lead.conclusion;
    explanation->outcomes = inquiry->outcomes;
    return true;
}

bool explain(Arena *arena, const ExplainRequest *request, Experiment *experiment,
             Explanation *explanation, Error *error)
{
    const ReplayOptions *options = request->replay;
    Inquiry inquiry = {.arena = arena,
                       .experiment = experiment,
                       .suspect = driver_of_choice(arena, options->opencl, options->variables)};
    Recording *recording = NULL;
    if (request->recording && !recording_open(arena, request->recording, &recording, error))
        return false;
    inquiry.recording = recording;
    inquiry.api = recording ? recording_facts(recording)->api_row
                  : !options->opencl && is_cuda_reference(request->reference) ? RECORDED_CUDA
                                                                              : RECORDED_OPENCL;
    if (!row_of(&inquiry)->check_request(&inquiry, request, error) ||
        !start_or_resume(arena, request, experiment, error))
        return false;
    const char *directory = experiment->directory.path;
    bool finished = inquire(&inquiry, request, recording, explanation, error) &&
                    file_write(path_join(arena, directory, EXPLANATION_FILE),
                               explanation_json(arena, explanation), 0666, error) &&
                    journal_mark_finished(directory, error);
    if (!finished && !path_exists(path_join(arena, directory, "suspect")) && !experiment->kept)
        experiment_discard(experiment, JOURNAL_FILE);
    else
        experiment_stop(experiment, !finished && (error->cause == CAUSE_INTERRUPTED ||
                                                  error->cause == CAUSE_SYSTEM_ERROR));
    return finished;
}
