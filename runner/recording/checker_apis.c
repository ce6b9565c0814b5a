/* An app may use both APIs, as when it lists its devices with one and works with the other. A
 * player has only one, so the entries of the other are hidden from it. */
#include "recording/checked.h"

const char *const recorded_api_names[RECORDED_API_COUNT] = {
    [RECORDED_OPENCL] = "OpenCL", [RECORDED_CUDA] = "CUDA"};

static RecordedApi api_of_process(const Entry *entry)
{
    return text_equal(entry->text, recorded_api_names[RECORDED_CUDA]) ? RECORDED_CUDA
                                                                      : RECORDED_OPENCL;
}

/* NVIDIA's OpenCL platform has the same name as CUDA, but no compute capability. */
static RecordedApi api_of_context(const Checker *checker, const Entry *entry)
{
    bool is_only_cuda = checker->has_met[RECORDED_CUDA] && !checker->has_met[RECORDED_OPENCL];
    return entry->fields.index || is_only_cuda ? RECORDED_CUDA : RECORDED_OPENCL;
}

/* Gives the object that an entry acts in or on, or 0. */
static ObjectId home_of(const EntryFields *fields)
{
    return entry_rules[fields->type].parent || fields->type == ENTRY_WAIT ? fields->parent
                                                                          : fields->object;
}

static RecordedApi api_of_object(const Checker *checker, ObjectId id)
{
    if (!id || !checker_has_met_both_apis(checker))
        return checker->api;
    return set_has(checker->cuda_objects, id) ? RECORDED_CUDA : RECORDED_OPENCL;
}

static bool names_only_objects_of(const Checker *checker, const Entry *entry, RecordedApi api)
{
    const EntryFields *fields = &entry->fields;
    const ObjectId ids[] = {fields->object, fields->parent, fields->other};
    FOR_EACH_ROW (id, ids) {
        const Object *object = table_find(checker->objects, *id);
        if (object && object->api != api)
            return false;
    }
    for (size_t i = 0; entry_rules[fields->type].listed && i < entry->list_count; i++)
        if (set_has(checker->cuda_objects, entry->list[i]))
            return false;
    return true;
}

bool checker_has_met_both_apis(const Checker *checker)
{
    return checker->has_met[RECORDED_OPENCL] && checker->has_met[RECORDED_CUDA];
}

bool find_api(Checker *checker, const Entry *entry, RecordedApi *api)
{
    const EntryFields *fields = &entry->fields;
    if (fields->type == ENTRY_PROCESS)
        *api = api_of_process(entry);
    else if (fields->type == ENTRY_CONTEXT)
        *api = api_of_context(checker, entry);
    else
        *api = api_of_object(checker, home_of(fields));
    checker->has_met[*api] |= fields->type == ENTRY_PROCESS || fields->type == ENTRY_CONTEXT;
    unsigned only = entry_rules[fields->type].only;
    return (!only || only == 1U << *api) &&
           (!checker_has_met_both_apis(checker) || names_only_objects_of(checker, entry, *api));
}

bool admit_api(Checker *checker, const Entry *entry, RecordedApi api)
{
    EntryType type = entry->fields.type;
    if (checker->has_worked) {
        bool is_second = is_command(type) && api != checker->api;
        checker->both_work |= is_second;
        return !is_second;
    }
    checker->has_worked = is_command(type);
    if (is_command(type) || entry_rules[type].makes || !checker->has_object)
        checker->api = api;
    checker->has_object |= entry_rules[type].makes != NOTHING;
    return true;
}

RecordedApi checker_api(const Checker *checker)
{
    return checker->api;
}

bool checker_is_foreign(const Checker *checker, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (!checker_has_met_both_apis(checker))
        return false;
    if (fields->type == ENTRY_PROCESS)
        return api_of_process(entry) != checker->api;
    /* OpenCL's errors are negative, and CUDA's positive. */
    if (fields->type == ENTRY_FAILED)
        return (fields->status > 0) != (checker->api == RECORDED_CUDA);
    return api_of_object(checker, home_of(fields)) != checker->api;
}
