/* Records launches, with the values that differ from the kernel's last. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/modules.h"

#include <string.h>
#include <sys/param.h>

/* These only tune how a kernel is run. A launch that may overlap the one before it need not. */
enum {
    ACCESS_POLICY_WINDOW = 1,
    SYNCHRONIZATION_POLICY = 3,
    CLUSTER_SCHEDULING_POLICY = 5,
    MEM_SYNC_DOMAIN_MAP = 9,
    MEM_SYNC_DOMAIN = 10,
    SHARED_MEMORY_CARVEOUT = 14,
    NVLINK_SCHEDULING = 16,
    TUNING_ATTRIBUTES = 1 << CU_LAUNCH_ATTRIBUTE_IGNORE | 1 << ACCESS_POLICY_WINDOW |
                        1 << SYNCHRONIZATION_POLICY | 1 << CLUSTER_SCHEDULING_POLICY |
                        1 << CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION |
                        1 << CU_LAUNCH_ATTRIBUTE_PRIORITY | 1 << MEM_SYNC_DOMAIN_MAP |
                        1 << MEM_SYNC_DOMAIN | 1 << SHARED_MEMORY_CARVEOUT | 1 << NVLINK_SCHEDULING
};

bool launch_take_attribute(Launch *launch, const CUlaunchAttribute *attribute)
{
    const CUlaunchAttributeValue *value = &attribute->value;
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        launch->is_cooperative = value->cooperative;
    else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        memcpy(launch->cluster, &value->clusterDim, sizeof launch->cluster);
    else
        return (unsigned)attribute->id <= NVLINK_SCHEDULING &&
               TUNING_ATTRIBUTES >> attribute->id & 1;
    return true;
}

void launch_take_values(Launch *launch, void *const *values, void *const *extra)
{
    launch->values = values;
    for (; !values && extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            launch->packed = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
            launch->packed_size = *(const size_t *)extra[1];
        else
            break;
    }
}

/* A packed value may be cut short, and then has only so many bytes. */
static const char *value_of(const Launch *launch, const Kernel *kernel, size_t index, size_t *size)
{
    const ImageParameter *parameter = &kernel->parameters[index];
    *size = parameter->size;
    if (launch->values)
        return launch->values[index];
    size_t offset = MIN(parameter->offset, launch->packed_size);
    *size = MIN(*size, launch->packed_size - offset);
    return launch->packed ? launch->packed + offset : NULL;
}

static bool has_values(const Launch *launch, const Kernel *kernel)
{
    size_t size;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (!value_of(launch, kernel, i, &size))
            return false;
    return true;
}

char *launch_keep_values(Launch *launch)
{
    Kernel *kernel = kernel_of(launch->function);
    const Context *context =
        kernel && kernel->module->context ? kernel->module->context : calling_context();
    if (!kernel || !context || !find_parameters(kernel, launch->function, context) ||
        !has_values(launch, kernel))
        return NULL;
    char *kept = new_memory(kernel->values_size);
    for (size_t i = 0, size; kept && i < kernel->parameter_count; i++) {
        const char *value = value_of(launch, kernel, i, &size);
        memcpy(kept + kernel->parameters[i].offset, value, size);
    }
    launch->values = NULL;
    launch->packed = kept;
    launch->packed_size = kernel->values_size;
    return kept;
}

static void send_values(const Launch *launch, Kernel *kernel)
{
    for (size_t i = 0, size; i < kernel->parameter_count; i++) {
        const ImageParameter *parameter = &kernel->parameters[i];
        const char *value = value_of(launch, kernel, i, &size);
        char *last = kernel->values + parameter->offset;
        if (kernel->has_sent_values && memcmp(last, value, size) == 0)
            continue;
        memcpy(last, value, size);
        look_for_pointers(last, parameter->size);
        send_entry(&(Outgoing){.fields = {ENTRY_ARGUMENT, kernel->id, .index = (uint32_t)i,
                                          .offset = parameter->offset},
                               .data = last,
                               .data_size = parameter->size});
    }
    kernel->has_sent_values = true;
}

static void send_launch(Command *command, const Launch *launch, const Kernel *kernel)
{
    Outgoing entry = {.fields = {ENTRY_LAUNCH, kernel->id, .size = launch->shared_bytes,
                                 .flags = launch->is_cooperative ? FLAG_COOPERATIVE : 0,
                                 .range.dimensions = 3}};
    WorkRange *range = &entry.fields.range;
    for (size_t i = 0; i < 3; i++) {
        range->global[i] = (uint64_t)launch->grid[i] * launch->block[i];
        range->local[i] = launch->block[i];
        range->offset[i] = launch->cluster[i];
    }
    command_send(command, &entry);
}

static void send_with_values(Command *command, const Launch *launch, Kernel *kernel)
{
    if (!find_parameters(kernel, launch->function, command->stream->context)) {
        leave_out(command, "a kernel whose parameters are unknown");
    } else if (!has_values(launch, kernel)) {
        leave_out(command, NULL);
    } else {
        send_values(launch, kernel);
        send_launch(command, launch, kernel);
    }
}

/* A kernel may store the address of a flag, for a later one in the window to use. */
static void look_for_flags_in_values(Command *command, const Launch *launch, Kernel *kernel)
{
    if (!find_parameters(kernel, launch->function, command->stream->context) ||
        !has_values(launch, kernel)) {
        name_feature(NULL, REACHABLE_HOST_MEMORY);
        return;
    }
    for (size_t i = 0, size; i < kernel->parameter_count; i++) {
        const char *value = value_of(launch, kernel, i, &size);
        look_for_flags(value, size);
    }
}

void describe_launch(Command *command, void *subject)
{
    const Launch *launch = subject;
    Context *context = command->stream->context;
    Kernel *kernel = kernel_of(launch->function);
    Program *program = kernel ? program_of(kernel->module, context) : NULL;
    if (!program) {
        leave_out(command, NULL);
        return;
    }
    command->work.launches++;
    bool is_sent = use_program(program);
    use_all_buffers();
    if (!session.is_in_window && !sender_is_closed() && has_mapped_flags)
        look_for_flags_in_values(command, launch, kernel);
    if (!session.is_in_window && !sender_is_closed())
        count_launch_before_window();
    else if (session.is_in_window && !is_sent)
        name_unsent_program(program);
    else if (session.is_in_window && define_kernel(kernel, program))
        send_with_values(command, launch, kernel);
}

static CUresult launch_by_words(DriverCall *call, bool is_cooperative)
{
    const Word *words = call->words;
    Launch launch = {words[0].pointer,
                     {words[1].count, words[2].count, words[3].count},
                     {words[4].count, words[5].count, words[6].count},
                     .shared_bytes = words[7].count,
                     .is_cooperative = is_cooperative};
    launch_take_values(&launch, words[9].pointer, is_cooperative ? NULL : words[10].pointer);
    return run_command(&(Command){call, .launches = true}, describe_launch, &launch);
}

CUresult launch_kernel(DriverCall *call)
{
    return launch_by_words(call, false);
}

CUresult launch_cooperative(DriverCall *call)
{
    return launch_by_words(call, true);
}

CUresult launch_configured(DriverCall *call)
{
    const CUlaunchConfig *config = call->words[0].pointer;
    if (!config)
        return call_driver(call);
    Command command = {call, .work.stream = stream_meant(call, config->hStream), .launches = true};
    Launch launch = {call->words[1].pointer,
                     {config->gridDimX, config->gridDimY, config->gridDimZ},
                     {config->blockDimX, config->blockDimY, config->blockDimZ},
                     .shared_bytes = config->sharedMemBytes};
    launch_take_values(&launch, call->words[2].pointer, call->words[3].pointer);
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        if (!launch_take_attribute(&launch, &config->attrs[i]))
            leave_out(&command, "a rare attribute of a launch");
    return run_command(&command, describe_launch, &launch);
}
