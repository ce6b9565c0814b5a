/* Finds the image of a module that an old runtime has loaded unseen. nvcc puts a wrapper for each
 * of its fatbins into the program's writable data, and the names that the runtime asks of the
 * module tell which of them it is. */
#include "probe/cuda_driver/record/modules.h"

#include <link.h>
#include <string.h>

enum { WRAPPER_MAGIC = 0x466243b1, PLAIN_VERSION = 1, LINKED_VERSION = 2 };
enum { FATBIN_HEADER_BYTES = 16 };
#define FATBIN_MAGIC 0xba55ed50

typedef struct {
    uint32_t magic, version;
    const void *fatbin;
    const void *const *inputs; /* A linked fatbin was made from these. The list ends with NULL. */
} Wrapper;

typedef struct {
    Module *module;
    unsigned capability;
    bool
        looks_near; /* It looks in the object that has the first name, or else in all the others. */
    const void *bytes;
    size_t size;
    bool has_several;
} Search;

typedef struct dl_phdr_info LoadedObject;
typedef LIST(Wrapper) Wrappers;

static bool object_holds(const LoadedObject *object, const void *bytes, size_t size)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        Range range = {object->dlpi_addr + segment->p_vaddr, segment->p_memsz, NULL};
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
            range_holds(&range, (uintptr_t)bytes, size))
            return true;
    }
    return false;
}

static void add_if_wrapper(const LoadedObject *object, const char *place, Wrappers *wrappers)
{
    Wrapper wrapper;
    uint32_t magic;
    memcpy(&magic, place, sizeof magic);
    if (magic != WRAPPER_MAGIC)
        return;
    memcpy(&wrapper, place, sizeof wrapper);
    if ((wrapper.version != PLAIN_VERSION && wrapper.version != LINKED_VERSION) ||
        !object_holds(object, wrapper.fatbin, FATBIN_HEADER_BYTES))
        return;
    memcpy(&magic, wrapper.fatbin, sizeof magic);
    Wrapper *added = magic == FATBIN_MAGIC ? HEAP_LIST_ADD(wrappers) : NULL;
    if (added)
        *added = wrapper;
}

static Wrappers wrappers_of(const LoadedObject *object)
{
    Wrappers wrappers = {0};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uint64_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_filesz;
        for (uint64_t at = (start + 7) / 8 * 8; at + sizeof(Wrapper) <= end; at += 8)
            add_if_wrapper(object, (Word){.number = at}.pointer, &wrappers);
    }
    return wrappers;
}

static bool is_input_of_link(const LoadedObject *object, const Wrappers *all, const void *fatbin)
{
    FOR_EACH (wrapper, *all)
        for (const void *const *input = wrapper->inputs;
             wrapper->version == LINKED_VERSION && object_holds(object, input, sizeof *input) &&
             *input;
             input++)
            if (*input == fatbin)
                return true;
    return false;
}

static bool has_variable(const CudaImage *image, const char *name)
{
    size_t count;
    const ImageVariable *variables = image_variables(image, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(variables[i].name, name) == 0)
            return true;
    return false;
}

static bool has_asked_names(const CudaImage *image, const Module *module)
{
    for (const Kernel *kernel = module->kernels; kernel; kernel = kernel->next)
        if (!image_has_kernel(image, kernel->name))
            return false;
    FOR_EACH (range, buffers) {
        const Buffer *buffer = (const Buffer *)*range;
        if (buffer->program && buffer->program->module == module &&
            !has_variable(image, buffer->name))
            return false;
    }
    return true;
}

static void try_fatbin(Search *search, const LoadedObject *object, const void *fatbin)
{
    size_t size = 0;
    const void *bytes = image_extent(fatbin, &size);
    if (!bytes || !object_holds(object, bytes, size) ||
        (search->bytes && size == search->size && memcmp(bytes, search->bytes, size) == 0))
        return;
    CudaImage *image = image_open(bytes, size, search->capability);
    if (!image)
        return;
    if (has_asked_names(image, search->module)) {
        search->has_several = search->bytes;
        search->bytes = bytes;
        search->size = size;
    }
    image_close(image);
}

static int search_object(LoadedObject *object, size_t size, void *given)
{
    (void)size;
    Search *search = given;
    if (object_holds(object, search->module->first_name, 1) != search->looks_near)
        return 0;
    Wrappers wrappers = wrappers_of(object);
    FOR_EACH (wrapper, wrappers)
        if (!search->has_several && !is_input_of_link(object, &wrappers, wrapper->fatbin))
            try_fatbin(search, object, wrapper->fatbin);
    free(wrappers.items);
    return search->has_several;
}

/* The runtime unloads the module before the object that holds its image can go. */
void find_unseen_image(Module *module, unsigned capability)
{
    Search search = {module, capability, .looks_near = true};
    dl_iterate_phdr(search_object, &search);
    search.looks_near = false;
    if (!search.bytes)
        dl_iterate_phdr(search_object, &search);
    module->has_several_images = search.has_several;
    module->bytes = search.has_several ? NULL : search.bytes;
    module->size = search.size;
}
