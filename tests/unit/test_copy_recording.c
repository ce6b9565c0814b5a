/* No driver can be told what to leave in a new buffer, so these recordings are made by hand. */
#include "base/path.h"
#include "base/write.h"
#include "bundle/saving.h"
#include "cuda_image/image.h"
#include "recording/recording.h"
#include "recording/writer.h"

#include <string.h>

#include "cuda_images.h"
#include "in_folder.h"

enum { CONTEXT = 1, QUEUE, BUFFER, MODULE, VARIABLE };

static const char *run;
static RecordingWriter *writer;
static EntryNumber entries;
static Recording *copy;
static Captured captured;

static Bytes text_data(const char *text)
{
    return (Bytes){(const unsigned char *)text, strlen(text)};
}

static EntryNumber add(EntryFields fields, Bytes data)
{
    assert_true(writer_add(writer, &(NewEntry){.fields = fields, .data = data}, &error));
    return ++entries;
}

static void open_writer(void)
{
    run = path_join(&arena, parent, unique_name(&arena));
    entries = 0;
    assert_true(make_new_directory(run, 0777, &error));
    assert_true(writer_open(&arena, path_join(&arena, run, RECORDING_FOLDER), &writer, &error));
}

/* The text is at the end of a buffer that has zeros before it. */
static void begin(size_t offset, const char *text)
{
    open_writer();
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
                     .captured = &captured};
    captured = (Captured){0};
    assert_true(make_new_directory(saving.folder, 0777, &error));
    assert_true(save_recording(&saving, &error));
    assert_true(recording_open(&arena, saving.folder, &copy, &error));
}

static const Entry *entry_of(EntryNumber number)
{
    Cursor *cursor = recording_cursor(&arena, copy);
    const Entry *entry = cursor_next(cursor);
    while (entry->number < number)
        entry = cursor_next(cursor);
    return entry;
}

static const char *data_of(EntryNumber number)
{
    const Entry *entry = entry_of(number);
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

static EntryNumber begin_cuda(Bytes image)
{
    open_writer();
    add((EntryFields){ENTRY_CONTEXT, CONTEXT, .index = 90}, (Bytes){0});
    add((EntryFields){.type = ENTRY_QUEUE, QUEUE, CONTEXT}, (Bytes){0});
    add((EntryFields){ENTRY_BUFFER, BUFFER, CONTEXT, .offset = 1 << 21, .size = 1 << 20},
        (Bytes){0});
    return add((EntryFields){.type = ENTRY_BINARY, MODULE, CONTEXT}, image);
}

static const char *warnings(void)
{
    return words_join(&arena, captured.warnings, "\n");
}

TEST(a_module_loses_its_home_paths_however_it_is_packed_and_still_opens)
{
#define PTX_WITH(name, numbers, lines)                                                             \
    ".version 7.0\n.target sm_75\n.file 1 \"/home/" name "/k.cu\"\n"                               \
    ".global .b8 $str[12] = {47, 104, 111, 109, 101, 47, " numbers ", 47};\n"                      \
    ".section .debug_str {\n.b8 47,104,111,109,101,47\n" lines ".b8 47\n}\n.entry k() { }\n"
    static const unsigned packings[] = {0, WITH_LZ4, WITH_ZSTD};
    Bytes ptx = text_with_nul(PTX_WITH("annabelle", "97, 110, 110, 97", ".b8 97\n.b8 110,110\n"));
    Bytes cubin =
        make_cubin(&arena, 8, 90 << 8,
                   (TestSymbol[]){{"/home/annabelle/v", STT_OBJECT, 0, ZEROED}, {0}}, (Bytes){0});
    FOR_EACH_ROW (packing, packings) {
        EntryNumber module = begin_cuda(
            FATBIN(&arena, {PTX_ENTRY, 75, *packing, ptx}, {CUBIN_ENTRY, 90, *packing, cubin}));
        NewEntry variable = {
            {ENTRY_BUFFER, VARIABLE, CONTEXT, MODULE, .offset = 1 << 22, .size = 4},
            .text = "/home/annabelle/v"};
        assert_true(writer_add(writer, &variable, &error));
        save_copy(false);
        CudaImage *image = image_open(data_of(module), entry_of(module)->data.size, 90);
        assert_non_null(image);
        assert_string_equal(image_ptx(image),
                            PTX_WITH("xxxxxxxxx", "88, 120, 120, 88", ".b8 88\n.b8 120,120\n"));
        assert_string_equal(image_variables(image, &(size_t){0})->name, "/home/xxxxxxxxx/v");
        assert_string_equal(entry_of(module + 1)->text, "/home/xxxxxxxxx/v");
        assert_non_null(strstr(warnings(), "private text was replaced in a program"));
        assert_int_equal(recording_facts(copy)->unsupported.count, 0);
        image_close(image);
    }
}

TEST(a_part_of_a_module_that_cannot_be_searched_stays_and_is_named)
{
    Bytes image = FATBIN(&arena, {PTX_ENTRY, 75, WITH_ZSTD, text_with_nul(".version 7.0")},
                         {IR_ENTRY, 90, WITH_LZ4, text_with_nul("/home/annabelle/k.cu")});
    EntryNumber module = begin_cuda(image);
    save_copy(false);
    assert_int_equal(entry_of(module)->data.size, image.size);
    assert_memory_equal(data_of(module), image.start, image.size);
    assert_non_null(strstr(warnings(), "could not be looked for in all of the recording"));
}

TEST(a_part_of_a_buffer_is_scrubbed_like_its_contents)
{
    for (size_t has_checksum = 0; has_checksum <= 1; has_checksum++) {
        begin_cuda(text_with_nul(".version 7.0"));
        EntryNumber part =
            add((EntryFields){ENTRY_PART, BUFFER, .flags = FLAG_UNINITIALISED, .offset = 4096},
                text_data("/home/annabelle/work"));
        EntryNumber last = has_checksum
                               ? add((EntryFields){ENTRY_CHECKSUM, BUFFER, .offset = 1}, (Bytes){0})
                               : add_read_back(4096 + 8, "nabelle");
        save_copy(false);
        assert_string_equal(data_of(part), "/home/xxxxxxxxx/work");
        assert_string_equal(data_of(last), has_checksum ? "" : "xxxxxxx");
        assert_int_equal(recording_facts(copy)->unsupported.count, 1);
    }
}

TEST(private_text_across_two_parts_is_scrubbed_in_both)
{
    begin_cuda(text_with_nul(".version 7.0"));
    EntryFields part = {ENTRY_PART, BUFFER, .flags = FLAG_UNINITIALISED, .offset = 4096 - 10};
    EntryNumber first = add(part, text_data("/home/anna"));
    part.offset = 4096;
    EntryNumber second = add(part, text_data("belle/work"));
    save_copy(false);
    assert_string_equal(data_of(first), "/home/xxxx");
    assert_string_equal(data_of(second), "xxxxx/work");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_home_path_is_taken_out_of_a_read_back_whatever_is_left_of_it),
        cmocka_unit_test(what_the_app_writes_back_is_scrubbed_too),
        cmocka_unit_test(a_kernels_own_values_stay_and_the_copy_is_complete),
        cmocka_unit_test(a_name_stays_on_request_but_no_part_of_a_key),
        cmocka_unit_test(a_module_loses_its_home_paths_however_it_is_packed_and_still_opens),
        cmocka_unit_test(a_part_of_a_module_that_cannot_be_searched_stays_and_is_named),
        cmocka_unit_test(a_part_of_a_buffer_is_scrubbed_like_its_contents),
        cmocka_unit_test(private_text_across_two_parts_is_scrubbed_in_both),
    };
    return RUN_IN_FOLDER(tests);
}
