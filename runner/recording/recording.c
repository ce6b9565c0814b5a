#include "recording/recording.h"

#include "base/file.h"
#include "base/path.h"
#include "recording/format.h"
#include "recording/manifest.h"
#include "recording/opened.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_UNSUPPORTED = 50, MOST_FACT_BYTES = 400 };

const char *recording_folder(Arena *arena, const char *path)
{
    const char *const folders[] = {path, path_join(arena, path, RECORDING_FOLDER)};
    FOR_EACH_ROW (folder, folders)
        if (path_exists(path_join(arena, *folder, MANIFEST_FILE)))
            return text_copy(arena, *folder);
    return NULL;
}

bool is_recording(const char *path)
{
    SCOPED_ARENA(scratch);
    return recording_folder(&scratch, path);
}

static void release(void *resource)
{
    Recording *recording = resource;
    close_descriptor(&recording->entries_file);
    close_descriptor(&recording->data_file);
}

static bool open_file(const char *folder, const char *name, int *file, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, folder, name);
    *file = open_regular(path);
    return *file >= 0 || FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
}

/* Gives the first line, and moves `text` to the next. */
static const char *take_line(Arena *arena, const char **text)
{
    size_t length = strcspn(*text, "\n");
    const char *line = text_slice(arena, *text, MIN(length, MOST_FACT_BYTES));
    *text += length + ((*text)[length] == '\n');
    return line;
}

static void note_device(Arena *arena, RecordingFacts *facts, const char *text)
{
    const char **lines[] = {&facts->platform, &facts->platform_version, &facts->device,
                            &facts->vendor, &facts->driver_version};
    FOR_EACH_ROW (line, lines)
        **line = take_line(arena, &text);
}

static void note_unsupported(Arena *arena, RecordingFacts *facts, const char *text)
{
    SCOPED_ARENA(scratch);
    const char *name = *text ? take_line(&scratch, &text) : invalid_entry_text(ENTRY_UNSUPPORTED);
    if (facts->unsupported.count < MOST_UNSUPPORTED && !words_contain(facts->unsupported, name))
        words_add(arena, &facts->unsupported, text_copy(arena, name));
}

/* An app may try several devices, so the one that counts is that of the last context before the
 * first launch. */
static void note_context(Arena *arena, RecordingFacts *facts, const Entry *entry)
{
    note_device(arena, facts, entry->text);
    facts->capability = entry->fields.index;
}

/* Which API does the work is known only at the end, so such a recording's start is read again. */
static void note_working_api(Arena *arena, Recording *recording)
{
    SCOPED_ARENA(scratch);
    recording->facts.api = recorded_api_names[recording->facts.api_row];
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor)) && entry->fields.type != ENTRY_LAUNCH;)
        if (entry->fields.type == ENTRY_CONTEXT)
            note_context(arena, &recording->facts, entry);
}

static void note_entry(Arena *arena, RecordingFacts *facts, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    const char *text = entry->text;
    if (fields->object <= MOST_OBJECTS)
        facts->last_object = MAX(facts->last_object, fields->object);
    if (fields->type == ENTRY_PROCESS && !*facts->api && *text)
        facts->api = take_line(arena, &text);
    else if (fields->type == ENTRY_CONTEXT && !facts->first_launch)
        note_context(arena, facts, entry);
    else if (fields->type == ENTRY_UNSUPPORTED)
        note_unsupported(arena, facts, text);
    facts->read_backs += fields->type == ENTRY_READ_BACK;
    facts->checksums += fields->type == ENTRY_CHECKSUM;
    facts->reached_limit |= fields->type == ENTRY_END && fields->flags & FLAG_AT_LIMIT;
    facts->is_window |= fields->type == ENTRY_WINDOW || facts->reached_limit;
}

static bool read_all_entries(Arena *arena, Recording *recording, Error *error)
{
    SCOPED_ARENA(scratch);
    RecordingFacts *facts = &recording->facts;
    Checker *checker = checker_new(arena);
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        facts->entries = entry->number;
        if (checker_add(checker, entry))
            note_entry(arena, facts, entry);
        if (entry->fields.type == ENTRY_LAUNCH) {
            facts->first_launch = facts->first_launch ? facts->first_launch : entry->launch;
            facts->last_launch = entry->launch;
        }
        if (checker_held_bytes(checker) > MOST_HELD_BYTES)
            return FAIL(error, CAUSE_BAD_INPUT,
                        "the recording %s has so many objects, programs or failed calls that they "
                        "would take more than %d GiB of memory",
                        facts->path, (int)(MOST_HELD_BYTES >> 30));
    }
    words_extend(arena, &facts->unsupported, checker_omissions(arena, checker));
    recording->checker = checker;
    facts->api_row = checker_api(checker);
    if (checker_has_met_both_apis(checker))
        note_working_api(arena, recording);
    return cursor_check(cursor, error);
}

static bool no_recording_at(const char *path, Error *error)
{
    if (!path_exists(path))
        return FAIL(error, CAUSE_BAD_INPUT, "cannot find the recording %s", path);
    return FAIL(error, CAUSE_BAD_INPUT,
                "%s is no recording and holds none; a run with --record makes one", path);
}

bool recording_open(Arena *arena, const char *path, Recording **opened, Error *error)
{
    const char *folder = recording_folder(arena, path);
    if (!folder)
        return no_recording_at(path, error);
    Manifest manifest;
    if (!manifest_read(arena, folder, &manifest, error))
        return false;
    Recording *recording = arena_alloc(arena, sizeof *recording);
    *recording = (Recording){
        .facts = {.path = folder, .api = "", .verdict = manifest.verdict, .cause = manifest.cause},
        .entries_file = -1,
        .data_file = -1};
    arena_on_release(arena, release, recording);
    note_device(arena, &recording->facts, "");
    if (!open_file(folder, ENTRIES_FILE, &recording->entries_file, error) ||
        !open_file(folder, DATA_FILE, &recording->data_file, error) ||
        !find_whole_blocks(recording, error) || !read_all_entries(arena, recording, error))
        return false;
    recording->pieces = piece_reader_new(arena, recording->data_file);
    *opened = recording;
    return true;
}

const RecordingFacts *recording_facts(const Recording *recording)
{
    return &recording->facts;
}

DataRef data_ref_copy(Arena *arena, DataRef data)
{
    if (data.stored.size)
        data.stored.start = arena_copy(arena, data.stored.start, data.stored.size);
    return data;
}

bool take_data_piece(const Recording *recording, DataRef *data, void *target, size_t size,
                     Error *error)
{
    if (!piece_count(data->size)) {
        memcpy(target, data->stored.start, size);
        return true;
    }
    Piece piece = {0};
    return (decode_piece(&data->stored, &piece) &&
            piece_load(recording->pieces, &piece, target, size)) ||
           is_damaged_at(recording, DATA_FILE, piece.offset, error);
}

bool recording_data(const Recording *recording, DataRef data, void *target, Error *error)
{
    for (uint64_t done = 0; done < data.size; done += PIECE_BYTES)
        if (!take_data_piece(recording, &data, (char *)target + done,
                             MIN(PIECE_BYTES, data.size - done), error))
            return false;
    return true;
}
