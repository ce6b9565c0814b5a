/* libelf would do some of this, but the probe must not load a library into the app. */
#include "cuda_image/cubin.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

enum { STT_CUDA_OBJECT = 13, STO_CUDA_MANAGED = 4, STO_CUDA_ENTRY = 0x10 };
enum { FIRST_NEW_ABI = 8, OLD_ABI_ONE_CAPABILITY = 0x800, NEW_ABI_ONE_CAPABILITY = 8 };
enum { FORMAT_SIZED = 4, PARAMETER = 0x17, PARAMETERS_SIZE = 0x19, LARGE_PARAMETER = 0x45 };

/* This begins each record of a section .nv.info. With FORMAT_SIZED, `value` bytes follow. */
typedef struct {
    uint8_t format, attribute;
    uint16_t value;
} InfoRecord;

typedef struct {
    uint32_t index;
    uint16_t ordinal, offset;
    uint32_t size_and_flags;
} ParameterRecord;

bool is_cubin(const void *start)
{
    return !strncmp(start, ELFMAG "\2\1", SELFMAG + 2);
}

static Elf64_Shdr header_at(const unsigned char *headers, size_t index)
{
    Elf64_Shdr header;
    memcpy(&header, headers + index * sizeof header, sizeof header);
    return header;
}

/* CUDA's own types of sections include some that have a size but no bytes in the file. Those that
 * have bytes lie before the tables. */
size_t cubin_size(const void *start)
{
    Elf64_Ehdr file;
    memcpy(&file, start, sizeof file);
    const unsigned char *headers = (const unsigned char *)start + file.e_shoff;
    size_t count = file.e_shnum || !file.e_shoff ? file.e_shnum : header_at(headers, 0).sh_size;
    size_t size = MAX(file.e_shoff + count * sizeof(Elf64_Shdr),
                      file.e_phoff + (size_t)file.e_phnum * file.e_phentsize);
    for (size_t i = 1; i < count; i++) {
        Elf64_Shdr section = header_at(headers, i);
        if (section.sh_type != SHT_NOBITS && section.sh_type <= SHT_LOPROC)
            size = MAX(size, section.sh_offset + section.sh_size);
    }
    return MAX(size, sizeof file);
}

static bool slice(Bytes whole, uint64_t offset, uint64_t size, Bytes *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (Bytes){whole.start + offset, size};
    return true;
}

static size_t section_count(const Cubin *cubin)
{
    return cubin->headers.size / sizeof(Elf64_Shdr);
}

static bool section_bytes(const Cubin *cubin, size_t index, Bytes *bytes)
{
    if (index >= section_count(cubin))
        return false;
    Elf64_Shdr section = header_at(cubin->headers.start, index);
    return slice(cubin->file, section.sh_offset, section.sh_size, bytes);
}

static bool string_table(const Cubin *cubin, size_t index, Bytes *table)
{
    return section_bytes(cubin, index, table) && table->size && !table->start[table->size - 1];
}

static const char *string_at(Bytes table, size_t offset)
{
    return offset < table.size ? (const char *)table.start + offset : "";
}

static const char *section_name(const Cubin *cubin, size_t index)
{
    if (index >= section_count(cubin))
        return "";
    return string_at(cubin->section_names, header_at(cubin->headers.start, index).sh_name);
}

static Target target_of(const Elf64_Ehdr *file)
{
    bool is_new = file->e_ident[EI_ABIVERSION] >= FIRST_NEW_ABI;
    if (file->e_machine != EM_CUDA)
        return (Target){0};
    return (Target){file->e_flags >> (is_new ? 8 : 0) & 0xff,
                    file->e_flags & (is_new ? NEW_ABI_ONE_CAPABILITY : OLD_ABI_ONE_CAPABILITY) ? 'a'
                                                                                               : 0};
}

/* A driver reads as far as the headers say, so a cubin that is cut short counts as damaged. */
static bool find_sections(const Elf64_Ehdr *file, Cubin *cubin)
{
    Bytes ignored;
    if (!file->e_shoff || file->e_shentsize != sizeof(Elf64_Shdr) ||
        !slice(cubin->file, file->e_shoff, sizeof(Elf64_Shdr), &cubin->headers) ||
        !slice(cubin->file, file->e_phoff, (size_t)file->e_phnum * file->e_phentsize, &ignored))
        return false;
    Elf64_Shdr first = header_at(cubin->headers.start, 0);
    uint64_t count = file->e_shnum ? file->e_shnum : first.sh_size;
    if (count > UINT32_MAX ||
        !slice(cubin->file, file->e_shoff, count * sizeof(Elf64_Shdr), &cubin->headers))
        return false;
    for (size_t i = 1; i < count; i++) {
        Elf64_Word type = header_at(cubin->headers.start, i).sh_type;
        if (type != SHT_NOBITS && type <= SHT_LOPROC && !section_bytes(cubin, i, &ignored))
            return false;
    }
    return string_table(cubin, file->e_shstrndx == SHN_XINDEX ? first.sh_link : file->e_shstrndx,
                        &cubin->section_names);
}

bool cubin_open(Bytes file, Cubin *cubin)
{
    Elf64_Ehdr header;
    if (file.size < sizeof header || !is_cubin(file.start))
        return false;
    memcpy(&header, file.start, sizeof header);
    *cubin = (Cubin){.file = file, .target = target_of(&header)};
    if (!find_sections(&header, cubin))
        return false;
    for (size_t i = 1; i < section_count(cubin); i++) {
        Elf64_Shdr section = header_at(cubin->headers.start, i);
        if (section.sh_type == SHT_SYMTAB)
            return section_bytes(cubin, i, &cubin->symbols) &&
                   string_table(cubin, section.sh_link, &cubin->symbol_names);
    }
    return true;
}

static bool symbol_at(const Cubin *cubin, size_t index, Elf64_Sym *symbol)
{
    if (index >= cubin->symbols.size / sizeof *symbol)
        return false;
    memcpy(symbol, cubin->symbols.start + index * sizeof *symbol, sizeof *symbol);
    return true;
}

static void add_symbol(const Cubin *cubin, const Elf64_Sym *symbol, ModuleContents *contents)
{
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    const char *text = string_at(cubin->symbol_names, symbol->st_name);
    Bytes name = {(const unsigned char *)text, strnlen(text, MOST_VARIABLE_NAME_BYTES)};
    if (type == STT_FUNC && symbol->st_shndx == SHN_UNDEF)
        contents_add_import(contents, name);
    if ((type != STT_OBJECT && type != STT_CUDA_OBJECT) || !symbol->st_size)
        return;
    if (symbol->st_shndx == SHN_XINDEX)
        contents->hidden_state = "a variable in a module with more than 65,000 sections";
    /* The other banks of constants hold parameters and the compiler's own values. */
    const char *section = section_name(cubin, symbol->st_shndx);
    bool is_constant = !strcmp(section, ".nv.constant3");
    if (is_constant || !strcmp(section, ".nv.global") || !strcmp(section, ".nv.global.init"))
        contents_add_variable(contents, name, is_constant, symbol->st_other & STO_CUDA_MANAGED);
}

void cubin_list_contents(const Cubin *cubin, ModuleContents *contents)
{
    Elf64_Sym symbol;
    for (size_t i = 0; symbol_at(cubin, i, &symbol); i++)
        add_symbol(cubin, &symbol, contents);
}

const char *cubin_next_kernel(const Cubin *cubin, size_t *position)
{
    for (Elf64_Sym symbol; symbol_at(cubin, (*position)++, &symbol);)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_other & STO_CUDA_ENTRY &&
            symbol.st_shndx != SHN_UNDEF)
            return string_at(cubin->symbol_names, symbol.st_name);
    return NULL;
}

bool cubin_has_kernel(const Cubin *cubin, const char *kernel)
{
    size_t position = 0;
    for (const char *name; (name = cubin_next_kernel(cubin, &position));)
        if (!strcmp(name, kernel))
            return true;
    return false;
}

static bool find_info(const Cubin *cubin, const char *kernel, Bytes *info)
{
    const char prefix[] = ".nv.info.";
    for (size_t i = 1; i < section_count(cubin); i++) {
        const char *name = section_name(cubin, i);
        if (!strncmp(name, prefix, strlen(prefix)) && !strcmp(name + strlen(prefix), kernel))
            return section_bytes(cubin, i, info);
    }
    return false;
}

static bool take_record(Bytes *info, InfoRecord *record, Bytes *body)
{
    if (info->size < sizeof *record)
        return false;
    memcpy(record, info->start, sizeof *record);
    size_t size = record->format == FORMAT_SIZED ? record->value : 0;
    return slice(*info, sizeof *record, size, body) &&
           slice(*info, sizeof *record + size, info->size - sizeof *record - size, info);
}

/* The records come in any order, so the parameters that are still missing have the size 0. */
static bool add_parameter(InfoRecord record, Bytes body, ImageParameter *parameters, size_t room,
                          size_t *count)
{
    ParameterRecord found;
    if (body.size < sizeof found)
        return false;
    memcpy(&found, body.start, sizeof found);
    if (found.ordinal >= room)
        return false;
    while (*count <= found.ordinal)
        parameters[(*count)++] = (ImageParameter){0};
    parameters[found.ordinal] = (ImageParameter){found.offset, record.attribute == PARAMETER
                                                                   ? found.size_and_flags >> 18
                                                                   : found.size_and_flags & 0xffff};
    return true;
}

bool cubin_parameters(const Cubin *cubin, const char *kernel, ImageParameter *parameters,
                      size_t room, size_t *count)
{
    Bytes info, body;
    uint32_t declared_end = 0, end = 0;
    if (!cubin_has_kernel(cubin, kernel) || !find_info(cubin, kernel, &info))
        return false;
    *count = 0;
    for (InfoRecord record; take_record(&info, &record, &body);) {
        if (record.attribute == PARAMETERS_SIZE)
            declared_end = record.value;
        else if ((record.attribute == PARAMETER || record.attribute == LARGE_PARAMETER) &&
                 !add_parameter(record, body, parameters, room, count))
            return false;
    }
    for (size_t i = 0; i < *count; i++) {
        if (!parameters[i].size || parameters[i].offset < end)
            return false;
        end = parameters[i].offset + parameters[i].size;
    }
    /* A later release may describe parameters in a form that is unknown here. */
    return !info.size && (*count || !declared_end);
}
