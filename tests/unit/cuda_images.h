/* Builds small cubins and fatbins, so that no test needs nvcc. */
#pragma once

#include "base/bytes.h"
#include "base/text.h"

#include <elf.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

enum { PTX_ENTRY = 1, CUBIN_ENTRY = 2, IR_ENTRY = 8 };
enum { WITH_LZ4 = 0x2000, WITH_ZSTD = 0x8000, ONLY_THIS = 0x100000, THIS_FAMILY = 0x200000 };
/* These are the sections of each cubin. */
enum { NAMES = 1, SYMBOLS, ZEROED, INITIALISED, CONSTANTS, PARAMETER_BANK, INFO, SECTION_COUNT };

typedef struct {
    const char *name;
    unsigned char type, other;
    uint16_t section;
} TestSymbol;

typedef struct {
    unsigned kind, capability, flags;
    Bytes content;
} TestEntry;

static inline Bytes bytes_of(Buffer buffer)
{
    return (Bytes){(const unsigned char *)buffer.items, buffer.count};
}

static inline Bytes text_with_nul(const char *text)
{
    return (Bytes){(const unsigned char *)text, strlen(text) + 1};
}

static inline uint32_t append(Arena *memory, Buffer *to, const void *bytes, size_t size)
{
    buffer_add(memory, to, size ? bytes : "", size);
    return (uint32_t)(to->count - size);
}

/* `symbols` ends with one that has no name. `info` holds the records of the kernel "k". */
static inline Bytes make_cubin(Arena *memory, unsigned abi, unsigned flags,
                               const TestSymbol *symbols, Bytes info)
{
    static const char *const titles[] = {"",
                                         ".strtab",
                                         ".symtab",
                                         ".nv.global",
                                         ".nv.global.init",
                                         ".nv.constant3",
                                         ".nv.constant0.k",
                                         ".nv.info.k"};
    Buffer file = {0}, names = {0}, table = {0};
    Elf64_Shdr sections[SECTION_COUNT] = {[NAMES].sh_type = SHT_STRTAB,
                                          [SYMBOLS] = {.sh_type = SHT_SYMTAB, .sh_link = NAMES},
                                          [ZEROED] = {.sh_type = SHT_NOBITS, .sh_size = 1 << 30},
                                          [INFO].sh_type = SHT_LOPROC};
    for (size_t i = 0; i < SECTION_COUNT; i++)
        sections[i].sh_name = append(memory, &names, titles[i], strlen(titles[i]) + 1);
    for (const TestSymbol *at = symbols; at->name; at++) {
        Elf64_Sym symbol = {append(memory, &names, at->name, strlen(at->name) + 1), at->type,
                            at->other, at->section, .st_size = 4};
        append(memory, &table, &symbol, sizeof symbol);
    }
    Elf64_Ehdr header = {.e_ident = "\177ELF\2\1\1",
                         .e_machine = EM_CUDA,
                         .e_flags = flags,
                         .e_shentsize = sizeof *sections,
                         .e_shnum = SECTION_COUNT,
                         .e_shstrndx = NAMES};
    header.e_ident[EI_ABIVERSION] = (unsigned char)abi;
    append(memory, &file, &header, sizeof header);
    const Bytes contents[] = {
        [NAMES] = bytes_of(names), [SYMBOLS] = bytes_of(table), [INFO] = info};
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        sections[i].sh_offset = append(memory, &file, contents[i].start, contents[i].size);
        sections[i].sh_size += contents[i].size;
    }
    header.e_shoff = append(memory, &file, sections, sizeof sections);
    memcpy(file.items, &header, sizeof header);
    return bytes_of(file);
}

static inline void add_entry(Arena *memory, Buffer *file, TestEntry entry)
{
    size_t size = entry.content.size, room = 2 * size + 100;
    char *payload = arena_alloc(memory, room);
    const char *content = (const char *)entry.content.start;
    uint32_t header[16] = {0x1010000 | entry.kind,
                           sizeof header, [7] = entry.capability, [10] = 0x11 | entry.flags};
    if (entry.flags & WITH_LZ4)
        header[4] = (uint32_t)LZ4_compress_default(content, payload, (int)size, (int)room);
    else if (entry.flags & WITH_ZSTD)
        header[4] = (uint32_t)ZSTD_compress(payload, room, content, size, 1);
    else
        memcpy(payload, content, size);
    header[2] = ((header[4] ? header[4] : (uint32_t)size) + 7) & ~7U;
    header[14] = header[4] ? (uint32_t)size : 0;
    append(memory, file, header, sizeof header);
    append(memory, file, payload, header[2]);
}

static inline Bytes make_fatbin(Arena *memory, const TestEntry *entries, size_t count)
{
    Buffer file = {0};
    append(memory, &file, (uint32_t[]){0xba55ed50, 0x100001, 0, 0}, 16);
    for (size_t i = 0; i < count; i++)
        add_entry(memory, &file, entries[i]);
    memcpy(file.items + 8, &(uint64_t){file.count - 16}, 8);
    return bytes_of(file);
}

#define FATBIN(memory, ...)                                                                        \
    make_fatbin(memory, (TestEntry[]){__VA_ARGS__}, COUNT_OF(((TestEntry[]){__VA_ARGS__})))
