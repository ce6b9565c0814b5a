/* Compares our GPUs with those that the client found when it last started.
 *
 * coproc_info.xml lists all that it found, once for each API. client_state.xml has one entry for
 * each vendor, which counts only the GPUs that the client uses. */
#include "base/path.h"
#include "doctor/client.h"
#include "inspect/gpu_vendors.h"
#include "task/data_directory.h"

#include <string.h>
#include <unistd.h>

#define CHECK_NAME "GPUs that it saw"

/* These are the GPUs of one vendor. */
typedef struct {
    Words by_own_api, by_opencl; /* The names are from coproc_info.xml. */
    const char *used_name;       /* It is NULL if client_state.xml has none. */
    long used_count;
} SeenGpus;

typedef struct {
    Arena *arena;
    const Inventory *inventory;
    const XmlNode *found; /* This is the root of coproc_info.xml, or NULL. */
    const XmlNode *used;
    const char *remedy;
} Comparing;

static const char *type_of_element(Arena *arena, const XmlNode *node)
{
    static const struct {
        const char *elements, *type;
    } vendors[] = {{"coproc_cuda|nvidia_opencl", GPU_TYPE_NVIDIA},
                   {"coproc_ati|ati_opencl", GPU_TYPE_AMD},
                   {"coproc_intel_gpu|intel_gpu_opencl", "intel_gpu"}};
    FOR_EACH_ROW (vendor, vendors)
        if (matches_any(vendor->elements, node->name))
            return vendor->type;
    const XmlNode *opencl = xml_is(node, "other_opencl") ? node : xml_child(node, "coproc_opencl");
    return opencl ? gpu_type_of_opencl_vendor(xml_text(arena, opencl, "vendor")) : NULL;
}

static const char *name_of_element(Arena *arena, const XmlNode *node)
{
    return xml_text(arena, xml_child(node, "name") ? node : xml_child(node, "coproc_opencl"),
                    "name");
}

static SeenGpus seen_of_type(const Comparing *comparing, const char *type)
{
    Arena *arena = comparing->arena;
    SeenGpus seen = {0};
    FOR_EACH_CHILD (node, comparing->found)
        if (text_equal(type_of_element(arena, node), type))
            words_add(arena, ends_with(node->name, "_opencl") ? &seen.by_opencl : &seen.by_own_api,
                      name_of_element(arena, node));
    FOR_EACH_CHILD (node, comparing->used) {
        if (!text_equal(type_of_element(arena, node), type))
            continue;
        seen.used_name = name_of_element(arena, node);
        if (!parse_integer(xml_text(arena, node, "count"), &seen.used_count))
            seen.used_count = 0;
    }
    return seen;
}

static size_t count_named(Words names, const char *name)
{
    size_t count = 0;
    FOR_EACH (other, names)
        count += strcasecmp(*other, name) == 0;
    return count;
}

/* Without its address, a GPU that two drivers offer is in the inventory twice. `name` may be NULL.
 */
static size_t count_ours(const Inventory *inventory, const char *type, const char *name)
{
    size_t count = 0;
    FOR_EACH (gpu, inventory->gpus)
        count += *gpu->pci && gpu->boinc_number >= 0 && text_equal(gpu->type, type) &&
                 (!name || text_equal(gpu->name, name));
    return count ? count : 1;
}

static HostCheck missed(const Comparing *comparing, const char *name, const char *value,
                        const char *what)
{
    return (HostCheck){name, value,
                       text_format(comparing->arena, "when it last started, the client %s", what),
                       comparing->remedy};
}

/* Only CUDA's names are certain to be the same for the client as for us. */
static HostCheck check_against_found(const Comparing *comparing, const Gpu *gpu, const char *name,
                                     const SeenGpus *seen)
{
    Arena *arena = comparing->arena;
    Words all =
        seen->by_own_api.count >= seen->by_opencl.count ? seen->by_own_api : seen->by_opencl;
    size_t ours = count_ours(comparing->inventory, gpu->type, NULL);
    const char *names = words_join(arena, all, ", ");
    if (count_named(all, gpu->name) < count_ours(comparing->inventory, gpu->type, gpu->name)) {
        if (all.count < ours)
            return missed(comparing, name, "perhaps not seen",
                          text_format(arena, "saw only %zu of your %zu GPUs of this vendor: %s",
                                      all.count, ours, names));
        if (gpu->cuda_number >= 0 && seen->by_own_api.count == all.count)
            return missed(comparing, name, "not seen", text_format(arena, "saw %s instead", names));
        return unknown_check(
            arena, name,
            text_format(arena, "the client saw %s, which may be another name for it", names));
    }
    if (gpu->cuda_number >= 0 && !seen->by_own_api.count)
        return missed(comparing, name, "seen without CUDA", "could not use CUDA, which you can");
    if (gpu->opencl_index >= 0 && !seen->by_opencl.count)
        return missed(comparing, name, "seen without OpenCL",
                      "could not use OpenCL on this GPU, which you can");
    return (HostCheck){.name = name,
                       .value = seen->used_name ? "seen by the client"
                                                : "seen by the client, but not in use"};
}

static HostCheck check_gpu(const Comparing *comparing, const Gpu *gpu)
{
    Arena *arena = comparing->arena;
    const char *name =
        *gpu->name ? gpu->name
                   : text_format(arena, "%s at %s", *gpu->type ? gpu->type : "GPU", gpu->pci);
    SeenGpus seen = seen_of_type(comparing, gpu->type);
    bool was_found = seen.by_own_api.count || seen.by_opencl.count;
    if (gpu->boinc_number < 0)
        return unknown_check(
            arena, name,
            was_found || seen.used_name
                ? "no driver offers it to you, but the client saw one of its vendor"
                : "no driver offers it to you, and the client saw none of its vendor");
    if (was_found)
        return check_against_found(comparing, gpu, name, &seen);
    if (!seen.used_name)
        return missed(comparing, name, "not seen",
                      comparing->found ? "saw no GPU of this vendor"
                                       : "saw no GPU of this vendor, or was set to ignore it");
    if (!comparing->found && strcasecmp(seen.used_name, gpu->name) == 0 &&
        seen.used_count >= (long)count_ours(comparing->inventory, gpu->type, gpu->name))
        return (HostCheck){.name = name, .value = "seen by the client"};
    return unknown_check(
        arena, name,
        text_format(arena, "the client uses %ld of %s, and coproc_info.xml does not confirm it",
                    seen.used_count, seen.used_name));
}

static void add_others_of_client(const Comparing *comparing, HostChecks *checks)
{
    Arena *arena = comparing->arena;
    FOR_EACH_CHILD (node, comparing->used) {
        const char *type = type_of_element(arena, node);
        bool is_ours = !type;
        FOR_EACH (gpu, comparing->inventory->gpus)
            is_ours |= text_equal(gpu->type, type);
        if (!is_ours)
            *LIST_ADD(arena, checks) = (HostCheck){.name = name_of_element(arena, node),
                                                   .value = "seen by the client, but not by you"};
    }
}

static bool has_gpus_turned_off(Arena *arena, const char *directory)
{
    const XmlNode *config =
        xml_read(arena, path_join(arena, directory, "cc_config.xml"), IGNORED_ERROR);
    const XmlNode *options = xml_child(config, "options");
    return xml_child(options, "no_gpus") && !text_equal(xml_text(arena, options, "no_gpus"), "0");
}

static bool is_this_host(const char *name)
{
    char ours[256] = "";
    gethostname(ours, sizeof ours - 1);
    size_t length = strcspn(ours, ".");
    return !*name || (strcspn(name, ".") == length && strncasecmp(name, ours, length) == 0);
}

/* The reader of state files keeps this block as text. */
static const XmlNode *host_of(Arena *arena, const XmlNode *state)
{
    const XmlNode *block = xml_child(state, "host_info");
    if (!block)
        return NULL;
    const char *text = text_format(arena, "<host>%s</host>", block->text);
    return xml_parse_part(arena, block->path, block->line - 1, text, strlen(text), IGNORED_ERROR);
}

void check_client_gpus(Arena *arena, const Inventory *inventory, const char *data_directory,
                       const char *restart, HostChecks *checks)
{
    Error error;
    const XmlNode *state = is_file(data_directory)
                               ? read_client_file(arena, data_directory, &error)
                               : read_state_file(arena, data_directory, &(Words){0}, &error);
    const XmlNode *host = host_of(arena, state);
    const char *name = xml_text(arena, host, "domain_name");
    if (!host || !is_this_host(name)) {
        *LIST_ADD(arena, checks) = unknown_check(
            arena, CHECK_NAME,
            !state ? error.text
            : host ? text_format(arena, "%s is from a host named %s", data_directory, name)
                   : "the state file does not describe the host");
        return;
    }
    if (inventory->gpus.count && has_gpus_turned_off(arena, data_directory)) {
        *LIST_ADD(arena, checks) = (HostCheck){
            CHECK_NAME, "none", "<no_gpus> in cc_config.xml tells the client not to look for any",
            text_format(arena, "take it out, then %s", restart)};
        return;
    }
    Comparing comparing = {
        arena, inventory,
        xml_read_root(arena, path_join(arena, data_directory, "coproc_info.xml"), "coprocs",
                      IGNORED_ERROR),
        xml_child(host, "coprocs"),
        text_format(arena, "mend any problem above, then %s; it looks for GPUs only as it starts",
                    restart)};
    FOR_EACH (gpu, inventory->gpus)
        *LIST_ADD(arena, checks) = check_gpu(&comparing, gpu);
    add_others_of_client(&comparing, checks);
}
