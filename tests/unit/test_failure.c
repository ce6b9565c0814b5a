/* One failure must stay one across versions, runs and hosts, and two must stay two. */
#include "report/failure.h"
#include "unit.h"

typedef struct {
    const char *earlier, *later;
    bool is_same;
} Pair;

static void assert_pair(const Pair *pair, FailureSignature earlier, FailureSignature later)
{
    SCOPED_ARENA(arena);
    if (!failure_difference(&arena, &earlier, &later) != pair->is_same ||
        !failure_difference(&arena, &later, &earlier) != pair->is_same)
        fail_msg("%s | %s", pair->earlier, pair->later);
}

TEST(a_module_is_the_same_in_every_version)
{
    static const Pair pairs[] = {
        {"libdrv.so.52.0", "libdrv.so.54.0", true},
        {"libLLVM-15.so.1", "libLLVM.so.18.1", true},
        {"libc-2.31.so", "libc.so.6", true},
        {"libgallium-24.2.8-1~bpo12+1.so", "libgallium-25.0.0-rc2.so", true},
        {"libigdrcl_v2.so", "libigdrcl.so", true},
        {"libclang-cpp.so.15", "libclang-cpp.so.19git", true},
        {"libgomp-a34b3233.so.1.0.0", "libgomp-24e2ab19.so.1", true},
        {"app_1.33_x86_64-pc-linux-gnu", "app_2.0_x86_64-pc-linux-gnu", true},
        {"/opt/rocm-5.7.1/lib/libamdocl64.so", "/opt/rocm-6.2/lib/libamdocl64.so.2", true},
        {"cudart64_110.dll", "CUDART64_12.DLL", true},
        {"libdrv.so.1", "", true},
        {"libcuda.so.535.54", "libcudart.so.535.54", false},
        {"libnvidia-opencl.so.1", "libnvidia-nvvm.so.1", false},
        {"libfftw3.so.3", "libfftw3f.so.3", false},
        {"libGLX.so.0", "libEGL.so.0", false},
        {"libpocl.so.2", "libpocl-devices-pthread.so", false},
    };
    FOR_EACH_ROW (pair, pairs)
        assert_pair(pair, (FailureSignature){CAUSE_HANG, .module = pair->earlier},
                    (FailureSignature){CAUSE_HANG, .module = pair->later});
}

TEST(a_reason_is_the_same_whatever_its_numbers_and_folders)
{
    static const Pair pairs[] = {
        {"[03:01:02][17][ERROR] No memory", "[23:59:59][40123][ERROR] No memory", true},
        {"[ERROR] 17 no memory", "[ERROR] 18 no memory", true},
        {"ERROR 12:00:01 no memory", "ERROR 13:10:59 no memory", true},
        {"Mon Dec 28 2026: no memory", "Fri Jan  1 2027: no memory", true},
        {"bad pointer 0x7ffd12ab at deadbeef", "bad pointer 0x55aa at c0ffee12", true},
        {"cannot load /opt/old-1.2/libx.so.1", "cannot load /home/b/new/libx.so.2", true},
        {"/tmp/a/tempfile_aBcDeF.cl:3:1: error", "/tmp/b/tempfile_Zx81Qp.cl:4:1: error", true},
        {"NaN in step 1234 after 0.5 s", "NaN in step 99 after 12.25 s", true},
        {"build failed: -O2 -cl-mad-enable", "build failed: -cl-mad-enable", true},
        {"clFinish failed: -5", "clFinish failed: -36", false},
        {"clBuildProgram failed with -11", "clBuildProgram failed with -43", false},
        {"CUDA error 700.", "CUDA error 2.", false},
        {"app exit status: 0x100", "app exit status: 0x8b", false},
        {"cannot open stars.txt", "cannot open parameters.txt", false},
        {"CL_OUT_OF_RESOURCES", "CL_OUT_OF_HOST_MEMORY", false},
        {"a.c:3: Assertion `n > 0' failed.", "a.c:9: Assertion `size < limit' failed.", false},
    };
    FOR_EACH_ROW (pair, pairs)
        assert_pair(pair, (FailureSignature){CAUSE_EXIT_STATUS, .reason = pair->earlier},
                    (FailureSignature){CAUSE_EXIT_STATUS, .reason = pair->later});
}

static FailureSignature signature_of(Arena *arena, const char *members)
{
    Error error;
    const char *text = text_format(arena, "{%s}", text_replace(arena, members, "'", "\""));
    AUTO_JSON json_t *report = json_parse("the test", text, &error);
    assert_non_null(report);
    return failure_signature(arena, report);
}

TEST(reports_are_compared_by_what_matters_for_their_cause)
{
    static const Pair pairs[] = {
        {"'cause':'hang'", "'cause':'crash'", false},
        {"'cause':'hang','hang':{'phase':'startup'}", "'cause':'hang','hang':{'phase':'running'}",
         false},
        {"'cause':'hang','hang':{'module':'old'},'task':{'argv':['../old']}",
         "'cause':'hang','hang':{'module':'new'},'task':{'argv':['../new']}", true},
        {"'cause':'timeout','hang':{'phase':'running','quiet_seconds':0,'module':'liba.so'}",
         "'cause':'timeout','hang':{'phase':'running','quiet_seconds':0,'module':'libb.so'}", true},
        {"'cause':'exit-status','app':{'exit':{'status':3}}",
         "'cause':'exit-status','app':{'exit':{'status':4}}", false},
        {"'cause':'exit-status','app':{'exit':{'status':3}}",
         "'cause':'exit-status','app':{'exit':null}", true},
        {"'cause':'exit-status','reason':'old: no GPU','task':{'argv':['../old']}",
         "'cause':'exit-status','reason':'new: no GPU','task':{'argv':['../new']}", true},
        {"'cause':'crash','crash':{'signal':'SIGSEGV'},'reason':'reading'",
         "'cause':'crash','crash':{'signal':'SIGSEGV'},'reason':'writing'", true},
        {"'cause':'crash','crash':{'signal':'SIGABRT'},'reason':'no GPU'",
         "'cause':'crash','crash':{'signal':'SIGABRT'},'reason':'no input'", false},
        {"'cause':'crash','crash':{'signal':'SIGSEGV'}",
         "'cause':'crash','crash':{'signal':'SIGILL'}", false},
        {"'cause':'crash','crash':{'function':'sum.isra.0'}",
         "'cause':'crash','crash':{'function':'sum'}", true},
        {"'cause':'crash','crash':{'function':'sum'}",
         "'cause':'crash','crash':{'function':'load'}", false},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (pair, pairs)
        assert_pair(pair, signature_of(&arena, pair->earlier), signature_of(&arena, pair->later));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_is_the_same_in_every_version),
        cmocka_unit_test(a_reason_is_the_same_whatever_its_numbers_and_folders),
        cmocka_unit_test(reports_are_compared_by_what_matters_for_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
