/* The parts of the faulty CUDA driver share this. */
#pragma once

#include "api/calls.h"
#include "api/types.h"
#include "settings_file.h"

#include <stdbool.h>

#define CALL_FIELD(needs, name, suffix, version, ...) CUresult (*name##suffix)(__VA_ARGS__);
#define STREAM_CALL_FIELDS(per_thread, needs, name, suffix, version, ...)                          \
    CUresult (*name##suffix)(__VA_ARGS__), (*name##suffix##per_thread)(__VA_ARGS__);
typedef struct {
    FOR_ALL_CALLS(CALL_FIELD, STREAM_CALL_FIELDS)
} Driver;
extern Driver real;

typedef struct {
    const char *fault, *kernel, *log;
    uint64_t seed, launch, arguments, chance, device, seconds;
} Settings;
extern Settings settings;

enum { MOST_ARGUMENTS = 64 };

typedef struct {
    CUfunction function;
    CUstream stream;
    void **pointers, **extra;
    const char *kernel;
    uint64_t number, hash;
    bool strikes;
    /* With a bad address, the launch gets `bent_pointers` in place of `pointers` and `extra`. */
    void *bent_pointers[MOST_ARGUMENTS];
    uint64_t bad_address;
} Launch;

/* faults.c */
void before_launch(Launch *launch);
CUresult after_launch(const Launch *launch, CUresult result);
bool skips_wait(const char *fault);
uint64_t seeded_hash(uint64_t value);

/* memory.c */
void note_memory(CUdeviceptr address, size_t size);
void forget_memory(CUdeviceptr address, size_t size);
bool is_device_memory(CUdeviceptr address);
void remember_memory(void);
/* Gives false if nothing has changed since `remember_memory`. */
bool flip_changed_bit(void);
