#include "service/call_lists.h"

#include "base/child.h"
#include "base/path.h"
#include "service/directives.h"

#include <string.h>
#include <sys/socket.h>

#define FAMILY(name)                                                                               \
    {                                                                                              \
#name, name                                                                                \
    }

enum { MOST_CALLS = 2000, DEEPEST_GROUP = 4 };

static uint64_t family_bit(const char *name)
{
    static const struct {
        const char *name;
        unsigned number;
    } families[] = {FAMILY(AF_UNIX),      FAMILY(AF_LOCAL),  FAMILY(AF_INET), FAMILY(AF_INET6),
                    FAMILY(AF_NETLINK),   FAMILY(AF_PACKET), FAMILY(AF_ALG),  FAMILY(AF_VSOCK),
                    FAMILY(AF_BLUETOOTH), FAMILY(AF_CAN),    FAMILY(AF_IB),   FAMILY(AF_KEY),
                    FAMILY(AF_RDS),       FAMILY(AF_TIPC),   FAMILY(AF_XDP)};
    FOR_EACH_ROW (family, families)
        if (!strcasecmp(family->name, name))
            return UINT64_C(1) << family->number;
    return 0;
}

static Words words_of(Arena *arena, const ListItem *item)
{
    Words words = {0};
    split_quoted(arena, item->text + (*item->text == '~'), false, &words);
    return words;
}

uint64_t denied_address_families(Arena *arena, const Service *service)
{
    ListItems items = service->address_families;
    uint64_t denied = items.count && *items.items[0].text != '~' ? UINT64_MAX : 0;
    FOR_EACH (item, items) {
        if (text_equal(item->text, "none")) {
            denied = UINT64_MAX;
            continue;
        }
        FOR_EACH (name, words_of(arena, item)) {
            uint64_t bit = family_bit(*name);
            denied = *item->text == '~' ? denied | bit : denied & ~bit;
            if (!bit)
                line_not_imitated(item->line, "boinc-replay does not know one of its families");
        }
    }
    return denied;
}

/* Each group's name begins a line, and its members follow on indented ones. */
static Words ask_for_groups(Arena *arena)
{
    const char *program = path_of_command(arena, "systemd-analyze");
    if (!program)
        return (Words){0};
    ChildCommand command = {WORDS(arena, program, "--no-pager", "syscall-filter"),
                            WORDS(arena, "SYSTEMD_COLORS=0"), .seconds = 30};
    return text_split(arena, command_output(arena, &command, NULL), "\n");
}

static void set_call(Arena *arena, CallList *list, ListedCall call)
{
    FOR_EACH (listed, list->calls) {
        if (text_equal(listed->name, call.name)) {
            *listed = call;
            return;
        }
    }
    if (list->calls.count < MOST_CALLS)
        *LIST_ADD(arena, &list->calls) = call;
}

/* Returns false for a group that `groups` lacks. */
static bool set_calls(Arena *arena, Words groups, CallList *list, ListedCall call, int depth)
{
    if (*call.name != '@') {
        set_call(arena, list, call);
        return true;
    }
    bool is_found = false, is_inside = false;
    FOR_EACH (line, groups) {
        ListedCall member = {*line + strspn(*line, " "), call.is_allowed, call.error_number};
        if (**line != ' ')
            is_inside = text_equal(*line, call.name);
        else if (is_inside && *member.name != '#' && depth < DEEPEST_GROUP)
            set_calls(arena, groups, list, member, depth + 1);
        is_found |= is_inside;
    }
    return is_found;
}

static ListedCall call_of_word(Arena *arena, const char *word, bool is_allowed)
{
    const char *colon = strchr(word, ':');
    int number = !colon ? -1 : text_equal(colon, ":kill") ? 0 : errno_named(colon + 1);
    return (ListedCall){text_slice(arena, word, strcspn(word, ":")), is_allowed, number};
}

static bool give_up(const Service *service, const char *reason)
{
    FOR_EACH (item, service->system_calls)
        line_not_imitated(item->line, reason);
    return false;
}

bool listed_system_calls(Arena *arena, const Service *service, CallList *list)
{
    static const char no_groups[] = "it needs a systemd-analyze that knows its groups of calls";
    ListItems items = service->system_calls;
    *list = (CallList){.allows_only_listed = *items.items[0].text != '~'};
    bool has_groups = list->allows_only_listed;
    size_t count = 0;
    FOR_EACH (item, items) {
        has_groups |= strchr(item->text, '@') != NULL;
        count += words_of(arena, item).count;
    }
    if (count > MOST_CALLS)
        return give_up(service, "the list is too long");
    Words groups = has_groups ? ask_for_groups(arena) : (Words){0};
    if (list->allows_only_listed &&
        (!set_calls(arena, groups, list, (ListedCall){"@known", false, -1}, 0) ||
         !set_calls(arena, groups, list, (ListedCall){"@default", true, -1}, 0)))
        return give_up(service, no_groups);
    FOR_EACH (item, items)
        FOR_EACH (word, words_of(arena, item))
            if (!set_calls(arena, groups, list, call_of_word(arena, *word, *item->text != '~'), 0))
                return give_up(service, no_groups);
    return true;
}
