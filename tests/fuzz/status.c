/* What an app writes into shared memory. Each byte 1 in the input begins another message. */
#include "fuzz.h"
#include "watch/client_side.h"

#include <math.h>
#include <unistd.h>

/* Not through `channel_send`: an app may fill the mailbox to its end, with no NUL. */
static void post(const ClientSide *client, Channel channel, const char *message)
{
    char mailbox[CHANNEL_BYTES] = {1};
    memcpy(mailbox + 1, message, strnlen(message, CHANNEL_BYTES - 1));
    REQUIRE(pwrite(client->channels.descriptor, mailbox, CHANNEL_BYTES,
                   (off_t)channel * CHANNEL_BYTES) == CHANNEL_BYTES);
}

static void exchange(ClientSide *client, const char *message, Observation *seen)
{
    Observation before = *seen;
    post(client, FROM_APP_STATUS, message);
    post(client, FROM_APP_TRICKLE, message);
    client_side_exchange(client, getpid(), seen);
    REQUIRE(!channel_is_full(&client->channels, FROM_APP_STATUS));
    REQUIRE(seen->fraction_done >= before.fraction_done && seen->fraction_done <= 1);
    REQUIRE(seen->checkpoint_cpu_time >= before.checkpoint_cpu_time &&
            isfinite(seen->checkpoint_cpu_time));

    /* These two are evidence for a pass, so nothing but a real status may give them. */
    REQUIRE(seen->attached == before.attached || strstr(message, "<current_cpu_time>"));
    bool further = seen->fraction_done > before.fraction_done ||
                   seen->checkpoint_cpu_time > before.checkpoint_cpu_time;
    REQUIRE(further == (seen->advances > before.advances) && (seen->attached || !further));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Error error;
    Task task = task_new();
    task.version.api_version = "7.20.5";
    const char *directory = scratch_directory();
    Slot slot = {.task = &task, .project_directory = directory, .directory = directory};
    ClientSide client;
    Observation seen = {0};
    REQUIRE(client_side_open(&client, &slot, &error));
    Words messages = text_split(&arena, text_slice(&arena, (const char *)data, size), "\1");
    for (size_t i = 0; i < messages.count && i < 4; i++) {
        exchange(&client, messages.items[i], &seen);
        unsigned advances = seen.advances;
        exchange(&client, messages.items[i], &seen);
        REQUIRE(seen.advances == advances); /* or a hung app's timer thread would hide the hang */
    }
    channels_close(&client.channels);
    return 0;
}
