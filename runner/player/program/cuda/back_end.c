/* Passes each entry to its function, and decides what a status means for the play. */
#include "player/program/cuda/cuda.h"

#include <stdio.h>
#include <string.h>

void stop_without_function(Cuda *cuda)
{
    play_stop(cuda->play, PLAY_CANNOT, "this driver lacks %s, which the play needs",
              cuda->last_call);
}

const char *cuda_failure_text(Cuda *cuda, CUresult status)
{
    snprintf(cuda->failure, sizeof cuda->failure, "%.*s failed with %s",
             (int)strcspn(cuda->last_call, "_"), cuda->last_call, cuda_error_text(status).text);
    return cuda->failure;
}

/* Any call may report what an earlier kernel did, so all that have not ended are suspects. */
static void stop_for_fault(Cuda *cuda, CUresult status)
{
    Play *play = cuda->play;
    bool is_as_recorded =
        status == cuda->recorded_fault && play->progress->entry > cuda->last_good_wait;
    if (!play->progress->awaited_entry)
        play->progress->awaited_entry = play->progress->entry;
    play_stop(play, PLAY_CRASHED, "a kernel failed with %s%s", cuda_error_text(status).text,
              is_as_recorded ? ", as it did for the app" : "");
}

/* `entry` is the one whose own call gave the status, or NULL. */
static bool goes_on(Cuda *cuda, const Entry *entry, CUresult status)
{
    Play *play = cuda->play;
    if (!status || play->stop.ending)
        return !play->stop.ending;
    bool exceeds_limit = false;
    const char *failure = cuda_failure_text(cuda, status), *lack;
    if (cuda_error_is_sticky(status))
        stop_for_fault(cuda, status);
    else if ((lack = device_lack(cuda, entry, status, &exceeds_limit)))
        play_stop(play, PLAY_CANNOT, "%s, since %s", failure, lack);
    else
        play_stop(play, PLAY_CALL_FAILED, "%s", failure);
    play->stop.limit = exceeds_limit ? play->stop.text : NULL;
    play->stop.status = status;
    return false;
}

/* The app's work has all ended well, so a failure of the player's own says nothing about that. */
static bool has_served(Cuda *cuda, CUresult status)
{
    return !status || (status > 0 && play_stop(cuda->play, PLAY_CANNOT,
                                               "the player cannot get at the buffers: %s",
                                               cuda_failure_text(cuda, status)));
}

static void note_fault(Cuda *cuda, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    CUresult status = fields->type == ENTRY_FAILED ? fields->status : entry->status;
    if (cuda_error_is_sticky(status))
        cuda->recorded_fault = status;
    else if (!status && (fields->type == ENTRY_READ_BACK || fields->type == ENTRY_WAIT))
        cuda->last_good_wait = entry->number;
}

static CUresult survey(Cuda *cuda, bool *has_context)
{
    SCOPED_ARENA(scratch);
    Cursor *cursor = recording_cursor(&scratch, cuda->play->recording);
    CUresult status = CUDA_SUCCESS;
    for (const Entry *entry; !status && (entry = cursor_next(cursor));) {
        const EntryFields *fields = &entry->fields;
        *has_context |= fields->type == ENTRY_CONTEXT;
        if (!cuda->recorded_fault)
            note_fault(cuda, entry);
        if (fields->type == ENTRY_BUFFER && !fields->other && !entry->status &&
            !cuda->moves_buffers)
            status = note_addresses(cuda, fields);
    }
    return status;
}

static bool open_cuda(Play *play)
{
    Arena *arena = play->arena;
    const char *options = play->options.more_build_options, *jit = getenv("CUDA_FORCE_PTX_JIT");
    Words words = text_split(arena, options ? options : "", " ");
    Cuda *cuda = play->back_end = arena_alloc(arena, sizeof *cuda);
    *cuda = (Cuda){.play = play,
                   .last_call = "",
                   .build_log = "",
                   .moves_buffers = play->options.moves_buffers || play->options.guard_bytes,
                   .uses_ptx = words_contain(words, FROM_PTX),
                   .optimises = !words_contain(words, "-O0"),
                   .parameters = room_new(arena),
                   .entered_pages = table_new(arena, sizeof(uint64_t)),
                   .streams = table_new(arena, sizeof(Stream *)),
                   .modules = table_new(arena, sizeof(Module *)),
                   .kernels = table_new(arena, sizeof(Kernel)),
                   .buffers = table_new(arena, sizeof(DeviceBuffer)),
                   .reads = table_new(arena, sizeof(Bytes)),
                   .page_users = table_new(arena, sizeof(uint64_t))};
    play->runs_other_code = cuda->uses_ptx || text_equal(jit, "1");
    play->progress->ends_by_itself = play->options.has_launcher;
    bool has_context = false;
    return !survey(cuda, &has_context) && (!has_context || !start_driver(cuda));
}

static CUresult release(Cuda *cuda, const Entry *entry)
{
    ObjectId id = entry->fields.object;
    remove_stream(cuda, id);
    table_remove(cuda->kernels, id);
    CUresult status = remove_buffer(cuda, id);
    if (!status)
        status = remove_module(cuda, id);
    return status ? status : remove_texture_objects(cuda, id);
}

static CUresult (*const carriers[ENTRY_TYPE_COUNT])(Cuda *cuda, const Entry *entry) = {
    [ENTRY_BINARY] = add_module,     [ENTRY_KERNEL] = add_kernel,
    [ENTRY_BUFFER] = add_buffer,     [ENTRY_CONTENTS] = put_part,
    [ENTRY_PART] = put_part,         [ENTRY_SETTING] = apply_setting,
    [ENTRY_TEXTURE] = bind_texture,  [ENTRY_WRITE] = issue_command,
    [ENTRY_READ] = issue_command,    [ENTRY_FILL] = issue_command,
    [ENTRY_COPY] = issue_command,    [ENTRY_LAUNCH] = issue_command,
    [ENTRY_MARKER] = issue_command,  [ENTRY_BARRIER] = issue_command,
    [ENTRY_WAIT] = wait_as_recorded, [ENTRY_RELEASE] = release,
};

static bool carry_out(Play *play, const Entry *entry)
{
    Cuda *cuda = play->back_end;
    EntryType type = entry->fields.type;
    if (type >= ENTRY_TYPE_COUNT || !carriers[type])
        return true;
    cuda->build_log = "";
    /* Where the app learned of a kernel's fault, the play must too. */
    CUresult status = cuda_error_is_sticky(entry->status) ? await_all(cuda) : CUDA_SUCCESS;
    if (!status)
        status = carriers[type](cuda, entry);
    bool waits = !status && is_command(type) && play->options.waits_for_each;
    if (waits)
        status = await_all(cuda);
    if (entry->status && !play->stop.ending) {
        play->repeated_failure = status ? cuda_failure_text(cuda, status) : NULL;
        int32_t statuses[] = {entry->status, status};
        play->notify(play, NOTICE_REPEATED_CALL, entry->number, BYTES_OF(statuses),
                     bytes_of_text(cuda->build_log));
        /* No call can succeed after a kernel's fault. */
        if (!cuda_error_is_sticky(status))
            return true;
    }
    return goes_on(cuda, entry, status) && (!waits || goes_on(cuda, NULL, check_zones(cuda, 0)));
}

static bool finish(Play *play)
{
    Cuda *cuda = play->back_end;
    return goes_on(cuda, NULL, await_all(cuda)) && goes_on(cuda, NULL, check_zones(cuda, 0));
}

static bool read_back(Play *play, EntryNumber read, Bytes *bytes)
{
    Cuda *cuda = play->back_end;
    const Bytes *found = read ? table_find(cuda->reads, read) : NULL;
    *bytes = found ? *found : (Bytes){0};
    return goes_on(cuda, NULL, await_command(cuda, read));
}

static void forget_read(Play *play, EntryNumber read)
{
    drop_read(play->back_end, read);
}

static bool read_ranges(Play *play, ObjectId buffer, ByteRanges ranges, void *target)
{
    Cuda *cuda = play->back_end;
    CUdeviceptr start;
    CUresult status = buffer_address(cuda, buffer, &start);
    for (size_t i = 0; !status && i < ranges.count; i++) {
        status = fetch(cuda, &cuda->own_stream, start, ranges.items[i],
                       (Delivery){.receive = receive_translated, .target = target});
        target = (char *)target + ranges.items[i].size;
    }
    return has_served(cuda, status ? status : await_all(cuda));
}

static bool write_ranges(Play *play, ObjectId buffer, ByteRanges ranges, const void *source)
{
    Cuda *cuda = play->back_end;
    CUdeviceptr start;
    CUresult status = buffer_address(cuda, buffer, &start);
    for (size_t i = 0; !status && i < ranges.count; i++) {
        status = send_translated(cuda, &cuda->own_stream, start, ranges.items[i].offset,
                                 (Bytes){source, ranges.items[i].size});
        source = (const char *)source + ranges.items[i].size;
    }
    return has_served(cuda, status ? status : await_all(cuda));
}

static bool checksums(Play *play, ObjectIds buffers, uint64_t *sums)
{
    return has_served(play->back_end, take_checksums(play->back_end, buffers, sums, NULL));
}

static bool page_checksums(Play *play, ObjectId buffer, uint64_t *sums)
{
    ObjectIds buffers = {&buffer, 1, 1};
    return has_served(play->back_end,
                      take_checksums(play->back_end, buffers, &(uint64_t){0}, sums));
}

static bool address(Play *play, ObjectId buffer, uint64_t *found)
{
    CUdeviceptr start;
    CUresult status = buffer_address(play->back_end, buffer, &start);
    *found = start;
    return has_served(play->back_end, status);
}

const BackEndRow cuda_back_end = {.open = open_cuda,
                                  .carry_out = carry_out,
                                  .finish = finish,
                                  .read_back = read_back,
                                  .forget_read = forget_read,
                                  .read = read_ranges,
                                  .write = write_ranges,
                                  .checksums = checksums,
                                  .page_checksums = page_checksums,
                                  .address = address,
                                  .habits = kernel_habits,
                                  .launch_reaches_all = true,
                                  .binary_is_built = true};
