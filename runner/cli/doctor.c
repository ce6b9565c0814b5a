#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/doctor_report.h"

int doctor_command(Arena *arena, const Options *options)
{
    Error error;
    if (options->task.program || options->task.app_name) {
        ExaminedApps apps = {0};
        if (!examine_apps(arena, &options->task, &apps, &error))
            return print_failure(arena, options, &error);
        return print_result((options->json ? apps_json : apps_text)(arena, apps), 0);
    }
    HostReport host = examine_host(arena, &options->task);
    if (!check_interrupt(&error) ||
        !examine_client(arena, options->replay.service.unit, options->task.data_dir, &host, &error))
        return print_failure(arena, options, &error);
    return print_result((options->json ? host_report_json : host_report_text)(arena, &host), 0);
}
