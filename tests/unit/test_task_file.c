#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "task/records.h"
#include "task/task_file.h"
#include "unit.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    uint64_t seed;
} Generator;

/* A value that is not raw is trimmed when it is read, so its ends are letters. */
static const char *any_text(Generator *generator, bool raw)
{
    static const char *const parts[] = {"<",    ">",       "&",    "]]>",      "<![CDATA[",
                                        "\r\n", "\033",    "\xe9", "\xc3\xa9", "&#10;",
                                        " ",    "</name>", "<!--", "\"'"};
    Buffer text = {0};
    for (unsigned count = next_random(&generator->seed, 6); count; count--)
        buffer_format(generator->arena, &text, "%s",
                      parts[next_random(&generator->seed, COUNT_OF(parts))]);
    return raw ? buffer_text(&text) : text_format(generator->arena, "a%sz", buffer_text(&text));
}

static double any_real(Generator *generator)
{
    double digits = 1 + next_random(&generator->seed, 1U << 30);
    return digits / 7 * pow(10, (double)next_random(&generator->seed, 40) - 20);
}

static void fill(Generator *generator, const Field *fields, void *record)
{
    for (const Field *field = fields; field->tag; field++) {
        void *value = (char *)record + field->offset;
        if (field->type == FIELD_INTEGER)
            *(long *)value = (long)next_random(&generator->seed, 1U << 30) - 5;
        else if (field->type == FIELD_REAL)
            *(double *)value = any_real(generator);
        else if (field->type == FIELD_FLAG)
            *(bool *)value = next_random(&generator->seed, 2);
        else
            *(const char **)value = any_text(generator, field->type == FIELD_RAW);
    }
}

static void add_file(Generator *generator, Task *task, FileRole role)
{
    TaskFile *file = task_add_file(generator->arena, task, role, "");
    fill(generator, file_fields, file);
    fill(generator, file_ref_fields, file);
    file->name = text_format(generator->arena, "sub/<%zu> & \xe9", task->files.count);
    file->open_name = next_random(&generator->seed, 2) ? "" : "open & <name>";
    file->executable |= file->main_program;
    if (role == ROLE_OUTPUT) {
        file->nbytes = NAN;
        file->md5 = "";
    }
    if (role != ROLE_OUTPUT || next_random(&generator->seed, 2))
        file->max_nbytes = NAN;
}

static void add_rule(Generator *generator, Task *task)
{
    Rule rule = exact_rule();
    rule.method = "rows";
    rule.key = "1 2";
    rule.output = any_text(generator, false);
    rule.ignore_lines = any_text(generator, false);
    rule.absolute = any_real(generator);
    rule.may_drop = next_random(&generator->seed, 3);
    *LIST_ADD(generator->arena, &task->rules) = rule;
}

static const struct {
    const Field *fields;
    size_t offset;
} records[] = {
    {result_fields, 0},
    {client_fields, offsetof(Task, client)},
    {project_fields, offsetof(Task, project)},
    {version_fields, offsetof(Task, version)},
    {usage_fields, offsetof(Task, version.usage)},
    {coproc_fields, offsetof(Task, version.usage)},
    {workunit_fields, offsetof(Task, workunit)},
    {checkpoint_fields, offsetof(Task, checkpoint)},
};

static Task any_task(Generator *generator)
{
    Task task = task_new();
    FOR_EACH_ROW (record, records)
        fill(generator, record->fields, (char *)&task + record->offset);
    task.resume = true;
    for (FileRole role = ROLE_APP; role <= ROLE_OUTPUT; role++)
        for (unsigned count = next_random(&generator->seed, 3); count; count--)
            add_file(generator, &task, role);
    for (unsigned count = next_random(&generator->seed, 3); count; count--) {
        words_add(generator->arena, &task.extra_args, any_text(generator, true));
        *LIST_ADD(generator->arena, &task.devices) = next_random(&generator->seed, 8);
        task.opencl_index = next_random(&generator->seed, 8);
        add_rule(generator, &task);
    }
    return task;
}

static void assert_same_record(const Field *fields, const void *saved, const void *loaded)
{
    for (const Field *field = fields; field->tag; field++) {
        const void *a = (const char *)saved + field->offset,
                   *b = (const char *)loaded + field->offset;
        if (field->type == FIELD_INTEGER)
            assert_int_equal(*(const long *)a, *(const long *)b);
        else if (field->type == FIELD_REAL)
            assert_memory_equal(a, b, sizeof(double));
        else if (field->type == FIELD_FLAG)
            assert_int_equal(*(const bool *)a, *(const bool *)b);
        else
            assert_string_equal(*(const char *const *)a, *(const char *const *)b);
    }
}

static void assert_same_task(const Task *saved, const Task *loaded)
{
    FOR_EACH_ROW (record, records)
        assert_same_record(record->fields, (const char *)saved + record->offset,
                           (const char *)loaded + record->offset);
    assert_int_equal(saved->files.count, loaded->files.count);
    for (size_t i = 0; i < saved->files.count; i++) {
        assert_int_equal(saved->files.items[i].role, loaded->files.items[i].role);
        assert_same_record(file_fields, &saved->files.items[i], &loaded->files.items[i]);
        assert_same_record(file_ref_fields, &saved->files.items[i], &loaded->files.items[i]);
    }
    assert_int_equal(saved->rules.count, loaded->rules.count);
    for (size_t i = 0; i < saved->rules.count; i++)
        assert_same_record(rule_fields, &saved->rules.items[i], &loaded->rules.items[i]);
    assert_int_equal(saved->extra_args.count, loaded->extra_args.count);
    for (size_t i = 0; i < saved->extra_args.count; i++)
        assert_string_equal(saved->extra_args.items[i], loaded->extra_args.items[i]);
    assert_int_equal(saved->devices.count, loaded->devices.count);
    for (size_t i = 0; i < saved->devices.count; i++)
        assert_int_equal(saved->devices.items[i], loaded->devices.items[i]);
    assert_int_equal(saved->opencl_index, loaded->opencl_index);
}

TEST(saving_then_loading_changes_nothing)
{
    SCOPED_ARENA(folder_arena);
    Error error = {0};
    AUTO_REMOVE const char *folder = NULL;
    assert_true(make_temporary_directory(&folder_arena, NULL, &folder, &error));
    const char *path = path_join(&folder_arena, folder, TASK_FILE);
    for (uint64_t seed = 1; seed <= 500; seed++) {
        SCOPED_ARENA(arena);
        Task saved = any_task(&(Generator){&arena, seed}), loaded = task_new();
        assert_true(file_write(path, task_file_text(&arena, &saved), 0600, &error));
        assert_string_equal(task_file_read(&arena, path, &loaded, &error) ? "" : error.text, "");
        assert_same_task(&saved, &loaded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(saving_then_loading_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
