/* Runs the player on the requests of player/player.c. */
#include "player/program/back_end.h"
#include "player/program/buffer_requests.h"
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
    int socket, files[SHARED_COUNT];
    SharedView contents;
    Comparer *comparer;        /* This is NULL without the option `compares_values`. */
    LIST(OpenRead) open_reads; /* The recording's bytes for these are still to come. */
} Steered;

static void append_notice(Play *play, MessageType type, uint64_t number, Bytes first, Bytes second)
{
    const Steered *steered = play->listener;
    if (steered->comparer)
        comparer_see_notice(steered->comparer, type, number, first);
    if (!message_send(steered->files[SHARED_NOTICES], type, number, first, second))
        out_of_memory();
}

static Bytes without_masked_byte(Arena *arena, const Play *play, Bytes bytes)
{
    unsigned char masked_byte = play->options.masked_byte;
    if (!masked_byte || !play->api->checksums)
        return bytes;
    unsigned char *copy = arena_alloc(arena, bytes.size);
    for (size_t i = 0; i < bytes.size; i++)
        copy[i] = bytes.start[i] == masked_byte ? 0 : bytes.start[i];
    return (Bytes){copy, bytes.size};
}

static bool note_read_back(Steered *steered, EntryNumber read)
{
    Play *play = &steered->play;
    SCOPED_ARENA(scratch);
    Bytes bytes;
    if (!play->api->read_back(play, read, &bytes))
        return false;
    Checksums checksums = checksums_of(without_masked_byte(&scratch, play, bytes));
    play->api->forget_read(play, read);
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
    SCOPED_ARENA(scratch);
    Bytes bytes =
        without_masked_byte(&scratch, &steered->play, (Bytes){recorded, entry->data.size});
    if (exact_checksum(bytes) != reads[after - 1].checksum)
        append_notice(&steered->play, NOTICE_NOT_AS_RECORDED, entry->fields.refers_to, (Bytes){0},
                      (Bytes){0});
    memmove(reads + after - 1, reads + after,
            (steered->open_reads.count-- - after) * sizeof *reads);
    return true;
}

static bool compare_checksum(Play *play, const Entry *entry)
{
    uint64_t sum;
    if (!play_checksum(play, entry, &sum))
        return false;
    Checksums checksums = {sum, sum};
    append_notice(play, NOTICE_READ_BACK, entry->number, BYTES_OF(checksums), (Bytes){0});
    if (sum != entry->fields.offset)
        append_notice(play, NOTICE_NOT_AS_RECORDED, entry->number, (Bytes){0}, (Bytes){0});
    return true;
}

static bool see_entry(Steered *steered, const Entry *entry)
{
    if (steered->comparer)
        return comparer_see_entry(steered->comparer, entry);
    if (reads_back(entry))
        return note_read_back(steered, entry->number);
    if (entry->fields.type == ENTRY_CHECKSUM)
        return compare_checksum(&steered->play, entry);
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
            return play_conclude(play);
        if (!see_entry(steered, entry))
            return false;
    }
    return play->api->finish(play);
}

static bool serve(Steered *steered, Arena *arena, const MessageHeader *request, Bytes body)
{
    Play *play = &steered->play;
    Buffer reply = {0};
    uint64_t number = 0;
    bool served = true;
    if (request->type == REQUEST_PLAY) {
        served = play_until(steered, request->number) &&
                 add_checksums(play, &steered->contents, arena, body, &reply);
    } else if (request->type == REQUEST_ARGUMENTS) {
        const KernelState *kernel = state_kernel(play->state, (ObjectId)request->number);
        buffer_format(arena, &reply, "%s", play_describe_arguments(play, arena, kernel));
    } else if (request->type != REQUEST_OUTCOME) {
        served = serve_buffer(play, &steered->contents, request, body, &number);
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

/* The first two messages are put on standard input again, and the socket is left open. */
static bool pass_on_steering(Play *play)
{
    const Steered *steered = play->listener;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    return files_send(ends[0], steered->files) &&
           message_send(ends[0], REQUEST_START, (uint64_t)steered->socket, BYTES_OF(play->options),
                        bytes_of_text(play->options.more_build_options)) &&
           dup2(ends[1], STDIN_FILENO) == STDIN_FILENO && fcntl(steered->socket, F_SETFD, 0) == 0;
}

/* The socket leaves standard input, so that no program that a driver starts can read from it. */
static bool connect_to_steering(Steered *steered)
{
    MessageHeader header;
    Bytes body;
    Play *play = &steered->play;
    if (!files_receive(STDIN_FILENO, steered->files) ||
        !receive(play->arena, STDIN_FILENO, &header, &body) ||
        !body_take(&body, &play->options, sizeof play->options))
        return false;
    steered->socket = fcntl((int)header.number, F_DUPFD_CLOEXEC, 0);
    if (header.number != STDIN_FILENO)
        close((int)header.number);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    play->options.more_build_options = (const char *)body.start;
    steered->contents = (SharedView){.descriptor = steered->files[SHARED_CONTENTS]};
    return play_share_progress(play, steered->files[SHARED_PROGRESS]);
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

int run_steered(char **arguments, const char *recording)
{
    Arena arena = {0};
    Steered steered = {.play = {.arena = &arena,
                                .arguments = arguments,
                                .notify = append_notice,
                                .before_restart = pass_on_steering,
                                .listener = &steered}};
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
    if (steered.play.progress->ends_by_itself)
        return 0;
    /* A driver's own clean-up could hang on the commands that are left. */
    _exit(0);
}
