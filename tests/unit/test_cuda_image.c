#include "cuda_image/driver_api.h"
#include "cuda_image/image.h"

#include "cuda_images.h"
#include "unit.h"

#define PTX_START "// A comment\n.version 7.0\n.target sm_75, debug\n.address_size 64\n"

enum { OLD_ABI = 7, NEW_ABI = 8, IS_KERNEL = 0x10, IS_MANAGED = 4, RELOCATABLE_OBJECT = 13 };

static Arena arena;

static void close_image(void *image)
{
    image_close(image);
}

static CudaImage *opened(Bytes bytes, unsigned capability)
{
    CudaImage *image = image_open(bytes.start, bytes.size, capability);
    assert_non_null(image);
    arena_on_release(&arena, close_image, image);
    return image;
}

static CudaImage *opened_ptx(const char *text)
{
    return opened(text_with_nul(text_format(&arena, PTX_START "%s", text)), 90);
}

#define CUBIN(...)                                                                                 \
    make_cubin(&arena, NEW_ABI, 90 << 8, (TestSymbol[]){__VA_ARGS__, {0}}, (Bytes){0})

static Bytes cubin_with(const char *variable)
{
    return CUBIN({variable, STT_OBJECT, 0, ZEROED});
}

static const char *variables_of(const CudaImage *image)
{
    size_t count;
    Words names = {0};
    const ImageVariable *variables = image_variables(image, &count);
    for (size_t i = 0; i < count; i++)
        words_format(&arena, &names, "%s%s%s", variables[i].is_constant ? "const:" : "",
                     variables[i].is_generated ? "made:" : "", variables[i].name);
    return words_join(&arena, names, " ");
}

static const char *parameters_of(const CudaImage *image)
{
    ImageParameter parameters[5];
    size_t count;
    Words places = {0};
    if (!image_parameters(image, "k", parameters, COUNT_OF(parameters), &count))
        return "unknown";
    for (size_t i = 0; i < count; i++)
        words_format(&arena, &places, "%u+%u", parameters[i].offset, parameters[i].size);
    return words_join(&arena, places, " ");
}

TEST(the_size_of_each_kind_of_image_is_found_from_its_start)
{
    Bytes cubin = cubin_with("a"), fatbin = FATBIN(&arena, {CUBIN_ENTRY, 90, 0, cubin});
    const Bytes images[] = {cubin, fatbin, text_with_nul(PTX_START)};
    size_t size;
    FOR_EACH_ROW (image, images) {
        assert_ptr_equal(image_extent(image->start, &size), image->start);
        assert_int_equal(size, image->size);
    }
    for (uint32_t version = 1; version <= 3; version++) {
        struct {
            uint32_t magic, version;
            const void *fatbin, *more;
        } wrapper = {0x466243b1, version, fatbin.start, NULL};
        assert_ptr_equal(image_extent(&wrapper, &size), version < 3 ? fatbin.start : NULL);
    }
    assert_null(image_extent("P", &size));
    assert_null(image_extent(NULL, &size));
}

TEST(a_device_gets_the_nearest_code_of_its_own_generation)
{
    Bytes fatbin =
        FATBIN(&arena, {CUBIN_ENTRY, 86, WITH_LZ4, cubin_with("v86")},
               {CUBIN_ENTRY, 80, 0, cubin_with("v80")},
               {CUBIN_ENTRY, 100, ONLY_THIS | WITH_ZSTD, cubin_with("v100a")},
               {CUBIN_ENTRY, 100, THIS_FAMILY, cubin_with("v100f")},
               {IR_ENTRY, 90, 0, text_with_nul("something else")},
               {PTX_ENTRY, 75, WITH_ZSTD, text_with_nul(PTX_START ".global .u32 p75;")},
               {PTX_ENTRY, 90, ONLY_THIS, text_with_nul(PTX_START ".global .u32 p90a;")});
    static const struct {
        unsigned capability;
        const char *variable;
    } cases[] = {{61, ""},       {75, "p75"},    {80, "v80"},  {89, "v86"}, {90, "p90a"},
                 {100, "v100a"}, {103, "v100f"}, {120, "p75"}, {0, "v100a"}};
    FOR_EACH_ROW (each, cases) {
        CudaImage *image = opened(fatbin, each->capability);
        assert_string_equal(variables_of(image), each->variable);
        assert_int_equal(image_has_machine_code(image), *each->variable == 'v');
        assert_int_equal(image_ptx(image) != NULL, *each->variable != 0);
    }
    assert_string_equal(
        image_contents_text(opened(fatbin, 61)),
        "code for sm_80, sm_86, sm_100f and sm_100a, and PTX for compute_75 and compute_90a");
}

TEST(a_bare_image_names_its_own_target)
{
    const Bytes cubins[] = {make_cubin(&arena, OLD_ABI, 0x560556, &(TestSymbol){0}, (Bytes){0}),
                            make_cubin(&arena, NEW_ABI, 0x6005604, &(TestSymbol){0}, (Bytes){0})};
    FOR_EACH_ROW (cubin, cubins) {
        assert_string_equal(image_contents_text(opened(*cubin, 89)), "code for sm_86");
        assert_true(image_has_machine_code(opened(*cubin, 89)));
        assert_false(image_has_machine_code(opened(*cubin, 90)));
    }
    assert_string_equal(image_contents_text(opened_ptx("")), "PTX for compute_75");
    assert_string_equal(image_ptx(opened_ptx("")), PTX_START);
    assert_null(image_ptx(opened(text_with_nul(PTX_START), 61)));
}

TEST(variables_are_listed_once_and_nothing_else_is)
{
    CudaImage *cubin =
        opened(CUBIN({"zeroed", STT_OBJECT, 0, ZEROED}, {"set", RELOCATABLE_OBJECT, 0, INITIALISED},
                     {"table", STT_OBJECT, 0, CONSTANTS}, {"_param", STT_OBJECT, 0, PARAMETER_BANK},
                     {"$str", STT_OBJECT, 0, INITIALISED}, {"$str", STT_OBJECT, 0, INITIALISED},
                     {"__cudart_i2opi_f", STT_OBJECT, 0, INITIALISED},
                     {"elsewhere", STT_OBJECT, 0, 0}, {"vprintf", STT_FUNC, 0, 0}),
               90);
    CudaImage *ptx =
        opened_ptx(".visible .global .align 4 .u32 zeroed;\n"
                   ".global .b8 $str[2] = {1, 2}, set[2] = {generic(zeroed), table};\n"
                   ".const.u32 table; /* .global .u32 commented; */\n"
                   ".extern .global .u32 elsewhere; .global .texref texture;\n"
                   ".shared .u32 tile; .file 1 \".global .u32 quoted;\"\n"
                   ".entry k(.param .u64 .ptr .global p) { ld.global.u32 %r, [set]; }");
    assert_string_equal(variables_of(cubin), "made:$str set const:table zeroed");
    assert_string_equal(variables_of(ptx), "made:$str set const:table zeroed");
    assert_null(image_hidden_state(cubin));
    assert_null(image_hidden_state(ptx));
}

TEST(state_that_no_name_reaches_is_named)
{
    const struct {
        CudaImage *image;
        const char *words;
    } cases[] = {
        {opened(CUBIN({"malloc", STT_FUNC, 0, 0}), 90), "malloc"},
        {opened(CUBIN({"m", STT_OBJECT, IS_MANAGED, ZEROED}), 90), "managed"},
        {opened(CUBIN({"a", STT_OBJECT, 0, ZEROED}, {"a", STT_OBJECT, 0, ZEROED}), 90), "one name"},
        {opened_ptx(".extern .func (.param .b64 r) malloc(.param .b64 a);"), "malloc"},
        {opened_ptx(".extern .func (.param .b32 r) cudaLaunchDeviceV2(.param .b64 a);"),
         "launches"},
        {opened_ptx(".global .attribute(.managed) .u32 m;"), "managed"},
        {opened_ptx(".entry k() { .global .u32 inner; }"), "inside a PTX function"}};
    FOR_EACH_ROW (each, cases) {
        assert_non_null(image_hidden_state(each->image));
        assert_non_null(strstr(image_hidden_state(each->image), each->words));
    }
}

#define PARAMETER(ordinal, offset, size)                                                           \
    0xc1704, 0, (offset) << 16 | (ordinal), (size) << 18 | 0x1f000
#define LARGE_PARAMETER(ordinal, offset, size) 0xc4504, 0, (offset) << 16 | (ordinal), (size)
#define TOTAL(size) (size) << 16 | 0x1903
#define PARAMETERS_IN(...)                                                                         \
    parameters_of(opened(make_cubin(&arena, NEW_ABI, 90 << 8,                                      \
                                    (TestSymbol[]){{"k", STT_FUNC, IS_KERNEL, INFO}, {0}},         \
                                    (Bytes){(unsigned char *)(uint32_t[]){__VA_ARGS__},            \
                                            sizeof((uint32_t[]){__VA_ARGS__})}),                   \
                         90))

TEST(a_cubin_gives_its_parameters_only_if_all_are_there)
{
    assert_string_equal(
        PARAMETERS_IN(0x43704, 130, PARAMETER(1, 8, 32), PARAMETER(0, 0, 1), TOTAL(40)),
        "0+1 8+32");
    assert_string_equal(PARAMETERS_IN(LARGE_PARAMETER(1, 20000, 4), LARGE_PARAMETER(0, 0, 20000)),
                        "0+20000 20000+4");
    assert_string_equal(PARAMETERS_IN(0x43704, 130), "");
    assert_string_equal(PARAMETERS_IN(TOTAL(8)), "unknown");
    assert_string_equal(PARAMETERS_IN(PARAMETER(1, 8, 8)), "unknown");
    assert_string_equal(PARAMETERS_IN(PARAMETER(5, 8, 8)), "unknown");
    assert_string_equal(PARAMETERS_IN(PARAMETER(0, 0, 8), 0xc1704), "unknown");
    assert_false(image_has_kernel(opened(CUBIN({"k", STT_FUNC, 0, INFO}), 90), "k"));
}

TEST(ptx_parameters_are_aligned_as_they_are_declared)
{
    static const char *const cases[][2] = {
        {".entry k { }", ""},
        {".entry k() .maxntid 32, 1, 1 .pragma \"nounroll\"; { }", ""},
        {".entry k(.param .u8 a, .param .f64 b, .param .u16 c) { }", "0+1 8+8 16+2"},
        {".entry k(.param .u32 a, .param .align 16 .b8 b[24], .param.s32 c) { }", "0+4 16+24 40+4"},
        {".entry k(.param .u8 a, .param .u64 .ptr .global .align 16 b) { }", "0+1 8+8"},
        {".entry k(.param .align 64 .b8 map[128]) { }", "unknown"},
        {".entry k(.param .texref t) { }", "unknown"},
        {".func k(.param .u32 a) { }", "unknown"}};
    FOR_EACH_ROW (each, cases)
        assert_string_equal(parameters_of(opened_ptx((*each)[0])), (*each)[1]);
}

static const char *traits_text(KernelTraits traits)
{
    return text_format(&arena, "%s%s%s%s%s%s", traits.is_from_ptx ? "" : "?",
                       traits.uses_atomic_result ? "A" : "", traits.uses_real_atomics ? "R" : "",
                       traits.uses_float ? "F" : "", traits.uses_double ? "D" : "",
                       traits.uses_shared_memory ? "S" : "");
}

TEST(traits_come_from_all_that_a_kernel_can_call)
{
    static const char *const cases[][2] = {
        {".reg .f32 %f<2>; ld.global.u32 %r1, [%rd1]; // add.f64\n", ""},
        {"atom.global.add.u32 %r1, [%rd1], 1; st.global.u32 [%rd1], %r11;", ""},
        {"atom.global.add.u32 %r1, [%rd1], 1; st.global.u32 [%rd1], %r1;", "A"},
        {"atom.global.exch.b32 %r1, [%rd1], %r2;", "A"},
        {"@%p1 red.global.add.f64 [%rd1], %fd1;", "RD"},
        {"ld.shared::cta.f32 %f1, [%r1];", "FS"},
        {"ld.u32 %r1, [tile];", "S"},
        {"{ call.uni (result), outer, (a); }", "F"},
        {"call (result), %rd1, (a), prototype;", "FD"},
        {"call.uni (result), vprintf, (a, b);", ""}};
    const char *functions =
        ".shared .u32 tile; .func inner(); .extern .func (.param .b32 r) vprintf();\n"
        ".func (.param .b32 r) outer(.param .b32 a) { call inner; call outer; }\n"
        ".func inner() { add.f32 %f1, %f1, %f1; } .func apart() { add.f64 %fd1, %fd1, %fd1; }\n"
        ".entry other() { atom.global.cas.b32 %r1, [%rd1], 1, 2; }\n";
    FOR_EACH_ROW (each, cases) {
        CudaImage *image =
            opened_ptx(text_format(&arena, "%s.entry k() { %s }", functions, (*each)[0]));
        assert_string_equal(traits_text(image_kernel_traits(image, "k")), (*each)[1]);
    }
}

TEST(a_kernel_whose_code_cannot_be_seen_may_do_anything)
{
    const CudaImage *images[] = {NULL, opened(CUBIN({"k", STT_FUNC, IS_KERNEL, INFO}), 90),
                                 opened_ptx(".extern .func f(); .entry k() { call f; }")};
    FOR_EACH_ROW (image, images)
        assert_string_equal(traits_text(image_kernel_traits(*image, "k")), "?ARFDS");
}

TEST(an_image_that_is_cut_or_damaged_does_not_open)
{
    Bytes cubin = cubin_with("a"), fatbin = FATBIN(&arena, {CUBIN_ENTRY, 90, WITH_ZSTD, cubin});
    const Bytes images[] = {cubin, fatbin};
    FOR_EACH_ROW (image, images)
        for (size_t size = 0; size < image->size; size++)
            assert_null(image_open(image->start, size, 90));
    ((unsigned char *)fatbin.start)[16 + 64] ^= 1;
    assert_null(image_open(fatbin.start, fatbin.size, 90));
    Bytes unclosed = text_with_nul(PTX_START ".entry k() { {");
    assert_null(image_open(unclosed.start, unclosed.size, 90));
    assert_null(image_ptx(
        opened(FATBIN(&arena, {CUBIN_ENTRY, 90, 0, cubin}, {PTX_ENTRY, 90, 0, unclosed}), 90)));
}

TEST(errors_have_names_and_only_faults_stick)
{
    assert_string_equal(cuda_error_text(700).text, "CUDA_ERROR_ILLEGAL_ADDRESS (700)");
    assert_string_equal(cuda_error_text(-3).text, "error -3");
    assert_true(cuda_error_is_sticky(CUDA_ERROR_MISALIGNED_ADDRESS));
    assert_false(cuda_error_is_sticky(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_of_each_kind_of_image_is_found_from_its_start),
        cmocka_unit_test(a_device_gets_the_nearest_code_of_its_own_generation),
        cmocka_unit_test(a_bare_image_names_its_own_target),
        cmocka_unit_test(variables_are_listed_once_and_nothing_else_is),
        cmocka_unit_test(state_that_no_name_reaches_is_named),
        cmocka_unit_test(a_cubin_gives_its_parameters_only_if_all_are_there),
        cmocka_unit_test(ptx_parameters_are_aligned_as_they_are_declared),
        cmocka_unit_test(traits_come_from_all_that_a_kernel_can_call),
        cmocka_unit_test(a_kernel_whose_code_cannot_be_seen_may_do_anything),
        cmocka_unit_test(an_image_that_is_cut_or_damaged_does_not_open),
        cmocka_unit_test(errors_have_names_and_only_faults_stick),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
