#include "base/journal.h"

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

json_t *journal_heading(const char *directory)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, directory, JOURNAL_FILE);
    const char *text = is_plain_file(path) ? file_head(&scratch, path, 4 << 20) : "";
    const char *end = strchr(text, '\n');
    return end ? json_loadb(text, (size_t)(end - text), 0, NULL) : NULL;
}

bool journal_visit(const char *path, const char *what, bool (*visit)(void *context, json_t *entry),
                   void *context, Error *error)
{
    SCOPED_ARENA(scratch);
    if (path_exists(path) && !is_plain_file(path))
        return FAIL(error, CAUSE_BAD_INPUT, "%s is refused: it is a link, or not a file", path);
    if (path_exists(path) && access(path, R_OK) != 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    const char *line = file_head(&scratch, path, 1 << 30);
    size_t number = 1;
    for (const char *end; (end = strchr(line, '\n')); line = end + 1, number++) {
        json_error_t problem;
        AUTO_JSON json_t *entry = json_loadb(line, (size_t)(end - line), 0, &problem);
        if (!entry)
            return FAIL(error, CAUSE_BAD_INPUT, "%s:%zu: %s", path, number, problem.text);
        if (!visit(context, entry))
            return FAIL(error, CAUSE_BAD_INPUT, "%s:%zu: this is not part of %s", path, number,
                        what);
    }
    return true;
}

static bool collect(void *entries, json_t *entry)
{
    return json_array_append(entries, entry) == 0;
}

json_t *journal_read(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *entries = json_array();
    if (!journal_visit(path, "a journal", collect, entries, error))
        return NULL;
    const char *text = file_head(&scratch, path, 1 << 30), *last = strrchr(text, '\n');
    const char *rest = last ? last + 1 : text;
    if (*rest && !file_write(path, text_slice(&scratch, text, (size_t)(rest - text)), 0666, error))
        return NULL;
    return json_incref(entries);
}

bool journal_append(const char *path, const json_t *entry, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *line = json_render_line(&scratch, entry);
    AUTO_CLOSE int descriptor = file_open(path, O_WRONLY | O_APPEND | O_CREAT, 0666, error);
    return descriptor >= 0 && (write_all(descriptor, line, strlen(line)) ||
                               FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path));
}
