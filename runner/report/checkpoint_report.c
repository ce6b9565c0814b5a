#include "report/checkpoint_report.h"

#include "base/clock.h"
#include "report/html.h"

#include <math.h>

enum { NAMED_FILES = 4 };

static json_t *checkpoint_json(const ReportedCheckpoint *checkpoint)
{
    bool is_known = !checkpoint->unknown_because;
    json_t *files = is_known ? json_array() : json_null();
    for (size_t i = 0; i < checkpoint->file_count && i < MOST_CHECKPOINT_FILES; i++)
        json_append(files, "{s:o s:o}", "name", json_text(checkpoint->files[i].name), "bytes",
                    json_known_count(checkpoint->files[i].bytes));
    return json_pack(
        "{s:i s:o s:f s:o s:o s:o s:o s:o s:o s:o}", "number", checkpoint->number, "time",
        json_known_real(checkpoint->began_at), "reported_at", checkpoint->reported_at,
        "fraction_before", json_known_real(checkpoint->fraction_before), "fraction_done",
        json_known_real(checkpoint->fraction_done), "seconds", json_known_real(checkpoint->seconds),
        "bytes", json_known_count(checkpoint->bytes), "file_count",
        json_known_count(is_known ? (double)checkpoint->file_count : NAN), "files", files,
        "unknown_because", json_text(checkpoint->unknown_because));
}

static const char *time_text(Arena *arena, const json_t *checkpoint)
{
    double began = json_number_at(checkpoint, "time");
    return isnan(began)
               ? text_format(arena, "by %s",
                             duration_text(arena, json_number_at(checkpoint, "reported_at")))
               : text_format(arena, "at %s", duration_text(arena, began));
}

static const char *fraction_text(Arena *arena, const json_t *checkpoint)
{
    double before = 100 * json_number_at(checkpoint, "fraction_before"),
           after = 100 * json_number_at(checkpoint, "fraction_done");
    if (isnan(after))
        return "fraction unknown";
    if (!(before <= after))
        return text_format(arena, "up to %.1f %%", after);
    return after - before < 0.1 ? text_format(arena, "%.1f %%", after)
                                : text_format(arena, "%.1f to %.1f %%", before, after);
}

/* We may learn of a change a few milliseconds late. */
static const char *took_text(Arena *arena, double seconds)
{
    return isnan(seconds)    ? "unknown"
           : seconds < 0.005 ? "under 5 ms"
                             : fine_duration_text(arena, seconds);
}

static const char *files_text(Arena *arena, const json_t *checkpoint)
{
    if (!json_is_array(json_at(checkpoint, "files")))
        return text_format(arena, "files unknown: %s", json_text_at(checkpoint, "unknown_because"));
    Words files = {0};
    FOR_EACH_JSON (file, json_at(checkpoint, "files"))
        if (files.count < NAMED_FILES)
            words_format(arena, &files, "%s (%s)", json_text_at(file, "name"),
                         bytes_text(arena, json_number_at(file, "bytes")));
    double more = json_number_at(checkpoint, "file_count") - (double)files.count;
    if (more > 0)
        words_format(arena, &files, "and %.0f more, %s in all", more,
                     bytes_text(arena, json_number_at(checkpoint, "bytes")));
    return words_join(arena, files, ", ");
}

static const char *summary_text(Arena *arena, const CheckpointLog *log, const json_t *list)
{
    const json_t *last = json_array_get(list, json_array_size(list) - 1), *measured = NULL;
    FOR_EACH_JSON (checkpoint, list)
        if (json_is_array(json_at(checkpoint, "files")))
            measured = checkpoint;
    const char *opening = text_format(
        arena, "Checkpoints: %s, %s%s (%s).", count_text(arena, log->count),
        log->count > 1 ? "the last " : "", time_text(arena, last), fraction_text(arena, last));
    const char *it = log->count > 1 ? "The last" : "It";
    if (!measured)
        return text_format(arena, "%s Which files %s wrote is unknown: %s.", opening,
                           text_lower(arena, it), json_text_at(last, "unknown_because"));
    if (measured != last)
        it = text_format(arena, "Number %.0f", json_number_at(measured, "number"));
    const char *longest =
        log->measured == log->count ? "The longest" : "The longest that was measured";
    return text_format(arena, "%s %s wrote %s. %s took %s.", opening, it,
                       files_text(arena, measured), log->measured > 1 ? longest : "It",
                       took_text(arena, log->longest_seconds));
}

json_t *checkpoints_json(Arena *arena, const Observation *observation)
{
    const CheckpointLog *log = &observation->checkpoints;
    if (!log->count &&
        (!protocol_has_messages(observation->protocol) || !last_start(observation)->attached))
        return json_null();
    json_t *list = json_array();
    FOR_EACH (checkpoint, log->listed)
        json_array_append_new(list, checkpoint_json(checkpoint));
    const char *summary = log->count ? summary_text(arena, log, list) : NULL;
    return json_pack("{s:i s:o s:i s:o s:o s:o s:o s:o}", "count", log->count, "period",
                     json_known_real(log->period), "measured", log->measured, "total_seconds",
                     json_known_real(log->measured ? log->total_seconds : NAN), "longest_seconds",
                     json_known_real(log->measured ? log->longest_seconds : NAN), "largest_bytes",
                     json_known_count(log->measured ? log->largest_bytes : NAN), "summary",
                     json_text(summary), "list", list);
}

void write_checkpoints(Page *page, const Observation *observation, bool lists_each)
{
    if (!observation || !observation->checkpoints.count)
        return;
    Arena *arena = page->arena;
    AUTO_JSON json_t *checkpoints = checkpoints_json(arena, observation);
    page_line(page, "%s", json_text_at(checkpoints, "summary"));
    FOR_EACH_JSON (checkpoint, lists_each ? json_at(checkpoints, "list") : NULL) {
        double number = json_number_at(checkpoint, "number");
        if (number > (double)checkpoint_index + 1)
            page_line(page, "    ...");
        page_line(page, "  %5.0f  %-15s %-17s %-11s %s", number, time_text(arena, checkpoint),
                  fraction_text(arena, checkpoint),
                  took_text(arena, json_number_at(checkpoint, "seconds")),
                  files_text(arena, checkpoint));
    }
}

void write_checkpoints_html(FILE *file, const json_t *checkpoints)
{
    SCOPED_ARENA(scratch);
    if (!json_array_size(json_at(checkpoints, "list")))
        return;
    fputs("<h3>Checkpoints</h3>\n", file);
    write_element(file, "p", NULL, json_text_at(checkpoints, "summary"));
    fputs("<table class=\"checkpoints\"><tr><th class=\"number\">Number</th><th>When</th><th>Done"
          "</th><th class=\"number\">Took</th><th>Files</th></tr>\n",
          file);
    FOR_EACH_JSON (checkpoint, json_at(checkpoints, "list")) {
        if (checkpoint_index == MOST_LISTED_CHECKPOINTS)
            break;
        fputs("<tr>", file);
        write_element(file, "td", "number",
                      text_format(&scratch, "%.0f", json_number_at(checkpoint, "number")));
        write_element(file, "td", NULL, time_text(&scratch, checkpoint));
        write_element(file, "td", NULL, fraction_text(&scratch, checkpoint));
        write_element(file, "td", "number",
                      took_text(&scratch, json_number_at(checkpoint, "seconds")));
        write_element(file, "td", NULL, files_text(&scratch, checkpoint));
        fputs("</tr>\n", file);
    }
    fputs("</table>\n", file);
}
