/* All that differs between Linux and Windows is here. */
#ifdef _WIN32
#include <windows.h>
#else
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#endif

#include "core.h"

static const char *volatile caught;

const char *host_caught_signal(void)
{
    return caught;
}

#ifdef _WIN32

#ifdef WITH_DRIVER
__declspec(dllimport) void driver_wait(double seconds);
#endif

static BOOL WINAPI note_event(DWORD event)
{
    caught = event == CTRL_BREAK_EVENT ? "CTRL_BREAK_EVENT(1)" : "CTRL_C_EVENT(0)";
    return TRUE;
}

void host_catch_signals(void)
{
    SetConsoleCtrlHandler(note_event, TRUE);
}

bool host_has_process(unsigned long pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, pid);
    if (!process)
        return false;
    DWORD code;
    bool is_alive = GetExitCodeProcess(process, &code) && code == STILL_ACTIVE;
    CloseHandle(process);
    return is_alive;
}

unsigned long host_pid(void)
{
    return GetCurrentProcessId();
}

double host_seconds(void)
{
    return (double)GetTickCount64() / 1e3;
}

static void doze(double seconds)
{
    Sleep((DWORD)(seconds * 1e3) + 1);
}

void host_make_folder(const char *path)
{
    CreateDirectoryA(path, NULL);
}

bool host_replace(const char *from, const char *to)
{
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
}

#else

static void note_signal(int number)
{
    caught = number == SIGINT ? "SIGINT(2)" : "SIGTERM(15)";
}

void host_catch_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool host_has_process(unsigned long pid)
{
    return kill((pid_t)pid, 0) == 0 || errno == EPERM;
}

unsigned long host_pid(void)
{
    return (unsigned long)getpid();
}

double host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void doze(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

void host_make_folder(const char *path)
{
    mkdir(path, 0777);
}

bool host_replace(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

#endif

void host_wait(double seconds, bool spin)
{
    if (!spin) {
        doze(seconds);
        return;
    }
#ifdef WITH_DRIVER
    driver_wait(seconds);
#else
    for (double end = host_seconds() + seconds; host_seconds() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
#endif
}
