#include "task/salvage.h"

#include "base/escape.h"

#include <string.h>

#define DAMAGE_TAG "replay_damage"

enum { MOST_BROKEN = 100 };

typedef struct {
    const char *open, *close;
} RecordKind;

/* The kinds without `close` are never salvaged. They are listed because they show where a record
 * that has lost its closing tag must end. */
static const RecordKind kinds[] = {
    {"<file>", "</file>"},
    {"<file_info>", "</file_info>"},
    {"<workunit>", "</workunit>"},
    {"<result>", "</result>"},
    {"<project>", NULL},
    {"<app_version>", NULL},
    {"<app>", NULL},
    {"<active_task_set>", NULL},
    {"</client_state>", NULL},
};

typedef struct {
    Arena *arena;
    const char *path, *end;
    Buffer repaired;
    int lines, broken;
} Salvage;

static const RecordKind *kind_at(const char *at)
{
    FOR_EACH_ROW (kind, kinds)
        if (starts_with(at, kind->open))
            return kind;
    return NULL;
}

static const char *find(const char *from, const char *end, const char *text)
{
    const char *found = memmem(from, (size_t)(end - from), text, strlen(text));
    return found ? found : end;
}

/* Skips comments and logs, which may hold anything, even the tags of records. */
static const char *next_tag(const char *at, const char *end)
{
    const char *from = at + 1;
    if (starts_with(at, "<!--"))
        from = find(at, end, "-->");
    if (starts_with(at, "<stderr_out>")) {
        const char *next_log = find(from, end, "<stderr_out>");
        const char *close = find(from, next_log, "</stderr_out>");
        if (close == next_log) /* If the closing tag is lost, the end of the log's CDATA will do. */
            close = find(from, next_log, "]]>");
        from = close < next_log ? close : from;
    }
    /* AddressSanitizer checks all that memmem may read, which here would take quadratic time. */
    const char *next = memchr(from, '<', (size_t)(end - from));
    return next ? next : end;
}

static const char *record_end(const RecordKind *kind, const char *start, const char *end)
{
    const char *at = next_tag(start, end);
    for (; at < end && !kind_at(at); at = next_tag(at, end))
        if (starts_with(at, kind->close))
            return at + strlen(kind->close);
    return at;
}

static int count_lines(const char *from, const char *end)
{
    int count = 0;
    for (; from < end; from++)
        count += *from == '\n' || (*from == '\r' && from[1] != '\n');
    return count;
}

static void keep(Salvage *salvage, const char *from, const char *end)
{
    buffer_add(salvage->arena, &salvage->repaired, from, (size_t)(end - from));
    salvage->lines += count_lines(from, end);
}

static bool take_record(Salvage *salvage, const RecordKind *kind, const char *start,
                        const char *end)
{
    SCOPED_ARENA(scratch);
    Error damage;
    size_t length = (size_t)(end - start);
    const char *record = text_slice(&scratch, start, length);
    if (xml_parse_part(&scratch, salvage->path, salvage->lines, record, length, &damage)) {
        keep(salvage, start, end);
        return true;
    }
    const char *name = text_between(&scratch, record, "<name>", "</");
    if (is_empty(name) || strpbrk(name, "<>\r\n") || ++salvage->broken > MOST_BROKEN)
        return false;
    buffer_format(salvage->arena, &salvage->repaired,
                  "%s<" DAMAGE_TAG ">%s</" DAMAGE_TAG "><name>%s</name>%s", kind->open,
                  as_markup(&scratch, damage.text), name, kind->close);
    for (int lines = count_lines(start, end); lines; lines--, salvage->lines++)
        buffer_add(salvage->arena, &salvage->repaired, "\n", 1);
    return true;
}

const XmlNode *salvage_state(Arena *arena, const char *path, Buffer text)
{
    SCOPED_ARENA(scratch);
    Salvage salvage = {.arena = &scratch, .path = path, .end = text.items + text.count};
    /* The buffer gets its full size at once, since one that grows leaves its earlier copies in the
     * arena. */
    salvage.repaired.capacity = text.count + MOST_BROKEN * sizeof(Error);
    salvage.repaired.items = arena_alloc(&scratch, salvage.repaired.capacity);
    for (const char *at = text.items, *next; at < salvage.end; at = next) {
        const RecordKind *kind = kind_at(at);
        bool is_record = kind && kind->close;
        next = is_record ? record_end(kind, at, salvage.end) : next_tag(at, salvage.end);
        if (!is_record)
            keep(&salvage, at, next);
        else if (!take_record(&salvage, kind, at, next))
            return NULL;
    }
    Error ignored; /* The caller keeps its first error, which describes the user's own file. */
    return salvage.broken
               ? xml_parse(arena, path, salvage.repaired.items, salvage.repaired.count, &ignored)
               : NULL;
}

bool check_intact(const XmlNode *record, Error *error)
{
    const XmlNode *first = record ? record->first_child : NULL;
    return !first || !xml_is(first, DAMAGE_TAG) || FAIL(error, CAUSE_BAD_INPUT, "%s", first->text);
}
