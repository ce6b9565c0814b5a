#include "task/folding_progress.h"

#include "base/file.h"
#include "base/lines.h"

#include <math.h>
#include <string.h>

#define CHECKPOINT_LABEL "Checkpoint completed at step "
#define TOTAL_LABEL " out of "

enum { LOG_TAIL_BYTES = 1 << 20 };

typedef struct {
    uint32_t core_type;
    char name[80];
    uint32_t total, done;
} UnitProgress;

double unit_fraction(const char *path, long core_type)
{
    SCOPED_ARENA(scratch);
    UnitProgress progress;
    Buffer bytes = file_part(&scratch, path, 0, sizeof progress);
    if (bytes.count < sizeof progress)
        return NAN;
    memcpy(&progress, bytes.items, sizeof progress);
    if ((core_type && progress.core_type != core_type) || !progress.total ||
        progress.done > progress.total)
        return NAN;
    return (double)progress.done / progress.total;
}

double logged_checkpoint_fraction(const char *path)
{
    double step = NAN, total = NAN;
    SCOPED_LINES(lines, path, file_tail_offset(path, LOG_TAIL_BYTES));
    FOR_EACH_LINE (line, lines) {
        const char *checkpoint = strstr(line, CHECKPOINT_LABEL), *steps = strstr(line, TOTAL_LABEL);
        if (checkpoint)
            step = strtod(checkpoint + strlen(CHECKPOINT_LABEL), NULL);
        if (steps && strstr(line, "Completed ") && strstr(steps, " steps"))
            total = strtod(steps + strlen(TOTAL_LABEL), NULL);
    }
    return step >= 0 && step <= total && total > 0 ? step / total : NAN;
}
