#include "report/driver_report.h"

#include "driver/findings.h"

static json_t *number_json(long number)
{
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *platforms_json(const Driver *driver)
{
    json_t *platforms = json_array();
    FOR_EACH (platform, driver->platforms) {
        json_t *devices = json_array();
        FOR_EACH (device, platform->devices)
            json_append(devices, "{s:o s:b s:o}", "name", json_text(device->name), "is_gpu",
                        device->is_gpu, "driver_version", json_text(device->driver_version));
        json_append(platforms, "{s:o s:o s:o}", "name", json_text(platform->name), "version",
                    json_text(platform->version), "devices", devices);
    }
    return platforms;
}

static json_t *drivers_json(Drivers drivers)
{
    json_t *array = json_array();
    FOR_EACH (driver, drivers)
        if (is_worth_showing(driver))
            json_append(array, "{s:s s:o s:o s:o s:o s:o s:o}", "api", driver->api, "name",
                        json_text(driver_name(driver)), "icd", json_text(driver->icd), "library",
                        json_text(driver->path ? driver->path : driver->library), "problem",
                        json_text(driver->problem), "remedy", json_text(driver->remedy),
                        "platforms", platforms_json(driver));
    return array;
}

bool is_worth_showing(const Driver *driver)
{
    return driver->problem || (!driver->is_loader && driver->state != DRIVER_ABSENT);
}

json_t *inventory_json(const Inventory *inventory)
{
    json_t *gpus = json_array();
    FOR_EACH (gpu, inventory->gpus)
        json_append(gpus, "{s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "name", json_text(gpu->name),
                    "pci", json_text(gpu->pci), "type", json_text(gpu->type), "boinc",
                    number_json(gpu->boinc_number), "cuda", number_json(gpu->cuda_number), "opencl",
                    number_json(gpu->opencl_index), "opencl_platform",
                    json_text(gpu->opencl_platform), "nvml", number_json(gpu->nvml_index),
                    "driver_version", json_text(gpu->driver_version));
    return json_pack("{s:o s:o s:o}", "gpus", gpus, "opencl_processors",
                     json_words(inventory->opencl_processors), "drivers",
                     drivers_json(inventory->drivers));
}

const char *device_text(Arena *arena, const DriverDevice *device)
{
    return text_format(arena, "%s%s%s", device->name, *device->driver_version ? ", driver " : "",
                       device->driver_version);
}

/* Some drivers describe their whole build in the platform's version. */
const char *short_version(Arena *arena, const DriverPlatform *platform)
{
    Words words = text_split(arena, platform->version, " ,");
    words.count = words.count < 4 ? words.count : 4;
    return words_join(arena, words, " ");
}

Words inventory_lines(Arena *arena, const Inventory *inventory)
{
    Words lines = {0};
    FOR_EACH (driver, inventory->drivers) {
        if (driver->problem)
            words_format(arena, &lines, "%s: %s %s", driver->api, driver_name(driver),
                         driver->problem);
        if (driver->problem || driver->is_loader)
            continue;
        FOR_EACH (platform, driver->platforms) {
            FOR_EACH (device, platform->devices)
                words_add_once(arena, &lines,
                               text_format(arena, "%s: %s (%s), %s", driver->api, platform->name,
                                           short_version(arena, platform),
                                           device_text(arena, device)));
        }
    }
    return lines;
}

json_t *chosen_driver_json(const Observation *observation)
{
    SCOPED_ARENA(scratch);
    const DriverFindings *findings = observation ? observation->later.drivers : NULL;
    if (!findings || !findings->choice)
        return json_null();
    Words platforms = {0}, libraries = {0}, versions = {0};
    FOR_EACH (driver, findings->drivers) {
        if (!text_equal(driver->api, API_OPENCL))
            continue;
        words_add(&scratch, &libraries, driver->path ? driver->path : driver->library);
        FOR_EACH (platform, driver->platforms) {
            words_add(&scratch, &platforms, platform->name);
            FOR_EACH (device, platform->devices)
                words_add_once(&scratch, &versions, device->driver_version);
        }
    }
    return json_pack("{s:o s:o s:o s:o}", "given", json_text(findings->choice->given), "platforms",
                     json_words(platforms), "libraries", json_words(libraries), "versions",
                     json_words(versions));
}
