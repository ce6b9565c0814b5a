/* Records copies. Each is taken as rows of bytes, and the addresses decide its direction. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/transfers.h"
#include "probe/cuda_driver/record/waits.h"

/* Host memory up to this size is read without a system call. */
enum { LARGEST_TRUSTED = 64 << 10 };

/* This is one end of a copy, with what lies there. Host memory has no buffer. */
typedef struct {
    CopyEnd end;
    uint64_t extent;
    Buffer *buffer;
    Pinned *pinned;
} Side;

typedef struct {
    Side to, from;
    uint64_t width, height, rows;
} Plan;

static const char *host_memory(uint64_t address)
{
    return (Word){.number = address}.pointer;
}

static uint64_t row_address(const Plan *plan, const Side *side, uint64_t row)
{
    return side->end.address + row % plan->height * side->end.pitch +
           row / plan->height * side->end.slice_pitch;
}

static bool is_dense(const Copy *copy, const CopyEnd *end)
{
    return (copy->height == 1 || end->pitch == copy->width) &&
           (copy->depth == 1 || end->slice_pitch == copy->width * copy->height);
}

static bool find_side(const Plan *plan, Side *side)
{
    uint64_t address = side->end.address;
    if (!address || side->end.type == CU_MEMORYTYPE_ARRAY ||
        (plan->height > 1 && side->end.pitch < plan->width))
        return false;
    side->extent = row_address(plan, side, plan->rows - 1) - address + plan->width;
    if ((side->buffer = buffer_at(address)))
        return range_holds(&side->buffer->range, address, side->extent);
    if ((side->pinned = pinned_at(address)))
        side->pinned->is_copied = true;
    return side->end.type != CU_MEMORYTYPE_DEVICE;
}

static bool stays_mapped(const Side *side)
{
    return side->pinned && !side->pinned->is_registered &&
           range_holds(&side->pinned->range, side->end.address, side->extent);
}

/* A copy by address may name device memory that we do not know, which the host cannot read. */
static bool is_surely_host(const Side *side)
{
    return side->pinned || side->end.type == CU_MEMORYTYPE_HOST;
}

static void send_write(Command *command, const Plan *plan, Outgoing *entry, const char *host)
{
    const Side *from = &plan->from;
    bool is_trusted =
        stays_mapped(from) || (is_surely_host(from) && plan->width <= LARGEST_TRUSTED);
    bool is_owned = (from->pinned || command->is_in_graph) && !command->work.is_blocking;
    bool follows_host_function = host_functions_to_come;
    entry->data = host;
    entry->data_size = plan->width;
    entry->read = is_trusted ? NULL : read_app_memory;
    EntryNumber number = command_send(command, entry);
    if (!number || (!is_owned && !follows_host_function))
        return;
    command->has_transfers = true;
    add_transfer((Transfer){{command->stream_number, number},
                            command->turn,
                            host,
                            plan->width,
                            .stays_mapped = stays_mapped(from),
                            .is_staged = !is_owned,
                            .follows_host_function = follows_host_function,
                            .buffer = entry->fields.object,
                            .offset = entry->fields.offset});
}

static void send_read(Command *command, const Plan *plan, Outgoing *entry, const char *host)
{
    bool is_safe =
        stays_mapped(&plan->to) || (is_surely_host(&plan->to) && command->work.is_blocking);
    EntryNumber number = command_send(command, entry);
    if (!number)
        return;
    command->has_transfers = true;
    add_transfer((Transfer){{command->stream_number, number},
                            command->turn,
                            host,
                            plan->width,
                            .stays_mapped = is_safe,
                            .is_read = true});
}

static void send_row(Command *command, const Plan *plan, uint64_t row)
{
    const Buffer *target = plan->to.buffer, *source = plan->from.buffer;
    const Buffer *buffer = target ? target : source;
    uint64_t to = row_address(plan, &plan->to, row), from = row_address(plan, &plan->from, row);
    Outgoing entry = {.fields = {!source  ? ENTRY_WRITE
                                 : target ? ENTRY_COPY
                                          : ENTRY_READ,
                                 buffer->id, .offset = (target ? to : from) - buffer->range.start,
                                 .size = plan->width}};
    if (command->work.is_blocking && row + 1 == plan->rows)
        entry.fields.flags = FLAG_BLOCKING;
    if (!source) {
        send_write(command, plan, &entry, host_memory(from));
    } else if (!target) {
        send_read(command, plan, &entry, host_memory(to));
    } else {
        entry.fields.other = source->id;
        entry.fields.other_offset = from - source->range.start;
        command_send(command, &entry);
    }
}

/* The data of a write does not exist until the reads into its source have ended. */
static void prepare_source(Command *command, const Plan *plan)
{
    const Side *from = &plan->from;
    const char *host = host_memory(from->end.address);
    for (Point read, before = {0}; (read = read_into(host, from->extent)).command; before = read) {
        if (read.command == before.command) {
            leave_out(command, "a copy of data that another copy has yet to give");
            return;
        }
        note_own_failure("the data of a copy", "cuStreamSynchronize", finish_transfer(read));
    }
    for (uint64_t row = 0; row < plan->rows && is_surely_host(from); row++)
        look_for_pointers(host_memory(row_address(plan, from, row)), plan->width);
}

/* A copy to pageable memory returns only with its data, even if its name says otherwise. A small
 * one from pageable memory should wait for its stream, but drivers do not always do so. */
static void find_blocking(Command *command, const Plan *plan)
{
    const Side *to = &plan->to, *from = &plan->from;
    bool has_stream = command->call->function->stream_argument != NO_STREAM;
    Work *work = &command->work;
    work->is_pinned |= to->pinned || from->pinned;
    if (command->is_in_graph || (to->buffer && from->buffer))
        return;
    work->is_blocking = !has_stream || (!to->buffer && (!to->pinned || !from->buffer));
    command->may_return_early = !from->buffer && (!from->pinned || !to->buffer);
}

/* Such a copy changes no buffer that a recording has, so only its place in the order is kept. */
static void send_as_marker(Command *command)
{
    uint64_t flags = command->work.is_blocking ? FLAG_BLOCKING : 0;
    command_send(command, &(Outgoing){.fields = {ENTRY_MARKER, .flags = flags}});
}

static void send_plan(Command *command, const Plan *plan)
{
    Buffer *target = plan->to.buffer, *source = plan->from.buffer;
    Work *work = &command->work;
    find_blocking(command, plan);
    if (target || source)
        *(!source ? &work->writes : target ? &work->copies : &work->reads) += plan->rows;
    if (!target)
        driver_takes_memory(host_memory(plan->to.end.address), plan->to.extent);
    else if (!source)
        prepare_source(command, plan);
    bool has_source = source && use_buffer(source, false);
    bool has_target =
        target && use_buffer(target, plan->rows == 1 && plan->width == target->range.size);
    if (!session.is_in_window)
        return;
    if (has_target && source && !has_source)
        name_unsent_program(source->program);
    if ((target || source) && (has_target || !target) && (has_source || !source))
        for (uint64_t row = 0; row < plan->rows; row++)
            send_row(command, plan, row);
    else
        send_as_marker(command);
}

void describe_copy(Command *command, void *subject)
{
    const Copy *copy = subject;
    Plan plan = {{.end = copy->to}, {.end = copy->from}, copy->width, copy->height, 0};
    uint64_t bytes;
    if (__builtin_mul_overflow(copy->height, copy->depth, &plan.rows) ||
        __builtin_mul_overflow(copy->width, plan.rows, &bytes)) {
        leave_out(command, NULL);
        return;
    }
    if (!bytes)
        return;
    if (is_dense(copy, &copy->to) && is_dense(copy, &copy->from)) {
        plan.width = bytes;
        plan.height = plan.rows = 1;
    }
    if (plan.rows > MOST_ROWS)
        leave_out(command, TOO_MANY_ROWS);
    else if (!find_side(&plan, &plan.to) || !find_side(&plan, &plan.from))
        leave_out(command, NULL);
    else
        send_plan(command, &plan);
}
