/* This DLL busy-waits as a GPU driver does: partly in its own code, and partly in Linux's. */
#include <windows.h>

__declspec(dllexport) void driver_wait(double seconds);

void driver_wait(double seconds)
{
    LARGE_INTEGER now;
    for (ULONGLONG end = GetTickCount64() + (ULONGLONG)(1000 * seconds); GetTickCount64() < end;) {
        for (volatile int i = 0; i < 200; i++)
            continue;
        QueryPerformanceCounter(&now);
    }
}
