#include "task/job.h"

#include "xml/scanner.h"

static const struct {
    const char *tag;
    size_t offset;
} child_texts[] = {
    {"application", offsetof(JobChild, application)},
    {"command_line", offsetof(JobChild, command_line)},
    {"exec_dir", offsetof(JobChild, exec_dir)},
    {"stdin_filename", offsetof(JobChild, stdin_file)},
    {"stdout_filename", offsetof(JobChild, stdout_file)},
    {"stderr_filename", offsetof(JobChild, stderr_file)},
    {"checkpoint_filename", offsetof(JobChild, checkpoint_file)},
    {"fraction_done_filename", offsetof(JobChild, fraction_done_file)},
};

static const char **text_of(JobChild *child, size_t offset)
{
    return (const char **)((char *)child + offset);
}

static void read_child_element(XmlScanner *scanner, const WrapperJob *job, JobChild *child)
{
    JobVariable setting = {.begin = (size_t)(scanner->token_start - job->text)};
    if (scanner_text(scanner, "setenv", &setting.variable)) {
        setting.end = (size_t)(scanner->next - job->text);
        *LIST_ADD(scanner->arena, &child->variables) = setting;
    }
    FOR_EACH_ROW (row, child_texts)
        scanner_text(scanner, row->tag, text_of(child, row->offset));
    scanner_real(scanner, "weight", &child->weight);
    scanner_real(scanner, "time_limit", &child->time_limit);
    scanner_flag(scanner, "daemon", &child->is_daemon);
}

static void read_child(XmlScanner *scanner, WrapperJob *job)
{
    JobChild child = {.weight = 1};
    FOR_EACH_ROW (row, child_texts)
        *text_of(&child, row->offset) = "";
    while (scanner_advance(scanner)) {
        if (scanner_at(scanner, "/task")) {
            *LIST_ADD(scanner->arena, &job->children) = child;
            return;
        }
        read_child_element(scanner, job, &child);
    }
    job->problem = "a <task> has no </task>";
}

static Words read_zip_names(XmlScanner *scanner, const char *end_tag)
{
    Words names = {0};
    for (const char *name; scanner_advance(scanner) && !scanner_at(scanner, end_tag);)
        if (scanner_text(scanner, "zipfilename", &name))
            words_add(scanner->arena, &names, name);
    return names;
}

WrapperJob job_parse(Arena *arena, const char *text)
{
    WrapperJob job = {.text = text, .zipped_output = ""};
    XmlScanner scanner = {.arena = arena, .next = text};
    job.problem = scanner_enter(&scanner, "job_desc");
    if (job.problem)
        return job;
    while (scanner_advance(&scanner)) {
        if (scanner_at(&scanner, "/job_desc"))
            return job;
        if (scanner_at(&scanner, "task"))
            read_child(&scanner, &job);
        else if (scanner_at(&scanner, "unzip_input"))
            words_extend(arena, &job.zipped_inputs, read_zip_names(&scanner, "/unzip_input"));
        else if (scanner_at(&scanner, "zip_output"))
            FOR_EACH (name, read_zip_names(&scanner, "/zip_output"))
                job.zipped_output = *name;
    }
    if (!job.problem)
        job.problem = "it has no </job_desc>, or an element before that is not closed";
    return job;
}
