#include "judge/app_log.h"

#include "base/lines.h"
#include "task/profile.h"
#include "watch/crash_watch.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RESULTS = 4096, QUOTED_BYTES = 200, MOST_LINES_OF_HANDLER = 1 };

typedef struct {
    Arena *arena;
    const Profile *profile;
    KnownLines known;
    AppLog log;
    bool has_result[MOST_RESULTS];
    size_t results, lines_since_caught;
    bool is_resumed;
} Scan;

static const char *quoted(Arena *arena, const char *line)
{
    return text_trim(arena, text_slice(arena, line, strnlen(line, QUOTED_BYTES)));
}

/* Reads "<tagN> value </tagN>", where N may be absent. NaN is not a value. */
static bool tagged_number(const char *line, const char *tag, long *index, double *value)
{
    const char *at = tag ? strstr(line, tag) : NULL;
    if (!at || at == line || at[-1] != '<')
        return false;
    char *end;
    *index = strtol(at + strlen(tag), &end, 10);
    SCOPED_ARENA(scratch);
    const char *text = *end == '>' ? text_between(&scratch, end, ">", "</") : NULL;
    return text && parse_real(text_trim(&scratch, text), value);
}

static void note_result(Scan *scan, const char *line)
{
    long index;
    double value;
    if (tagged_number(line, scan->profile->result_count_tag, &index, &value) && value >= 0 &&
        value < 1e9)
        scan->log.results_expected = (size_t)value;
    if (tagged_number(line, scan->profile->result_tag, &index, &value) && index >= 0 &&
        index < MOST_RESULTS && !scan->has_result[index]) {
        scan->has_result[index] = true;
        scan->results++;
    }
}

static void note_error_line(Scan *scan, const char *line)
{
    bool harmless = is_harmless_line(line, scan->known);
    LineTally *tally = harmless ? &scan->log.harmless_errors : &scan->log.errors;
    if (!tally->count++)
        tally->first = quoted(scan->arena, line);
}

static bool says_it_starts_over(const char *line)
{
    SCOPED_ARENA(scratch);
    return matches_any("*from scratch*|*start* from the beginning*|*starting over*|"
                       "*checkpoint*ignor*|*ignor*checkpoint*|*checkpoint*discard*|"
                       "*discard*checkpoint*",
                       text_lower(&scratch, line));
}

static void note_line(Scan *scan, const char *line)
{
    static const char finish_mark[] = "called boinc_finish";

    AppLog *log = &scan->log;
    const char *finish = strstr(line, finish_mark);
    if (finish) {
        log->finish_logged = true;
        finish += strlen(finish_mark);
        if (*finish == '(' && !log->finish_code)
            log->finish_code = strtol(finish + 1, NULL, 10);
    }
    if (!log->crash_line && is_crash_line(line, scan->known)) {
        log->crash_line = quoted(scan->arena, line);
        log->crashed_after_finish = log->finish_logged;
    }
    /* A handler that ends the app says little more, whereas one that lets it go on is followed by
     * the app's other lines. */
    scan->lines_since_caught += *line && !finish;
    if (caught_signal(line)) {
        log->caught_line = quoted(scan->arena, without_timestamp(line));
        log->crashed_after_finish |= log->finish_logged && !log->crash_line;
        scan->lines_since_caught = 0;
    } else if (scan->lines_since_caught > MOST_LINES_OF_HANDLER) {
        log->caught_line = NULL;
    }
    log->standalone |= strstr(line, "standalone mode") != NULL;
    log->timer_failed |= strstr(line, "start_timer_thread(): pthread_create") != NULL;
    log->waits_for_lock |= strstr(line, "Can't acquire lockfile") != NULL;
    if (scan->is_resumed && !log->fresh_start_line && says_it_starts_over(line))
        log->fresh_start_line = quoted(scan->arena, without_timestamp(line));
    if (strcasestr(line, "error"))
        note_error_line(scan, line);
    if (scan->profile)
        note_result(scan, line);
}

AppLog app_log_read(Arena *arena, const Slot *slot)
{
    const char *path = slot->log_path;
    off_t offset = slot_stderr_offset(slot);
    Scan scan = {.arena = arena,
                 .profile = slot->task->profile,
                 .known = known_lines(arena, slot->task),
                 .is_resumed = slot->has_state};
    scan.log.bytes = file_stamp(path).size - offset;
    SCOPED_LINES(of_this_run, path, offset);
    FOR_EACH_LINE (line, of_this_run)
        note_line(&scan, line);
    scan.log.readable = !scan.log.bytes || of_this_run.reached_end;
    scan.log.results = scan.results;
    if (offset && scan.profile) {
        SCOPED_LINES(of_all_runs, path, 0);
        FOR_EACH_LINE (line, of_all_runs)
            note_result(&scan, line);
    }
    scan.log.earlier_results = scan.results - scan.log.results;
    return scan.log;
}
