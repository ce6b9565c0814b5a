/* Checks whether a program took a link file's text for its input. A wrapper's children know nothing
 * of BOINC, so they need real copies, and many go on without complaint when they get a link. */
#include "base/path.h"
#include "judge/assessment.h"
#include "task/arguments.h"

#include <string.h>

enum { SEARCHED_BYTES = 64 << 10 };

static const char *remedy(const Assessment *assessment, const TaskFile *file)
{
    return text_format(assessment->arena,
                       "--input %s=PATH,copy, or <copy_file/> in the task, puts the file itself in "
                       "the slot",
                       logical_name(file));
}

static bool holds_link_to(const Assessment *assessment, Buffer head, const TaskFile *input)
{
    SCOPED_ARENA(scratch);
    const char *link = text_format(&scratch, "<soft_link>%s<",
                                   path_from_slot(&scratch, assessment->slot->task, input->name));
    return memmem(head.items, head.count, link, strlen(link));
}

static bool check_copied_text(Assessment *assessment, const TaskFile *output)
{
    SCOPED_ARENA(scratch);
    const char *path = slot_output_path(&scratch, assessment->slot, output);
    if (!is_file(path)) /* The same program may have written over the output's link. */
        path = slot_path(&scratch, assessment->slot, logical_name(output));
    Buffer head = file_part(&scratch, path, 0, SEARCHED_BYTES);
    if (!memmem(head.items, head.count, "<soft_link>", strlen("<soft_link>")))
        return false;
    FOR_EACH (input, assessment->slot->task->files) {
        if (!is_read_through_link_file(assessment->slot->task, input) ||
            !holds_link_to(assessment, head, input))
            continue;
        add_check(
            assessment, "links", CAUSE_LINK_READ,
            "the output %s holds the text of the link file %s, which a program read as data; %s",
            logical_name(output), logical_name(input), remedy(assessment, input));
        return true;
    }
    return false;
}

/* An unopened target bars a pass only if another program ran. A BOINC app itself may resolve a name
 * and then have no need of the file, above all when it resumes. A server's <is_wrapper/> alone does
 * not show that any other program ran. */
static void check_unfollowed(Assessment *assessment, const TaskFile *file)
{
    const Slot *slot = assessment->slot;
    bool has_other_programs = assessment->observation->use.history.saw_children ||
                              task_has_wrapper(slot->task, slot->program);
    const char *text = text_format(
        assessment->arena,
        "the link file %s was opened, but never the file that it points to, so a program may have "
        "read the link's text as data; %s",
        logical_name(file), remedy(assessment, file));
    bool bars_pass =
        has_other_programs && !slot->has_state && assessment->start->ending == ENDED_BY_ITSELF;
    words_add(assessment->arena, &assessment->unfollowed_links, logical_name(file));
    if (bars_pass)
        add_unknown_check(assessment, "links", true, "%s", text);
    else
        add_caveat(assessment, "%s", text);
}

void check_links(Assessment *assessment)
{
    const Task *task = assessment->slot->task;
    const Observation *observation = assessment->observation;
    if (!assessment->protocol->resolves_links)
        return;
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT && check_copied_text(assessment, file))
            return;
    Words links = words_copy(assessment->arena, observation->opened.links);
    Words targets = words_copy(assessment->arena, observation->opened.targets);
    words_sort(&links);
    words_sort(&targets);
    FOR_EACH (file, task->files)
        if (is_read_through_link_file(task, file) &&
            sorted_words_contain(links, logical_name(file)) &&
            !sorted_words_contain(targets, logical_name(file)))
            check_unfollowed(assessment, file);
}

static bool names_file(const char *text, const char *name)
{
    SCOPED_ARENA(scratch);
    /* A short name, such as "in", is also an ordinary word. */
    return strlen(name) > 3 && words_contain(text_split(&scratch, text, " \t'\"`:;,()[]"), name);
}

/* An app may resolve all its names first, and then fail for another reason before it opens the
 * files. So a link is blamed only if the log points to it, and is otherwise just a suspect. */
void explain_by_links(Assessment *assessment)
{
    static const char about_data[] =
        "*header*|*format*|*pars*|*read*|*input*|*corrupt*|*magic*|*eof*|*end of file*|*truncated*|"
        "*too short*|*syntax*|*expected*|*checksum*|*invalid data*|*not a *file*";
    static const char about_other_things[] = "*no such file*|*usage*|* option*|*device*|*thread*";
    const Verdict *verdict = &assessment->verdict;
    const char *reason = assessment->reason.text;
    if (!assessment->unfollowed_links.count)
        return;
    const char *name = assessment->unfollowed_links.items[0];
    bool is_named = strstr(reason, "soft_link");
    FOR_EACH (link, assessment->unfollowed_links)
        if (names_file(reason, *link)) {
            name = *link;
            is_named = true;
        }
    if (is_named)
        add_earlier_event(assessment, EVENT_INPUT, NULL,
                          "the app read the link file %s as data, and never opened the input that "
                          "it points to",
                          name);
    const char *words = text_lower(assessment->arena, reason);
    bool fits = assessment->reason.is_complaint
                    ? matches_any(about_data, words) && !matches_any(about_other_things, words)
                    : !verdict->gpu.api && verdict->cause >= CAUSE_CRASH;
    assessment->may_have_read_link = is_named || (fits && !assessment->event.text);
    if (assessment->may_have_read_link && !is_named)
        add_warning(assessment,
                    "the app opened the link file %s, but never the input that it points to, so it "
                    "may have read the link's text as data",
                    name);
}
