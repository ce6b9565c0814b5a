#include "probe/cuda_driver/record/commands.h"

#include "probe/cuda_driver/record/transfers.h"
#include "probe/cuda_driver/record/waits.h"

/* A call that has been in the driver for so long has added its command, and is only waiting. The
 * shorter time is for a thread that a host function may be waiting for. */
enum { LONGEST_TURN_MS = 5000, SHORTER_TURN_MS = 200 };

static bool is_window_due;

static bool begins_window(const Command *command)
{
    if (session.is_in_window || open_captures || sender_is_closed())
        return false;
    if (command->launches && !is_window_due)
        is_window_due = window_begins_with_next_launch();
    return is_window_due;
}

static Stream *stream_in_the_way(const Command *command, const Stream *own)
{
    bool needs_all = begins_window(command);
    for (Stream *stream = streams; stream; stream = stream->next)
        if (stream->turn && !stream->context->is_broken &&
            (needs_all || stream == own || wait_for_each_other(stream, own)))
            return stream;
    return NULL;
}

/* The driver must get commands that wait for each other in the order of their entries, so only one
 * thread at a time may be between the two. A window begins when no thread is. */
static Stream *take_turn(Command *command)
{
    static uint64_t turns_given;
    uint64_t awaited = 0;
    struct timespec deadline;
    bool is_overdue = false;
    Stream *own, *other;
    while ((own = stream_of(command->work.stream)) && (other = stream_in_the_way(command, own))) {
        if (other->turn == awaited && is_overdue) {
            other->turn = 0;
            continue;
        }
        if (other->turn != awaited)
            deadline = deadline_after(host_functions_to_come ? SHORTER_TURN_MS : LONGEST_TURN_MS);
        awaited = other->turn;
        is_overdue = !session_sleep(&deadline);
    }
    if (!own)
        return NULL;
    own->turn = command->turn = ++turns_given;
    command->stream_number = own->number;
    if (is_window_due && begins_window(command))
        begin_window();
    return own;
}

void command_follow(Command *command, Point point, const Clock *earlier)
{
    clock_add(&command->named, point);
    clock_add(&command->follows, point);
    clock_merge(&command->follows, earlier);
}

void command_follow_stream(Command *command, const Stream *stream)
{
    Point latest = {stream->number, stream->sent};
    if (stream != command->stream && stream->sent > stream->ended &&
        !clock_covers(&command->stream->follows, latest))
        command_follow(command, latest, &stream->follows);
}

void leave_out(Command *command, const char *feature)
{
    if (!command->is_left_out)
        command->lacks = feature;
    command->is_left_out = true;
}

EntryNumber command_send(Command *command, Outgoing *entry)
{
    static uint64_t list[LONGEST_SENT_LIST];
    if (!session.is_in_window)
        return 0;
    entry->fields.parent = queue_id(command->stream);
    entry->list = list;
    entry->list_count = command->first ? 0 : command->named.count;
    for (size_t i = 0; i < entry->list_count && i < LONGEST_SENT_LIST; i++)
        list[i] = command->named.items[i].command;
    EntryNumber number = send_entry(entry);
    EntryNumber *place = !number          ? NULL
                         : command->first ? HEAP_LIST_ADD(&command->later)
                                          : &command->first;
    if (place)
        *place = command->stream->sent = number;
    else
        leave_out(command, NULL);
    return number;
}

EntryNumber command_send_marker(Command *command)
{
    return command_send(command, &(Outgoing){.fields.type = ENTRY_MARKER});
}

static void open_command(Command *command, Describer *describe, void *subject)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked || (command->is_captured = is_being_captured(command->work.stream)))
        return;
    if (!(command->stream = take_turn(command))) {
        command->is_left_out = calling_context();
        return;
    }
    for (const Stream *other = streams; other; other = other->next)
        if (wait_for_each_other(command->stream, other))
            command_follow_stream(command, other);
    describe(command, subject);
}

static EntryNumber last_entry(const Command *command)
{
    return command->later.count ? command->later.items[command->later.count - 1] : command->first;
}

static void accept(const Command *command, Stream *stream)
{
    EntryNumber last = last_entry(command);
    if (command->has_transfers)
        accept_transfers(command->turn);
    stream->accepted = last > stream->accepted ? last : stream->accepted;
    clock_merge(&stream->follows, &command->follows);
    if (!command->work.is_blocking)
        return;
    /* If the turn has passed on, the stream may by now follow more than this command did. */
    Clock ended = {0};
    clock_add(&ended, (Point){stream->number, last});
    clock_merge(&ended, stream->sent == last ? &stream->follows : &command->follows);
    learn_of_end(&ended, command->may_return_early);
    clock_free(&ended);
}

static void refuse(const Command *command, Stream *stream, CUresult status)
{
    note_status(command->first, status, NULL);
    FOR_EACH (number, command->later)
        note_status(*number, status, NULL);
    abandon_transfers(0, command->turn);
    if (stream->sent == last_entry(command))
        stream->sent = stream->accepted;
    if (cuda_error_is_sticky(status))
        break_context(stream->context);
}

static void close_command(const Command *command, CUresult status)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return;
    Stream *stream = stream_numbered(command->stream_number);
    if (stream && stream->turn == command->turn)
        stream->turn = 0;
    session_wake();
    if (!status && command->is_left_out && session.is_in_window)
        note_lacking(command->call, command->lacks);
    if (status && !command->first && !command->is_captured)
        note_failure(command->call, status);
    else if (stream && command->first && status)
        refuse(command, stream, status);
    else if (stream && command->first)
        accept(command, stream);
}

CUresult run_command(Command *command, Describer *describe, void *subject)
{
    if (!command->work.stream)
        command->work.stream = stream_of_call(command->call);
    open_command(command, describe, subject);
    CUresult status =
        command->turn ? call_with_work(command->call, &command->work) : call_driver(command->call);
    close_command(command, status);
    clock_free(&command->named);
    clock_free(&command->follows);
    free(command->later.items);
    return status;
}
