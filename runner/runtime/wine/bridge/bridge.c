/* This Windows program does for an app what only a Windows process can.
 *
 *   bridge.exe PROGRAM_NAME [MAPPING_NAME]
 *
 * It publishes the slot's boinc_mmap_file under the name that the app looks for, and tells the
 * app's whole exit code, of which Linux sees 8 bits. It prints "ready", then "found" and
 * "exit CODE" for each time that the app runs, and stays until it is killed. */
#include <windows.h>

#include <stdio.h>
#include <tlhelp32.h>
#include <wchar.h>

static int publish(const wchar_t *name)
{
    HANDLE file = CreateFileW(L"boinc_mmap_file", GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    return file != INVALID_HANDLE_VALUE &&
           CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, name);
}

static HANDLE find_process(const wchar_t *name)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), process = NULL;
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL more = Process32FirstW(snapshot, &entry); more && !process;
         more = Process32NextW(snapshot, &entry))
        if (_wcsicmp(entry.szExeFile, name) == 0 && entry.th32ProcessID != GetCurrentProcessId())
            process =
                OpenProcess(SYNCHRONIZE | PROCESS_QUERY_INFORMATION, FALSE, entry.th32ProcessID);
    CloseHandle(snapshot);
    return process;
}

int wmain(int argc, wchar_t **argv);

int wmain(int argc, wchar_t **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    if (argc < 2 || (argc > 2 && !publish(argv[2])))
        return 1;
    fputs("ready\n", stdout);
    for (DWORD idle = 0;; idle++) {
        HANDLE process = find_process(argv[1]);
        DWORD code;
        if (!process || WaitForSingleObject(process, 0) != WAIT_TIMEOUT) {
            CloseHandle(process);
            Sleep(idle < 1000 ? 3 : 30);
            continue;
        }
        fputs("found\n", stdout);
        if (WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 &&
            GetExitCodeProcess(process, &code)) {
            char line[32];
            snprintf(line, sizeof line, "exit %lu\n", code);
            fputs(line, stdout);
        }
        CloseHandle(process);
    }
}
