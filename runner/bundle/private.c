#include "bundle/private.h"

#include "base/decode.h"
#include "base/path.h"
#include "task/slot_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define ZEROS "00000000000000000000000000000000"

const PrivateElement private_elements[] = {
    {"authenticator", ZEROS, true},
    {"weak_auth", ZEROS, true},
    {"password_hash", ZEROS, true},
    {"http_user_passwd", "", true},
    {"socks5_user_passwd", "", true},
    {"http_user_name", "", true},
    {"socks5_user_name", "", true},
    {"user_name", ANONYMOUS_USER, false},
    {"team_name", "team", false},
    {"login", ANONYMOUS_USER, false},
    {"userid", "0", false},
    {"teamid", "0", false},
    {"hostid", "0", false},
    {"host_cpid", ZEROS, false},
    {"cross_project_id", ZEROS, false},
    {"external_cpid", ZEROS, false},
    {"email_hash", ZEROS, false},
    {"domain_name", "host.invalid", false},
    {"ip_addr", "127.0.0.1", false},
    {"external_ip_addr", "127.0.0.1", false},
    {"mac_address", "", false},
    {"product_name", "", false},
    {"serialnum", "", false},
    {"uuid", "", false},
    {0},
};

/* A short word or a number would be found all over a result, where it means something else. */
static bool is_distinctive(const char *text, bool is_secret)
{
    double number;
    if (strlen(text) < 4 || !text[strspn(text, "0")] || matches_any("127.*|localhost|/root", text))
        return false;
    return strlen(text) >= (is_secret ? 8 : 16) || !parse_real(text, &number);
}

static void add(Arena *arena, Privacy *privacy, const char *text, const char *replacement,
                bool is_secret)
{
    if (!text || !is_distinctive(text, is_secret) || text_equal(text, replacement) ||
        !(is_secret || privacy->hides_identity))
        return;
    FOR_EACH (known, privacy->texts)
        if (text_equal(known->text, text))
            return;
    *LIST_ADD(arena, &privacy->texts) =
        (PrivateText){text_copy(arena, text), replacement, is_secret};
}

static void add_elements(Arena *arena, Privacy *privacy, const char *xml)
{
    for (const PrivateElement *element = private_elements; element->name; element++) {
        SCOPED_ARENA(scratch);
        const char *open = text_format(&scratch, "<%s>", element->name), *value;
        for (const char *at = xml;
             (at = strstr(at, open)) && (value = text_between(&scratch, at, open, "<")); at++)
            add(arena, privacy, text_trim(&scratch, value), element->replacement,
                element->is_secret);
    }
}

static void add_client_files(Arena *arena, Privacy *privacy, const char *directory)
{
    Words names = directory_names(arena, directory);
    FOR_EACH (name, names) {
        SCOPED_ARENA(scratch);
        const char *path = path_join(&scratch, directory, *name);
        Buffer text;
        Error ignored; /* what cannot be read cannot be searched for */
        if (matches_any("client_state.xml|account_*.xml|acct_mgr_login.xml|cc_config.xml|sched_"
                        "reply*.xml|" INIT_DATA_FILE,
                        text_lower(&scratch, *name)) &&
            read_text_file(&scratch, path, XML_LARGEST_FILE, &text, &ignored))
            add_elements(arena, privacy, text.items);
        if (text_equal(*name, "gui_rpc_auth.cfg") &&
            read_text_file(&scratch, path, 1 << 20, &text, &ignored))
            add(arena, privacy, text_trim(&scratch, text.items), "", true);
    }
}

static int longest_first(const void *a, const void *b)
{
    size_t left = strlen(((const PrivateText *)a)->text),
           right = strlen(((const PrivateText *)b)->text);
    return (left < right) - (left > right);
}

Privacy privacy_of(Arena *arena, const Task *task, bool hide_identity)
{
    Privacy privacy = {.hides_identity = hide_identity};
    struct utsname host = {0};
    uname(&host);
    add(arena, &privacy, task->project.user_name, ANONYMOUS_USER, false);
    add(arena, &privacy, task->project.team_name, "team", false);
    add(arena, &privacy, host.nodename, "host.invalid", false);
    add(arena, &privacy, getenv("HOME"), "/home/" ANONYMOUS_USER, false);
    add_elements(arena, &privacy, task->client.host_info);
    if (*task->checkpoint.directory)
        add_client_files(arena, &privacy, task->checkpoint.directory);
    if (*task->data_directory)
        add_client_files(arena, &privacy, task->data_directory);
    if (privacy.texts.count)
        qsort(privacy.texts.items, privacy.texts.count, sizeof(PrivateText), longest_first);
    return privacy;
}
