#include "report/doctor_report.h"

#include "base/json.h"
#include "report/driver_report.h"
#include "report/page.h"

static json_t *host_checks_json(HostChecks checks)
{
    json_t *array = json_array();
    FOR_EACH (check, checks)
        json_append(array, "{s:o s:o s:o s:o}", "name", json_text(check->name), "value",
                    json_text(check->value), "problem", json_text(check->problem), "remedy",
                    json_text(check->remedy));
    return array;
}

const char *host_report_json(Arena *arena, const HostReport *host)
{
    json_t *tools = json_array();
    FOR_EACH (tool, host->tools)
        json_append(tools, "{s:s s:o s:o}", "name", tool->name, "path", json_text(tool->path),
                    "version", json_text(tool->version));
    AUTO_JSON json_t *object = json_pack("{s:i}", "format", 1);
    json_object_update_new(object, inventory_json(&host->inventory));
    json_object_update_new(object,
                           json_pack("{s:o s:o s:o s:o}", "tools", tools, "data_directories",
                                     host_checks_json(host->data_directories), "settings",
                                     host_checks_json(host->settings), "parts",
                                     host_checks_json(host->parts)));
    json_object_set_new(object, "client", host_checks_json(host->client));
    return json_render(arena, object);
}

static void write_gpus(Page *page, const Inventory *inventory)
{
    Arena *arena = page->arena;
    page_line(page, "GPUs:%s", inventory->gpus.count ? "" : " none found");
    FOR_EACH (gpu, inventory->gpus) {
        Words numbers = {0};
        if (gpu->boinc_number >= 0)
            words_format(arena, &numbers, "BOINC %s %ld", gpu->type, gpu->boinc_number);
        if (gpu->cuda_number >= 0)
            words_format(arena, &numbers, "CUDA %ld", gpu->cuda_number);
        if (gpu->opencl_index >= 0)
            words_format(arena, &numbers, "OpenCL %ld on %s", gpu->opencl_index,
                         gpu->opencl_platform);
        if (gpu->nvml_index >= 0)
            words_format(arena, &numbers, "nvidia-smi %ld", gpu->nvml_index);
        page_line(page, "  %s at %s: %s", *gpu->name ? gpu->name : gpu->type,
                  *gpu->pci ? gpu->pci : "an unknown address", words_join(arena, numbers, ", "));
        if (gpu->opencl_index < 0)
            page_line(
                page,
                "    OpenCL does not list it. Install its driver's file in /etc/OpenCL/vendors.");
    }
    FOR_EACH (name, inventory->opencl_processors)
        page_line(page, "  For --cpu-as-gpu: %s", *name);
    if (!inventory->opencl_processors.count)
        page_line(page, "  For --cpu-as-gpu, install pocl-opencl-icd.");
}

static void write_driver(Page *page, const Driver *driver)
{
    Arena *arena = page->arena;
    const char *file = driver->icd ? driver->icd : driver->path ? driver->path : driver->library;
    page_line(page, "  %-7s %s (%s)", driver->api, driver_name(driver), file);
    if (driver->problem) {
        page_line(page, "    Problem: it %s.", driver->problem);
        page_line(page, "    Remedy: %s", driver->remedy);
        return;
    }
    Words lines = {0};
    FOR_EACH (platform, driver->platforms) {
        FOR_EACH (device, platform->devices)
            words_add_once(arena, &lines,
                           text_format(arena, "%s: %s", short_version(arena, platform),
                                       device_text(arena, device)));
    }
    FOR_EACH (line, lines)
        page_line(page, "    %s", *line);
    const char *hint = driver_device_hint(driver);
    if (driver->state == DRIVER_UNKNOWN)
        page_line(page, "    It could not be asked for its devices.");
    else if (!lines.count)
        page_line(page, "    It offers no device.%s%s", hint ? " " : "", hint ? hint : "");
}

static void write_drivers(Page *page, Drivers drivers)
{
    bool has_any = false;
    FOR_EACH (driver, drivers)
        has_any |= is_worth_showing(driver);
    page_line(page, "Drivers:%s", has_any ? "" : " none found");
    FOR_EACH (driver, drivers)
        if (is_worth_showing(driver))
            write_driver(page, driver);
}

static void write_host_checks(Page *page, const char *heading, HostChecks checks)
{
    page_line(page, "%s:%s", heading, checks.count ? "" : " none found");
    FOR_EACH (check, checks) {
        page_line(page, "  %-27s %s", check->name, check->value);
        if (check->problem) {
            page_line(page, "    Problem: %s.", check->problem);
            page_line(page, "    Remedy: %s", check->remedy);
        }
    }
}

const char *host_report_text(Arena *arena, const HostReport *host)
{
    Page page = {.arena = arena};
    Words absent = {0};
    write_gpus(&page, &host->inventory);
    write_drivers(&page, host->inventory.drivers);
    page_line(&page, "Tools:");
    FOR_EACH (tool, host->tools) {
        if (tool->path)
            page_line(&page, "  %-18s %-16s %s", tool->name, tool->version ? tool->version : "?",
                      tool->path);
        else
            words_add(arena, &absent, tool->name);
    }
    if (absent.count)
        page_line(&page, "  Not found: %s", words_join(arena, absent, ", "));
    write_host_checks(&page, "Data directories", host->data_directories);
    write_host_checks(&page, "BOINC client", host->client);
    write_host_checks(&page, "Kernel settings", host->settings);
    write_host_checks(&page, "Parts", host->parts);
    return buffer_text(&page.text);
}

static json_t *app_json(Arena *arena, const Description *app, Drivers drivers)
{
    Words problems = {0};
    FOR_EACH (driver, drivers)
        if (driver->problem)
            words_add(arena, &problems, driver_problem_text(arena, driver));
    return json_pack(
        "{s:o s:s s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "path", json_text(app->path), "format",
        binary_format_word(app->facts.format), "architecture", json_text(app->facts.architecture),
        "compiler", json_text(app->compiler), "api_version", json_text(app->api_version),
        "gpu_apis", json_words(app->gpu_apis), "loader", json_text(app->facts.interpreter),
        "libraries", json_words(app->facts.needed), "missing", json_words(app->missing), "obstacle",
        json_text(app->obstacle), "packer", json_text(app->facts.packer), "driver_problems",
        json_words(problems));
}

const char *apps_json(Arena *arena, ExaminedApps apps)
{
    json_t *array = json_array();
    FOR_EACH (app, apps)
        json_array_append_new(array, app_json(arena, &app->description, app->drivers));
    AUTO_JSON json_t *object = json_pack("{s:i s:o}", "format", 1, "apps", array);
    return json_render(arena, object);
}

static void write_fact(Page *page, const char *label, const char *text, const char *otherwise)
{
    page_line(page, "  %-13s %s", label, is_empty(text) ? otherwise : text);
}

/* What is not found in a packed program is unknown, and what is found may not be all. */
static void write_list(Page *page, const char *label, Words list, bool is_packed, const char *none)
{
    const char *text = words_join(page->arena, list, ", ");
    if (is_packed && list.count)
        text = text_format(page->arena, "%s, and perhaps more", text);
    write_fact(page, label, text, is_packed ? "unknown" : none);
}

static void write_app(Page *page, const Description *app)
{
    const char *packer = app->facts.packer;
    page_line(page, "%s", app->path);
    write_fact(page, "Format:", binary_format_word(app->facts.format), "");
    write_fact(page, "Architecture:", app->facts.architecture, "none");
    if (packer)
        write_fact(page, "Packed with:",
                   text_format(page->arena, "%s, which hides the facts below", packer), "");
    write_fact(page, "Compiler:", app->compiler, "unknown");
    write_fact(page, "BOINC API:", app->api_version, packer ? "unknown" : "no sign of one");
    write_list(page, "GPU APIs:", app->gpu_apis, packer, "no sign of any");
    write_list(page, "Libraries:", app->facts.needed, packer, "none");
    if (app->missing.count)
        write_fact(page, "Missing:", words_join(page->arena, app->missing, ", "), "");
    if (app->obstacle)
        write_fact(page, "Cannot start:", app->obstacle, "");
}

const char *apps_text(Arena *arena, ExaminedApps apps)
{
    Page page = {.arena = arena};
    FOR_EACH (app, apps) {
        write_app(&page, &app->description);
        FOR_EACH (driver, app->drivers) {
            if (!driver->problem)
                continue;
            write_fact(&page, "Problem:", driver_problem_text(arena, driver), "");
            write_fact(&page, "Remedy:", driver->remedy, "");
        }
    }
    return buffer_text(&page.text);
}
