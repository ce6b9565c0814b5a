#include "inspect/cpu_sampler.h"

#include "base/file.h"
#include "inspect/binary.h"
#include "inspect/container_files.h"
#include "inspect/perf_ring.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* The rate is not a round number, so that it does not keep step with a timer in the app. */
enum { SAMPLES_PER_SECOND = 499, RING_PAGES = 32 };

/* A child process shares its parent's list, and each of them adds its later mappings at the
 * front. */
typedef struct Mapping {
    uint64_t start, length, file_offset;
    const char *path, *file;
    bool is_packed; /* It covers all the memory into which a packed program unpacks itself. */
    const struct Mapping *older;
} Mapping;

typedef struct {
    pid_t pid;
    bool is_app;
    const Mapping *mappings;
} SampledProcess;

struct CpuSampler {
    Arena *arena;
    const char *program;
    LIST(PerfRing) rings;
    LIST(int) joined; /* These events write to the rings too. */
    ContainerFiles container;
    bool is_windows;
    LIST(SampledProcess) processes;
    void *counts; /* This is a tsearch tree of SampleCount. */
};

typedef const struct perf_event_header *Record;

typedef struct {
    struct perf_event_header header;
    uint64_t address;
    uint32_t pid, thread;
} SampleRecord;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, thread;
    uint64_t start, length, file_offset;
    char path[];
} MapRecord;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, parent;
} ForkRecord;

CpuSampler *cpu_sampler_new(Arena *arena, const char *program)
{
    CpuSampler *sampler = arena_alloc(arena, sizeof *sampler);
    *sampler =
        (CpuSampler){.arena = arena, .program = program, .is_windows = pe_image_size(program)};
    return sampler;
}

static struct perf_event_attr attributes_of(const CpuSampler *sampler)
{
    return (struct perf_event_attr){.sample_period = 1000000000 / SAMPLES_PER_SECOND,
                                    .sample_type =
                                        PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                    .inherit = 1,
                                    .mmap = 1,
                                    .mmap_data = sampler->is_windows,
                                    .task = 1,
                                    .sample_id_all = 1};
}

/* The kernel lets children inherit an event with a ring buffer only if the event is bound to one
 * processor. So each processor gets its own. */
const char *cpu_sampler_attach(CpuSampler *sampler, pid_t ancestor)
{
    for (int cpu = 0; cpu < get_nprocs_conf(); cpu++) {
        struct perf_event_attr attributes = attributes_of(sampler);
        PerfRing ring;
        if (perf_ring_open(&ring, &attributes, ancestor, cpu, RING_PAGES)) {
            *LIST_ADD(sampler->arena, &sampler->rings) = ring;
        } else if (errno != ENODEV) { /* ENODEV means that the processor is offline. */
            const char *reason = perf_refusal(sampler->arena, errno);
            cpu_sampler_detach(sampler);
            return reason;
        }
    }
    return NULL;
}

static SampledProcess *find_or_add_process(CpuSampler *sampler, uint32_t pid)
{
    for (size_t i = sampler->processes.count; i--;)
        if (sampler->processes.items[i].pid == (pid_t)pid)
            return &sampler->processes.items[i];
    SampledProcess *process = LIST_ADD(sampler->arena, &sampler->processes);
    process->pid = (pid_t)pid;
    return process;
}

void cpu_sampler_mark_app(CpuSampler *sampler, pid_t pid)
{
    cpu_sampler_drain(sampler);
    find_or_add_process(sampler, (uint32_t)pid)->is_app = true;
}

static int compare_counts(const void *a, const void *b)
{
    const SampleCount *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order
                 : (first->file_offset > second->file_offset) -
                       (first->file_offset < second->file_offset);
}

/* A packed program's code lies in anonymous memory or in a memfd, mapped over the program's own. */
static const Mapping *mapping_at(const SampledProcess *process, uint64_t address)
{
    const Mapping *newest = NULL;
    for (const Mapping *mapping = process->mappings; mapping; mapping = mapping->older) {
        if (address - mapping->start >= mapping->length)
            continue;
        if (!starts_with(mapping->path, "//") && !starts_with(mapping->path, "/memfd:"))
            return !newest || mapping->is_packed ? mapping : newest;
        newest = newest ? newest : mapping;
    }
    return newest;
}

static void on_sample(CpuSampler *sampler, const SampleRecord *sample)
{
    const SampledProcess *process = find_or_add_process(sampler, sample->pid);
    if (!process->is_app)
        return;
    const Mapping *mapping = mapping_at(process, sample->address);
    SampleCount key = {ANONYMOUS_CODE, ANONYMOUS_CODE, sample->address, 0};
    if (mapping && !starts_with(mapping->path, "//"))
        key = (SampleCount){mapping->path, mapping->file,
                            sample->address - mapping->start + mapping->file_offset, 0};
    SampleCount **found = tfind(&key, &sampler->counts, compare_counts);
    if (!found)
        found = tsearch(ARENA_COPY(sampler->arena, key), &sampler->counts, compare_counts);
    if (found)
        (*found)->count++;
}

/* Only the headers of a Windows module are sure to be mapped from its file, and they are mapped as
 * data. So their mapping is taken to cover the whole module, and offsets count from the module's
 * base. A length of 0 means that the mapping is ignored. */
static uint64_t length_of(const CpuSampler *sampler, const MapRecord *map)
{
    if (!sampler->is_windows)
        return map->length;
    if (starts_with(map->path, "//"))
        return 0;
    uint64_t image_size = pe_image_size(map->path);
    if (image_size)
        return map->file_offset ? 0 : image_size;
    return map->header.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : map->length;
}

static void widen_if_packed(Mapping *mapping)
{
    SCOPED_ARENA(scratch);
    BinaryFacts facts = binary_facts(&scratch, mapping->file);
    if (!facts.packer || facts.format != BINARY_ELF)
        return;
    uint64_t page = (uint64_t)getpagesize();
    mapping->start -= facts.code_start / page * page - facts.image_start;
    mapping->length = facts.image_end - facts.image_start;
    mapping->file_offset = facts.image_start;
    mapping->is_packed = true;
}

static void add_mapping(CpuSampler *sampler, uint32_t pid, Mapping mapping)
{
    SampledProcess *process = find_or_add_process(sampler, pid);
    mapping.path = text_copy(sampler->arena, mapping.path);
    mapping.file = container_file(sampler->arena, &sampler->container, mapping.path);
    mapping.older = process->mappings;
    widen_if_packed(&mapping);
    process->mappings = ARENA_COPY(sampler->arena, mapping);
    process->is_app |= text_equal(mapping.path, sampler->program);
}

static void on_map(CpuSampler *sampler, const MapRecord *map)
{
    uint64_t length = length_of(sampler, map);
    if (length)
        add_mapping(sampler, map->pid,
                    (Mapping){map->start, length, map->file_offset, .path = map->path});
}

static void add_present_mappings(CpuSampler *sampler, pid_t pid)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (line, text_split(&scratch, process_file(&scratch, pid, 0, "maps"), "\n")) {
        Words fields = text_split(&scratch, *line, " ");
        const char *path = strpbrk(*line, "/[");
        if (!path || fields.count < 4 || !matches_any("??x?", fields.items[1]))
            continue;
        char *dash;
        uint64_t start = strtoull(fields.items[0], &dash, 16), end = strtoull(dash + 1, NULL, 16);
        add_mapping(
            sampler, (uint32_t)pid,
            (Mapping){start, end - start, strtoull(fields.items[2], NULL, 16), .path = path});
    }
}

static const char *join_thread(CpuSampler *sampler, pid_t thread)
{
    if (!sampler->rings.count)
        return cpu_sampler_attach(sampler, thread);
    FOR_EACH (ring, sampler->rings) {
        struct perf_event_attr attributes = attributes_of(sampler);
        int event = perf_ring_add(ring, &attributes, thread);
        if (event < 0)
            return perf_refusal(sampler->arena, errno);
        *LIST_ADD(sampler->arena, &sampler->joined) = event;
    }
    return NULL;
}

const char *cpu_sampler_join(CpuSampler *sampler, Pids family)
{
    SCOPED_ARENA(scratch);
    Pids threads = {0}, joining = {0};
    cpu_sampler_drain(sampler);
    /* A thread that is started from now on inherits its events, and must not get them twice. */
    FOR_EACH (pid, family) {
        if (find_or_add_process(sampler, (uint32_t)*pid)->is_app)
            continue;
        *LIST_ADD(&scratch, &joining) = *pid;
        LIST_EXTEND(&scratch, &threads, process_threads(&scratch, *pid));
    }
    FOR_EACH (thread, threads) {
        const char *refusal = join_thread(sampler, *thread);
        if (refusal && process_is_running(*thread, 0))
            return refusal;
    }
    FOR_EACH (pid, joining) {
        if (pid == joining.items)
            sampler->container.process = *pid;
        find_or_add_process(sampler, (uint32_t)*pid)->is_app = true;
        add_present_mappings(sampler, *pid);
    }
    return NULL;
}

static void on_fork(CpuSampler *sampler, const ForkRecord *fork)
{
    SampledProcess child = *find_or_add_process(sampler, fork->parent);
    child.pid = (pid_t)fork->pid;
    *find_or_add_process(sampler, fork->pid) = child;
}

/* With these attributes the time is the last word of every kind of record. */
static int compare_times(const void *a, const void *b)
{
    Record first = *(const Record *)a, second = *(const Record *)b;
    uint64_t early = ((const uint64_t *)first)[first->size / 8 - 1];
    uint64_t late = ((const uint64_t *)second)[second->size / 8 - 1];
    return (early > late) - (early < late);
}

void cpu_sampler_drain(CpuSampler *sampler)
{
    SCOPED_ARENA(scratch);
    LIST(Record) records = {0};
    FOR_EACH (ring, sampler->rings)
        for (Record record; (record = perf_ring_next(&scratch, ring));)
            *LIST_ADD(&scratch, &records) = record;
    LIST_SORT(records, compare_times);
    FOR_EACH (record, records) {
        if ((*record)->type == PERF_RECORD_SAMPLE)
            on_sample(sampler, (const SampleRecord *)*record);
        else if ((*record)->type == PERF_RECORD_MMAP)
            on_map(sampler, (const MapRecord *)*record);
        else if ((*record)->type == PERF_RECORD_FORK)
            on_fork(sampler, (const ForkRecord *)*record);
    }
}

void cpu_sampler_detach(CpuSampler *sampler)
{
    cpu_sampler_drain(sampler);
    FOR_EACH (ring, sampler->rings)
        perf_ring_close(ring);
    FOR_EACH (event, sampler->joined)
        close_descriptor(event);
    sampler->rings.count = sampler->joined.count = 0;
}

SampleCounts cpu_sampler_finish(CpuSampler *sampler)
{
    SampleCounts counts = {0};
    while (sampler->counts) {
        const SampleCount *root = *(const SampleCount **)sampler->counts;
        *LIST_ADD(sampler->arena, &counts) = *root;
        tdelete(root, &sampler->counts, compare_counts);
    }
    LIST_SORT(counts, compare_counts);
    return counts;
}
