#include "recording/storer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory_file.h"
#include "base/path.h"
#include "base/write.h"
#include "recording/recording.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The storer writes READY once its files are made, and then only the text of an error. We write
 * RUN_ENDED, so that it can tell the end of the run from our death. */
enum { READY = 1, RUN_ENDED = 2 };
/* At its fastest, an app fills the ring in about ten of these pauses. */
enum { BUSY_PAUSE_MS = 2, IDLE_PAUSE_MS = 20, FINISH_SECONDS = 120 };

#define OVERWRITTEN "the rest of the run, since the app wrote over the recorder's memory"

typedef struct {
    const Storer *storer;
    pid_t parent;
} Work;

/* A GPU fault may take the whole host down, so the files must reach the disk as they grow. A thread
 * waits for that, because the app would have to wait if the storer did. */
static void *keep_syncing(void *writer)
{
    for (;;) {
        sleep_seconds(1);
        writer_sync(writer);
    }
    return NULL;
}

/* Stores messages until the run ends, we die, or no more can be stored. */
static RingResult follow_run(const Work *work, RingReader *reader, RecordingWriter *writer,
                             bool *has_ended, Error *error)
{
    double flushed_at = monotonic_seconds(), busy_at = flushed_at;
    for (bool is_last = false;;) {
        RingResult result = ring_drain(reader, error);
        if (is_last || result > RING_HAD_MESSAGES)
            return result;
        double now = monotonic_seconds();
        if (now - flushed_at >= 1) {
            flushed_at = now;
            if (!writer_flush(writer, error))
                return RING_WRITE_FAILED;
        }
        busy_at = result == RING_EMPTY ? busy_at : now;
        const RecordRing *ring = work->storer->ring;
        bool is_behind = ring->written - ring->consumed >= RING_PIECE_BYTES;
        int pause = is_behind ? 0 : now - busy_at < 1 ? BUSY_PAUSE_MS : IDLE_PAUSE_MS;
        char word = 0;
        is_last = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, pause) > 0;
        *has_ended = is_last && read(STDIN_FILENO, &word, 1) == 1 && word == RUN_ENDED;
        is_last |= getppid() != work->parent;
    }
}

static bool store_run(Arena *arena, const Work *work, Error *error)
{
    const Storer *storer = work->storer;
    RecordingWriter *writer;
    if (!writer_open(arena, storer->folder, &writer, error))
        return false;
    write_all(STDOUT_FILENO, &(char){READY}, 1);
    pthread_create(&(pthread_t){0}, NULL, keep_syncing, writer);
    writer_set_limit(writer, storer->window.most_bytes);
    RingReader *reader = ring_reader_new(arena, storer->ring, writer);
    bool has_ended = false;
    RingResult result = follow_run(work, reader, writer, &has_ended, error);
    storer->ring->is_closed = true;
    writer_drop_data(writer);
    switch (result) {
    case RING_WRITE_FAILED:
        writer_flush(writer, IGNORED_ERROR);
        return false;
    case RING_OVERWRITTEN:
        writer_set_limit(writer, UINT64_MAX); /* This entry is short enough for the margin. */
        return writer_add(writer,
                          &(NewEntry){.fields.type = ENTRY_UNSUPPORTED, .text = OVERWRITTEN},
                          error) &&
               writer_close(writer, 0, error);
    case RING_AT_BOUND:
        writer_close(writer, FLAG_AT_LIMIT, error);
        return false;
    case RING_AT_LIMIT:
        return writer_close(writer, FLAG_AT_LIMIT, error);
    default:
        return has_ended ? writer_close(writer, 0, error) : writer_flush(writer, error);
    }
}

static void run_storer(const void *work)
{
    prctl(PR_SET_NAME, "replay-storer");
    prctl(PR_SET_PDEATHSIG, 0);
    signal(SIGXFSZ, SIG_IGN);
    /* This is never released, since the thread uses the writer until the process exits. */
    static Arena arena;
    Error error;
    if (!store_run(&arena, work, &error))
        write_all(STDOUT_FILENO, error.text, strlen(error.text));
}

/* A full disk would make the app itself fail, so a recording leaves half of what is free. */
static void fit_limit_to_disk(Storer *storer)
{
    SCOPED_ARENA(scratch);
    uint64_t *limit = &storer->window.most_bytes;
    *limit = *limit ? *limit : DEFAULT_RECORD_LIMIT;
    struct statvfs disk;
    if (statvfs(path_directory(&scratch, storer->folder), &disk) != 0 || !disk.f_blocks)
        return;
    uint64_t half = (uint64_t)disk.f_bavail * disk.f_frsize / 2;
    storer->is_short_of_disk = half < *limit;
    *limit = storer->is_short_of_disk ? half : *limit;
}

bool storer_start(Arena *arena, const char *folder, RecordWindow window, const char *ring_path,
                  Words *variables, Storer *storer, Error *error)
{
    *storer = (Storer){.child = NO_CHILD, .folder = folder, .window = window};
    fit_limit_to_disk(storer);
    storer->ring = ring_create(window.from_checkpoint ? UINT64_MAX : window.first_launch, ring_path,
                               &storer->descriptor, error);
    if (!storer->ring)
        return false;
    storer->child = child_start(run_storer, &(Work){storer, getpid()});
    if (!storer->child.pid)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot start the process that records");
    char word[2] = "";
    if (read(storer->child.socket, word, 1) != 1 || *word != READY)
        return FAIL(error, CAUSE_SYSTEM_ERROR, "cannot begin the recording: %s%s", word,
                    child_finish(arena, &storer->child, FINISH_SECONDS).items);
    words_format(arena, variables, RECORD_RING_VARIABLE "=%s",
                 memory_file_path(arena, ring_path, storer->descriptor));
    return true;
}

void storer_look(Storer *storer)
{
    if (storer->ring && poll(&(struct pollfd){storer->child.socket, POLLIN, 0}, 1, 0) > 0)
        storer->ring->is_closed = true;
}

void storer_note_checkpoint(Storer *storer)
{
    if (!storer->ring || !storer->window.from_checkpoint || storer->saw_checkpoint)
        return;
    storer->saw_checkpoint = true;
    storer->ring->first_launch = 1; /* The next launch is then due, whatever its number. */
}

static const char *end_storer(Arena *arena, Storer *storer)
{
    storer->ring->is_closed = true;
    send(storer->child.socket, &(char){RUN_ENDED}, 1, MSG_NOSIGNAL);
    return child_finish(arena, &storer->child, FINISH_SECONDS).items;
}

static const char *why_nothing(Arena *arena, const Storer *storer, const RecordingFacts *facts,
                               const char *api)
{
    const RecordWindow *window = &storer->window;
    if (!*facts->api && text_equal(api, "cuda"))
        return "the app made no CUDA context, is a 32-bit program, runs under ncu, or loads CUDA's "
               "driver from a fixed path such as an RPATH, where the recorder cannot get in front "
               "of it";
    if (!*facts->api && api && !text_equal(api, "opencl"))
        return "the app uses another API than OpenCL and CUDA, and only those can be recorded";
    if (!*facts->api)
        return "the app made no OpenCL or CUDA call, is a 32-bit program, brings its own OpenCL "
               "loader, or loads CUDA's driver from a fixed path such as an RPATH";
    if (window->from_checkpoint)
        return storer->saw_checkpoint ? "the app launched no kernel after its first checkpoint"
                                      : "the app reported no checkpoint";
    if (window->first_launch > 1)
        return text_format(arena, "the app ended before launch %s; its last was %s",
                           count_text(arena, window->first_launch),
                           count_text(arena, storer->ring->launches));
    if (text_equal(facts->api, "CUDA"))
        return "the app gave its CUDA context no memory and no work";
    return "the app made no OpenCL context";
}

static const char *why_early(const Storer *storer, const RecordingFacts *facts, const char *failure)
{
    if (*failure)
        return failure;
    if (facts->is_cut_short)
        return "the process that stores it was ended";
    if (!facts->reached_limit)
        return NULL;
    return storer->is_short_of_disk ? "it reached half of the disk's free space"
                                    : "it reached its limit, which --record-limit sets";
}

RecordOutcome storer_finish(Arena *arena, Storer *storer, const char *api)
{
    SCOPED_ARENA(scratch);
    const char *failure = end_storer(arena, storer);
    Recording *recording;
    Error error;
    if (!recording_open(&scratch, storer->folder, &recording, &error))
        return (RecordOutcome){.reason = text_copy(arena, error.text)};
    const RecordingFacts *facts = recording_facts(recording);
    const char *reason = why_early(storer, facts, failure);
    if (!facts->last_object) {
        remove_tree(storer->folder);
        return (RecordOutcome){.reason = reason ? reason : why_nothing(arena, storer, facts, api)};
    }
    RecordOutcome outcome = {.path = storer->folder,
                             .reason = reason,
                             .first_launch = facts->first_launch,
                             .last_launch = facts->last_launch,
                             .read_backs = facts->read_backs,
                             .stored_bytes = facts->stored_bytes,
                             .is_window = facts->is_window,
                             .reached_limit = facts->reached_limit,
                             .is_cut_short = facts->is_cut_short};
    FOR_EACH (name, facts->unsupported)
        words_add(arena, &outcome.unsupported, text_copy(arena, *name));
    return outcome;
}

void storer_close(Storer *storer)
{
    SCOPED_ARENA(scratch);
    if (!storer->ring)
        return;
    end_storer(&scratch, storer);
    ring_unmap(storer->ring);
    close_descriptor(&storer->descriptor);
    storer->ring = NULL;
}
