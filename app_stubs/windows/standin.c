/* This Windows stand-in speaks the app's side of the BOINC protocol by itself, since Debian has
 * no BOINC library for Windows. Like misbehave, it does what its arguments say, in order. */
#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNEL_BYTES = 1024, CONTROL = 0, HEARTBEAT = 4, STATUS = 5 };

static volatile char *channels;
static volatile double fraction;
static volatile int forever = 1;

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

static DWORD WINAPI exchange_messages(void *unused)
{
    for (; forever; Sleep(100)) {
        volatile char *control = channels + CONTROL * CHANNEL_BYTES,
                      *status = channels + STATUS * CHANNEL_BYTES;
        if (*control && strstr((const char *)control + 1, "<quit/>"))
            TerminateProcess(GetCurrentProcess(), 0);
        channels[HEARTBEAT * CHANNEL_BYTES] = 0;
        if (!*status) {
            snprintf((char *)status + 1, CHANNEL_BYTES - 1,
                     "<current_cpu_time>1</current_cpu_time><fraction_done>%f</fraction_done>",
                     fraction);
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
    for (int i = 1; i < argc; i++) {
        char *equals = strchr(argv[i], '=');
        if (equals)
            *equals = '\0';
        perform(argv[i], equals ? equals + 1 : "");
    }
    return 0;
}
