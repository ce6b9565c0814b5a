/* This declares the part of the BOINC API that the stand-ins call. BOINC's own header is not valid
 * C from version 8 on, and it declares the last three functions only for C++. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

int boinc_init(void);
int boinc_finish(int status);
int boinc_resolve_filename(const char *logical_name, char *path, int size);
int boinc_fraction_done(double fraction);
int boinc_time_to_checkpoint(void);
int boinc_checkpoint_completed(void);
void boinc_begin_critical_section(void);
int boinc_send_trickle_up(const char *variety, const char *text);

/* This has the layout of std::string, as far as the library reads it. */
typedef struct {
    const char *text;
    size_t length, capacity, unused;
} CxxString;

#define TAKING_STRING "RNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
int boinc_upload_file(CxxString *name) __asm__("_Z17boinc_upload_file" TAKING_STRING);
int boinc_upload_status(CxxString *name) __asm__("_Z19boinc_upload_status" TAKING_STRING);
int boinc_temporary_exit(int delay, const char *reason,
                         bool notice) __asm__("_Z20boinc_temporary_exitiPKcb");
