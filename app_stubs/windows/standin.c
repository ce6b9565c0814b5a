/* This Windows stand-in speaks the app's side of the BOINC protocol by itself, since Debian has
 * no BOINC library for Windows. Like misbehave, it does what its arguments say, in order. */
#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNEL_BYTES = 1024, CONTROL = 0, HEARTBEAT = 4, STATUS = 5, HEARTBEAT_TICKS = 300 };

static volatile char *channels;
static volatile double fraction, checkpoint_cpu_time;
static volatile int forever = 1, is_suspended;
static HANDLE main_thread;
static CRITICAL_SECTION checkpointing;

#ifdef WITH_DRIVER
__declspec(dllimport) void driver_wait(double seconds);
#endif

/* Gives the text between <tag> and the next '<' in a file, or "". */
static const char *element(const char *path, const char *tag)
{
    static char text[65536];
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    char *start = strstr(text, tag);
    if (!start)
        return "";
    start += strlen(tag);
    start[strcspn(start, "<")] = '\0';
    return start;
}

/* Like BOINC's API on Windows, this suspends the main thread and no other. */
static void obey(const char *request)
{
    EnterCriticalSection(&checkpointing);
    if (strstr(request, "<quit/>"))
        TerminateProcess(GetCurrentProcess(), 0);
    if (strstr(request, is_suspended ? "<resume/>" : "<suspend/>")) {
        is_suspended = !is_suspended;
        (is_suspended ? SuspendThread : ResumeThread)(main_thread);
    }
    LeaveCriticalSection(&checkpointing);
}

static DWORD WINAPI exchange_messages(void *unused)
{
    volatile char *control = channels + CONTROL * CHANNEL_BYTES,
                  *heartbeat = channels + HEARTBEAT * CHANNEL_BYTES,
                  *status = channels + STATUS * CHANNEL_BYTES;
    for (int silent_ticks = 0; forever; Sleep(100)) {
        if (*control) {
            obey((const char *)control + 1);
            *control = 0;
        }
        silent_ticks = *heartbeat ? 0 : silent_ticks + 1;
        if (!silent_ticks)
            *heartbeat = 0;
        if (silent_ticks > HEARTBEAT_TICKS)
            obey("<quit/>");
        if (!*status && !is_suspended) {
            snprintf((char *)status + 1, CHANNEL_BYTES - 1,
                     "<current_cpu_time>%f</current_cpu_time><checkpoint_cpu_time>%f"
                     "</checkpoint_cpu_time><fraction_done>%f</fraction_done>",
                     checkpoint_cpu_time + 1, checkpoint_cpu_time, fraction);
            *status = 1;
        }
    }
    return unused != NULL;
}

static void init(void)
{
    char name[300];
    if (!freopen("stderr.txt", "a", stderr))
        exit(2);
    setvbuf(stderr, NULL, _IONBF, 0);
    CreateFileA("boinc_lockfile", GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE,
                NULL);
    snprintf(name, sizeof name, "shm_%s", element("init_data.xml", "<comm_obj_name>"));
    channels = MapViewOfFile(OpenFileMappingA(FILE_MAP_ALL_ACCESS, FALSE, name),
                             FILE_MAP_ALL_ACCESS, 0, 0, 0);
    const char *project = element("init_data.xml", "<project_dir>");
    fprintf(stderr, "%s; %s is %s\n", channels ? "client mode" : "Will run in standalone mode",
            project, GetFileAttributesA(project) == INVALID_FILE_ATTRIBUTES ? "absent" : "there");
    checkpoint_cpu_time = strtod(element("init_data.xml", "<wu_cpu_time>"), NULL);
    main_thread = OpenThread(THREAD_SUSPEND_RESUME, FALSE, GetCurrentThreadId());
    if (channels)
        CreateThread(NULL, 0, exchange_messages, NULL, 0, NULL);
}

static FILE *open_logical(const char *name, const char *mode)
{
    const char *target = element(name, "<soft_link>");
    FILE *file = fopen(*target ? target : name, mode);
    if (!file)
        exit(3);
    return file;
}

static void copy(const char *names)
{
    char input[64] = "", output[64] = "";
    sscanf(names, "%63[^:]:%63s", input, output);
    FILE *from = open_logical(input, "rb"), *to = open_logical(output, "wb");
    for (int byte; (byte = getc(from)) != EOF;)
        putc(byte, to);
    fclose(from);
    fclose(to);
}

static void finish(int code)
{
    fprintf(stderr, "called boinc_finish(%d)\n", code);
    Sleep(300);
    FILE *file = open_logical("boinc_finish_called", "w");
    fprintf(file, "%d\n", code);
    fclose(file);
}

static void work(double seconds, int busy)
{
    for (ULONGLONG end = GetTickCount64() + (ULONGLONG)(1000 * seconds); GetTickCount64() < end;) {
        fraction += (1 - fraction) / 50;
        for (volatile int i = 0; busy && i < 3000000; i++)
            continue;
        if (!busy)
            Sleep(100);
    }
}

typedef struct {
    unsigned step, value;
} State;

static void save(const State *state, int is_in_place)
{
    EnterCriticalSection(&checkpointing);
    FILE *file = open_logical(is_in_place ? "state" : "state.tmp", "wb");
    fwrite(state, sizeof *state, 1, file);
    fclose(file);
    if (!is_in_place && !MoveFileExA("state.tmp", "state", MOVEFILE_REPLACE_EXISTING))
        exit(4);
    checkpoint_cpu_time += 0.01;
    LeaveCriticalSection(&checkpointing);
}

/* "SECONDS:CASE" does what restart-bugs does in the case rename, state-not-restored or
 * overwritten-in-place, with a checkpoint every ten steps. */
static void take_steps(const char *value)
{
    unsigned steps = 10 * (unsigned)strtoul(value, NULL, 10);
    State state = {0}, saved;
    FILE *file = fopen("state", "rb");
    if (file && fread(&saved, sizeof saved, 1, file))
        state = (State){saved.step, strstr(value, ":state-not-restored") ? 0 : saved.value};
    if (file)
        fclose(file);
    for (; state.step < steps; Sleep(100)) {
        state.value = state.value * 1664525 + ++state.step;
        fraction = (double)state.step / steps;
        if (state.step % 10 == 0)
            save(&state, strstr(value, ":overwritten-in-place") != NULL);
    }
    file = open_logical("out", "w");
    fprintf(file, "steps %u\nresult %08x\n", state.step, state.value);
    fclose(file);
}

static void perform(const char *action, const char *value)
{
    if (!strcmp(action, "init"))
        init();
    if (!strcmp(action, "log"))
        fprintf(stderr, "[%s]\n", value);
    if (!strcmp(action, "copy"))
        copy(value);
    if (!strcmp(action, "work") || !strcmp(action, "compute"))
        work(strtod(value, NULL), *action == 'c');
    if (!strcmp(action, "steps"))
        take_steps(value);
    if (!strcmp(action, "finish"))
        finish((int)strtol(value, NULL, 10));
    if (!strcmp(action, "exit"))
        ExitProcess(strtoul(value, NULL, 0));
    if (!strcmp(action, "crash"))
        *(volatile int *)strchr(value, '?') = 1;
    if (!strcmp(action, "deadlock"))
        WaitForSingleObject(CreateEventA(NULL, FALSE, FALSE, NULL), INFINITE);
    while (!strcmp(action, "spin") && forever)
        for (volatile int i = 0; i < 100000000; i++)
            continue;
#ifdef WITH_DRIVER
    if (!strcmp(action, "driver"))
        driver_wait(strtod(value, NULL));
#endif
}

int main(int argc, char **argv)
{
    InitializeCriticalSection(&checkpointing);
    for (int i = 1; i < argc; i++) {
        char *equals = strchr(argv[i], '=');
        if (equals)
            *equals = '\0';
        perform(argv[i], equals ? equals + 1 : "");
    }
    return 0;
}
