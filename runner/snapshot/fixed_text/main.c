#include "snapshot/fixed_text/declarations.h"

/* ---- Running ---- */

enum { MOST_STARTS = 8, TRIES_AFTER_FAILURE = 5 };

static const char usage[] =
    "Options:\n"
    "  --list               list the devices\n"
    "  --device D           use this device: a number, or part of its name\n"
    "  --repeat N           make and check the launch N times\n"
    "  --exact              allow neither rounding nor another order\n"
    "  --ptx                have the driver compile the kernel from its PTX\n"
    "  --apart              allocate the buffers one by one, as compute-sanitizer needs them\n"
    "  --time-limit SECONDS with 0 there is no limit and no child process, as for a debugger\n";

static const char starts_variable[] = "REPRODUCER_STARTS";
static char **command;

/* Each process gets other addresses from the system, so a new one may find the app's free. */
void start_again(void)
{
    const char *earlier = getenv(starts_variable);
    unsigned long starts = earlier ? strtoul(earlier, NULL, 10) : 1;
    char text[32];
    snprintf(text, sizeof text, "%lu", starts + 1);
    if (starts < MOST_STARTS && setenv(starts_variable, text, 1) == 0)
        execv("/proc/self/exe", command);
}

static bool is_right_once(bool prints)
{
    bool is_right = true;
    for (const DeviceBuffer *buffer = buffers; buffer->name; buffer++)
        write_input(buffer);
    make_launch();
    for (const DeviceBuffer *buffer = buffers; buffer->name; buffer++)
        is_right = has_expected_values(buffer, prints) && is_right;
    return is_right;
}

static void make_unchecked_launches(void)
{
    for (unsigned long made = 0; made < settings.unchecked_launches; made++) {
        for (const DeviceBuffer *buffer = buffers; buffer->name; buffer++)
            if (!made || !settings.has_expected || buffer->expected.path || buffer->is_not_compared)
                write_input(buffer);
        make_launch();
    }
}

static void try_after_failure(void)
{
    int right = 0;
    for (int i = 0; i < TRIES_AFTER_FAILURE; i++)
        right += is_right_once(false);
    if (right)
        printf("It was right in %d of %d more tries, so the kernel has a race or the device is "
               "unsteady.\n",
               right, TRIES_AFTER_FAILURE);
}

static void prepare(void)
{
    for (DeviceBuffer *buffer = buffers; buffer->name; buffer++) {
        read_pages(buffer, &buffer->input);
        read_pages(buffer, &buffer->expected);
    }
    open_device();
    load_kernel();
    place_buffers();
    if (launch.bind_textures)
        launch.bind_textures();
    for (const DeviceBuffer *buffer = buffers; buffer->name; buffer++)
        if (buffer->is_not_compared)
            printf("Warning: %s is not compared, since it differs between good runs.\n",
                   buffer->name);
    if (settings.warning)
        printf("Warning: %s\n", settings.warning);
}

static void run(void)
{
    unsigned long launches = settings.unchecked_launches + settings.checked_launches;
    prepare();
    printf(launches == 1 ? "Making the launch\n" : "Making the launch %lu times\n", launches);
    make_unchecked_launches();
    for (unsigned long made = settings.unchecked_launches + 1; made <= launches; made++) {
        if (is_right_once(true))
            continue;
        if (launches > 1)
            printf("That was launch %lu of %lu.\n", made, launches);
        else if (!settings.guard_bytes)
            try_after_failure();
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
        else if (!strcmp(*word, "--ptx"))
            settings.uses_ptx = true;
        else if (!strcmp(*word, "--apart"))
            settings.is_apart = true;
        else if (!strcmp(*word, "--device") && word[1])
            settings.device = *++word;
        else if (!strcmp(*word, "--repeat") && word[1])
            is_valid = read_number(*++word, 1, &settings.checked_launches);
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
    /* A checker of bounds would take the guard zones for parts of the buffers. */
    if (settings.is_apart)
        settings.guard_bytes = 0;
    if (settings.guard_bytes)
        settings.is_apart = true;
    command = words;
    time_limit = settings.seconds;
    if (getenv(starts_variable))
        run();
    return run_in_child(run);
}
