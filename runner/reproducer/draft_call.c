/* Writes the part of reproduce.c that is about one OpenCL call. */
#include "reproducer/c_text.h"
#include "reproducer/draft.h"
#include "reproducer/excerpt_recording.h"

#include <inttypes.h>
#include <string.h>

/* The app's host memory is not there, and the program has to write and read every buffer. */
static const char *flags_text(uint64_t flags)
{
    return flags & 4 ? "CL_MEM_READ_ONLY" : flags & 2 ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_WRITE";
}

/* This names the buffer's variable and its files. The prefix keeps it apart from all other names.
 */
static const char *buffer_name(const Draft *draft, ObjectId id)
{
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    for (size_t i = 0; i < excerpt->arguments.count; i++) {
        const ExcerptArgument *argument = &excerpt->arguments.items[i];
        if (argument->state.kind == ARGUMENT_BUFFER && argument->state.buffer == id)
            return text_format(draft->arena, "arg%zu%s%s", i, argument->name ? "_" : "",
                               c_name_part(draft->arena, argument->name ? argument->name : ""));
    }
    return text_format(draft->arena, "buffer%zu", excerpt_buffer_index(excerpt, id));
}

static void add_data_field(Draft *draft, const char *name, const char *field, Bytes content)
{
    const char *path = text_format(draft->arena, "data/%s.%s", name, field);
    while (content.size > PAGE_BYTES &&
           is_all_zeros((Bytes){content.start + content.size - PAGE_BYTES, PAGE_BYTES}))
        content.size -= PAGE_BYTES;
    draft_add_file(draft, path, content);
    draft_code(draft, "    .%s = {\"%s\", %zu},\n", field, path, content.size);
}

static void add_buffer(Draft *draft, size_t index)
{
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    const ExcerptBuffer *buffer = &excerpt->buffers.items[index];
    const BufferCheck *check = &draft->reproducer->checks.items[index];
    const char *name = buffer_name(draft, buffer->id);
    draft_code(
        draft, "static DeviceBuffer %s = {\n    .name = %s,\n    .size = %zu,\n    .flags = %s,\n",
        name,
        c_string(draft->arena,
                 c_comment(draft->arena, excerpt_buffer_title(draft->arena, excerpt, index))),
        buffer->before.size, flags_text(buffer->flags));
    if (!is_all_zeros(buffer->before))
        add_data_field(draft, name, "input", buffer->before);
    if (check->unwritten.size) {
        add_data_field(draft, name, "unwritten", check->unwritten);
        draft_code(draft, "    .fill = 0x%02x,\n", check->fill);
    }
    if (check->is_not_compared) {
        draft_code(draft, "    .is_not_compared = true,\n");
    } else {
        if (buffer_may_change(buffer) || check->unwritten.size)
            add_data_field(draft, name, "expected", buffer->expected);
        draft_code(draft, "    .rule = %s,\n", rule_in_c(draft->arena, &check->rule));
    }
    draft_code(draft, "};\n");
}

static void add_settings_and_buffers(Draft *draft)
{
    const Reproducer *reproducer = draft->reproducer;
    draft_code(draft, "Settings settings = {");
    if (reproducer->unchecked)
        draft_code(draft, ".unchecked_calls = %" PRIu64 ", ", reproducer->unchecked);
    draft_code(draft, ".checked_calls = %u, .seconds = %u", reproducer->rounds,
               reproducer->seconds);
    if (reproducer->guard_bytes)
        draft_code(draft, ", .guard_bytes = %zu, .guard_fill = 0x%02x", reproducer->guard_bytes,
                   reproducer->guard_fill);
    draft_code(draft, "};\n\n");
    for (size_t i = 0; i < reproducer->excerpt.buffers.count; i++)
        add_buffer(draft, i);
    draft_code(draft, "DeviceBuffer *const buffers[] = {\n");
    FOR_EACH (buffer, reproducer->excerpt.buffers)
        draft_code(draft, "    &%s,\n", buffer_name(draft, buffer->id));
    draft_code(draft, "    NULL};\n\n");
}

static const char *argument_statement(const Draft *draft, size_t index)
{
    Arena *arena = draft->arena;
    const ExcerptArgument *argument = &draft->reproducer->excerpt.arguments.items[index];
    const ArgumentState *state = &argument->state;
    if (state->kind == ARGUMENT_BUFFER && state->buffer)
        return text_format(arena, "SET_BUFFER(%zu, %s);", index, buffer_name(draft, state->buffer));
    if (state->kind == ARGUMENT_BUFFER)
        return text_format(arena, "SET_VALUE(%zu, cl_mem, NULL);", index);
    if (state->kind == ARGUMENT_LOCAL)
        return text_format(arena, "SET_LOCAL(%zu, %zu);", index, state->local_size);
    if (!state->value.size)
        return text_format(arena, "CHECK(clSetKernelArg(kernel, %zu, 0, \"\"));", index);
    return text_format(arena, "SET_VALUE(%zu, %s);", index,
                       c_values(arena, argument->type, state->value));
}

static void add_arguments(Draft *draft)
{
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    for (size_t i = 0; i < excerpt->arguments.count; i++) {
        const ExcerptArgument *argument = &excerpt->arguments.items[i];
        if (argument->state.kind == ARGUMENT_UNSET) {
            if (excerpt->call.type == ENTRY_LAUNCH)
                draft_code(draft, "    /* The app had not set argument %zu. */\n", i);
        } else if (argument->type && argument->name) {
            draft_code(draft, "    %-44s /* %s %s */\n", argument_statement(draft, i),
                       c_comment(draft->arena, argument->type),
                       c_comment(draft->arena, argument->name));
        } else {
            draft_code(draft, "    %s\n", argument_statement(draft, i));
        }
    }
}

static void add_kernel(Draft *draft)
{
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    const char *program = draft_program(draft, excerpt->program);
    draft_code(
        draft,
        "    kernel = clCreateKernel(%s, %s, &status);\n    check(status, \"clCreateKernel\");\n",
        program, c_string(draft->arena, excerpt->kernel));
}

/* Gives the name of the array, or "NULL" if it may be left out and is all zero. */
static const char *add_sizes(Draft *draft, const char *name, const uint64_t *sizes,
                             bool is_optional)
{
    uint64_t dimensions = draft->reproducer->excerpt.call.range.dimensions, any = 0;
    Words numbers = {0};
    for (uint64_t i = 0; i < dimensions && i < 3; i++) {
        words_format(draft->arena, &numbers, "%" PRIu64 "%s", sizes[i],
                     sizes[i] > INT64_MAX ? "U" : "");
        any |= sizes[i];
    }
    if (!any && is_optional)
        return "NULL";
    draft_code(draft, "    const size_t %s[] = {%s};\n", name,
               words_join(draft->arena, numbers, ", "));
    return name;
}

static void add_launch(Draft *draft)
{
    const WorkRange *range = &draft->reproducer->excerpt.call.range;
    if (draft->reproducer->excerpt.has_leftovers) {
        draft_add_text(draft, "leftovers.cl", leftovers_source);
        draft_code(draft, "    leave_pattern(0x%02x, %d, %d);\n",
                   draft->reproducer->excerpt.leftover, LEFTOVER_ITEMS, LEFTOVER_GROUP);
    }
    const char *offset = add_sizes(draft, "offset", range->offset, true);
    add_sizes(draft, "global", range->global, false);
    const char *local = add_sizes(draft, "local", range->local, true);
    draft_code(draft,
               "    CHECK(clEnqueueNDRangeKernel(queue, kernel, %" PRIu64
               ", %s, global, %s, 0, NULL, NULL));\n",
               range->dimensions, offset, local);
}

static void add_map(Draft *draft, const char *buffer)
{
    bool writes = draft->reproducer->excerpt.data.size;
    draft_code(
        draft,
        "    void *mapped = clEnqueueMapBuffer(queue, %s.memory, CL_TRUE, %s, offset, size,\n"
        "                                      0, NULL, NULL, &status);\n"
        "    check(status, \"clEnqueueMapBuffer\");\n",
        buffer, writes ? "CL_MAP_WRITE" : "CL_MAP_READ");
    if (writes)
        draft_code(draft, "    memcpy(mapped, data, size);\n");
    else
        draft_code(draft, "    check_read(&%s, offset, size, mapped);\n", buffer);
    draft_code(draft,
               "    CHECK(clEnqueueUnmapMemObject(queue, %s.memory, mapped, 0, NULL, NULL));\n",
               buffer);
}

static void add_transfer(Draft *draft)
{
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    const EntryFields *call = &excerpt->call;
    const char *buffer = buffer_name(draft, call->object), *end = "0, NULL, NULL));\n";
    size_t data_size = excerpt->data.size;
    draft_code(draft, "    const size_t offset = %" PRIu64 "U, size = %" PRIu64 "U;\n",
               call->offset, call->type == ENTRY_WRITE ? data_size : call->size);
    if (data_size) {
        draft_add_file(draft, "data/host", excerpt->data);
        draft_code(draft, "    void *data = read_data((DataFile){\"data/host\", %zu}, %zu);\n",
                   data_size, data_size);
    } else {
        draft_code(draft, "    void *data = allocate(%s);\n",
                   call->type == ENTRY_READ ? "size" : "0");
    }
    if (call->type == ENTRY_WRITE || call->type == ENTRY_READ)
        draft_code(draft,
                   "    CHECK(clEnqueue%sBuffer(queue, %s.memory, CL_TRUE, offset, size, data, %s",
                   call->type == ENTRY_READ ? "Read" : "Write", buffer, end);
    else if (call->type == ENTRY_FILL)
        draft_code(draft,
                   "    CHECK(clEnqueueFillBuffer(queue, %s.memory, data, %zu, offset, size, %s",
                   buffer, data_size, end);
    else if (call->type == ENTRY_COPY)
        draft_code(draft,
                   "    CHECK(clEnqueueCopyBuffer(queue, %s.memory, %s.memory, %" PRIu64
                   "U, offset, size, %s",
                   buffer_name(draft, call->other), buffer, call->other_offset, end);
    else
        add_map(draft, buffer);
    if (call->type == ENTRY_READ)
        draft_code(draft, "    check_read(&%s, offset, size, data);\n", buffer);
    draft_code(draft, "    free(data);\n");
}

static void add_call(Draft *draft)
{
    const Excerpt *excerpt = &draft->reproducer->excerpt;
    if (excerpt->call.type == ENTRY_LAUNCH) {
        add_launch(draft);
    } else if (excerpt->call.type == ENTRY_ARGUMENT) {
        add_arguments(draft);
    } else if (excerpt->call.type == ENTRY_KERNEL) {
        add_kernel(draft);
    } else if (excerpt->program) {
        const char *program = draft_program(draft, excerpt->program);
        draft_code(draft, "    CHECK(clReleaseProgram(%s));\n", program);
    } else if (excerpt->call.type == ENTRY_BUFFER) {
        draft_code(draft,
                   "    clCreateBuffer(context, %s, %" PRIu64 "U, NULL, &status);\n"
                   "    check(status, \"clCreateBuffer\");\n",
                   flags_text(excerpt->call.flags), excerpt->call.size);
    } else {
        add_transfer(draft);
    }
}

void draft_call(Draft *draft)
{
    EntryType type = draft->reproducer->excerpt.call.type;
    add_settings_and_buffers(draft);
    draft_code(draft, "void prepare(void)\n{\n");
    if (type == ENTRY_LAUNCH || type == ENTRY_ARGUMENT)
        add_kernel(draft);
    if (type == ENTRY_LAUNCH)
        add_arguments(draft);
    draft_code(draft, "}\n\nvoid make_call(void)\n{\n");
    add_call(draft);
    draft_code(draft, "}\n");
}
