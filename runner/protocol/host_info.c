#include "protocol/boinc.h"

#include "base/file.h"

#include <string.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

/* The speeds are what the client assumes before it has run its benchmarks. */
static const char undescribed_host[] = "\n    <ip_addr>127.0.0.1</ip_addr>"
                                       "\n    <host_cpid></host_cpid>"
                                       "\n    <p_fpops>1000000000.000000</p_fpops>"
                                       "\n    <p_iops>1000000000.000000</p_iops>"
                                       "\n    <p_membw>1000000000.000000</p_membw>"
                                       "\n    <coprocs>"
                                       "\n    </coprocs>\n";

static const char *with_element(Arena *arena, const char *text, const char *tag, const char *value)
{
    const char *open = text_format(arena, "<%s>", tag), *close = text_format(arena, "</%s>", tag);
    const char *element = text_format(arena, "%s%s%s", open, value, close);
    const char *old = text_between(arena, text, open, close);
    return old ? text_replace(arena, text, text_format(arena, "%s%s%s", open, old, close), element)
               : text_format(arena, "%s    %s\n", text, element);
}

const char *host_info_with(Arena *arena, const char *text, Words facts)
{
    FOR_EACH (fact, facts) {
        size_t length = strcspn(*fact, "=");
        text = with_element(arena, text, text_slice(arena, *fact, length), *fact + length + 1);
    }
    return text;
}

static const char *cpu_field(Arena *arena, const char *cpuinfo, const char *name)
{
    const char *line = text_between(arena, cpuinfo, text_format(arena, "\n%s\t", name), "\n");
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? text_trim(arena, colon + 1) : "";
}

static const char *bytes(Arena *arena, unsigned long count, unsigned long unit)
{
    return text_format(arena, "%f", (double)count * (double)unit);
}

const char *host_info_text(Arena *arena, const Client *client, const char *slot_directory)
{
    struct utsname system = {0};
    uname(&system);
    const char *text = *client->host_info ? client->host_info : undescribed_host;
    if (text_equal(text_between(arena, text, "<domain_name>", "<"), system.nodename) &&
        strstr(text, "<os_name>Linux"))
        return text;

    const char *cpuinfo = file_head(arena, "/proc/cpuinfo", 4096);
    struct sysinfo memory = {0};
    struct statvfs disk = {0};
    struct tm local = {0};
    sysinfo(&memory);
    statvfs(slot_directory, &disk);
    localtime_r(&(time_t){time(NULL)}, &local);
    const struct {
        const char *tag, *value;
    } facts[] = {
        {"timezone", text_format(arena, "%ld", local.tm_gmtoff)},
        {"domain_name", system.nodename},
        {"p_ncpus", text_format(arena, "%d", get_nprocs())},
        {"p_vendor", cpu_field(arena, cpuinfo, "vendor_id")},
        {"p_model", cpu_field(arena, cpuinfo, "model name")},
        {"p_features",
         cpu_field(arena, cpuinfo, strstr(cpuinfo, "\nflags") ? "flags" : "Features")},
        {"m_nbytes", bytes(arena, memory.totalram, memory.mem_unit)},
        {"m_swap", bytes(arena, memory.totalswap, memory.mem_unit)},
        {"d_total", bytes(arena, disk.f_blocks, disk.f_frsize)},
        {"d_free", bytes(arena, disk.f_bavail, disk.f_frsize)},
        {"os_name", system.sysname},
        {"os_version", system.release},
    };
    FOR_EACH_ROW (fact, facts)
        text = with_element(arena, text, fact->tag, fact->value);
    return text;
}
