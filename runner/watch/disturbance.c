#include "watch/disturbance.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SECONDS = 1000000 };

typedef struct {
    const char *word;
    bool stops_app;
    double least, most, usual; /* These are for the value. */
} KindRow;

static const KindRow kinds[] = {
    [DISTURB_QUIT] = {"quit", true, 0, LONGEST_SECONDS, NAN},
    [DISTURB_KILL] = {"kill", true, 0, LONGEST_SECONDS, NAN},
    [DISTURB_SUSPEND] = {"suspend", false, 1, LONGEST_SECONDS, 2},
    [DISTURB_THROTTLE] = {"throttle", false, 10, 90, 50},
    [DISTURB_CLIENT_GONE] = {"client-gone", true, 1, LONGEST_SECONDS, NAN},
    [DISTURB_MOVE] = {"move", true, 0, 0, NAN},
};

static const char *const operations[] = {
    [OPERATION_CREATE] = "create", [OPERATION_WRITE] = "write", [OPERATION_TRUNCATE] = "truncate",
    [OPERATION_RENAME] = "rename", [OPERATION_LINK] = "link",   [OPERATION_UNLINK] = "unlink"};

bool disturbance_stops_app(const Disturbance *disturbance)
{
    return kinds[disturbance->kind].stops_app;
}

const char *operation_word(OperationKind kind)
{
    return operations[kind];
}

/* Each of these gives what is wrong, or NULL. */
static const char *parse_moment(Arena *arena, const char *text, Moment *moment)
{
    bool is_share = ends_with(text, "%");
    double number;
    if (!parse_real(text_slice(arena, text, strlen(text) - is_share), &number) || number < 0 ||
        number > (is_share ? 100 : LONGEST_SECONDS))
        return "the moment must be seconds, or a percentage";
    *moment = is_share ? (Moment){.fraction = number / 100} : (Moment){.seconds = number};
    return NULL;
}

static const char *parse_point(Arena *arena, const char *text, FilePoint *point)
{
    size_t length = strcspn(text, ":");
    FOR_EACH_ROW (word, operations) {
        if (!text_equal(*word, text_slice(arena, text, length)) || !text[length])
            continue;
        char *pattern = text_copy(arena, text + length + 1), *colon = strrchr(pattern, ':');
        long number = 0;
        *point = (FilePoint){(OperationKind)(word - operations), pattern, 0};
        if (point->kind == OPERATION_WRITE && colon && parse_integer(colon + 1, &number)) {
            *colon = '\0';
            point->number = (unsigned)number;
        }
        return *pattern && number >= 0 && number <= INT_MAX
                   ? NULL
                   : "the operation needs a file's name, and a write may have a number";
    }
    return "the moment may be followed by create, write, truncate, rename, link or unlink, and a "
           "file, as in kill@30%:rename:state.tmp";
}

static const char *parse_value(Arena *arena, const char *value, Disturbance *disturbance)
{
    const KindRow *row = &kinds[disturbance->kind];
    disturbance->value = row->usual;
    if (disturbance->kind == DISTURB_MOVE) {
        long device = 0;
        disturbance->target = value;
        bool is_bad_device = value && starts_with(value, DEVICE_PREFIX) &&
                             (!parse_integer(value + strlen(DEVICE_PREFIX), &device) || device < 0);
        return is_empty(value) || is_bad_device ? "write move=DRIVER or move=device:N" : NULL;
    }
    if (value && (!parse_real(value, &disturbance->value) || disturbance->value < row->least ||
                  disturbance->value > row->most))
        return text_format(arena, "the value must be from %.0f to %.0f", row->least, row->most);
    return NULL;
}

static const char *parse(Arena *arena, const char *text, Disturbance *disturbance)
{
    size_t word = strcspn(text, "=@"), head = strcspn(text, "@");
    const KindRow *found = NULL;
    FOR_EACH_ROW (row, kinds)
        if (text_equal(row->word, text_slice(arena, text, word)))
            found = row;
    if (!found || !text[head])
        return "write quit, kill, suspend, throttle, client-gone or move, then @ and a moment, as "
               "in quit@30%";
    *disturbance = (Disturbance){.kind = (DisturbanceKind)(found - kinds)};
    const char *value = word < head ? text_slice(arena, text + word + 1, head - word - 1) : NULL;
    const char *moment = text + head + 1, *point = strchr(moment, ':');
    const char *problem = parse_value(arena, value, disturbance);
    if (!problem)
        problem = parse_moment(arena, text_slice(arena, moment, strcspn(moment, ":")),
                               &disturbance->moment);
    if (problem || !point)
        return problem;
    if (disturbance->kind != DISTURB_KILL || value)
        return "only a kill with no value can wait for an operation on a file";
    return parse_point(arena, point + 1, &disturbance->point);
}

bool disturbance_parse(Arena *arena, const char *text, Disturbance *disturbance, Error *error)
{
    const char *problem = parse(arena, text, disturbance);
    return !problem || FAIL(error, CAUSE_USAGE, DISTURB_OPTION " %.200s: %s", text, problem);
}

const char *disturbance_text(Arena *arena, const Disturbance *disturbance)
{
    const FilePoint *point = &disturbance->point;
    Buffer text = {0};
    buffer_format(arena, &text, "%s", kinds[disturbance->kind].word);
    if (disturbance->target)
        buffer_format(arena, &text, "=%s", disturbance->target);
    else if (!isnan(disturbance->value))
        buffer_format(arena, &text, "=%g", disturbance->value);
    if (disturbance->moment.fraction > 0)
        buffer_format(arena, &text, "@%g%%", 100 * disturbance->moment.fraction);
    else
        buffer_format(arena, &text, "@%g", disturbance->moment.seconds);
    if (point->pattern)
        buffer_format(arena, &text, ":%s:%s", operations[point->kind], point->pattern);
    /* A name that ends like a number is told from one by giving the number. */
    if (point->pattern && point->kind == OPERATION_WRITE &&
        (point->number || strchr(point->pattern, ':')))
        buffer_format(arena, &text, ":%u", point->number);
    return buffer_text(&text);
}
