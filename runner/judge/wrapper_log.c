#include "judge/wrapper_log.h"

#include "base/lines.h"
#include "inspect/reason.h"
#include "task/slot_files.h"
#include "task/wrapper.h"

#include <string.h>

enum { MOST_KEPT_LINES = 100 };

/* A child may leave its last line open, and the wrapper's next message then follows on it. */
static const char *name_before(Arena *arena, const char *line, const char *end)
{
    const char *name = line;
    for (const char *at = line; (at = strstr(at, "): ")) && at < end; at++)
        name = at + strlen("): ");
    return text_slice(arena, name, name < end ? (size_t)(end - name) : 0);
}

static void read_line(Arena *arena, const char *line, WrapperLog *log)
{
    static const char status[] = "app exit status: 0x", running[] = "wrapper: running ";
    const char *at;
    if (matches_any("*wrapper (*): starting|*wrapper: starting", line)) {
        at = strrchr(line, '.');
        log->has_banner = true;
        log->release = at ? strtol(at + 1, NULL, 10) : 0;
    } else if (strstr(line, running)) {
        *log = (WrapperLog){.has_banner = true,
                            .release = log->release,
                            .timed_out = log->timed_out,
                            .program = text_between(arena, line, running, " (")};
    } else if ((at = strstr(line, " exited; CPU time "))) {
        log->name = name_before(arena, line, at);
    } else if ((at = strstr(line, status))) {
        log->has_failed = true;
        log->status = strtoul(at + strlen(status), NULL, 16);
    } else if (matches_any("*): task * reached time limit *", line)) {
        if (log->timed_out.count < MOST_KEPT_LINES)
            words_add(arena, &log->timed_out, text_copy(arena, strstr(line, "): task ") + 8));
    } else if (log->last_lines.count < MOST_KEPT_LINES) {
        words_add(arena, &log->last_lines, text_copy(arena, without_timestamp(line)));
    }
}

/* Gives the offset of the line that announces the last child, if it is near enough to the end for
 * an earlier child's words to be mistaken for this one's. */
static off_t last_start_offset(const char *path, off_t from)
{
    static const char running[] = "wrapper: running ";
    SCOPED_ARENA(scratch);
    off_t tail = file_tail_offset(path, 1 << 20), start = tail > from ? tail : from, last = start;
    Buffer text = file_part(&scratch, path, start, 1 << 20);
    const char *end = text.items + text.count;
    for (const char *at = text.items;
         text.count && (at = memmem(at, (size_t)(end - at), running, strlen(running))); at++)
        last = start + (at - text.items) + (off_t)strcspn(at, "\n");
    return last;
}

WrapperLog wrapper_log_read(Arena *arena, const Slot *slot)
{
    WrapperLog log = {0};
    const char *path = slot_path(arena, slot, STDERR_FILE);
    off_t offset = slot_stderr_offset(slot);
    SCOPED_LINES(lines, path, offset);
    FOR_EACH_LINE (line, lines)
        read_line(arena, line, &log);
    log.began_at = last_start_offset(path, offset);
    return log;
}

long finished_children(const Slot *slot)
{
    SCOPED_ARENA(scratch);
    const char *path = slot_path(&scratch, slot, WRAPPER_CHECKPOINT_FILE);
    return labs(strtol(file_head(&scratch, path, 9), NULL, 10));
}

/* A job may run one program several times, and the wrapper's checkpoint says which run this was. */
const JobChild *last_child(const Slot *slot, const WrapperLog *log)
{
    if (!slot->task->job)
        return NULL;
    long finished = finished_children(slot);
    const JobChild *found = NULL;
    FOR_EACH (child, slot->task->job->children) {
        if (child->is_daemon)
            continue;
        bool is_due = finished-- == 0;
        if (log->name ? text_equal(child->application, log->name) && (is_due || !found) : is_due)
            found = child;
    }
    return found;
}
