/* This declares the part of the BOINC API that the stand-ins call. BOINC's own header is not valid
 * C from version 8 on, and it declares the last three functions only for C++. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int normal_thread_priority, main_program, check_heartbeat, handle_process_control;
    int send_status_msgs, direct_process_action, multi_thread, multi_process;
} BoincOptions;

typedef struct {
    int no_heartbeat, suspended, quit_request, reread_init_data_file, abort_request;
    double working_set_size, max_working_set_size;
    int network_suspended;
    char added_later[64];
} BoincStatus;

int boinc_init(void);
int boinc_init_options(BoincOptions *options);
int boinc_get_status(BoincStatus *status);
void boinc_register_timer_callback(void (*callback)(void));
int boinc_finish(int status);
int boinc_resolve_filename(const char *logical_name, char *path, int size);
int boinc_fraction_done(double fraction);
int boinc_time_to_checkpoint(void);
int boinc_checkpoint_completed(void);
void boinc_begin_critical_section(void);
void boinc_end_critical_section(void);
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
