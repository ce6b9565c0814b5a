/* Reads the headers and the import table of a Windows program. */
#include "base/file.h"
#include "inspect/binary.h"

#include <stdint.h>
#include <string.h>

enum { MOST_IMPORTS = 1024, MOST_SECTIONS = 96 };
enum { FILE_HEADER_BYTES = 24, SECTION_BYTES = 40, IMPORT_BYTES = 20 };
enum { IS_DLL = 0x2000, MAGIC_64_BIT = 0x20b };

typedef struct {
    MappedFile file;
    size_t sections, section_count;
} Image;

/* Reads a little-endian number. Past the end of the file it gives 0. */
static size_t number_at(MappedFile file, size_t offset, size_t bytes)
{
    size_t value = 0;
    while (offset < file.size && bytes <= file.size - offset && bytes--)
        value = value << 8 | (unsigned char)file.bytes[offset + bytes];
    return value;
}

/* Turns an address within the image into an offset in the file. Gives the file's size if no section
 * holds the address. */
static size_t file_offset(const Image *image, size_t address)
{
    for (size_t i = 0; i < image->section_count && i < MOST_SECTIONS; i++) {
        size_t section = image->sections + i * SECTION_BYTES;
        size_t start = number_at(image->file, section + 12, 4);
        if (address >= start && address - start < number_at(image->file, section + 16, 4))
            return number_at(image->file, section + 20, 4) + address - start;
    }
    return image->file.size;
}

static void read_imports(Arena *arena, const Image *image, size_t table, BinaryFacts *facts)
{
    MappedFile file = image->file;
    for (size_t entry = file_offset(image, table); facts->needed.count < MOST_IMPORTS;
         entry += IMPORT_BYTES) {
        size_t address = number_at(file, entry + 12, 4), name = file_offset(image, address);
        if (!address || name >= file.size)
            return;
        size_t room = file.size - name < 260 ? file.size - name : 260;
        words_add(arena, &facts->needed,
                  text_slice(arena, file.bytes + name, strnlen(file.bytes + name, room)));
    }
}

static const char *architecture_of(Arena *arena, size_t machine)
{
    return machine == 0x8664   ? "x86-64"
           : machine == 0x14c  ? "x86"
           : machine == 0xaa64 ? "AArch64"
                               : text_format(arena, "machine 0x%zx", machine);
}

void read_pe_facts(Arena *arena, MappedFile file, BinaryFacts *facts)
{
    size_t header = number_at(file, 0x3c, 4), optional = header + FILE_HEADER_BYTES;
    if (number_at(file, header, 4) != ('P' | 'E' << 8))
        return;
    facts->format = BINARY_PE;
    facts->architecture = architecture_of(arena, number_at(file, header + 4, 2));
    facts->is_library = number_at(file, header + 22, 2) & IS_DLL;
    Image image = {file, optional + number_at(file, header + 20, 2),
                   number_at(file, header + 6, 2)};
    size_t directories = optional + (number_at(file, optional, 2) == MAGIC_64_BIT ? 112 : 96);
    size_t imports = number_at(file, directories + 8, 4);
    if (imports)
        read_imports(arena, &image, imports, facts);
}

uint64_t pe_image_size(const char *path)
{
    SCOPED_ARENA(scratch);
    Buffer head = file_part(&scratch, path, 0, 4096);
    MappedFile file = {head.items, head.count};
    size_t header = number_at(file, 0x3c, 4);
    bool is_pe = starts_with(head.items, "MZ") && number_at(file, header, 4) == ('P' | 'E' << 8);
    return is_pe ? number_at(file, header + FILE_HEADER_BYTES + 56, 4) : 0;
}
