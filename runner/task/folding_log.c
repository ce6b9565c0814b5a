#include "task/folding_log.h"

#include "base/lines.h"
#include "base/path.h"
#include "task/arguments.h"
#include "task/folding_directory.h"
#include "task/folding_hardware.h"

#include <string.h>

#define USUAL_LOG_FOLDER "/var/log/fah-client"
#define LAUNCH_LABEL "Running FahCore: "

/* The client begins a new log each day, and few units take longer than this many. */
enum { MOST_OLD_LOGS = 14, LONGEST_GPU_LIST = 1 << 20 };

typedef struct {
    Arena *arena;
    Words ids;
    CoreLaunch *launches; /* There is one for each id. */
    const char *version, *gpus;
    Buffer open_list;
    bool is_in_banner;
} LogReader;

/* A line begins like "09:25:02:I3:". What the client copies from a core's log then has "WU7:", and
 * so is never taken for the client's own words. */
static const char *message_of(const char *line)
{
    return matches_any("[0-9][0-9]:[0-9][0-9]:[0-9][0-9]:I[0-9]:*", line)
               ? line + strlen("00:00:00:I0:")
               : "";
}

static void read_launch(LogReader *reader, const char *command)
{
    SCOPED_ARENA(scratch);
    const char *id = core_option(split_arguments(&scratch, command), "-dir");
    FOR_EACH (wanted, reader->ids) {
        if (!*id || !text_equal(*wanted, id))
            continue;
        Words words = split_arguments(reader->arena, command);
        const char *core = "", *path = text_replace(reader->arena, words.items[0], "\\", "/");
        for (const char *at = path; (at = strstr(at, "/cores/")); at++)
            core = at + 1;
        reader->launches[wanted - reader->ids.items] = (CoreLaunch){core, words};
    }
}

static void read_message(LogReader *reader, const char *message)
{
    Arena *arena = reader->arena;
    const char *label = message + strspn(message, " ");
    if (starts_with(message, LAUNCH_LABEL))
        read_launch(reader, message + strlen(LAUNCH_LABEL));
    if (reader->is_in_banner && starts_with(label, "Version: "))
        reader->version = text_trim(arena, label + strlen("Version: "));
    if (*message == '*')
        reader->is_in_banner = strstr(message, " Folding@home Client ");

    Buffer *list = &reader->open_list;
    if (starts_with(message, "gpus = {")) {
        list->count = 0;
        message += strlen("gpus = ");
    } else if (!list->count || list->count > LONGEST_GPU_LIST) {
        return;
    }
    buffer_add(arena, list, message, strlen(message));
    if (*message != ' ' && ends_with(message, "}")) {
        reader->gpus = text_slice(arena, list->items, list->count);
        list->count = 0;
    }
}

void client_log_add(Arena *arena, const char *path, Words ids, ClientLog *log)
{
    LogReader reader = {arena, ids, .launches = arena_alloc(arena, ids.count * sizeof(CoreLaunch))};
    SCOPED_LINES(lines, path, 0);
    FOR_EACH_LINE (line, lines)
        read_message(&reader, message_of(line));
    for (size_t i = 0; i < ids.count; i++)
        if (reader.launches[i].core)
            index_add(arena, &log->launches, ids.items[i], &reader.launches[i]);
    log->version = log->version ? log->version : reader.version;
    log->gpus = log->gpus ? log->gpus : reader.gpus;
}

static bool is_complete(const ClientLog *log, Words ids)
{
    FOR_EACH (id, ids)
        if (!index_find(&log->launches, *id))
            return false;
    return true;
}

ClientLog client_log_read(Arena *arena, const char *directory, Words ids)
{
    ClientLog log = {0};
    bool is_service =
        same_file(directory, USUAL_FOLDING_DIRECTORY) && is_directory(USUAL_LOG_FOLDER);
    const char *folder = is_service ? USUAL_LOG_FOLDER : directory;
    client_log_add(arena, path_join(arena, folder, "log.txt"), ids, &log);
    Words old = paths_matching(arena, path_join(arena, glob_escape(arena, folder),
                                                is_service ? "log-*.txt*" : "logs/log-*.txt*"));
    for (size_t i = 0; i < old.count && i < MOST_OLD_LOGS && !is_complete(&log, ids); i++)
        client_log_add(arena, old.items[old.count - 1 - i], ids, &log);
    return log;
}
