#include "reproducer/fixed_text/declarations.h"

/* ---- Running ---- */

static const char usage[] =
    "Options:\n"
    "  --list               list the platforms and devices\n"
    "  --platform P         use this platform: a number, or part of its name\n"
    "  --device D           use this device: a number, or part of its name\n"
    "  --options TEXT       add build options, such as -cl-opt-disable\n"
    "  --repeat N           make and check the call N times\n"
    "  --exact              allow neither rounding nor another order\n"
    "  --zeros              put zeros in guard zones and in bytes that the app never wrote\n"
    "  --bare               use no guard zones, and leave those bytes unwritten\n"
    "  --time-limit SECONDS with 0 there is no limit and no child process, as for a debugger\n";

static bool is_right_once(void)
{
    bool is_right = true;
    for (DeviceBuffer *const *buffer = buffers; *buffer; buffer++)
        write_input(*buffer);
    make_call();
    CHECK(clFinish(queue));
    for (DeviceBuffer *const *buffer = buffers; *buffer; buffer++)
        is_right = has_expected_values(*buffer) && is_right;
    return is_right;
}

static void run(void)
{
    unsigned long calls = settings.unchecked_calls + settings.checked_calls;
    open_device();
    for (DeviceBuffer *const *buffer = buffers; *buffer; buffer++)
        create_buffer(*buffer);
    prepare();
    printf(calls == 1 ? "Making the call\n" : "Making the call %lu times\n", calls);
    for (DeviceBuffer *const *buffer = buffers; *buffer && settings.unchecked_calls; buffer++)
        write_input(*buffer);
    for (unsigned long call = 1; call <= settings.unchecked_calls; call++) {
        make_call();
        for (DeviceBuffer *const *buffer = buffers; *buffer; buffer++)
            restore_input(*buffer);
        if (call % 64 == 0)
            CHECK(clFinish(queue));
    }
    for (unsigned long call = settings.unchecked_calls + 1; call <= calls; call++) {
        if (is_right_once())
            continue;
        if (calls > 1)
            printf("That was call %lu of %lu.\n", call, calls);
        finish(FAILED);
    }
    finish(PASSED);
}

static bool read_options(char **word)
{
    for (bool is_valid = true; is_valid; word++) {
        if (!*word)
            return true;
        if (!strcmp(*word, "--list"))
            settings.lists = true;
        else if (!strcmp(*word, "--exact"))
            settings.is_exact = true;
        else if (!strcmp(*word, "--zeros"))
            settings.fills_with_zeros = true;
        else if (!strcmp(*word, "--bare"))
            settings.is_bare = true;
        else if (!strcmp(*word, "--platform") && word[1])
            settings.platform = *++word;
        else if (!strcmp(*word, "--device") && word[1])
            settings.device = *++word;
        else if (!strcmp(*word, "--options") && word[1])
            settings.more_options = *++word;
        else if (!strcmp(*word, "--repeat") && word[1])
            is_valid = read_number(*++word, 1, &settings.checked_calls);
        else if (!strcmp(*word, "--time-limit") && word[1])
            is_valid = read_number(*++word, 0, &settings.seconds);
        else
            is_valid = false;
    }
    return false;
}

int main(int count, char **words)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (count > 1 && !read_options(words + 1)) {
        fputs(usage, stderr);
        return COULD_NOT_TRY;
    }
    time_limit = settings.seconds;
    return run_in_child(run);
}
