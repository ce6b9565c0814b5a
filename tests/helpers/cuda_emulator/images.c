/* Finds the host code in an image that module/pack.c made, and loads it. */
#include "emulator.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#define FATBIN_MAGIC 0xba55ed50
enum { PTX = 1, CUBIN = 2 };

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[3], capability;
} FatbinEntry;

typedef struct Loaded {
    struct Loaded *next;
    const ModuleCode *code;
    size_t size;
    char digits[];
} Loaded;

static unsigned digit_value(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

/* The file stays open, since the loader would take another file of the same name for this one. */
static const ModuleCode *open_host_code(const char *digits, size_t size)
{
    char path[64];
    unsigned char *bytes = allocate(size / 2);
    for (size_t i = 0; i < size / 2; i++)
        bytes[i] =
            (unsigned char)(digit_value(digits[2 * i]) << 4 | digit_value(digits[2 * i + 1]));
    int file = memfd_create("cuda-module", MFD_CLOEXEC);
    if (file < 0 || write(file, bytes, size / 2) != (ssize_t)(size / 2))
        refuse("cannot load a module", "its host code cannot be written");
    free(bytes);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *library = dlopen(path, RTLD_NOW);
    return library ? dlsym(library, "module_code") : NULL;
}

static const ModuleCode *host_code_in(const char *bytes, size_t size)
{
    static Loaded *loaded;
    const char *digits = memmem(bytes, size, HOST_CODE_MARK, strlen(HOST_CODE_MARK));
    const char *end = digits ? memchr(digits, '\n', (size_t)(bytes + size - digits)) : NULL;
    if (!end)
        return NULL;
    digits += strlen(HOST_CODE_MARK);
    size = (size_t)(end - digits);
    for (const Loaded *known = loaded; known; known = known->next)
        if (known->size == size && !memcmp(known->digits, digits, size))
            return known->code;
    Loaded *added = allocate(sizeof *added + size);
    *added = (Loaded){loaded, open_host_code(digits, size), size};
    memcpy(added->digits, digits, size);
    loaded = added;
    return added->code;
}

static void **option_value(JitOptions options, CUjit_option name)
{
    for (unsigned i = 0; i < options.count; i++)
        if (options.names[i] == name)
            return &options.values[i];
    return NULL;
}

static CUresult compile(const char *ptx, size_t size, JitOptions options, Program *program)
{
    void **level = option_value(options, CU_JIT_OPTIMIZATION_LEVEL);
    void **log = option_value(options, CU_JIT_ERROR_LOG_BUFFER);
    void **room = option_value(options, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    REQUIRE(!level || (uintptr_t)*level <= 4, INVALID_VALUE);
    *program = (Program){host_code_in(ptx, size), true, level && !*level};
    if (!program->code && memchr(ptx, '\0', size))
        program->code = builtin_module(ptx);
    if (log && room) {
        snprintf(*log, (uintptr_t)*room, "%s",
                 program->code ? "" : "ptxas fatal   : The emulator has no host code for this PTX");
        *room = POINTER(strlen(*log));
    }
    return program->code ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

static CUresult load_cubin(const char *cubin, Program *program)
{
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    REQUIRE(header.e_machine == EM_CUDA, INVALID_IMAGE);
    REQUIRE(settings.capability / 10 == 9, NO_BINARY_FOR_GPU);
    *program = (Program){.code = host_code_in(cubin, header.e_shoff)};
    return program->code ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static CUresult load_fatbin(const char *fatbin, JitOptions options, Program *program)
{
    uint64_t total;
    memcpy(&total, fatbin + 8, sizeof total);
    const char *forces_ptx = getenv("CUDA_FORCE_PTX_JIT"), *ptx = NULL;
    size_t ptx_size = 0;
    FatbinEntry entry;
    for (uint64_t offset = 0; offset < total; offset += entry.header_size + entry.size) {
        memcpy(&entry, fatbin + 16 + offset, sizeof entry);
        REQUIRE(entry.header_size >= sizeof entry && entry.size <= total &&
                    offset + entry.header_size + entry.size <= total,
                INVALID_IMAGE);
        const char *content = fatbin + 16 + offset + entry.header_size;
        if (entry.kind == CUBIN && !(forces_ptx && *forces_ptx == '1') &&
            !load_cubin(content, program))
            return CUDA_SUCCESS;
        if (entry.kind == PTX && entry.capability <= settings.capability) {
            ptx = content;
            ptx_size = entry.size;
        }
    }
    return ptx ? compile(ptx, ptx_size, options, program) : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static bool begins_with(const void *image, uint32_t magic)
{
    return !strncmp(image, (const char *)&magic, sizeof magic);
}

CUresult load_program(const void *image, JitOptions options, Program *program)
{
    REQUIRE(image, INVALID_VALUE);
    if (begins_with(image, WRAPPER_MAGIC))
        image = ((const FatbinWrapper *)image)->fatbin;
    if (begins_with(image, FATBIN_MAGIC))
        return load_fatbin(image, options, program);
    if (!strncmp(image, ELFMAG, SELFMAG))
        return load_cubin(image, program);
    REQUIRE(strstr(image, ".version"), INVALID_IMAGE);
    return compile(image, strlen(image) + 1, options, program);
}

CUresult load_program_file(const char *path, JitOptions options, Program *program)
{
    FILE *file = fopen(path, "re");
    REQUIRE(file, FILE_NOT_FOUND);
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    char *image = allocate(size + sizeof(Elf64_Ehdr));
    fseek(file, 0, SEEK_SET);
    CUresult result = fread(image, 1, size, file) == size ? load_program(image, options, program)
                                                          : CUDA_ERROR_INVALID_IMAGE;
    fclose(file);
    free(image);
    return result;
}
