/* Follows which commands of a recording must end before which others start, by their queues, their
 * events and the app's waits. Where its limits are passed it assumes an order, and never the lack
 * of one. */
#pragma once

#include "recording/recording.h"

enum { ORDER_LANES = 16, COMMANDS_REMEMBERED = 1 << 14 };

/* A lane is a chain of commands that run one after another. A clock has the latest command of each
 * lane that is known to have ended. */
typedef struct {
    EntryNumber ended[ORDER_LANES];
} Clock;

typedef struct {
    EntryNumber entry;
    unsigned lane;
} Position;

typedef struct CommandOrder CommandOrder;

CommandOrder *order_new(Arena *arena);
/* Give this every entry that did not fail, in turn. For a command it gives its position. */
Position order_add(CommandOrder *order, const Entry *entry);
/* Says whether a command ends before the one that was added last starts. */
bool precedes_latest(const CommandOrder *order, Position earlier);
bool is_known_to_app(const CommandOrder *order, Position command);
