/* The files of this folder are the fixed text of a CUDA reproducer. They are joined, without their
 * opening comments and their #includes, around the tables that are written for one launch. */
#pragma once

#include "reproducer/fixed_text/common.h"
#include "snapshot/fixed_text/driver.h"
#include "snapshot/fixed_text/tables.h"

/* ---- The parts of this program ---- */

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
CUresult reserve_addresses(void);
void place_buffers(void);
void note_places(void);
void translate_pointers(unsigned char *bytes, size_t size);
void translate_back(unsigned char *bytes, const unsigned char *expected, size_t size);
void read_pages(const DeviceBuffer *buffer, Pages *pages);
void write_input(const DeviceBuffer *buffer);
bool has_expected_values(const DeviceBuffer *buffer, bool prints);
