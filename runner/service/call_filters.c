#include "service/call_filters.h"

#include "base/call_filter.h"
#include "service/call_lists.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

#define REFUSE SCMP_ACT_ERRNO(EPERM)
#define HAS_BITS(argument, bits) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, bits, bits)

/* A filter must also know the calls of 32-bit programs, or it would kill them. */
static scmp_filter_ctx new_filter(uint32_t usual_action)
{
    scmp_filter_ctx filter = seccomp_init(usual_action);
    if (!filter)
        out_of_memory();
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        seccomp_arch_add(filter, SCMP_ARCH_X86);
    if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
        seccomp_arch_add(filter, SCMP_ARCH_ARM);
    return filter;
}

/* systemd leaves other architectures alone in these matters. */
static scmp_filter_ctx new_native_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter)
        out_of_memory();
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    return filter;
}

/* `failures` counts the rules that libseccomp refused. */
static bool finish_filter(Arena *arena, scmp_filter_ctx filter, int failures, CallFilters *filters)
{
    struct sock_fprog program;
    bool exported = !failures && call_filter_export(arena, filter, &program);
    seccomp_release(filter);
    if (exported)
        *LIST_ADD(arena, filters) = program;
    return exported;
}

static int refuse_if(scmp_filter_ctx filter, uint32_t action, int call, struct scmp_arg_cmp test)
{
    return seccomp_rule_add_array(filter, action, call, 1, &test) != 0;
}

static bool deny_writable_code(Arena *arena, CallFilters *filters)
{
    scmp_filter_ctx filter = new_filter(SCMP_ACT_ALLOW);
    int failures = refuse_if(filter, REFUSE, SCMP_SYS(mmap), HAS_BITS(2, PROT_WRITE | PROT_EXEC)) +
                   refuse_if(filter, REFUSE, SCMP_SYS(mmap2), HAS_BITS(2, PROT_WRITE | PROT_EXEC)) +
                   refuse_if(filter, REFUSE, SCMP_SYS(mprotect), HAS_BITS(2, PROT_EXEC)) +
                   refuse_if(filter, REFUSE, SCMP_SYS(pkey_mprotect), HAS_BITS(2, PROT_EXEC)) +
                   refuse_if(filter, REFUSE, SCMP_SYS(shmat), HAS_BITS(2, SHM_EXEC));
    return finish_filter(arena, filter, failures, filters);
}

static bool deny_realtime(Arena *arena, CallFilters *filters)
{
    static const unsigned policies[] = {SCHED_FIFO, SCHED_RR, SCHED_DEADLINE};
    scmp_filter_ctx filter = new_filter(SCMP_ACT_ALLOW);
    int failures = 0;
    FOR_EACH_ROW (policy, policies)
        failures += refuse_if(filter, REFUSE, SCMP_SYS(sched_setscheduler),
                              SCMP_A1(SCMP_CMP_MASKED_EQ, 0xff, *policy));
    return finish_filter(arena, filter, failures, filters);
}

/* A filter cannot read the flags of clone3. ENOSYS makes the C library fall back on clone. */
static bool deny_namespaces(Arena *arena, CallFilters *filters)
{
    static const unsigned flags[] = {CLONE_NEWCGROUP, CLONE_NEWIPC,  CLONE_NEWNET, CLONE_NEWNS,
                                     CLONE_NEWPID,    CLONE_NEWUSER, CLONE_NEWUTS};
    scmp_filter_ctx filter = new_filter(SCMP_ACT_ALLOW);
    int failures = (seccomp_rule_add(filter, REFUSE, SCMP_SYS(setns), 0) != 0) +
                   (seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) != 0);
    FOR_EACH_ROW (flag, flags)
        failures += refuse_if(filter, REFUSE, SCMP_SYS(unshare), HAS_BITS(0, *flag)) +
                    refuse_if(filter, REFUSE, SCMP_SYS(clone), HAS_BITS(0, *flag));
    return finish_filter(arena, filter, failures, filters);
}

static bool deny_address_families(Arena *arena, const Service *service, CallFilters *filters)
{
    uint64_t denied = denied_address_families(arena, service);
    scmp_filter_ctx filter = new_native_filter();
    int failures = 0;
    for (unsigned family = 0; family < 64; family++)
        if (denied >> family & 1)
            failures += refuse_if(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket),
                                  SCMP_A0(SCMP_CMP_EQ, family, 0));
    return finish_filter(arena, filter, failures, filters);
}

static uint32_t denial(long error_number)
{
    return error_number ? SCMP_ACT_ERRNO((unsigned)error_number) : SCMP_ACT_KILL_PROCESS;
}

/* Under a list of allowed calls, one that is too new for systemd to know fails with ENOSYS. */
static bool filter_system_calls(Arena *arena, const Service *service, CallFilters *filters)
{
    CallList list;
    if (!listed_system_calls(arena, service, &list))
        return true;
    uint32_t usual = list.allows_only_listed ? SCMP_ACT_ERRNO(ENOSYS) : SCMP_ACT_ALLOW;
    scmp_filter_ctx filter = new_filter(usual);
    int failures = 0;
    FOR_EACH (call, list.calls) {
        long number =
            call->error_number >= 0 ? call->error_number : service->system_call_error.value;
        uint32_t action = call->is_allowed ? SCMP_ACT_ALLOW : denial(number);
        int known = seccomp_syscall_resolve_name(call->name);
        if (action != usual && known != __NR_SCMP_ERROR)
            failures += seccomp_rule_add(filter, action, known, 0) != 0 && known >= 0;
    }
    return finish_filter(arena, filter, failures, filters);
}

bool compile_call_filters(Arena *arena, const Service *service, CallFilters *filters, Error *error)
{
    return ((!service->deny_write_execute.value || deny_writable_code(arena, filters)) &&
            (!service->restrict_realtime.value || deny_realtime(arena, filters)) &&
            (!service->restrict_namespaces.value || deny_namespaces(arena, filters)) &&
            (!service->address_families.count || deny_address_families(arena, service, filters)) &&
            (!service->system_calls.count || filter_system_calls(arena, service, filters))) ||
           FAIL(error, CAUSE_CANNOT_START, "libseccomp cannot make the filters that %s asks for",
                service->unit.name);
}
