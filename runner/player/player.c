#include "player/player_process.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define NO_BYTES ((Bytes){0})

bool player_program(Arena *arena, const char **path, Error *error)
{
    *path = installed_file(arena, PLAYER_PROGRAM);
    return is_file(*path) ||
           FAIL(error, CAUSE_CANNOT_START, "%s is missing; install boinc-replay again", *path);
}

static const char *text_of(Arena *arena, Bytes bytes)
{
    return bytes.size ? text_slice(arena, (const char *)bytes.start, bytes.size) : "";
}

static void mark_not_as_recorded(Player *player, EntryNumber read)
{
    for (size_t i = player->read_backs.count; i--;)
        if (player->read_backs.items[i].entry == read) {
            player->read_backs.items[i].is_as_recorded = false;
            return;
        }
}

static void apply_notice(Player *player, const MessageHeader *header, Bytes body)
{
    Arena *arena = player->process->arena;
    Checksums checksums;
    int32_t statuses[2];
    if (header->type == NOTICE_READ_BACK && body_take(&body, &checksums, sizeof checksums)) {
        *LIST_ADD(arena, &player->read_backs) = (ReadBack){header->number, checksums, true};
    } else if (header->type == NOTICE_NOT_AS_RECORDED) {
        mark_not_as_recorded(player, header->number);
    } else if (header->type == NOTICE_REPEATED_CALL &&
               body_take(&body, statuses, sizeof statuses)) {
        *LIST_ADD(arena, &player->repeated_calls) =
            (RepeatedCall){header->number, statuses[0], statuses[1], text_of(arena, body)};
    } else if (header->type == NOTICE_DOUBTFUL_BUFFER) {
        *LIST_ADD(arena, &player->doubtful_buffers) = (ObjectId)header->number;
    } else if (header->type == NOTICE_REMARK) {
        words_add_once(arena, &player->remarks, text_of(arena, body));
    } else if (header->type == NOTICE_DEVICE) {
        Words names = text_split(arena, text_of(arena, body), "\n");
        player->platform = names.count > 0 ? names.items[0] : "";
        player->device = names.count > 1 ? names.items[1] : "";
        player->driver_version = names.count > 2 ? names.items[2] : "";
        player->is_recorded_device = header->number;
    }
}

static void read_notices(Player *player)
{
    PlayerProcess *process = player->process;
    SCOPED_ARENA(scratch);
    Buffer fresh = {0};
    char chunk[16384];
    for (ssize_t length; (length = pread(process->notices, chunk, sizeof chunk,
                                         process->notices_read + (off_t)fresh.count)) > 0;)
        buffer_add(&scratch, &fresh, chunk, (size_t)length);
    process->notices_read += (off_t)fresh.count;
    Bytes rest = {(const unsigned char *)fresh.items, fresh.count}, body;
    for (MessageHeader header; message_take(&rest, &header, &body);)
        apply_notice(player, &header, body);
}

static bool stop_for_damage(Player *player)
{
    return player_stop(player, PLAY_CANNOT, "the player's reply is damaged");
}

static bool stop_as_told(Player *player, Bytes body)
{
    StopFields fields;
    if (!body_take(&body, &fields, sizeof fields) || fields.ending <= PLAY_OK ||
        fields.ending > PLAY_LEFT_BUFFER)
        return stop_for_damage(player);
    const char *text = text_of(player->process->arena, body);
    player->stop = (PlayStop){.ending = (PlayEnding)fields.ending,
                              .entry = fields.entry,
                              .status = (int32_t)fields.status,
                              .text = text,
                              .log = strlen(text) < body.size ? text + strlen(text) + 1 : "",
                              .limit = fields.exceeds_limit ? text : NULL,
                              .buffer = (ObjectId)fields.buffer,
                              .offset = fields.offset};
    process_end(player->process);
    return false;
}

static bool is_running(const Player *player)
{
    return player->process && player->stop.ending == PLAY_OK;
}

/* A player that has died takes no request, and the wait for its reply says how it ended. */
static bool ask(Player *player, MessageType type, uint64_t number, Bytes first, Bytes second)
{
    if (is_running(player))
        message_send(player->process->child.socket, type, number, first, second);
    return is_running(player);
}

static bool await(Player *player, MessageHeader *header, Bytes *body)
{
    if (!is_running(player))
        return false;
    bool has_reply = process_await_reply(player, header, body);
    read_notices(player);
    if (has_reply && header->type == REPLY_STOPPED)
        stop_as_told(player, *body);
    else if (has_reply && header->type != REPLY_DONE)
        stop_for_damage(player);
    excuse_if_incomplete(player);
    return is_running(player);
}

bool player_start(Arena *arena, const char *recording, const PlayerDriver *driver,
                  const PlayerOptions *options, const char *folder, Player *player)
{
    PlayerProcess process = {.arena = arena,
                             .child = NO_CHILD,
                             .progress = {.descriptor = -1},
                             .contents = {.descriptor = -1},
                             .notices = -1,
                             .stall_seconds = options->stall_seconds};
    *player = (Player){.stop = {.text = "", .log = ""}, .process = ARENA_COPY(arena, process)};
    const char *more = options->more_build_options;
    if (driver->build_options)
        more = text_format(arena, "%s %s", driver->build_options, more ? more : "");
    PlayerOptions sent = *options;
    sent.has_launcher = driver->launcher.count;
    return process_start(recording, driver, folder, player) &&
           ask(player, REQUEST_START, 0, BYTES_OF(sent), bytes_of_text(more));
}

void player_end(Player *player)
{
    PlayerProcess *process = player->process;
    if (!process)
        return;
    process_end(process);
    view_close(&process->progress);
    view_close(&process->contents);
    close_descriptor(&process->notices);
    player->process = NULL;
}

bool player_ask(Player *player, EntryNumber last, ObjectIds buffers)
{
    if (is_running(player))
        player->process->checksums_due = buffers.count;
    Bytes ids = {(const unsigned char *)buffers.items, buffers.count * sizeof(ObjectId)};
    return ask(player, REQUEST_PLAY, last, ids, NO_BYTES);
}

bool player_answer(Player *player, uint64_t *checksums)
{
    MessageHeader header;
    Bytes body;
    return await(player, &header, &body) &&
           (body_take(&body, checksums, player->process->checksums_due * sizeof *checksums) ||
            stop_for_damage(player));
}

bool player_play(Player *player, EntryNumber last)
{
    return player_ask(player, last, (ObjectIds){0}) && player_answer(player, NULL);
}

static bool reserve_contents(Player *player, size_t size)
{
    return view_reserve(&player->process->contents, size) ||
           player_stop(player, PLAY_CANNOT, "cannot share %zu bytes with the player: %s", size,
                       strerror(errno));
}

static bool fetch(Player *player, MessageType type, ObjectId buffer, Bytes request, Bytes *content)
{
    MessageHeader header;
    Bytes body;
    if (!ask(player, type, buffer, request, NO_BYTES) || !await(player, &header, &body) ||
        !reserve_contents(player, header.number))
        return false;
    *content = (Bytes){player->process->contents.start, header.number};
    return true;
}

static bool deliver(Player *player, MessageType type, ObjectId buffer, Bytes request, Bytes content)
{
    if (!is_running(player) || !reserve_contents(player, content.size))
        return false;
    if (content.size)
        memmove(player->process->contents.start, content.start, content.size);
    MessageHeader header;
    Bytes body;
    return ask(player, type, buffer, request, NO_BYTES) && await(player, &header, &body);
}

bool player_read(Player *player, ObjectId buffer, Bytes *content)
{
    return fetch(player, REQUEST_READ, buffer, NO_BYTES, content);
}

bool player_write(Player *player, ObjectId buffer, Bytes content)
{
    uint64_t size = content.size;
    return deliver(player, REQUEST_WRITE, buffer, BYTES_OF(size), content);
}

bool player_page_checksums(Player *player, ObjectId buffer, const uint64_t **checksums)
{
    Bytes content;
    if (!fetch(player, REQUEST_PAGE_CHECKSUMS, buffer, NO_BYTES, &content))
        return false;
    *checksums = (const void *)content.start;
    return true;
}

static Bytes bytes_of_ranges(ByteRanges ranges)
{
    return (Bytes){(const unsigned char *)ranges.items, ranges.count * sizeof(ByteRange)};
}

bool player_read_ranges(Player *player, ObjectId buffer, ByteRanges ranges, Bytes *content)
{
    return fetch(player, REQUEST_READ_RANGES, buffer, bytes_of_ranges(ranges), content);
}

bool player_write_ranges(Player *player, ObjectId buffer, ByteRanges ranges, Bytes content)
{
    uint64_t size = 0;
    FOR_EACH (range, ranges)
        size += range->size;
    if (is_running(player) && size != content.size)
        return player_stop(player, PLAY_CANNOT, "the new content of buffer %u has another size",
                           buffer);
    return deliver(player, REQUEST_WRITE_RANGES, buffer, bytes_of_ranges(ranges), content);
}

bool player_buffer_address(Player *player, ObjectId buffer, uint64_t *address)
{
    MessageHeader header;
    Bytes body;
    if (!ask(player, REQUEST_ADDRESS, buffer, NO_BYTES, NO_BYTES) || !await(player, &header, &body))
        return false;
    *address = header.number;
    return true;
}

bool player_argument_types(Player *player, ObjectId kernel, Words *types, Words *names)
{
    MessageHeader header;
    Bytes body;
    *types = *names = (Words){0};
    if (!ask(player, REQUEST_ARGUMENTS, kernel, NO_BYTES, NO_BYTES) ||
        !await(player, &header, &body))
        return false;
    Arena *arena = player->process->arena;
    FOR_EACH (line, text_split(arena, text_of(arena, body), "\n")) {
        const char *tab = strchr(*line, '\t');
        if (!tab)
            return stop_for_damage(player);
        words_add(arena, types, text_slice(arena, *line, (size_t)(tab - *line)));
        words_add(arena, names, tab + 1);
    }
    return true;
}

bool player_outcome(Player *player, const char **outcome)
{
    MessageHeader header;
    Bytes body;
    if (!ask(player, REQUEST_OUTCOME, 0, NO_BYTES, NO_BYTES) || !await(player, &header, &body))
        return false;
    *outcome = text_of(player->process->arena, body);
    return true;
}
