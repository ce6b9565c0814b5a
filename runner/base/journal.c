#include "base/journal.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

json_t *journal_read(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *text = file_head(&scratch, path, 1 << 30), *line = text;
    AUTO_JSON json_t *entries = json_array();
    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        json_error_t problem;
        if (json_array_append_new(entries, json_loadb(line, (size_t)(end - line), 0, &problem))) {
            error_set(error, CAUSE_BAD_INPUT, "%s:%zu: %s", path, json_array_size(entries) + 1,
                      problem.text);
            return NULL;
        }
    }
    if (*line && truncate(path, line - text) != 0) {
        error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot repair %s", path);
        return NULL;
    }
    return json_incref(entries);
}

bool journal_append(const char *path, const json_t *entry, Error *error)
{
    SCOPED_ARENA(scratch);
    char *dumped = json_dumps(entry, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    if (!dumped)
        abort();
    const char *line = text_format(&scratch, "%s\n", dumped);
    free(dumped);
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    return (descriptor >= 0 && write_all(descriptor, line, strlen(line))) ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", path);
}
