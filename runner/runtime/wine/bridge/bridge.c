/* This Windows program does for an app what only a Windows process can.
 *
 *   bridge.exe PROGRAM_NAME [MAPPING_NAME]
 *
 * It publishes the slot's boinc_mmap_file under the name that the app looks for, and tells the
 * app's whole exit code, of which Linux sees 8 bits. It prints "ready PID", then "found" and
 * "exit CODE" for each time that the app runs, and stays until it is killed. It answers SIGINT by
 * sending the app Ctrl-Break, and prints "break sent" or "break failed". */
#include <windows.h>

#include <stdio.h>
#include <tlhelp32.h>
#include <wchar.h>

static const wchar_t *app_name;

/* One write keeps the line whole for the reader. */
static void print_number(const char *word, DWORD number)
{
    char line[32];
    snprintf(line, sizeof line, "%s %lu\n", word, number);
    fputs(line, stdout);
}

static int publish(const wchar_t *name)
{
    HANDLE file = CreateFileW(L"boinc_mmap_file", GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    return file != INVALID_HANDLE_VALUE &&
           CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, name);
}

static HANDLE find_app(DWORD access)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), process = NULL;
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL more = Process32FirstW(snapshot, &entry); more && !process;
         more = Process32NextW(snapshot, &entry))
        if (_wcsicmp(entry.szExeFile, app_name) == 0 &&
            entry.th32ProcessID != GetCurrentProcessId())
            process = OpenProcess(access, FALSE, entry.th32ProcessID);
    CloseHandle(snapshot);
    return process;
}

/* Wine's GenerateConsoleCtrlEvent needs a shared console, and for Ctrl-Break it only ends a thread.
 * So this does what Windows does: it starts a thread in the app at CtrlRoutine, which has the same
 * address in all processes of the same width. */
static BOOL send_break(HANDLE app)
{
    BOOL is_narrow, is_app_narrow;
    FARPROC routine = GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "CtrlRoutine");
    if (!routine || !IsWow64Process(GetCurrentProcess(), &is_narrow) ||
        !IsWow64Process(app, &is_app_narrow) || is_narrow != is_app_narrow)
        return FALSE;
    HANDLE thread =
        CreateRemoteThread(app, NULL, 0, (LPTHREAD_START_ROUTINE)(void (*)(void))routine,
                           (void *)CTRL_BREAK_EVENT, 0, NULL);
    return thread && CloseHandle(thread);
}

static BOOL WINAPI pass_on_as_break(DWORD event)
{
    if (event != CTRL_C_EVENT)
        return FALSE;
    HANDLE app = find_app(PROCESS_ALL_ACCESS);
    fputs(app && send_break(app) ? "break sent\n" : "break failed\n", stdout);
    CloseHandle(app);
    return TRUE;
}

int wmain(int argc, wchar_t **argv);

int wmain(int argc, wchar_t **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    if (argc < 2 || (argc > 2 && !publish(argv[2])))
        return 1;
    app_name = argv[1];
    SetConsoleCtrlHandler(pass_on_as_break, TRUE);
    print_number("ready", GetCurrentProcessId());
    for (DWORD idle = 0;; idle++) {
        HANDLE process = find_app(SYNCHRONIZE | PROCESS_QUERY_INFORMATION);
        DWORD code;
        if (!process || WaitForSingleObject(process, 0) != WAIT_TIMEOUT) {
            CloseHandle(process);
            Sleep(idle < 1000 ? 3 : 30);
            continue;
        }
        fputs("found\n", stdout);
        if (WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 &&
            GetExitCodeProcess(process, &code))
            print_number("exit", code);
        CloseHandle(process);
    }
}
