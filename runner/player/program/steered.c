/* Runs the player on the requests of player/player.c. */
#include "player/program/back_end.h"
#include "player/program/comparer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* An app may never learn the result of a read, so only so many are remembered. */
enum { MOST_OPEN_READS = 1 << 16 };

typedef struct {
    EntryNumber entry;
    uint64_t checksum;
} OpenRead;

typedef struct {
    Play play;
    int socket, notices;
    SharedView contents;
    Comparer *comparer;        /* This is NULL without the option `compares_values`. */
    LIST(OpenRead) open_reads; /* The recording's bytes for these are still to come. */
} Steered;

static void append_notice(Play *play, MessageType type, uint64_t number, Bytes first, Bytes second)
{
    const Steered *steered = play->listener;
    if (steered->comparer)
        comparer_see_notice(steered->comparer, type, number, first);
    if (!message_send(steered->notices, type, number, first, second))
        out_of_memory();
}

static bool note_read_back(Steered *steered, EntryNumber read)
{
    Play *play = &steered->play;
    Bytes bytes;
    if (!back_end_read_back(play, read, &bytes))
        return false;
    Checksums checksums = checksums_of(bytes);
    back_end_forget_read(play, read);
    append_notice(play, NOTICE_READ_BACK, read, BYTES_OF(checksums), (Bytes){0});
    if (steered->open_reads.count == MOST_OPEN_READS) {
        steered->open_reads.count /= 2;
        memmove(steered->open_reads.items, steered->open_reads.items + steered->open_reads.count,
                steered->open_reads.count * sizeof(OpenRead));
    }
    *LIST_ADD(play->arena, &steered->open_reads) = (OpenRead){read, checksums.exact};
    return true;
}

static bool compare_read_back(Steered *steered, const Entry *entry)
{
    OpenRead *reads = steered->open_reads.items;
    size_t after = steered->open_reads.count;
    while (after && reads[after - 1].entry != entry->fields.refers_to)
        after--;
    if (!after)
        return true;
    AUTO_FREE void *recorded = NULL;
    if (!play_unpack(&steered->play, entry->data, &recorded))
        return false;
    if (exact_checksum((Bytes){recorded, entry->data.size}) != reads[after - 1].checksum)
        append_notice(&steered->play, NOTICE_NOT_AS_RECORDED, entry->fields.refers_to, (Bytes){0},
                      (Bytes){0});
    memmove(reads + after - 1, reads + after,
            (steered->open_reads.count-- - after) * sizeof *reads);
    return true;
}

static bool see_entry(Steered *steered, const Entry *entry)
{
    if (steered->comparer)
        return comparer_see_entry(steered->comparer, entry);
    if (reads_back(entry))
        return note_read_back(steered, entry->number);
    return entry->fields.type != ENTRY_READ_BACK || compare_read_back(steered, entry);
}

static bool play_until(Steered *steered, EntryNumber last)
{
    Play *play = &steered->play;
    while (play->progress->entry < last) {
        const Entry *entry;
        if (!play_next(play, &entry))
            return false;
        if (!entry)
            return back_end_conclude(play) && back_end_finish(play);
        if (!see_entry(steered, entry))
            return false;
    }
    return back_end_finish(play);
}

/* Makes room for the buffer in the shared memory. */
static bool share_buffer(Steered *steered, uint64_t id, uint64_t *size)
{
    Play *play = &steered->play;
    const BufferState *buffer = state_buffer(play->state, (ObjectId)id);
    if (!buffer)
        return play_stop(play, PLAY_CANNOT, "the recording has no buffer %u here", (ObjectId)id);
    *size = buffer->size;
    play_enter_phase(play, PHASE_PLAYING);
    return view_reserve(&steered->contents, buffer->size) ||
           play_stop(play, PLAY_CANNOT, "this host lacks the memory for a copy of buffer %u: %s",
                     buffer->id, strerror(errno));
}

static bool read_buffer(Steered *steered, uint64_t id, uint64_t *size)
{
    return share_buffer(steered, id, size) &&
           back_end_read(&steered->play, (ObjectId)id, steered->contents.start);
}

static bool write_buffer(Steered *steered, uint64_t id, Bytes body)
{
    uint64_t size = 0, given = 0;
    body_take(&body, &given, sizeof given);
    return share_buffer(steered, id, &size) &&
           (given == size ||
            play_stop(&steered->play, PLAY_CANNOT, "the new content of buffer %u has another size",
                      (ObjectId)id)) &&
           back_end_write(&steered->play, (ObjectId)id, steered->contents.start);
}

static bool add_checksums(Steered *steered, Arena *arena, Bytes ids, Buffer *reply)
{
    for (ObjectId id; body_take(&ids, &id, sizeof id);) {
        uint64_t size = 0;
        if (!read_buffer(steered, id, &size))
            return false;
        uint64_t checksum = exact_checksum((Bytes){steered->contents.start, size});
        buffer_add(arena, reply, (const char *)&checksum, sizeof checksum);
    }
    return true;
}

static bool serve(Steered *steered, Arena *arena, const MessageHeader *request, Bytes body)
{
    Buffer reply = {0};
    uint64_t number = 0;
    bool served = true;
    if (request->type == REQUEST_PLAY) {
        served =
            play_until(steered, request->number) && add_checksums(steered, arena, body, &reply);
    } else if (request->type == REQUEST_READ) {
        served = read_buffer(steered, request->number, &number);
    } else if (request->type == REQUEST_WRITE) {
        served = write_buffer(steered, request->number, body);
    } else if (request->type == REQUEST_ARGUMENTS) {
        const KernelState *kernel = state_kernel(steered->play.state, (ObjectId)request->number);
        buffer_format(arena, &reply, "%s", play_describe_arguments(&steered->play, arena, kernel));
    } else if (steered->comparer) {
        AUTO_JSON json_t *outcome = outcome_json(comparer_outcome(steered->comparer));
        buffer_format(arena, &reply, "%s", json_render_line(arena, outcome));
    }
    fflush(stdout);
    return served && message_send(steered->socket, REPLY_DONE, number,
                                  (Bytes){(unsigned char *)reply.items, reply.count}, (Bytes){0});
}

/* A tool's signals can cut a call short. */
static bool receive_all(int socket, void *target, size_t size)
{
    for (size_t filled = 0; filled < size;) {
        ssize_t length =
            TEMP_FAILURE_RETRY(recv(socket, (char *)target + filled, size - filled, 0));
        if (length <= 0)
            return false;
        filled += (size_t)length;
    }
    return true;
}

/* The body is followed by a NUL. */
static bool receive(Arena *arena, int socket, MessageHeader *header, Bytes *body)
{
    if (!receive_all(socket, header, sizeof *header))
        return false;
    unsigned char *bytes = arena_alloc(arena, header->size + 1);
    *body = (Bytes){bytes, header->size};
    return receive_all(socket, bytes, header->size);
}

/* The socket leaves standard input, so that no program that a driver starts can read from it. */
static bool connect_to_steering(Steered *steered)
{
    int files[SHARED_COUNT];
    MessageHeader header;
    Bytes body;
    Play *play = &steered->play;
    steered->socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (!files_receive(steered->socket, files) ||
        !receive(play->arena, steered->socket, &header, &body) ||
        !body_take(&body, &play->options, sizeof play->options))
        return false;
    play->options.more_build_options = (const char *)body.start;
    steered->notices = files[SHARED_NOTICES];
    steered->contents = (SharedView){.descriptor = files[SHARED_CONTENTS]};
    return play_share_progress(play, files[SHARED_PROGRESS]);
}

static void send_stop(const Steered *steered)
{
    const PlayStop *stop = &steered->play.stop;
    StopFields fields = {stop->ending, stop->status, stop->offset,
                         stop->entry,  stop->buffer, stop->limit != NULL};
    Buffer texts = {0};
    buffer_add(steered->play.arena, &texts, stop->text, strlen(stop->text) + 1);
    buffer_add(steered->play.arena, &texts, stop->log, strlen(stop->log));
    fflush(stdout);
    message_send(steered->socket, REPLY_STOPPED, 0, BYTES_OF(fields),
                 (Bytes){(unsigned char *)texts.items, texts.count});
}

int run_steered(const char *recording)
{
    Arena arena = {0};
    Steered steered = {.play = {.arena = &arena, .notify = append_notice, .listener = &steered}};
    if (!connect_to_steering(&steered)) {
        fputs(PLAYER_PROGRAM ": only boinc-replay can steer this program\n", stderr);
        return cause_exit_status(CAUSE_USAGE);
    }
    bool goes_on = play_open(&steered.play, recording);
    if (goes_on && steered.play.options.compares_values) {
        play_find_awaited(&steered.play);
        steered.comparer = comparer_new(&steered.play);
    }
    while (goes_on) {
        SCOPED_ARENA(scratch);
        MessageHeader request;
        Bytes body;
        goes_on = receive(&scratch, steered.socket, &request, &body) &&
                  serve(&steered, &scratch, &request, body);
    }
    if (steered.play.stop.ending)
        send_stop(&steered);
    /* A driver's own clean-up could hang on the commands that are left. */
    _exit(0);
}
