/* What an app writes into shared memory. Each byte 1 in the input begins another message. */
#include "watch/status.h"
#include "fuzz.h"

#include <math.h>
#include <unistd.h>

/* Not through `channel_send`: an app may fill the mailbox to its end, with no NUL. */
static void post(const Connection *client, Channel channel, const char *message)
{
    char mailbox[CHANNEL_BYTES] = {1};
    memcpy(mailbox + 1, message, strnlen(message, CHANNEL_BYTES - 1));
    REQUIRE(pwrite(client->channels.descriptor, mailbox, CHANNEL_BYTES,
                   (off_t)channel * CHANNEL_BYTES) == CHANNEL_BYTES);
}

static void exchange(StatusReader *reader, const char *message, Observation *seen)
{
    const WorkDone before = seen->work, *work = &seen->work;
    bool was_attached = last_start(seen)->attached;
    post(&reader->connection, FROM_APP_STATUS, message);
    post(&reader->connection, FROM_APP_TRICKLE, message);
    bool was_sporadic = reader->connection.sporadic.is_sporadic;
    status_poll(reader, getpid(), seen);
    /* An ordinary app's heartbeats must never change. */
    REQUIRE(reader->connection.sporadic.is_sporadic == was_sporadic ||
            strstr(message, "<sporadic_ac>"));
    REQUIRE(!channel_is_full(&reader->connection.channels, FROM_APP_STATUS));
    REQUIRE(work->fraction_done >= before.fraction_done);
    REQUIRE(work->fraction_done <= 1);
    REQUIRE(work->last_checkpoint.cpu_time >= before.last_checkpoint.cpu_time);
    REQUIRE(isfinite(work->last_checkpoint.cpu_time));
    /* Attaching and advancing are evidence for a pass, so only a real status may show them. */
    REQUIRE(last_start(seen)->attached == was_attached || strstr(message, "<current_cpu_time>"));
    bool further = work->fraction_done > before.fraction_done ||
                   work->last_checkpoint.cpu_time > before.last_checkpoint.cpu_time;
    REQUIRE(further == (work->advances > before.advances));
    REQUIRE(last_start(seen)->attached || !further);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Error error;
    Task task = task_new();
    task.version.api_version = "7.20.5";
    const char *directory = scratch_directory();
    Slot slot = {.task = &task, .project_directory = directory, .directory = directory};
    StatusReader reader = {.connection = connection_new(&boinc_protocol, &slot)};
    Observation seen = {0};
    *LIST_ADD(&arena, &seen.starts) = (AppStart){0};
    REQUIRE(connection_open(&reader.connection, &error));
    Words messages = text_split(&arena, text_slice(&arena, (const char *)data, size), "\1");
    for (size_t i = 0; i < messages.count && i < 4; i++) {
        exchange(&reader, messages.items[i], &seen);
        unsigned advances = seen.work.advances;
        exchange(&reader, messages.items[i], &seen);
        /* The timer thread of a hung app repeats its message, which must not hide the hang. */
        REQUIRE(seen.work.advances == advances);
    }
    connection_close(&reader.connection);
    return 0;
}
