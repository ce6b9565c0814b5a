#include "experiment/journal.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_plain_file(const char *path)
{
    return is_file(path) && !is_symbolic_link(path);
}

static void add_entry(Journal *journal, const JournalEntry *entry)
{
    *LIST_ADD(&journal->storage, &journal->entries) = entry;
    index_add(&journal->storage, &journal->by_key, entry->key, entry);
    JournalEntry *last = (JournalEntry *)journal_find(journal, entry->key);
    while (last->next)
        last = (JournalEntry *)last->next;
    if (last != entry)
        last->next = entry;
}

bool journal_load(Arena *arena, const char *directory, const JournalFormat *format,
                  const json_t *wanted_header, Journal *journal, Error *error)
{
    const char *path = path_join(&journal->storage, directory, JOURNAL_FILE);
    if (path_exists(path) && !is_plain_file(path))
        return FAIL(error, CAUSE_BAD_INPUT, "%s is refused: it is a link, or not a file", path);
    if (path_exists(path) && access(path, R_OK) != 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    char *text = file_part(&journal->storage, path, 0, 1 << 30).items;
    for (size_t number = 1; strchr(text, '\n'); number++) {
        JournalEntry entry = {.line = strsep(&text, "\n")};
        json_error_t problem;
        AUTO_JSON json_t *line = json_loads(entry.line, 0, &problem);
        entry.fingerprint = json_member_text(arena, line, "fingerprint");
        if (!line)
            return FAIL(error, CAUSE_BAD_INPUT, "%s:%zu: %s", path, number, problem.text);
        if (number == 1) {
            journal->header = json_incref(line);
            if (!format->check_header(path, line, wanted_header, error))
                return false;
        } else if (json_object_get(line, "finished")) {
            journal->is_finished = true;
        } else if (format->read_result(arena, directory, line, &entry)) {
            add_entry(journal, ARENA_COPY(&journal->storage, entry));
        } else {
            return FAIL(error, CAUSE_BAD_INPUT, "%s:%zu: this is not %s", path, number,
                        format->line_name);
        }
    }
    return true;
}

void journal_release(Journal *journal)
{
    json_decref(journal->header);
    arena_release(&journal->storage);
    *journal = (Journal){0};
}

const JournalEntry *journal_find(const Journal *journal, const char *key)
{
    return index_find(&journal->by_key, key);
}

const void *journal_find_result(const Journal *journal, const char *key, const char *fingerprint)
{
    for (const JournalEntry *entry = journal_find(journal, key); entry; entry = entry->next)
        if (fingerprint ? text_equal(entry->fingerprint, fingerprint) : !entry->fingerprint)
            return entry->result;
    return NULL;
}

json_t *journal_header(const char *directory)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, directory, JOURNAL_FILE);
    const char *text = is_plain_file(path) ? file_head(&scratch, path, 4 << 20) : "";
    const char *end = strchr(text, '\n');
    return end ? json_loadb(text, (size_t)(end - text), 0, NULL) : NULL;
}

bool journal_rewrite(const char *directory, const json_t *header, JournalEntries entries,
                     Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!output_replace(&scratch, path_join(&scratch, directory, JOURNAL_FILE), 0666, &output,
                        error))
        return false;
    fputs(json_render_line(&scratch, header), output.file);
    FOR_EACH (entry, entries)
        fprintf(output.file, "%s\n", (*entry)->line);
    return output_commit(&output, error);
}

bool journal_add_line(const char *directory, const json_t *line, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *text = json_render_line(&scratch, line);
    const char *path = path_join(&scratch, directory, JOURNAL_FILE);
    AUTO_CLOSE int descriptor = file_open(path, O_WRONLY | O_APPEND | O_CREAT, 0666, error);
    return descriptor >= 0 && (write_all(descriptor, text, strlen(text)) ||
                               FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path));
}

bool journal_mark_finished(const char *directory, Error *error)
{
    AUTO_JSON json_t *line = json_pack("{s:b}", "finished", true);
    return journal_add_line(directory, line, error);
}

bool same_member(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

bool journal_check_same_header(const char *path, json_t *found, const json_t *wanted, Error *error)
{
    return json_equal(found, wanted) ||
           FAIL(error, CAUSE_USAGE, "%s is that of another command; choose another --out", path);
}
