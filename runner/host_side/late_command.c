#include "host_side/late_command.h"

/* On a real card, a wait after an unrelated command may give the right one time to end. */
enum { LATEST_TRIED = 4, OLDEST_TRIED = 3 };

Setup only_late(const PlayerDriver *driver, CallRange calls)
{
    return with_calls(serial_on(driver), FORCE_LATE, calls);
}

CallRange calls_of(LateCommand late)
{
    return (CallRange){late.command.call, late.last_call};
}

/* An app whose calls differ from run to run gives the same number to another command. */
static bool is_same_command(HostSearch *search, Setup setup, const PendingCommand *command)
{
    AUTO_JSON json_t *forced = forced_report(search, setup, FORCE_LATE);
    return json_integer_value(json_at(forced, "changed")) &&
           (uint64_t)json_integer_value(json_at(forced, "launches")) == command->launches;
}

static bool breaks_app(HostSearch *search, const PendingCommand *command, uint64_t last_call)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    Setup late = only_late(suspect, (CallRange){command->call, last_call});
    return ends_otherwise(search, serial_on(suspect), late) &&
           is_same_command(search, late, command);
}

/* A late command makes the rest of its stream late too, and it may be one of those that matters. */
static LateCommand latest_that_breaks(HostSearch *search, PendingCommands pending,
                                      const PendingCommand *known, uint64_t last_call)
{
    PendingCommands stream = {0};
    FOR_EACH (command, pending)
        if (command->queue == known->queue && command->call >= known->call)
            *LIST_ADD(search->arena, &stream) = *command;
    LateCommand found = {*known, last_call};
    for (size_t breaks = 0, is_harmless = stream.count; is_harmless - breaks > 1;) {
        size_t middle = breaks + (is_harmless - breaks) / 2;
        if (breaks_app(search, &stream.items[middle], last_call)) {
            breaks = middle;
            found.command = stream.items[middle];
        } else {
            is_harmless = middle;
        }
    }
    return found;
}

LateCommand late_command_of_calls(HostSearch *search, CallRange calls)
{
    uint64_t last = calls.last;
    PendingCommands pending = pending_commands(search->arena, search->inquiry->recording, last);
    FOR_EACH (command, pending)
        if (command->call == calls.first && breaks_app(search, command, last))
            return latest_that_breaks(search, pending, command, last);
    return (LateCommand){0};
}

static bool is_first_of_stream(PendingCommands pending, const PendingCommand *command)
{
    const PendingCommand *first = pending.items;
    while (first->queue != command->queue)
        first++;
    return first == command;
}

LateCommand late_command_of_cure(HostSearch *search, Setup wrong)
{
    uint64_t last = first_call_in_need(search, wrong, FORCE_SERIAL);
    PendingCommands pending = pending_commands(search->arena, search->inquiry->recording, last);
    size_t oldest_tried = 0;
    for (size_t age = 0; age < pending.count && oldest_tried < OLDEST_TRIED; age++) {
        const PendingCommand *command = &pending.items[pending.count - 1 - age];
        if (age >= LATEST_TRIED && !is_first_of_stream(pending, command))
            continue;
        oldest_tried += age >= LATEST_TRIED;
        if (breaks_app(search, command, last))
            return latest_that_breaks(search, pending, command, last);
    }
    return (LateCommand){0};
}
