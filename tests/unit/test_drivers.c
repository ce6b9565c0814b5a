#include "driver/driver.h"
#include "judge/gpu_complaint.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void an_answer_gives_the_drivers_state(void **state __attribute__((unused)))
{
    static const struct {
        const char *answer;
        bool timed_out;
        DriverState state;
    } rows[] = {
        {"loading\ndone\nended\t0\t\n", false, DRIVER_WORKS},
        {"loading\ndone\nended\t0\t\n", true, DRIVER_WORKS},
        {"loading\nunloadable\twhy\ndone\nended\t0\t\n", false, DRIVER_DOES_NOT_LOAD},
        {"loading\nrefused\t-6\t\ndone\nended\t0\t\n", false, DRIVER_REFUSES},
        {"loading\nplatform\tA\tB\nended\t11\t\n", false, DRIVER_CRASHES},
        {"loading\n", true, DRIVER_HANGS},
        /* The user interrupted us, or one of the app's libraries crashed or hung. */
        {"loading\n", false, DRIVER_UNKNOWN},
        {"ended\t11\t\n", false, DRIVER_UNKNOWN},
        {"", true, DRIVER_UNKNOWN},
    };
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (row, rows) {
        Driver driver = {.api = API_OPENCL, .library = "libacme.so"};
        driver_read_answer(&arena, row->answer, row->timed_out, &driver);
        assert_int_equal(driver.state, row->state);
    }
}

static void an_apps_words_tell_whether_it_lacked_a_gpu(void **state __attribute__((unused)))
{
    static const struct {
        const char *reason;
        GpuComplaint complaint;
    } rows[] = {
        {"GPU not found: type=NVIDIA / [ERROR] Demodulation failed", COMPLAINT_NO_DEVICE},
        {"Error: boinc_get_opencl_ids() failed, err = -31.", COMPLAINT_NO_DEVICE},
        {"no CUDA-capable device is detected", COMPLAINT_NO_DEVICE},
        {"clGetDeviceIDs: CL_DEVICE_NOT_FOUND", COMPLAINT_NO_DEVICE},
        {"libcuda.so.1: cannot open shared object file", COMPLAINT_NO_DEVICE},
        {"Error: CL_OUT_OF_RESOURCES", COMPLAINT_ABOUT_GPU},
        {"write failed: No space left on device", COMPLAINT_UNRELATED},
        {"cannot open cuda_input.dat", COMPLAINT_UNRELATED},
        {"No GPU found / cannot open the input", COMPLAINT_UNRELATED},
        {"No GPU found, using the CPU / Error: bad checksum", COMPLAINT_UNRELATED},
        {"Error: b must be even.", COMPLAINT_UNRELATED},
        {"", COMPLAINT_NONE},
    };
    FOR_EACH_ROW (row, rows)
        assert_int_equal(gpu_complaint_in(row->reason), row->complaint);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_gives_the_drivers_state),
        cmocka_unit_test(an_apps_words_tell_whether_it_lacked_a_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
