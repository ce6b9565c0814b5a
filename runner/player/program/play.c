#include "player/program/play.h"

#include "player/program/back_end.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

bool play_stop(Play *play, PlayEnding ending, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    play->stop = (PlayStop){.ending = ending,
                            .entry = play->progress->entry,
                            .text = text_vformat(play->arena, format, arguments),
                            .log = ""};
    va_end(arguments);
    return false;
}

void play_remark(Play *play, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(&scratch, format, arguments);
    va_end(arguments);
    play->notify(play, NOTICE_REMARK, 0, bytes_of_text(text), (Bytes){0});
}

void play_enter_phase(Play *play, PlayPhase phase)
{
    play->progress->steps++;
    play->progress->phase = phase;
}

void free_memory(void **memory)
{
    free(*memory);
}

bool play_allocate(Play *play, uint64_t size, void **memory)
{
    *memory = size < INT64_MAX ? malloc(size + 1) : NULL;
    if (!*memory)
        play_stop(play, PLAY_CANNOT, "this host lacks the memory for %s bytes of the recording",
                  count_text(play->arena, size));
    return *memory;
}

bool play_unpack_into(Play *play, DataRef data, void *target)
{
    Error error;
    return !data.size || recording_data(play->recording, data, target, &error) ||
           play_stop(play, PLAY_CANNOT, "%s", error.text);
}

bool play_unpack(Play *play, DataRef data, void **memory)
{
    if (!play_allocate(play, data.size, memory) || !play_unpack_into(play, data, *memory))
        return false;
    ((char *)*memory)[data.size] = '\0';
    return true;
}

/* The pages on both sides allow no access. A kernel on a processor that runs off the end of a
 * buffer thus crashes before it can overwrite the record of where it is. */
bool play_share_progress(Play *play, int descriptor)
{
    size_t page = (size_t)getpagesize();
    char *area = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return false;
    void *shared = mmap(area + page, sizeof(PlayProgress), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_FIXED, descriptor, 0);
    play->progress = shared;
    return shared != MAP_FAILED;
}

static bool choose_back_end(Play *play)
{
    static const BackEndRow *const rows[RECORDED_API_COUNT] = {
#ifdef WITH_OPENCL
        [RECORDED_OPENCL] = &opencl_back_end,
#endif
        [RECORDED_CUDA] = &cuda_back_end};
    const RecordingFacts *facts = recording_facts(play->recording);
    if (!is_empty(facts->api) && !text_equal(facts->api, recorded_api_names[facts->api_row]))
        return play_stop(play, PLAY_CANNOT,
                         "the recording is of %s, and only OpenCL and CUDA can be played",
                         facts->api);
    return (play->api = rows[facts->api_row]) ||
           play_stop(play, PLAY_CANNOT,
                     "this build cannot play OpenCL; install opencl-c-headers and build "
                     "boinc-replay again");
}

bool play_open(Play *play, const char *recording)
{
    Error error;
    if (!recording_open(play->arena, recording, &play->recording, &error))
        return play_stop(play, PLAY_CANNOT, "%s", error.text);
    play->progress->entries = recording_facts(play->recording)->entries;
    play->progress->is_incomplete = recording_facts(play->recording)->unsupported.count > 0;
    play->state = state_new(play->arena, play->recording);
    play->cursor = recording_cursor(play->arena, play->recording);
    return choose_back_end(play) && play->api->open(play);
}

static void mark(const Play *play, unsigned char *bits, EntryNumber entry)
{
    if (entry <= recording_facts(play->recording)->entries)
        bits[entry / CHAR_BIT] |= (unsigned char)(1U << entry % CHAR_BIT);
}

static bool is_marked(const Play *play, const unsigned char *bits, EntryNumber entry)
{
    return bits && entry <= recording_facts(play->recording)->entries &&
           bits[entry / CHAR_BIT] >> entry % CHAR_BIT & 1;
}

bool is_awaited(const Play *play, EntryNumber entry)
{
    return is_marked(play, play->awaited, entry) || has_read_back(play, entry);
}

bool has_read_back(const Play *play, EntryNumber read)
{
    return is_marked(play, play->read_back, read);
}

void play_find_awaited(Play *play)
{
    SCOPED_ARENA(scratch);
    size_t size = recording_facts(play->recording)->entries / CHAR_BIT + 1;
    play->awaited = arena_alloc(play->arena, size);
    play->read_back = arena_alloc(play->arena, size);
    Cursor *cursor = recording_cursor(&scratch, play->recording);
    EntryNumber last_command = 0;
    ObjectId last_queue = 0;
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        EntryType type = entry->fields.type;
        if (type == ENTRY_READ_BACK)
            mark(play, play->read_back, entry->fields.refers_to);
        if (is_command(type) || type == ENTRY_WAIT)
            for (size_t i = 0; i < entry->list_count; i++)
                mark(play, play->awaited, entry->list[i]);
        if (!is_command(type) || entry->status)
            continue;
        /* No command of the next queue can tell that the last one of this queue has ended. */
        if (entry->fields.parent != last_queue)
            mark(play, play->awaited, last_command);
        last_command = entry->number;
        last_queue = entry->fields.parent;
    }
}

bool reads_back(const Entry *entry)
{
    return !entry->status &&
           (entry->fields.type == ENTRY_READ ||
            (entry->fields.type == ENTRY_MAP && entry->fields.flags & FLAG_READS));
}

const char *play_describe_arguments(Play *play, Arena *arena, const KernelState *kernel)
{
    play_enter_phase(play, PHASE_DESCRIBING);
    const char *lines =
        kernel && play->api->arguments ? play->api->arguments(play, arena, kernel) : "";
    play_enter_phase(play, PHASE_PLAYING);
    return lines;
}

const ProgramState *program_behind(const ProgramState *program)
{
    while (program->origin)
        program = program->origin;
    return program;
}

bool play_next(Play *play, const Entry **entry)
{
    const Entry *next = *entry = cursor_next(play->cursor);
    Error error;
    if (!next)
        return cursor_check(play->cursor, &error) || play_stop(play, PLAY_CANNOT, "%s", error.text);
    play->progress->entry = next->number;
    play->repeated_failure = NULL;
    play->progress->awaited_entry = 0;
    play->progress->launch = next->launch;
    play_enter_phase(play, PHASE_PLAYING);
    /* A call that failed for the app changed nothing, so the play is sound without it. */
    if (next->fields.type == ENTRY_UNSUPPORTED && !next->status)
        return play_stop(play, PLAY_CANNOT, "the app used something that the recording lacks: %s",
                         next->text);
    return (state_apply(play->state, next, &error) ||
            play_stop(play, PLAY_CANNOT, "%s", error.text)) &&
           play->api->carry_out(play, next);
}

bool play_conclude(Play *play)
{
    return (!play->api->conclude || play->api->conclude(play)) && play->api->finish(play);
}

bool play_checksum(Play *play, const Entry *entry, uint64_t *checksum)
{
    ObjectId buffer = entry->fields.object;
    if (!play->api->checksums)
        return play_stop(play, PLAY_CANNOT, "the recording has a checksum, which is only for CUDA");
    return play->api->finish(play) &&
           play->api->checksums(play, (ObjectIds){&buffer, 1, 1}, checksum);
}
