/* No driver can be told what to leave in a new buffer, so these recordings are made by hand. */
#include "base/path.h"
#include "base/write.h"
#include "bundle/saving.h"
#include "recording/recording.h"
#include "recording/writer.h"

#include <string.h>

#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, BUFFER };

static const char *run;
static RecordingWriter *writer;
static EntryNumber entries;
static Recording *copy;

static Bytes text_data(const char *text)
{
    return (Bytes){(const unsigned char *)text, strlen(text)};
}

static EntryNumber add(EntryFields fields, Bytes data)
{
    assert_true(writer_add(writer, &(NewEntry){.fields = fields, .data = data}, &error));
    return ++entries;
}

/* The text is at the end of a buffer that has zeros before it. */
static void begin(size_t offset, const char *text)
{
    run = path_join(&arena, parent, unique_name(&arena));
    entries = 0;
    assert_true(make_new_directory(run, 0777, &error));
    assert_true(writer_open(&arena, path_join(&arena, run, RECORDING_FOLDER), &writer, &error));
    size_t size = offset + strlen(text) + 1;
    unsigned char *content = arena_alloc(&arena, size);
    memcpy(content + offset, text, size - offset);
    add((EntryFields){.type = ENTRY_CONTEXT, CONTEXT}, (Bytes){0});
    add((EntryFields){.type = ENTRY_QUEUE, QUEUE, CONTEXT}, (Bytes){0});
    add((EntryFields){ENTRY_BUFFER, BUFFER, CONTEXT, .size = size}, (Bytes){0});
    add((EntryFields){ENTRY_CONTENTS, BUFFER, .flags = FLAG_UNINITIALISED}, (Bytes){content, size});
}

static EntryNumber add_read_back(uint64_t offset, const char *text)
{
    EntryNumber read =
        add((EntryFields){ENTRY_READ, BUFFER, QUEUE, .offset = offset, .size = strlen(text)},
            (Bytes){0});
    return add((EntryFields){ENTRY_READ_BACK, .refers_to = read}, text_data(text));
}

static void save_copy(bool keeps_identity)
{
    assert_true(writer_close(writer, 0, &error));
    Task task = task_new();
    Saving saving = {.arena = &arena,
                     .options = &(CaptureOptions){.source_folder = run},
                     .scrubber = scrubber_new(&arena, privacy_new(&arena)),
                     .treatments = treatments_for(&task, keeps_identity),
                     .folder = path_join(&arena, parent, unique_name(&arena)),
                     .captured = &(Captured){0}};
    assert_true(make_new_directory(saving.folder, 0777, &error));
    assert_true(save_recording(&saving, &error));
    assert_true(recording_open(&arena, saving.folder, &copy, &error));
}

static const char *data_of(EntryNumber number)
{
    Cursor *cursor = recording_cursor(&arena, copy);
    const Entry *entry = cursor_next(cursor);
    while (entry->number < number)
        entry = cursor_next(cursor);
    char *text = arena_alloc(&arena, entry->data.size + 1);
    assert_true(recording_data(copy, entry->data, text, &error));
    return text;
}

TEST(a_home_path_is_taken_out_of_a_read_back_whatever_is_left_of_it)
{
    static const struct {
        const char *read, *saved;
    } cases[] = {{"/home/annabelle/work", "/home/xxxxxxxxx/work"},
                 {"1234e/annabelle/work", "1234e/xxxxxxxxx/work"},
                 {"12345678nabelle/work", "12345678xxxxxxx/work"},
                 {"1234e/an5678lle/9012", "1234e/xx5678xxx/9012"}};
    static const size_t offsets[] = {0, (1 << 20) - 10, (1 << 20) + 100};
    FOR_EACH_ROW (offset, offsets) {
        FOR_EACH_ROW (each, cases) {
            begin(*offset, "/home/annabelle/work");
            EntryNumber read_back = add_read_back(*offset, each->read);
            save_copy(false);
            assert_string_equal(data_of(read_back), each->saved);
            assert_int_equal(recording_facts(copy)->unsupported.count, 1);
        }
    }
}

TEST(what_the_app_writes_back_is_scrubbed_too)
{
    begin(8, "/home/annabelle/work");
    EntryNumber write =
        add((EntryFields){ENTRY_WRITE, BUFFER, QUEUE, .offset = 14}, text_data("annabelle"));
    save_copy(false);
    assert_string_equal(data_of(write), "xxxxxxxxx");
}

TEST(a_kernels_own_values_stay_and_the_copy_is_complete)
{
    begin(0, "/home/annabelle/work");
    EntryNumber read_back = add_read_back(0, "ann456an9012345belle");
    save_copy(false);
    assert_string_equal(data_of(read_back), "ann456an9012345belle");
    assert_int_equal(recording_facts(copy)->unsupported.count, 0);
}

TEST(a_name_stays_on_request_but_no_part_of_a_key)
{
    begin(0, "/home/annabelle/ <authenticator>9d41c07be2a85f3610cd77ab04e9b2f1</authenticator>");
    EntryNumber name = add_read_back(6, "annabelle"), key = add_read_back(40, "e2a85f36");
    save_copy(true);
    assert_string_equal(data_of(name), "annabelle");
    assert_string_equal(data_of(key), "00000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_home_path_is_taken_out_of_a_read_back_whatever_is_left_of_it),
        cmocka_unit_test(what_the_app_writes_back_is_scrubbed_too),
        cmocka_unit_test(a_kernels_own_values_stay_and_the_copy_is_complete),
        cmocka_unit_test(a_name_stays_on_request_but_no_part_of_a_key),
    };
    return RUN_IN_FOLDER(tests);
}
