#include "task/records.h"

const Field client_fields[] = {
    {"major_version", FIELD_INTEGER, offsetof(Client, major_version)},
    {"minor_version", FIELD_INTEGER, offsetof(Client, minor_version)},
    {"release", FIELD_INTEGER, offsetof(Client, release)},
    {"acct_mgr_url", FIELD_TEXT, offsetof(Client, acct_mgr_url)},
    {"origin", FIELD_RAW, offsetof(Client, origin)},
    {"vbox_window", FIELD_FLAG, offsetof(Client, vbox_window)},
    {"no_priority_change", FIELD_FLAG, offsetof(Client, no_priority_change)},
    {"process_priority", FIELD_INTEGER, offsetof(Client, process_priority)},
    {"process_priority_special", FIELD_INTEGER, offsetof(Client, process_priority_special)},
    {"host_info_text", FIELD_RAW, offsetof(Client, host_info)},
    {"global_preferences_text", FIELD_RAW, offsetof(Client, global_preferences)},
    {0},
};

const Field project_fields[] = {
    {"master_url", FIELD_TEXT, offsetof(Project, master_url)},
    {"project_name", FIELD_TEXT, offsetof(Project, name)},
    {"directory_name", FIELD_TEXT, offsetof(Project, directory)},
    {"user_name", FIELD_TEXT, offsetof(Project, user_name)},
    {"team_name", FIELD_TEXT, offsetof(Project, team_name)},
    {"host_venue", FIELD_TEXT, offsetof(Project, host_venue)},
    {"symstore", FIELD_TEXT, offsetof(Project, symstore)},
    {"userid", FIELD_INTEGER, offsetof(Project, userid)},
    {"teamid", FIELD_INTEGER, offsetof(Project, teamid)},
    {"hostid", FIELD_INTEGER, offsetof(Project, hostid)},
    {"user_total_credit", FIELD_REAL, offsetof(Project, user_total_credit)},
    {"user_expavg_credit", FIELD_REAL, offsetof(Project, user_expavg_credit)},
    {"host_total_credit", FIELD_REAL, offsetof(Project, host_total_credit)},
    {"host_expavg_credit", FIELD_REAL, offsetof(Project, host_expavg_credit)},
    {"resource_share", FIELD_REAL, offsetof(Project, resource_share)},
    {"resource_share_fraction", FIELD_REAL, offsetof(Project, resource_share_fraction)},
    {"use_symlinks", FIELD_FLAG, offsetof(Project, use_symlinks)},
    {"project_specific", FIELD_RAW, offsetof(Project, preferences)},
    {0},
};

const Field version_fields[] = {
    {"app_name", FIELD_TEXT, offsetof(AppVersion, app_name)},
    {"version_num", FIELD_INTEGER, offsetof(AppVersion, version_num)},
    {"platform", FIELD_TEXT, offsetof(AppVersion, platform)},
    {"api_version", FIELD_TEXT, offsetof(AppVersion, api_version)},
    {"file_prefix", FIELD_TEXT, offsetof(AppVersion, file_prefix)},
    {"is_wrapper", FIELD_FLAG, offsetof(AppVersion, is_wrapper)},
    {"sporadic", FIELD_FLAG, offsetof(AppVersion, is_sporadic)},
    {0},
};

const Field usage_fields[] = {
    {"plan_class", FIELD_TEXT, offsetof(Usage, plan_class)},
    {"cmdline", FIELD_TEXT, offsetof(Usage, cmdline)},
    {"avg_ncpus", FIELD_REAL, offsetof(Usage, avg_ncpus)},
    {"flops", FIELD_REAL, offsetof(Usage, flops)},
    {0},
};

const Field coproc_fields[] = {
    {"type", FIELD_TEXT, offsetof(Usage, gpu_type)},
    {"count", FIELD_REAL, offsetof(Usage, gpu_count)},
    {0},
};

const Field workunit_fields[] = {
    {"name", FIELD_TEXT, offsetof(Workunit, name)},
    {"command_line", FIELD_TEXT, offsetof(Workunit, command_line)},
    {"rsc_fpops_est", FIELD_REAL, offsetof(Workunit, fpops_est)},
    {"rsc_fpops_bound", FIELD_REAL, offsetof(Workunit, fpops_bound)},
    {"rsc_memory_bound", FIELD_REAL, offsetof(Workunit, memory_bound)},
    {"rsc_disk_bound", FIELD_REAL, offsetof(Workunit, disk_bound)},
    {0},
};

const Field result_fields[] = {
    {"name", FIELD_TEXT, offsetof(Task, name)},
    {"state", FIELD_INTEGER, offsetof(Task, state)},
    {"report_deadline", FIELD_REAL, offsetof(Task, report_deadline)},
    {0},
};

const Field file_fields[] = {
    {"name", FIELD_TEXT, offsetof(TaskFile, name)},
    {"nbytes", FIELD_REAL, offsetof(TaskFile, nbytes)},
    {"max_nbytes", FIELD_REAL, offsetof(TaskFile, max_nbytes)},
    {"md5_cksum", FIELD_TEXT, offsetof(TaskFile, md5)},
    {"outside_link", FIELD_RAW, offsetof(TaskFile, outside_link)},
    {"unlisted", FIELD_FLAG, offsetof(TaskFile, is_unlisted)},
    {"only_for_resume", FIELD_FLAG, offsetof(TaskFile, is_state)},
    {"uploaded", FIELD_FLAG, offsetof(TaskFile, uploaded)},
    {"sticky", FIELD_FLAG, offsetof(TaskFile, sticky)},
    {"executable", FIELD_FLAG, offsetof(TaskFile, executable)},
    {"gzip_when_done", FIELD_FLAG, offsetof(TaskFile, gzip_when_done)},
    {"download_gzipped", FIELD_FLAG, offsetof(TaskFile, download_gzipped)},
    {0},
};

const Field file_ref_fields[] = {
    {"file_name", FIELD_TEXT, offsetof(TaskFile, name)},
    {"open_name", FIELD_TEXT, offsetof(TaskFile, open_name)},
    {"main_program", FIELD_FLAG, offsetof(TaskFile, main_program)},
    {"copy_file", FIELD_FLAG, offsetof(TaskFile, copy_file)},
    {"optional", FIELD_FLAG, offsetof(TaskFile, optional)},
    {0},
};

const Field checkpoint_fields[] = {
    {"checkpoint_cpu_time", FIELD_REAL, offsetof(Checkpoint, cpu_time)},
    {"checkpoint_elapsed_time", FIELD_REAL, offsetof(Checkpoint, elapsed_time)},
    {0},
};
