/* These are misbehave's actions on a GPU. One file implements them for each API. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Each ends the app with boinc_finish if it fails. */
void device_open(void);
void device_launch_short(void);
/* A round takes a nanosecond or two. */
void device_launch_long(unsigned long long rounds);
void device_wait(void);
/* Both block until earlier kernels have ended. */
void device_write(unsigned long bytes);
void device_read(unsigned long bytes);
/* Makes a launch that the API refuses, and carries on. */
void device_refused_launch(void);
/* Performs an action that only this API has. */
void device_special(const char *name);

enum { DEVICE_BUFFER_BYTES = 1 << 26 };

#ifdef __cplusplus
}
#endif
