/* These are the types of the tables that are written for one launch. */
#pragma once

#include "reproducer/value_rule.h"
#include "snapshot/fixed_text/system_headers.h"

struct CUfunc_st;

typedef struct {
    const char *device;               /* This is a number or part of a name, or NULL for any. */
    unsigned long unchecked_launches; /* They come first, and have the same inputs as the others. */
    unsigned long checked_launches;
    unsigned long seconds; /* A call that takes longer counts as a hang. */
    size_t guard_bytes;    /* Each buffer lies between two zones of this size. */
    unsigned char guard_fill;
    unsigned char background; /* A page that no file has holds this byte. */
    bool has_expected;        /* Otherwise the launch only has to get through. */
    const char *warning;
    const char *steady_device; /* The launch always gave the same bytes there, so it must again. */
    bool lists, is_exact, is_apart, uses_ptx;
} Settings;

typedef struct {
    const char *image, *ptx; /* These are files. */
    struct CUmod_st *loaded;
} Module;

typedef struct {
    const char *kernel; /* It is in the first module. */
    unsigned grid[3], block[3], cluster[3], shared_bytes;
    bool is_cooperative;
    void (*bind_textures)(void);
    void (*start)(struct CUfunc_st *function, void **parameters, void **extra);
} Launch;

typedef struct {
    size_t offset, size;
    const void *value;
} Parameter;

#define VALUE(Type, ...)                                                                           \
    sizeof((Type[]){__VA_ARGS__}), (Type[])                                                        \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

typedef struct {
    enum { CONTEXT_LIMIT = 1, CONTEXT_CACHE_CONFIG, KERNEL_ATTRIBUTE, KERNEL_CACHE_CONFIG } kind;
    int index;
    size_t value;
} DriverSetting;

/* It is either a texture reference of the first module, or else a texture object. */
typedef struct {
    const char *name;
    unsigned long long handle;
    unsigned long long address;
    size_t size, width, height, pitch;
    int format, filter_mode, address_modes[2];
    unsigned channels, flags;
} Texture;

/* A data file holds some pages of a buffer: a count, that many ranges, and then their bytes. */
enum { PAGE_BYTES = 4096 };

typedef struct {
    uint64_t offset, size;
} Range;

typedef struct {
    const char *path;
    uint64_t count, size;
    const Range *ranges;
    const unsigned char *bytes;
} Pages;

typedef struct {
    const char *name;
    unsigned long long
        address; /* The app had it here, and all pointers in the files are the app's. */
    size_t size;
    const Module *module; /* This and `symbol` are set for a variable. */
    const char *symbol;
    Pages input;    /* These are the pages that are in use before the launch. */
    Pages expected; /* The launch should change these. All others must stay as they are. */
    ValueRule rule;
    bool is_not_compared;
    unsigned long long place; /* This program has it here. */
} DeviceBuffer;

/* Each table ends with an empty row. */
extern Settings settings;
extern const Launch launch;
extern const Parameter parameters[];
extern Module modules[];
extern const DriverSetting driver_settings[];
extern const Texture textures[];
extern DeviceBuffer buffers[];

void start_plainly(struct CUfunc_st *function, void **values, void **extra);
void start_in_clusters(struct CUfunc_st *function, void **values, void **extra);
void bind_textures(void);
