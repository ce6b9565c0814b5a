#include "host_side/command_order.h"

#include "recording/table.h"

#include <sys/param.h>

enum { QUEUE_OUT_OF_ORDER = 1 }; /* This is OpenCL's bit in a queue's properties. */

typedef struct {
    bool is_out_of_order;
    Clock all;     /* This holds when all its commands so far have ended. */
    Clock barrier; /* Its next command starts after this. */
} QueueOrder;

struct CommandOrder {
    Table *queues;
    Table *ends; /* This has the Clock at the end of each of the `recent` commands. */
    EntryNumber recent[COMMANDS_REMEMBERED];
    uint64_t commands;
    Clock newest, app, latest;
};

CommandOrder *order_new(Arena *arena)
{
    CommandOrder *order = arena_alloc(arena, sizeof *order);
    order->queues = table_new(arena, sizeof(QueueOrder));
    order->ends = table_new(arena, sizeof(Clock));
    return order;
}

static void merge(Clock *clock, const Clock *other)
{
    for (unsigned lane = 0; lane < ORDER_LANES; lane++)
        clock->ended[lane] = MAX(clock->ended[lane], other->ended[lane]);
}

static void merge_list(const CommandOrder *order, Clock *clock, const Entry *entry)
{
    for (size_t i = 0; i < entry->list_count; i++) {
        const Clock *end = entry->list[i] ? table_find(order->ends, entry->list[i]) : NULL;
        for (unsigned lane = 0; lane < ORDER_LANES; lane++)
            clock->ended[lane] = MAX(clock->ended[lane], end ? end->ended[lane] : entry->list[i]);
    }
}

/* A command continues a lane whose newest command comes before it. If there is none, it is taken to
 * come after everything. */
static unsigned choose_lane(const CommandOrder *order, Clock *start)
{
    for (unsigned lane = 0; lane < ORDER_LANES; lane++)
        if (start->ended[lane] >= order->newest.ended[lane])
            return lane;
    merge(start, &order->newest);
    return 0;
}

static void remember(CommandOrder *order, EntryNumber entry)
{
    EntryNumber *oldest = &order->recent[order->commands++ % COMMANDS_REMEMBERED];
    if (*oldest)
        table_remove(order->ends, *oldest);
    *oldest = entry;
    *(Clock *)table_put(order->ends, entry) = order->latest;
}

static Position add_command(CommandOrder *order, const Entry *entry)
{
    EntryType type = entry->fields.type;
    QueueOrder *queue = table_put(order->queues, entry->fields.parent);
    bool follows_all = (type == ENTRY_MARKER || type == ENTRY_BARRIER) && !entry->list_count;
    Clock *clock = &order->latest;
    *clock = follows_all || !queue->is_out_of_order ? queue->all : queue->barrier;
    merge(clock, &order->app);
    merge_list(order, clock, entry);
    unsigned lane = choose_lane(order, clock);
    clock->ended[lane] = order->newest.ended[lane] = entry->number;
    merge(&queue->all, clock);
    if (type == ENTRY_BARRIER)
        merge(&queue->barrier, clock);
    if (entry->fields.flags & FLAG_BLOCKING)
        merge(&order->app, clock);
    remember(order, entry->number);
    return (Position){entry->number, lane};
}

Position order_add(CommandOrder *order, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (is_command(fields->type))
        return add_command(order, entry);
    if (fields->type == ENTRY_QUEUE)
        *(QueueOrder *)table_put(order->queues, fields->object) =
            (QueueOrder){.is_out_of_order = fields->flags & QUEUE_OUT_OF_ORDER};
    if (fields->type == ENTRY_RELEASE)
        table_remove(order->queues, fields->object);
    if (fields->type == ENTRY_PROCESS)
        order->app = order->newest;
    if (fields->type == ENTRY_WAIT) {
        const QueueOrder *queue = fields->parent ? table_find(order->queues, fields->parent) : NULL;
        if (queue)
            merge(&order->app, &queue->all);
        merge_list(order, &order->app, entry);
    }
    return (Position){0};
}

bool precedes_latest(const CommandOrder *order, Position earlier)
{
    return order->latest.ended[earlier.lane] >= earlier.entry;
}

bool is_known_to_app(const CommandOrder *order, Position command)
{
    return order->app.ended[command.lane] >= command.entry;
}
