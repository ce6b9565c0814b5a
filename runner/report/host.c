#include "report/host.h"

#include "base/json_bytes.h"

#define LEARNT_LATER "learnt_later"

static const struct {
    const char *key, *label;
} names[HOST_FACT_COUNT] = {
    [HOST_SYSTEM] = {"system", "System"},          [HOST_KERNEL] = {"kernel", "Kernel"},
    [HOST_C_LIBRARY] = {"c_library", "C library"}, [HOST_PROCESSOR] = {"processor", "Processor"},
    [HOST_MEMORY] = {"memory", "Memory"},          [HOST_GPUS] = {"gpus", "GPU"},
    [HOST_DRIVERS] = {"drivers", "Driver"},        [HOST_RELEASE] = {"release", "Run by"},
};

const char *host_fact_label(HostFact fact)
{
    return names[fact].label;
}

json_t *host_json(const HostFacts *host)
{
    json_t *object = json_object(), *later = json_array();
    for (HostFact fact = 0; fact < HOST_FACT_COUNT; fact++) {
        json_object_set_new(object, names[fact].key, json_words(host->facts[fact]));
        if (host->is_learnt_later[fact])
            json_array_append_new(later, json_text(names[fact].key));
    }
    json_object_set_new(object, LEARNT_LATER, later);
    return object;
}

bool host_of_json(Arena *arena, const json_t *object, HostFacts *host)
{
    Words later = words_of_json(arena, json_object_get(object, LEARNT_LATER));
    for (HostFact fact = 0; fact < HOST_FACT_COUNT; fact++) {
        host->is_learnt_later[fact] = words_contain(later, names[fact].key);
        if (!exact_words_of_json(arena, json_object_get(object, names[fact].key),
                                 &host->facts[fact]))
            return false;
    }
    return !object || json_is_object(object);
}

static Words lines_missing_from(Arena *arena, Words others, Words lines)
{
    Words missing = {0};
    FOR_EACH (line, lines)
        if (!words_contain(others, *line))
            words_add(arena, &missing, *line);
    return missing;
}

void add_difference(Arena *arena, HostDifferences *differences, HostDifference whole)
{
    HostDifference rest = {whole.key, whole.label,
                           lines_missing_from(arena, whole.here, whole.reported),
                           lines_missing_from(arena, whole.reported, whole.here)};
    if (rest.reported.count || rest.here.count)
        *LIST_ADD(arena, differences) = rest;
}

HostDifferences host_differences(Arena *arena, const HostFacts *reported, const HostFacts *here)
{
    HostDifferences differences = {0};
    for (HostFact fact = 0; fact < HOST_FACT_COUNT; fact++)
        if (reported->facts[fact].count && here->facts[fact].count)
            add_difference(arena, &differences,
                           (HostDifference){names[fact].key, names[fact].label,
                                            reported->facts[fact], here->facts[fact]});
    return differences;
}
