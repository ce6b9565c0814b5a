#include "watch/checkpoint_files.h"

#include "base/text.h"
#include "task/wrapper.h"

#include <math.h>
#include <string.h>

/* The files of one checkpoint follow each other within this many seconds. */
static const double file_gap = 0.5;
/* Checkpoints are about a second apart at least. What is written more often is something else. */
static const double shortest_repeat = 0.8;
/* A file that stays open and is written to for longer than this is a log. */
static const double longest_flush = 0.25;
enum { MOST_CLOSES = 8 };

/* The checkpoint's writes ended between these two moments. */
typedef struct {
    double after, before;
    unsigned status;
    unsigned oldest_status; /* Its last write ended no earlier than the wait for this one. */
} Window;

typedef struct {
    WrittenFile *file;
    const FileWrite *write;
    bool may_be_result, is_taken;
} Candidate;

typedef LIST(Candidate) Candidates;

static bool is_inside(const Window *window, const FileWrite *write)
{
    return write->ended.time > window->after && write->ended.time <= window->before &&
           write->ended.next_status <= window->status;
}

static const FileWrite *last_write_in(const Window *window, const WrittenFile *file)
{
    for (size_t i = 0; file && i < file->count; i++)
        if (is_inside(window, &file->writes[i]))
            return &file->writes[i];
    return NULL;
}

/* The wrapper writes its own file when it notices the checkpoint of its child, and reports that a
 * second later. By then the child may have made the next. */
static Window window_of(const SlotWrites *writes, unsigned status)
{
    Window window = {writes->last_checkpoint_ended, INFINITY, status, status - (status > 0)};
    const FileWrite *noticed =
        last_write_in(&window, index_find(&writes->index, WRAPPER_CHECKPOINT_FILE));
    if (noticed) {
        window.before = noticed->began.time;
        window.oldest_status = noticed->began.next_status - 1;
    }
    return window;
}

/* One more write of the file is allowed for, since it may be from the app's start, or from a
 * checkpoint whose status was lost. */
static bool is_written_all_the_time(const Window *window, const WrittenFile *file,
                                    const FileWrite *write)
{
    double seconds = write->ended.time - write->began.time;
    if (write->closes > MOST_CLOSES || (write->is_open && seconds > longest_flush))
        return true;
    /* So many writes have followed it that those before it are forgotten. */
    if (write == &file->writes[KEPT_WRITES - 1])
        return true;
    unsigned others = 0;
    for (const FileWrite *other = file->writes; other < file->writes + file->count; other++) {
        if (other == write || (write_replaces(write) && !is_inside(window, other)))
            continue;
        double apart = other < write ? other->began.time - write->ended.time
                                     : write->began.time - other->ended.time;
        others += is_inside(window, other);
        /* An app may make one last checkpoint as it finishes, however recent the one before. */
        bool may_repeat = file->was_in_checkpoint && write_replaces(write);
        if ((apart < shortest_repeat && !may_repeat) || others > 1)
            return true;
    }
    return false;
}

static Candidates candidates_in(Arena *arena, const SlotWrites *writes, const Window *window)
{
    Candidates candidates = {0};
    FOR_EACH (file, writes->files) {
        const FileWrite *write = last_write_in(window, *file);
        if (write && !isnan(write->bytes) && !text_equal((*file)->name, WRAPPER_CHECKPOINT_FILE) &&
            !is_written_all_the_time(window, *file, write))
            *LIST_ADD(arena, &candidates) = (Candidate){*file, write, (*file)->is_output, false};
    }
    return candidates;
}

static bool looks_like_state(const Candidate *candidate)
{
    return write_replaces(candidate->write) && !candidate->file->is_output;
}

/* An app often writes its result just after its last checkpoint, which `ended` then. */
static bool is_final_result(const Candidate *candidate, double ended)
{
    return candidate->may_be_result && candidate->file->count == 1 && !candidate->write->is_open &&
           candidate->write->began.time >= ended;
}

static int rank(const Window *window, const Candidate *candidate)
{
    return 8 * (looks_like_state(candidate) && !candidate->write->is_open) +
           4 * (candidate->write->ended.next_status > window->oldest_status) +
           2 * candidate->file->was_in_checkpoint + !candidate->write->is_open;
}

static Candidate *likeliest(const Window *window, Candidates candidates)
{
    Candidate *best = NULL;
    FOR_EACH (candidate, candidates) {
        if (candidate->write->ended.next_status < window->oldest_status ||
            (window->after > 0 && is_final_result(candidate, window->after)))
            continue;
        int lead = best ? rank(window, candidate) - rank(window, best) : 1;
        if (lead > 0 || (lead == 0 && candidate->write->ended.time > best->write->ended.time))
            best = candidate;
    }
    return best;
}

/* A log or an output belongs to the checkpoint only if it was written together with it. */
static bool take_neighbours(Candidates candidates, double *began, double *ended)
{
    bool has_taken = false;
    FOR_EACH (candidate, candidates) {
        const FileWrite *write = candidate->write;
        double gap = looks_like_state(candidate) ? file_gap : WRITE_GAP;
        if (candidate->is_taken || is_final_result(candidate, *ended) ||
            write->began.time > *ended + gap || write->ended.time < *began - gap)
            continue;
        has_taken = candidate->is_taken = true;
        *began = fmin(*began, write->began.time);
        *ended = fmax(*ended, write->ended.time);
    }
    return has_taken;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const Candidate *)a)->file->name, ((const Candidate *)b)->file->name);
}

bool find_checkpoint_files(SlotWrites *writes, unsigned status, ReportedCheckpoint *checkpoint)
{
    SCOPED_ARENA(scratch);
    Window window = window_of(writes, status);
    Candidates candidates = candidates_in(&scratch, writes, &window);
    LIST_SORT(candidates, compare_names);
    Candidate *first = likeliest(&window, candidates);
    writes->last_report = status;
    if (!first)
        return false;
    first->is_taken = true;
    /* The task may not say which files are its outputs. */
    FOR_EACH (candidate, candidates)
        candidate->may_be_result |=
            checkpoint->fraction_done >= 1 && first->file->was_in_checkpoint;
    double began = first->write->began.time, ended = first->write->ended.time;
    while (take_neighbours(candidates, &began, &ended))
        continue;
    writes->last_checkpoint_ended = ended;
    checkpoint->began_at = began;
    checkpoint->seconds = ended - began;
    checkpoint->bytes = 0;
    checkpoint->status_before = status - 1;
    FOR_EACH (candidate, candidates) {
        if (!candidate->is_taken)
            continue;
        candidate->file->was_in_checkpoint = true;
        if (candidate->write->began.next_status <= checkpoint->status_before)
            checkpoint->status_before = candidate->write->began.next_status - 1;
        checkpoint->bytes += candidate->write->bytes;
        if (checkpoint->file_count++ < MOST_CHECKPOINT_FILES)
            checkpoint->files[checkpoint->file_count - 1] =
                (CheckpointFile){candidate->file->name, candidate->write->bytes};
    }
    return true;
}
