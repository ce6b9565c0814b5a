#include "doctor/client.h"

#include "base/escape.h"
#include "base/path.h"
#include "task/data_directory.h"
#include "task/folding_directory.h"

HostCheck unknown_check(Arena *arena, const char *name, const char *why)
{
    return (HostCheck){.name = name, .value = text_format(arena, "unknown: %s", why)};
}

const char *restart_text(Arena *arena, const Service *service)
{
    return service ? text_format(arena, "sudo systemctl restart %s",
                                 shell_quote(arena, service->unit.name))
                   : "restart the client";
}

static bool find_service(Arena *arena, const char *given, Service *service, Error *error)
{
    FOR_EACH (unit,
              given ? WORDS(arena, given) : WORDS(arena, "boinc-client.service", "boinc.service")) {
        if (service_read(arena, &(ServiceRequest){.unit = *unit}, service, error))
            return true;
        if (error->cause != CAUSE_MISSING_INPUT)
            break;
    }
    return false;
}

/* The working directory comes first in the usual order, but may hold a copy of another's files. */
static const char *data_directory_of(Arena *arena, const char *given, const Service *service)
{
    const char *working = service ? service->working_directory.text : NULL;
    if (given)
        return given;
    working = working ? working + starts_with(working, "-") : "";
    return starts_with(working, "/") && is_directory(working) ? working
                                                              : default_data_directory(arena);
}

bool examine_client(Arena *arena, const char *unit, const char *data_directory, HostReport *host,
                    Error *error)
{
    Service found;
    const Service *service = find_service(arena, unit, &found, error) ? &found : NULL;
    if (unit && !service)
        return false;
    HostChecks *checks = &host->client;
    if (service)
        *LIST_ADD(arena, checks) =
            (HostCheck){.name = "Service", .value = words_join(arena, service->unit.files, ", ")};
    else if (error->cause != CAUSE_MISSING_INPUT)
        *LIST_ADD(arena, checks) = unknown_check(arena, "Service", error->text);
    check_client_devices(arena, service, checks);
    const char *directory = data_directory_of(arena, data_directory, service);
    if (directory && folding_directory_at(arena, directory))
        directory = NULL;
    if (directory)
        check_client_gpus(arena, &host->inventory, directory, restart_text(arena, service), checks);
    else if (checks->count)
        *LIST_ADD(arena, checks) = unknown_check(
            arena, "GPUs that it saw", "no data directory was found; name it with --data-dir");
    return true;
}
