#include "report/doctor_report.h"

#include "base/json.h"
#include "report/page.h"

static json_t *number_json(long number)
{
    return number < 0 ? json_null() : json_integer(number);
}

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
    json_t *gpus = json_array(), *tools = json_array();
    FOR_EACH (gpu, host->inventory.gpus)
        json_append(gpus, "{s:o s:o s:o s:o s:o s:o s:o s:o}", "name", json_text(gpu->name), "pci",
                    json_text(gpu->pci), "type", json_text(gpu->type), "boinc",
                    number_json(gpu->boinc_number), "cuda", number_json(gpu->cuda_number), "opencl",
                    number_json(gpu->opencl_index), "opencl_platform",
                    json_text(gpu->opencl_platform), "nvml", number_json(gpu->nvml_index));
    FOR_EACH (tool, host->tools)
        json_append(tools, "{s:s s:o s:o}", "name", tool->name, "path", json_text(tool->path),
                    "version", json_text(tool->version));
    AUTO_JSON json_t *object =
        json_pack("{s:i s:o s:o s:o s:o s:o s:o}", "format", 1, "gpus", gpus, "opencl_processors",
                  json_words(host->inventory.opencl_processors), "tools", tools, "data_directories",
                  host_checks_json(host->data_directories), "settings",
                  host_checks_json(host->settings), "parts", host_checks_json(host->parts));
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
    write_host_checks(&page, "Kernel settings", host->settings);
    write_host_checks(&page, "Parts", host->parts);
    return buffer_text(&page.text);
}

const char *apps_json(Arena *arena, Descriptions apps)
{
    json_t *array = json_array();
    FOR_EACH (app, apps)
        json_append(array, "{s:o s:s s:o s:o s:o s:o s:o s:o s:o s:o}", "path",
                    json_text(app->path), "format", binary_format_word(app->facts.format),
                    "architecture", json_text(app->facts.architecture), "compiler",
                    json_text(app->compiler), "api_version", json_text(app->api_version),
                    "gpu_apis", json_words(app->gpu_apis), "loader",
                    json_text(app->facts.interpreter), "libraries", json_words(app->facts.needed),
                    "missing", json_words(app->missing), "obstacle", json_text(app->obstacle));
    AUTO_JSON json_t *object = json_pack("{s:i s:o}", "format", 1, "apps", array);
    return json_render(arena, object);
}

static void write_fact(Page *page, const char *label, const char *text, const char *otherwise)
{
    page_line(page, "  %-13s %s", label, is_empty(text) ? otherwise : text);
}

const char *apps_text(Arena *arena, Descriptions apps)
{
    Page page = {.arena = arena};
    FOR_EACH (app, apps) {
        page_line(&page, "%s", app->path);
        write_fact(&page, "Format:", binary_format_word(app->facts.format), "");
        write_fact(&page, "Architecture:", app->facts.architecture, "none");
        write_fact(&page, "Compiler:", app->compiler, "unknown");
        write_fact(&page, "BOINC API:", app->api_version, "no sign of one");
        write_fact(&page, "GPU APIs:", words_join(arena, app->gpu_apis, ", "), "no sign of any");
        write_fact(&page, "Libraries:", words_join(arena, app->facts.needed, ", "), "none");
        if (app->missing.count)
            write_fact(&page, "Missing:", words_join(arena, app->missing, ", "), "");
        if (app->obstacle)
            write_fact(&page, "Cannot start:", app->obstacle, "");
    }
    return buffer_text(&page.text);
}
