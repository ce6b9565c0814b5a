/* This is what the emulator and the host code of a module know of each other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In a cubin and in PTX, the module's shared object follows this, as hexadecimal digits. */
#define HOST_CODE_MARK "// Host code: "

enum { MOST_PARAMETERS = 8, MOST_TEXTURES = 4 };

/* A kernel's PTX gets an instruction for each of these. */
enum { PLAIN = 0, ATOMIC_RESULT = 1, ATOMIC_SUM = 2, FLOATS = 4, DOUBLES = 8, SHARED_MEMORY = 16 };

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_ATOMIC = 3 } Access;

typedef struct {
    unsigned x, y, z;
} Dimensions;

typedef struct {
    Dimensions index, block, block_size, grid_size;
    bool is_past_barrier, waits_at_barrier;
    void *shared;
    size_t shared_size;
    /* Gives the place where the bytes really are. After a fault it does not return. */
    void *(*access)(const volatile void *address, size_t size, Access access, unsigned line);
    void *(*address_of)(const void *variable);
    void (*delay)(uint64_t nanoseconds);
    /* It takes a texture object, or the address of a texture reference. */
    float (*fetch)(uint64_t texture, int index);
} Thread;

typedef struct {
    size_t offset, size, alignment;
} Parameter;

typedef struct {
    const char *name;
    void (*run)(Thread *thread, const void *parameters);
    unsigned traits;
    Parameter parameters[MOST_PARAMETERS + 1]; /* The list ends with a size of 0. */
} KernelCode;

typedef enum { SPACE_GLOBAL, SPACE_STATIC, SPACE_CONSTANT, SPACE_TEXTURE } Space;

typedef struct {
    const char *name;
    Space space;
    const void *initial;
    size_t size, alignment;
} VariableCode;

/* A module exports one of these, as `module_code`. */
typedef struct {
    const KernelCode *const *kernels, *const *kernels_end;
    const VariableCode *const *variables, *const *variables_end;
} ModuleCode;
