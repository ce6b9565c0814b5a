#include "base/path.h"
#include "base/write.h"
#include "doctor/client.h"

#include "in_folder.h"

#define CUDA(name) "<coproc_cuda>\n<count>1</count>\n<name>" name "</name>\n</coproc_cuda>\n"
#define OPENCL(tag, name) "<" tag "_opencl>\n<name>" name "</name>\n</" tag "_opencl>\n"
#define BOTH(name) CUDA(name) OPENCL("nvidia", name)

static const Gpu nvidia = {"RTX", "0000:01:00.0", "NVIDIA", 0, 0, 0, 0, "", ""};
static const Gpu amd = {"gfx1030", "0000:02:00.0", "ATI", 0, -1, 0, -1, "", ""};
static const Gpu driverless = {"", "0000:00:02.0", "intel_gpu", -1, -1, -1, -1, "", ""};

static void put(const char *name, const char *format, const char *inside)
{
    const char *path = path_join(&arena, parent, name);
    remove_file(path);
    if (inside)
        assert_true(file_write(path, text_replace(&arena, format, "@", inside), 0666, &error));
}

static HostCheck check(const Gpu *gpu, size_t count, const char *host, const char *found)
{
    Inventory inventory = {0};
    HostChecks checks = {0};
    while (count--)
        *LIST_ADD(&arena, &inventory.gpus) = *gpu;
    put("client_state.xml", "<client_state>\n<host_info>\n@</host_info>\n</client_state>\n", host);
    put("coproc_info.xml", "<coprocs>\n@</coprocs>\n", found);
    check_client_gpus(&arena, &inventory, parent, "restart", &checks);
    assert_int_not_equal(checks.count, 0);
    return checks.items[0];
}

#define USES(coprocs) "<coprocs>\n" coprocs "</coprocs>\n"

TEST(each_gpu_is_compared_with_what_the_client_found)
{
    static const struct {
        const Gpu *gpu;
        size_t count;
        const char *host, *found, *value;
        bool is_problem;
    } cases[] = {
        {&nvidia, 1, USES(CUDA("RTX")), BOTH("RTX"), "seen by the client", false},
        {&nvidia, 1, USES(CUDA("RTX")), NULL, "seen by the client", false},
        {&nvidia, 1, USES(""), BOTH("RTX"), "seen by the client, but not in use", false},
        {&nvidia, 1, USES(""), "<warning>NVIDIA: no library</warning>\n", "not seen", true},
        {&nvidia, 1, USES(CUDA("GTX")), BOTH("GTX"), "not seen", true},
        {&nvidia, 1, USES(CUDA("RTX")), CUDA("RTX"), "seen without OpenCL", true},
        {&nvidia, 1, USES(CUDA("RTX")), OPENCL("nvidia", "RTX"), "seen without CUDA", true},
        {&nvidia, 2, USES(CUDA("RTX")), BOTH("RTX"), "perhaps not seen", true},
        {&nvidia, 2, USES(CUDA("RTX")), NULL, "unknown: *", false},
        {&nvidia, 1, "<domain_name>not-this-host</domain_name>\n", "", "unknown: *", false},
        {&nvidia, 1, NULL, NULL, "unknown: *", false},
        {&nvidia, 0, USES(CUDA("RTX")), NULL, "seen by the client, but not by you", false},
        {&amd, 1, USES(""), OPENCL("ati", "Radeon RX 6800"), "unknown: *", false},
        {&amd, 1, USES(CUDA("RTX")), BOTH("RTX"), "not seen", true},
        {&driverless, 1, USES(""), "", "unknown: *", false},
    };
    FOR_EACH_ROW (row, cases) {
        HostCheck got = check(row->gpu, row->count, row->host, row->found);
        if (!matches_any(row->value, got.value))
            fail_msg("case %td gave: %s", row - cases, got.value);
        assert_int_equal(got.remedy != NULL, row->is_problem);
    }
}

TEST(an_old_list_proves_nothing_if_the_client_looks_for_no_gpus)
{
    put("cc_config.xml", "<cc_config><options><no_gpus>@</no_gpus></options></cc_config>\n", "1");
    assert_string_equal(check(&nvidia, 1, USES(""), BOTH("RTX")).value, "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gpu_is_compared_with_what_the_client_found),
        cmocka_unit_test(an_old_list_proves_nothing_if_the_client_looks_for_no_gpus),
    };
    return RUN_IN_FOLDER(tests);
}
