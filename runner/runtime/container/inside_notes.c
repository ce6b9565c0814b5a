#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/write.h"
#include "runtime/container/inside.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define NEEDS_FILE "needs.json"

enum { LONGEST_NOTE = 2048 };

static const char *notes_folder(Arena *arena, const char *directory)
{
    return path_join(arena, directory, "notes");
}

static const char *note_path(Arena *arena, const char *directory, const char *name)
{
    return path_join(arena, notes_folder(arena, directory), name);
}

/* A note that cannot be written is evidence that is missing, and then the run does not pass. */
void note_write(const char *directory, const char *name, const char *text)
{
    SCOPED_ARENA(scratch);
    if (make_directories(notes_folder(&scratch, directory), 0777, IGNORED_ERROR))
        file_write(note_path(&scratch, directory, name), text, 0666, IGNORED_ERROR);
}

const char *note_read(Arena *arena, const char *directory, const char *name)
{
    const char *path = note_path(arena, directory, name);
    return is_file(path) ? file_head(arena, path, LONGEST_NOTE) : NULL;
}

void note_remove(const char *directory, const char *name)
{
    SCOPED_ARENA(scratch);
    remove_file(note_path(&scratch, directory, name));
}

void container_forget_payload(const RuntimeSetup *setup)
{
    SCOPED_ARENA(scratch);
    remove_tree(notes_folder(&scratch, setup->directory));
}

static bool provide(Arena *arena, const RuntimeSetup *setup, const PayloadNeeds *needs,
                    Error *error)
{
    AUTO_JSON json_t *all = json_pack(
        "{s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o s:b}", "log", json_text(needs->log),
        "build_log", json_text(needs->build_log), "variables", json_words(needs->variables),
        "visible", json_words(needs->visible), "writable", json_words(needs->writable),
        "below_host_files", json_words(needs->below_host_files), "probe", json_text(needs->probe),
        "probe_variables", json_words(needs->probe_variables), "drivers",
        json_words(needs->drivers), "tool", json_words(needs->tool), "tool_trial",
        json_words(needs->tool_trial), "tool_name", json_text(needs->tool_name),
        "tool_needs_dynamic_command", needs->tool_needs_dynamic_command);
    return file_write(path_join(arena, setup->directory, NEEDS_FILE), json_render(arena, all), 0600,
                      error);
}

PayloadNeeds needs_read(Arena *arena, const char *directory)
{
    AUTO_JSON json_t *all = json_read(path_join(arena, directory, NEEDS_FILE), IGNORED_ERROR);
    return (PayloadNeeds){
        .log = json_member_text(arena, all, "log"),
        .build_log = json_member_text(arena, all, "build_log"),
        .variables = words_of_json(arena, json_object_get(all, "variables")),
        .visible = words_of_json(arena, json_object_get(all, "visible")),
        .writable = words_of_json(arena, json_object_get(all, "writable")),
        .below_host_files = words_of_json(arena, json_object_get(all, "below_host_files")),
        .probe = json_member_text(arena, all, "probe"),
        .probe_variables = words_of_json(arena, json_object_get(all, "probe_variables")),
        .drivers = words_of_json(arena, json_object_get(all, "drivers")),
        .tool = words_of_json(arena, json_object_get(all, "tool")),
        .tool_trial = words_of_json(arena, json_object_get(all, "tool_trial")),
        .tool_name = json_member_text(arena, all, "tool_name"),
        .tool_needs_dynamic_command = json_is_true(json_at(all, "tool_needs_dynamic_command"))};
}

/* A note names a process by two words, its pid and its start time. Gives 0 if it has gone. */
static pid_t running_process(Words words, size_t at)
{
    long pid = 0;
    if (at + 1 >= words.count || !parse_integer(words.items[at], &pid) || pid <= 0)
        return 0;
    return process_is_running((pid_t)pid, strtoull(words.items[at + 1], NULL, 10)) ? (pid_t)pid : 0;
}

static Words note_words(Arena *arena, const char *directory, const char *name)
{
    const char *text = note_read(arena, directory, name);
    return text_split(arena, text ? text : "", " \n");
}

/* The engine writes a time as "2026-01-02T03:04:05.678+01:00", with the quotes. */
static double engine_time(const char *text)
{
    struct tm parts = {0};
    char *zone = strptime(text, "\"%Y-%m-%dT%H:%M:", &parts);
    double seconds = zone ? strtod(zone, &zone) : NAN;
    if (!zone || !strptime(zone, "%z", &parts) || parts.tm_year < 100)
        return NAN;
    double offset = (double)parts.tm_gmtoff;
    return (double)timegm(&parts) - offset + seconds;
}

static void read_end(Words end, Payload *payload)
{
    long status = 0;
    if (end.count != 5 || !parse_integer(end.items[1], &status))
        return;
    payload->has_exited = payload->was_started && matches_any("exited|stopped", end.items[0]);
    payload->was_cut_off = matches_any("running|paused", end.items[0]);
    payload->status = (int)status;
    payload->ran_out_of_memory = text_equal(end.items[2], "true");
    double seconds = engine_time(end.items[4]) - engine_time(end.items[3]);
    if (payload->has_exited)
        payload->seconds = seconds < 0 ? 0 : seconds;
}

static Payload look(Arena *arena, const RuntimeSetup *setup)
{
    const char *directory = setup->directory;
    Words started = note_words(arena, directory, NOTE_STARTED);
    Payload payload = {.is_building = note_read(arena, directory, NOTE_BUILDING),
                       .seconds = NAN,
                       .was_started = started.count,
                       .first = running_process(started, 0),
                       .is_out_of_sight = started.count && text_equal(started.items[0], "-1"),
                       .engine_error = note_read(arena, directory, NOTE_ENGINE_ERROR),
                       .refusal = note_read(arena, directory, NOTE_REFUSAL),
                       .probe_obstacle = note_read(arena, directory, NOTE_PROBE_OBSTACLE)};
    const char *failure = note_read(arena, directory, NOTE_BUILD_FAILED);
    long status = 1;
    if (failure) {
        parse_integer(failure, &status);
        payload.build_status = (int)status;
    }
    /* The process that copies the log ends soon after the container. */
    payload.is_running = payload.first || running_process(started, 2);
    read_end(note_words(arena, directory, NOTE_END), &payload);
    return payload;
}

const PayloadAccess container_payload = {provide, look};
