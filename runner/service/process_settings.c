#include "service/process_settings.h"

#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IO_OF_PROCESS = 1, IO_CLASS_SHIFT = 13, IO_REALTIME = 1, IO_BEST_EFFORT = 2 };
/* systemd gives these to a service that asks for no others. */
enum { USUAL_UMASK = 022, USUAL_OPEN_FILES = 1024, USUAL_IO_PRIORITY = 4 };

static bool is_realtime(long policy)
{
    return policy == SCHED_FIFO || policy == SCHED_RR;
}

void check_process_settings(const Service *service)
{
    static const char needs_root[] = "only root may raise a priority";
    if (service->nice.value < getpriority(PRIO_PROCESS, 0))
        line_not_imitated(service->nice.line, needs_root);
    if (service->io_class.value == IO_REALTIME)
        line_not_imitated(service->io_class.line, needs_root);
    if (is_realtime(service->cpu_policy.value))
        line_not_imitated(service->cpu_policy.line, needs_root);
    for (unsigned resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit ours;
        if (getrlimit(resource, &ours) == 0 &&
            service->limits[resource].value.rlim_cur > ours.rlim_max)
            line_not_imitated(service->limits[resource].line,
                              "it is above your account's hard limit, which was used instead");
    }
}

static rlim_t least(rlim_t a, rlim_t b)
{
    return a < b ? a : b;
}

static void apply_limit(unsigned resource, const LimitSetting *setting)
{
    struct rlimit ours, wanted = setting->value;
    if (!setting->line)
        wanted = (struct rlimit){USUAL_OPEN_FILES, RLIM_INFINITY};
    if ((setting->line || resource == RLIMIT_NOFILE) && getrlimit(resource, &ours) == 0)
        setrlimit(resource, &(struct rlimit){least(wanted.rlim_cur, ours.rlim_max),
                                             least(wanted.rlim_max, ours.rlim_max)});
}

void apply_process_settings(const Service *service)
{
    umask(service->umask.line ? (mode_t)service->umask.value : USUAL_UMASK);
    if (service->nice.line)
        setpriority(PRIO_PROCESS, 0, (int)service->nice.value);
    if (service->cpu_policy.line && !is_realtime(service->cpu_policy.value))
        sched_setscheduler(0, (int)service->cpu_policy.value, &(struct sched_param){0});
    long io_class = service->io_class.value ? service->io_class.value : IO_BEST_EFFORT;
    long level = service->io_priority.line ? service->io_priority.value : USUAL_IO_PRIORITY;
    if (service->io_class.value || service->io_priority.line)
        syscall(SYS_ioprio_set, IO_OF_PROCESS, 0, io_class << IO_CLASS_SHIFT | level);
    for (unsigned resource = 0; resource < RLIM_NLIMITS; resource++)
        apply_limit(resource, &service->limits[resource]);
}
