#include "bundle/variables.h"

#include "base/index.h"
#include "base/variables.h"
#include "privacy/variables.h"
#include "runtime/runtime.h"

#include <unistd.h>

#define CHOOSES_PROGRAMS "it chooses the programs that are started"
#define DEVICE_CHOICES "*_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK|DRI_PRIME"

static const char *const inherited_names[] = {
    "LD_*|GLIBC_TUNABLES|MALLOC_*|LANG|LC_ALL|LC_NUMERIC|OMP_*|GOMP_*|KMP_*",
    "OCL_ICD_*|OPENCL_*|CL_CONFIG_*|POCL_*|OCLGRIND_*",
    "RUSTICL_*|CLOVER_*|MESA_*|GALLIUM_*|LP_*|RADV_*|R600_*",
    "CUDA_*|__NV_*|__GL_*",
    "AMD_*|GPU_*|HSA_*|HIP_*|ROC_*|ROCR_*",
    "NEOReadDebugKeys|Override*|IGC_*|ZE_*",
    DEVICE_CHOICES,
};

/* These have the names of the ones above, but only say where a toolkit is installed. */
#define TOOLKIT_NAMES "CUDA_HOME|CUDA_PATH*|CUDA_ROOT|CUDA_VERSION|HIP_PATH|LD_RUN_PATH"

static const struct {
    const char *names;
    bool only_if_inherited;
    const char *reason;
} withheld[] = {
    {"PATH|SHELL|ENV|BASH_ENV|BASH_FUNC_*", false, CHOOSES_PROGRAMS},
    {"HOME|TMPDIR|XDG_*|DISPLAY|WAYLAND_DISPLAY", false, "it belongs to the reporter's account"},
    {"*_LOG|*_LOG_*|*_LOGFILE|*_OUTPUT|*_OUTPUT_*|*CACHE_DIR|*CACHE_PATH|*DUMP*", false,
     "it may say where files are written"},
    /* A scheduler sets these, to keep a job off the GPUs of other users. */
    {DEVICE_CHOICES, true, "it chooses among the GPUs of the reporter's host"},
};

const char *variable_name(Arena *arena, const char *variable)
{
    return text_slice(arena, variable, strcspn(variable, "="));
}

Words variables_not_in(Arena *arena, Words variables, Words others)
{
    SCOPED_ARENA(scratch);
    Index names = {0};
    Words kept = {0};
    FOR_EACH (other, others)
        index_add(&scratch, &names, variable_name(&scratch, *other), *other);
    FOR_EACH (variable, variables)
        if (!index_find(&names, variable_name(&scratch, *variable)))
            words_add(arena, &kept, *variable);
    return kept;
}

static bool is_worth_noting(const char *name)
{
    bool matters = runtime_reads_variable(name);
    FOR_EACH_ROW (names, inherited_names)
        matters |= matches_any(*names, name);
    return matters && !matches_any(TOOLKIT_NAMES, name) && !is_named_as_secret(name);
}

Words inherited_variables(Arena *arena)
{
    Words inherited = {0};
    FOR_EACH (variable, environment_with(arena, (Words){0}))
        if (is_variable(*variable) && is_worth_noting(variable_name(arena, *variable)))
            words_add(arena, &inherited, *variable);
    words_sort(&inherited);
    return inherited;
}

Words absent_paths_in(Arena *arena, const char *variable)
{
    Words absent = {0};
    FOR_EACH (part, text_split(arena, variable, "=:;,")) {
        /* A space may belong to a name, or separate two. */
        if (**part == '/' && access(*part, R_OK) == 0)
            continue;
        FOR_EACH (path, text_split(arena, *part, " "))
            if (**path == '/' && access(*path, R_OK) != 0)
                words_add(arena, &absent, *path);
    }
    return absent;
}

const char *reason_to_withhold(const char *variable, bool was_inherited)
{
    SCOPED_ARENA(scratch);
    const char *name = variable_name(&scratch, variable);
    FOR_EACH_ROW (row, withheld)
        if ((was_inherited || !row->only_if_inherited) && matches_any(row->names, name))
            return row->reason;
    return runtime_variable_chooses_programs(name) ? CHOOSES_PROGRAMS : NULL;
}
