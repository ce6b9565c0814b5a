/* Reads the value of each kind of directive. */
#include "service/directives.h"

#include "base/variables.h"

#include <errno.h>
#include <string.h>

enum { MOST_ERRNO = 4095, MOST_LIST_ITEMS = 1000 };

static const char *value_of(const Assignment *assignment)
{
    return assignment->line->text.value;
}

static bool store(const Assignment *assignment, long value, const char *text)
{
    *(UnitSetting *)assignment->member = (UnitSetting){value, text, assignment->line};
    return true;
}

static long index_of_word(const Assignment *assignment)
{
    const char *list = assignment->line->directive->words;
    Words words = text_split(assignment->arena, list ? list : "", "|");
    FOR_EACH (word, words)
        if (text_equal(*word, value_of(assignment)))
            return word - words.items;
    return -1;
}

/* Later releases of systemd take more words, and RestrictNamespaces= also takes a list. */
static bool is_beyond_us(const Assignment *assignment)
{
    const char *line = line_text(assignment->arena, assignment->line);
    if (!matches_any("PrivateTmp=disconnected|ProtectControlGroups=private|"
                     "ProtectControlGroups=strict|RestrictNamespaces=?*",
                     line))
        return false;
    line_not_imitated(assignment->line, "boinc-replay knows only true and false for it");
    return true;
}

bool read_boolean(const Assignment *assignment)
{
    bool value = false;
    long index = index_of_word(assignment);
    if (index >= 0)
        return store(assignment, index + 2, value_of(assignment));
    bool is_reset =
        text_equal(line_text(assignment->arena, assignment->line), "RestrictNamespaces=");
    return (is_reset || parse_boolean(value_of(assignment), &value) || is_beyond_us(assignment)) &&
           store(assignment, value, value ? "true" : "false");
}

bool read_choice(const Assignment *assignment)
{
    long index = index_of_word(assignment);
    bool is_reset =
        !*value_of(assignment) && assignment->member != &assignment->service->device_policy;
    if (index < 0 && assignment->member == &assignment->service->io_class &&
        matches_any("[0-3]", value_of(assignment)))
        index = *value_of(assignment) - '0';
    return (index >= 0 || is_reset) &&
           store(assignment, is_reset ? 0 : index, value_of(assignment));
}

static const char *expanded(const Assignment *assignment, const char *text)
{
    const char *result = expand_specifiers(assignment->arena, assignment->service->unit.name, text);
    if (!result)
        line_not_imitated(assignment->line, "boinc-replay does not know one of its % specifiers");
    return result;
}

bool read_word(const Assignment *assignment)
{
    const char *text = expanded(assignment, value_of(assignment));
    return store(assignment, !is_empty(text), is_empty(text) ? NULL : text);
}

static bool read_number(const Assignment *assignment, long least, long most, long usual)
{
    long number = usual;
    return (!*value_of(assignment) || parse_integer(value_of(assignment), &number)) &&
           number >= least && number <= most && store(assignment, number, value_of(assignment));
}

bool read_nice(const Assignment *assignment)
{
    return read_number(assignment, -20, 19, 0);
}

bool read_io_priority(const Assignment *assignment)
{
    return read_number(assignment, 0, 7, 4);
}

bool read_umask(const Assignment *assignment)
{
    const char *text = value_of(assignment);
    long mask = strtol(text, NULL, 8);
    return *text && !text[strspn(text, "01234567")] && mask <= 07777 &&
           store(assignment, mask, text);
}

int errno_named(const char *name)
{
    long number;
    if (parse_integer(name, &number))
        return number >= 0 && number <= MOST_ERRNO ? (int)number : -1;
    for (int known = 1; known <= EHWPOISON; known++)
        if (text_equal(strerrorname_np(known), name))
            return known;
    return -1;
}

bool read_call_error(const Assignment *assignment)
{
    const char *text = value_of(assignment);
    int number = !*text || text_equal(text, "kill") ? 0 : errno_named(text);
    return number >= 0 && store(assignment, number, text);
}

static bool parse_limit(const char *text, bool is_time, rlim_t *limit)
{
    static const struct {
        const char *names;
        bool is_time;
        double factor;
    } units[] = {{"|B", false, 1},     {"K", false, 0x1p10},    {"M", false, 0x1p20},
                 {"G", false, 0x1p30}, {"T", false, 0x1p40},    {"|s|sec", true, 1},
                 {"m|min", true, 60},  {"h|hour*", true, 3600}, {"d|day*", true, 86400}};
    *limit = RLIM_INFINITY;
    if (text_equal(text, "infinity"))
        return true;
    char *end;
    double number = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    FOR_EACH_ROW (row, units) {
        bool fits = *unit ? matches_any(row->names, unit) : row->factor == 1;
        if (matches_any("[0-9]*", text) && fits && row->is_time == is_time &&
            number * row->factor < 0x1p63) {
            *limit = (rlim_t)(number * row->factor);
            return true;
        }
    }
    return false;
}

bool read_limit(const Assignment *assignment)
{
    const char *text = value_of(assignment), *colon = strchr(text, ':');
    bool is_time = assignment->member == &assignment->service->limits[RLIMIT_CPU];
    struct rlimit limit;
    if (!parse_limit(text_slice(assignment->arena, text, strcspn(text, ":")), is_time,
                     &limit.rlim_cur) ||
        !parse_limit(colon ? colon + 1 : text, is_time, &limit.rlim_max)) {
        line_not_imitated(assignment->line, "boinc-replay cannot read its value");
        return true;
    }
    if (limit.rlim_cur > limit.rlim_max)
        return false;
    *(LimitSetting *)assignment->member = (LimitSetting){limit, assignment->line};
    return true;
}

static bool is_any_word(const char *word)
{
    return *word;
}

static bool is_listed_path(const char *word)
{
    return matches_any("/*|-/*|+/*|-+/*", word) && !matches_any("*/..|*/../*", word);
}

/* systemd skips a bad word and keeps the others. */
static bool add_items(const Assignment *assignment, Words words, bool (*is_valid)(const char *))
{
    ListItems *items = assignment->member;
    bool all_valid = true;
    if (!*value_of(assignment))
        *items = (ListItems){0};
    FOR_EACH (word, words) {
        const char *text = expanded(assignment, *word);
        if (items->count == MOST_LIST_ITEMS)
            line_not_imitated(assignment->line, "the list is too long");
        else if (text && is_valid(text))
            *LIST_ADD(assignment->arena, items) = (ListItem){text, assignment->line};
        else if (text)
            all_valid = false;
    }
    return all_valid;
}

static bool read_list(const Assignment *assignment, bool has_escapes,
                      bool (*is_valid)(const char *))
{
    Words words = {0};
    bool is_well_quoted =
        split_quoted(assignment->arena, value_of(assignment), has_escapes, &words);
    return add_items(assignment, words, is_valid) && is_well_quoted;
}

bool read_words(const Assignment *assignment)
{
    return read_list(assignment, false, is_any_word);
}

bool read_paths(const Assignment *assignment)
{
    return read_list(assignment, false, is_listed_path);
}

bool read_variables(const Assignment *assignment)
{
    bool sets = assignment->member == &assignment->service->environment;
    return read_list(assignment, true, sets ? is_variable : is_any_word);
}

bool read_whole_values(const Assignment *assignment)
{
    const char *text = value_of(assignment);
    bool is_file_list = assignment->member == &assignment->service->environment_files;
    return add_items(assignment, *text ? WORDS(assignment->arena, text) : (Words){0},
                     is_file_list ? is_listed_path : is_any_word);
}
