#include "task/client_values.h"

#include "base/decode.h"
#include "base/path.h"
#include "privacy/search.h"
#include "task/data_directory.h"
#include "task/folding_secrets.h"
#include "task/url.h"

#include <errno.h>
#include <unistd.h>

#define STATE_FILES "client_state.xml|client_state_next.xml|client_state_prev.xml"
#define ACCOUNT_FILES "account_*.xml"
#define FILES_OF_FIXED_NAME                                                                        \
    STATE_FILES "|cc_config.xml|acct_mgr_login.xml|acct_mgr_request.xml|acct_mgr_reply.xml|"       \
                "acct_mgr_url.xml|project_init.xml|lookup_account.xml|create_account.xml|"         \
                "init_data.xml|" GUI_PASSWORD_FILE
#define FILES_OF_A_PROJECT ACCOUNT_FILES "|sched_request_*.xml|sched_reply_*.xml"

typedef struct {
    Arena *arena, *scratch;
    Privacy *privacy;
    ClientDirectory *directory;
    const XmlNode *parsed;
    Words names; /* These files are to be read. A state file adds those of its projects. */
} Reader;

/* The apps' logs are skipped. They hold none of the client's own values, and may be most of the
 * file. */
static void learn_text(Arena *arena, Privacy *privacy, Buffer text)
{
    for (const char *at = text.items, *end = at + text.count; at;) {
        const char *log = strstr(at, "<stderr_out>");
        privacy_learn_from(arena, privacy, (MappedFile){at, (size_t)((log ? log : end) - at)});
        at = log ? strstr(log, "</stderr_out>") : NULL;
    }
}

/* A file that is absent reads as empty. Returns false if the file is there but cannot be read. */
static bool read_if_there(Arena *arena, const char *path, Buffer *text)
{
    if (read_text_file(arena, path, XML_LARGEST_FILE, text, IGNORED_ERROR))
        return true;
    *text = (Buffer){.items = text_copy(arena, "")};
    return access(path, F_OK) != 0 && errno != EACCES;
}

bool privacy_learn_file(Arena *arena, Privacy *privacy, const char *path)
{
    SCOPED_ARENA(scratch);
    Buffer text;
    bool is_read = read_if_there(&scratch, path, &text);
    learn_text(arena, privacy, text);
    return is_read;
}

/* The names are derived from the project's URL, because a directory of mode 771 cannot be listed,
 * though its files can be opened. */
static void add_files_of_project(Reader *reader, const char *master_url)
{
    Arena *scratch = reader->scratch;
    const char *project = project_directory_name(scratch, text_trim(scratch, master_url));
    FOR_EACH (pattern, text_split(scratch, FILES_OF_A_PROJECT, "|"))
        words_add_once(scratch, &reader->names, text_replace(scratch, *pattern, "*", project));
}

static void note_state(Reader *reader, const char *text)
{
    ClientDirectory *directory = reader->directory;
    const char *cpid = text_between(reader->scratch, text, "<host_cpid>", "<"), *url;
    if (cpid && !*directory->host_cpid)
        directory->host_cpid = text_trim(reader->arena, cpid);
    for (; (text = strstr(text, "<master_url>")) &&
           (url = text_between(reader->scratch, text, ">", "<"));
         text++)
        add_files_of_project(reader, url);
}

/* Learns from the parsed tree, so that a state file of perhaps 100 MB is not read a second time. */
static void learn_tree(Reader *reader, const XmlNode *parent)
{
    static const char *const records_of_tasks[] = {"file", "file_info", "workunit", "result"};
    FOR_EACH_CHILD (node, parent) {
        bool is_of_task = false;
        FOR_EACH_ROW (name, records_of_tasks)
            is_of_task = is_of_task || xml_is(node, *name);
        if (is_of_task)
            continue;
        SCOPED_ARENA(scratch);
        const char *element = text_format(&scratch, "<%s><![CDATA[%s]]></%s>", node->name,
                                          text_trim(&scratch, node->text), node->name);
        privacy_learn_from(reader->arena, reader->privacy, (MappedFile){element, strlen(element)});
        if (xml_is(node, "master_url"))
            add_files_of_project(reader, node->text);
        if (xml_is(node, "host_info") && xml_is(parent, "client_state"))
            note_state(reader, node->text);
        learn_tree(reader, node);
    }
}

/* Newer clients allow comment lines, and take the first other line as the password. Older ones take
 * the only line, whatever it begins with. */
static void learn_password(Reader *reader, const char *text)
{
    Words lines = text_split(reader->scratch, text, "\r\n");
    FOR_EACH (line, lines)
        if (lines.count == 1 || !strchr("#;", **line))
            privacy_add_secret(reader->arena, reader->privacy, text_trim(reader->scratch, *line));
}

static void read_file(Reader *reader, const char *name)
{
    SCOPED_ARENA(scratch);
    ClientDirectory *directory = reader->directory;
    const char *path = path_join(&scratch, directory->path, name);
    if (reader->parsed && same_file(path, reader->parsed->path))
        return;
    Buffer text;
    if (!read_if_there(&scratch, path, &text))
        words_add(reader->arena, &directory->unreadable, text_copy(reader->arena, path));
    name = text_lower(&scratch, name);
    if (text_equal(name, GUI_PASSWORD_FILE))
        learn_password(reader, text.items);
    learn_text(reader->arena, reader->privacy, text);
    if (text.count && matches_any(STATE_FILES, name)) {
        directory->has_state = true;
        note_state(reader, text.items);
    }
    directory->has_account_key |=
        text.count && matches_any(ACCOUNT_FILES, name) && strstr(text.items, "<authenticator>");
}

static void read_directory(Arena *arena, ClientValues *values, const char *path,
                           const XmlNode *parsed)
{
    FOR_EACH (known, values->directories)
        if (same_file(known->path, path))
            return;
    SCOPED_ARENA(scratch);
    Reader reader = {.arena = arena,
                     .scratch = &scratch,
                     .privacy = &values->privacy,
                     .directory = LIST_ADD(arena, &values->directories),
                     .parsed = parsed,
                     .names = text_split(&scratch, FILES_OF_FIXED_NAME, "|")};
    *reader.directory = (ClientDirectory){.path = text_copy(arena, path),
                                          .host_cpid = "",
                                          .has_state = parsed && xml_is(parsed, "client_state")};
    learn_tree(&reader, parsed);
    FOR_EACH (name, directory_names(&scratch, path))
        if (matches_any(FILES_OF_FIXED_NAME "|" FILES_OF_A_PROJECT "|sched_reply*.xml",
                        text_lower(&scratch, *name)))
            words_add_once(&scratch, &reader.names, *name);
    for (size_t i = 0; i < reader.names.count; i++)
        read_file(&reader, reader.names.items[i]);
    learn_folding_directory(arena, &values->privacy, reader.directory);
}

ClientValues *client_values_read(Arena *arena, const char *directory, const XmlNode *parsed)
{
    ClientValues *values = arena_alloc(arena, sizeof *values);
    values->privacy = privacy_new(arena);
    if (*directory)
        read_directory(arena, values, directory, parsed);
    FOR_EACH (path, usual_data_directories(arena))
        read_directory(arena, values, *path, NULL);
    return values;
}

void client_values_add(Arena *arena, ClientValues *values, const char *path)
{
    read_directory(arena, values, is_directory(path) ? path : path_directory(arena, path), NULL);
    if (is_file(path))
        privacy_learn_file(arena, &values->privacy, path);
}
