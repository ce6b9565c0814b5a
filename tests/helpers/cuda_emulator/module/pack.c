/* pack-module SHARED-OBJECT STEM writes STEM.cubin, STEM.ptx, STEM.fatbin with both, and
 * STEM.no-ptx.fatbin. They describe the kernels and variables as nvcc's would, but their code is
 * the shared object. */
#include "module.h"

#include <dlfcn.h>
#include <elf.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SECTIONS = 256, STT_CUDA_TEXTURE = 10, STO_CUDA_ENTRY = 0x10, PTX = 1, CUBIN = 2 };

typedef struct {
    FILE *file;
    char *bytes;
    size_t size;
} Buffer;

typedef struct {
    Elf64_Shdr header;
    Buffer content;
} Section;

enum { NAMES = 1, STRINGS, SYMBOLS, ZEROED, INITIALISED, CONSTANT, HOST_CODE };
static Section sections[MOST_SECTIONS];
static Elf64_Half section_count = 1;

static void begin(Buffer *buffer)
{
    if (!(buffer->file = open_memstream(&buffer->bytes, &buffer->size)))
        err(1, "open_memstream");
}

/* Gives the offset of the new bytes. */
static Elf64_Word append(Buffer *buffer, const void *bytes, size_t size, size_t alignment)
{
    while ((size_t)ftell(buffer->file) % alignment)
        fputc(0, buffer->file);
    long offset = ftell(buffer->file);
    fwrite(bytes, 1, size, buffer->file);
    fflush(buffer->file);
    return (Elf64_Word)offset;
}

static void print_host_code(FILE *to, const char *path)
{
    FILE *from = fopen(path, "rb");
    if (!from)
        err(1, "%s", path);
    fputs(HOST_CODE_MARK, to);
    for (int byte; (byte = fgetc(from)) != EOF;)
        fprintf(to, "%02x", (unsigned)byte);
    fputc('\n', to);
    fflush(to);
    fclose(from);
}

static bool is_zeroed(const VariableCode *variable)
{
    const char *bytes = variable->initial;
    return !bytes[0] && !memcmp(bytes, bytes + 1, variable->size - 1);
}

static Section *add_section(const char *prefix, const char *name, Elf64_Word type, unsigned flags)
{
    if (section_count == MOST_SECTIONS)
        errx(1, "there are too many kernels");
    Section *section = &sections[section_count++];
    begin(&section->content);
    append(&section->content, "", type == SHT_STRTAB, 1);
    section->header = (Elf64_Shdr){.sh_type = type, .sh_flags = flags, .sh_addralign = 8};
    section->header.sh_name = append(&sections[NAMES].content, prefix, strlen(prefix), 1);
    append(&sections[NAMES].content, name, strlen(name) + 1, 1);
    return section;
}

static void add_symbol(const char *name, Elf64_Sym symbol)
{
    symbol.st_name = append(&sections[STRINGS].content, name, strlen(name) + 1, 1);
    append(&sections[SYMBOLS].content, &symbol, sizeof symbol, 1);
}

/* The emulator takes the initial values from the host code, where pointers are relocated. */
static void add_variable(const VariableCode *variable)
{
    Elf64_Sym symbol = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_CUDA_TEXTURE)};
    if (variable->space != SPACE_TEXTURE) {
        symbol = (Elf64_Sym){.st_info = STT_OBJECT, .st_size = variable->size};
        symbol.st_shndx = is_zeroed(variable) ? ZEROED : INITIALISED;
        if (variable->space == SPACE_CONSTANT)
            symbol.st_shndx = CONSTANT;
        Buffer *content = &sections[symbol.st_shndx].content;
        symbol.st_value = append(content, "", 0, variable->alignment);
        for (size_t i = 0; i < variable->size; i++)
            append(content, "", 1, 1);
    }
    add_symbol(variable->name, symbol);
}

static void add_kernel(const KernelCode *kernel)
{
    static const char code[16];
    Elf64_Half text = section_count;
    append(&add_section(".text.", kernel->name, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR)->content,
           code, sizeof code, 1);
    add_symbol(kernel->name, (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                         .st_other = STO_CUDA_ENTRY,
                                         .st_shndx = text,
                                         .st_size = sizeof code});
    Section *info = add_section(".nv.info.", kernel->name, SHT_LOPROC, SHF_INFO_LINK);
    info->header.sh_link = SYMBOLS;
    info->header.sh_info = text;
    append(&info->content, (uint32_t[]){0x43704, 130}, 8, 1);
    size_t end = 0;
    for (size_t i = 0; kernel->parameters[i].size; i++) {
        Parameter parameter = kernel->parameters[i];
        uint32_t record[] = {0xc1704, 0, (uint32_t)(parameter.offset << 16 | i),
                             (uint32_t)(parameter.size << 18 | 0x1f000)};
        append(&info->content, record, sizeof record, 1);
        end = parameter.offset + parameter.size;
    }
    append(&info->content, &(uint32_t){(uint32_t)(end << 16 | 0x1903)}, end ? 4 : 0, 1);
}

static void write_sections(Buffer *cubin)
{
    Elf64_Ehdr header = {.e_ident = "\177ELF\2\1\1\x41\x08",
                         .e_type = ET_EXEC,
                         .e_machine = EM_CUDA,
                         .e_version = EV_CURRENT,
                         .e_flags = 0x6005a04,
                         .e_ehsize = sizeof header,
                         .e_phentsize = sizeof(Elf64_Phdr),
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = section_count,
                         .e_shstrndx = NAMES};
    append(cubin, &header, sizeof header, 1);
    for (Section *section = sections + 1; section < sections + section_count; section++) {
        size_t size = section->header.sh_size = section->content.size;
        bool is_stored = section->header.sh_type != SHT_NOBITS;
        section->header.sh_offset = append(cubin, section->content.bytes, is_stored ? size : 0, 8);
    }
    header.e_shoff = append(cubin, "", 0, 8);
    for (size_t i = 0; i < section_count; i++)
        append(cubin, &sections[i].header, sizeof(Elf64_Shdr), 1);
    memcpy(cubin->bytes, &header, sizeof header);
}

static void write_cubin(Buffer *cubin, const ModuleCode *module, const char *path)
{
    add_section(".shstrtab", "", SHT_STRTAB, 0);
    add_section(".strtab", "", SHT_STRTAB, 0);
    Section *symbols = add_section(".symtab", "", SHT_SYMTAB, 0);
    add_section(".nv.global", "", SHT_NOBITS, SHF_ALLOC | SHF_WRITE);
    add_section(".nv.global.init", "", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    add_section(".nv.constant3", "", SHT_PROGBITS, SHF_ALLOC);
    print_host_code(add_section(".host_code", "", SHT_PROGBITS, 0)->content.file, path);
    append(&symbols->content, &(Elf64_Sym){0}, sizeof(Elf64_Sym), 1);
    for (const VariableCode *const *at = module->variables; at < module->variables_end; at++)
        add_variable(*at);
    symbols->header.sh_link = STRINGS;
    symbols->header.sh_entsize = sizeof(Elf64_Sym);
    symbols->header.sh_info = (Elf64_Word)(symbols->content.size / sizeof(Elf64_Sym));
    for (const KernelCode *const *at = module->kernels; at < module->kernels_end; at++)
        add_kernel(*at);
    write_sections(cubin);
}

static void print_kernel(FILE *ptx, const KernelCode *kernel)
{
    static const char *const instructions[] = {
        "atom.global.add.u32 %r1, [%rd1], 1;\n\tst.global.u32 [%rd1+4], %r1;",
        "atom.global.add.u32 %r2, [%rd1], 1;",
        "fma.rn.f32 %f1, %f1, %f1, %f1;",
        "fma.rn.f64 %fd1, %fd1, %fd1, %fd1;",
        ".shared .align 4 .b8 tile[1024];\n\tst.shared.u32 [tile], %r3;",
    };
    fprintf(ptx, "\n.visible .entry %s(", kernel->name);
    for (size_t i = 0; kernel->parameters[i].size; i++) {
        Parameter parameter = kernel->parameters[i];
        fputs(i ? ",\n\t.param " : "\n\t.param ", ptx);
        if (parameter.size == parameter.alignment)
            fprintf(ptx, ".u%zu %s_param_%zu", 8 * parameter.size, kernel->name, i);
        else
            fprintf(ptx, ".align %zu .b8 %s_param_%zu[%zu]", parameter.alignment, kernel->name, i,
                    parameter.size);
    }
    fputs("\n)\n{\n\t.reg .b32 %r<4>;\n\t.reg .b64 %rd<2>;\n", ptx);
    fputs(kernel->traits & FLOATS ? "\t.reg .f32 %f<2>;\n" : "", ptx);
    fputs(kernel->traits & DOUBLES ? "\t.reg .f64 %fd<2>;\n" : "", ptx);
    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++)
        if (kernel->traits >> i & 1)
            fprintf(ptx, "\t%s\n", instructions[i]);
    fputs("\tst.global.u32 [%rd1], %r3;\n\tret;\n}\n", ptx);
}

static void write_ptx(Buffer *ptx, const ModuleCode *module, const char *path)
{
    fputs("//\n// For the CUDA emulator\n//\n\n.version 6.4\n.target sm_75\n.address_size 64\n\n",
          ptx->file);
    for (const VariableCode *const *at = module->variables; at < module->variables_end; at++) {
        const VariableCode *variable = *at;
        if (variable->space == SPACE_TEXTURE)
            fprintf(ptx->file, ".global .texref %s;\n", variable->name);
        else
            fprintf(ptx->file, ".%s .align %zu .b8 %s[%zu];\n",
                    variable->space == SPACE_CONSTANT ? "const" : "global", variable->alignment,
                    variable->name, variable->size);
    }
    for (const KernelCode *const *at = module->kernels; at < module->kernels_end; at++)
        print_kernel(ptx->file, *at);
    print_host_code(ptx->file, path);
}

static void add_to_fatbin(Buffer *fatbin, unsigned kind, const Buffer *content)
{
    uint32_t size = (uint32_t)(content->size + (kind == PTX) + 7) & ~7U;
    uint32_t header[20] = {0x1010000 | kind, 64, size, [6] = 0x10008, [7] = 90, [10] = 0x11};
    if (kind == PTX) {
        header[1] = 80;
        header[5] = 64;
        header[6] = 0x60004;
        header[7] = 75;
        header[16] = 72;
    }
    append(fatbin, header, header[1], 1);
    append(fatbin, content->bytes, content->size + (kind == PTX), 1);
    uint64_t total = append(fatbin, "", 0, 8) - 16;
    memcpy(fatbin->bytes + 8, &total, sizeof total);
}

static void save(const Buffer *buffer, const char *stem, const char *extension)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", stem, extension);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(buffer->bytes, buffer->size, 1, file) != 1 || fclose(file))
        err(1, "%s", path);
}

int main(int count, char **words)
{
    static Buffer cubin, ptx, fatbin;
    if (count != 3)
        errx(2, "Usage: pack-module SHARED-OBJECT STEM");
    void *library = dlopen(words[1], RTLD_NOW);
    const ModuleCode *module = library ? dlsym(library, "module_code") : NULL;
    if (!module)
        errx(1, "%s", dlerror());
    begin(&cubin);
    begin(&ptx);
    begin(&fatbin);
    write_cubin(&cubin, module, words[1]);
    write_ptx(&ptx, module, words[1]);
    save(&cubin, words[2], "cubin");
    save(&ptx, words[2], "ptx");
    append(&fatbin, (uint32_t[]){0xba55ed50, 0x100001, 0, 0}, 16, 1);
    add_to_fatbin(&fatbin, CUBIN, &cubin);
    save(&fatbin, words[2], "no-ptx.fatbin");
    add_to_fatbin(&fatbin, PTX, &ptx);
    save(&fatbin, words[2], "fatbin");
    return 0;
}
