/* The files of this folder are the fixed text of a CUDA reproducer. They are joined, without their
 * opening comments and their #includes, around the tables that are written for one launch. */
#pragma once

#include "reproducer/fixed_text/common.h"
#include "snapshot/fixed_text/driver.h"
#include "snapshot/fixed_text/system_headers.h"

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
    bool lists, is_exact, is_apart, uses_ptx;
} Settings;

typedef struct {
    const char *image, *ptx; /* These are files. */
    CUmodule loaded;
} Module;

typedef struct {
    const char *kernel; /* It is in the first module. */
    unsigned grid[3], block[3], cluster[3], shared_bytes;
    bool is_cooperative;
    void (*bind_textures)(void);
    void (*start)(CUfunction function, void **parameters, void **extra);
} Launch;

typedef struct {
    size_t offset, size;
    const void *value;
} Parameter;

#define VALUE(Type, ...) sizeof((Type[]){__VA_ARGS__}), (Type[]){__VA_ARGS__}

typedef struct {
    enum { CONTEXT_LIMIT = 1, CONTEXT_CACHE_CONFIG, KERNEL_ATTRIBUTE, KERNEL_CACHE_CONFIG } kind;
    int index;
    size_t value;
} DriverSetting;

/* It is either a texture reference of the first module, or else a texture object. */
typedef struct {
    const char *name;
    CUtexObject handle;
    CUdeviceptr address;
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
    CUdeviceptr address; /* The app had it here, and all pointers in the files are the app's. */
    size_t size;
    const Module *module; /* This and `symbol` are set for a variable. */
    const char *symbol;
    Pages input;    /* These are the pages that are in use before the launch. */
    Pages expected; /* The launch should change these. All others must stay as they are. */
    ValueRule rule;
    bool is_not_compared;
    CUdeviceptr place; /* This program has it here. */
} DeviceBuffer;

/* Each table ends with an empty row. */
extern Settings settings;
extern const Launch launch;
extern const Parameter parameters[];
extern Module modules[];
extern const DriverSetting driver_settings[];
extern const Texture textures[];
extern DeviceBuffer buffers[];

enum { STAGING_BYTES = 8 << 20 };
extern CUdevice device;
extern unsigned char *staging;

/* If the first fails, the launch fails. If the second does, this host cannot try it. */
#define CHECK(call) check(call, #call, FAILED)
#define REQUIRE(call) check(call, #call, COULD_NOT_TRY)

void check(CUresult result, const char *call, int verdict);
void start_again(void);
void open_device(void);
void load_kernel(void);
void make_launch(void);
void start_plainly(CUfunction function, void **values, void **extra);
void start_in_clusters(CUfunction function, void **values, void **extra);
void bind_textures(void);
CUresult reserve_addresses(void);
void place_buffers(void);
void note_places(void);
void translate_pointers(unsigned char *bytes, size_t size);
void translate_back(unsigned char *bytes, const unsigned char *expected, size_t size);
void read_pages(const DeviceBuffer *buffer, Pages *pages);
void write_input(const DeviceBuffer *buffer);
bool has_expected_values(const DeviceBuffer *buffer, bool prints);
