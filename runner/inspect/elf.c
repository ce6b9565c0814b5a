#include "base/file.h"
#include "inspect/binary.h"

#include <gelf.h>
#include <string.h>

/* This is far more than any real file has. A limit is needed because a damaged file may chain its
 * entries in a circle. */
enum { MOST_VERSIONS = 4096 };

typedef struct {
    Arena *arena;
    Elf *elf;
    Elf_Data *data;
    size_t strings;
    BinaryFacts *facts;
    Elf_Data *string_data; /* This stands for `strings` in a file that lists no sections. */
} Section;

static const char *architecture_of(Arena *arena, unsigned machine)
{
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {{EM_X86_64, "x86-64"}, {EM_386, "x86"},         {EM_AARCH64, "AArch64"},
                 {EM_ARM, "ARM"},       {EM_PPC64, "PowerPC64"}, {EM_RISCV, "RISC-V"}};
    FOR_EACH_ROW (row, names)
        if (row->machine == machine)
            return row->name;
    return text_format(arena, "machine %u", machine);
}

static const char *string_at(const Section *section, size_t offset)
{
    const Elf_Data *data = section->string_data;
    if (data && offset < data->d_size) {
        const char *start = (const char *)data->d_buf + offset;
        size_t room = data->d_size - offset;
        return text_slice(section->arena, start, strnlen(start, room < 4096 ? room : 4096));
    }
    const char *text = elf_strptr(section->elf, section->strings, offset);
    return text_slice(section->arena, text ? text : "", text ? strnlen(text, 4096) : 0);
}

static void read_dynamic(const Section *section)
{
    BinaryFacts *facts = section->facts;
    GElf_Dyn entry;
    for (int i = 0; i < MOST_VERSIONS && gelf_getdyn(section->data, i, &entry); i++) {
        if (entry.d_tag == DT_NEEDED)
            words_add(section->arena, &facts->needed, string_at(section, entry.d_un.d_val));
        if (entry.d_tag == DT_RPATH)
            facts->rpath = string_at(section, entry.d_un.d_val);
        if (entry.d_tag == DT_RUNPATH)
            facts->runpath = string_at(section, entry.d_un.d_val);
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            facts->is_library = false;
    }
}

/* Gives the offset of the next entry, or -1 at the end of a chain. */
static int step(int offset, GElf_Word distance)
{
    return distance && distance < 1 << 16 && offset < 1 << 20 ? offset + (int)distance : -1;
}

static void read_needed_versions(const Section *section)
{
    GElf_Verneed need;
    GElf_Vernaux version;
    size_t seen = 0;
    for (int at = 0; at >= 0 && gelf_getverneed(section->data, at, &need);
         at = step(at, need.vn_next))
        for (int part = step(at, need.vn_aux);
             part >= 0 && seen++ < MOST_VERSIONS && gelf_getvernaux(section->data, part, &version);
             part = step(part, version.vna_next))
            if (!(version.vna_flags & VER_FLG_WEAK))
                *LIST_ADD(section->arena, &section->facts->needed_versions) = (NeededVersion){
                    string_at(section, need.vn_file), string_at(section, version.vna_name)};
}

static void read_defined_versions(const Section *section)
{
    GElf_Verdef definition;
    GElf_Verdaux name;
    Words *versions = &section->facts->defined_versions;
    for (int at = 0; at >= 0 && versions->count < MOST_VERSIONS &&
                     gelf_getverdef(section->data, at, &definition);
         at = step(at, definition.vd_next))
        if (step(at, definition.vd_aux) >= 0 &&
            gelf_getverdaux(section->data, step(at, definition.vd_aux), &name))
            words_add(section->arena, versions, string_at(section, name.vda_name));
}

static void read_comment(const Section *section)
{
    size_t size = section->data->d_size < 4096 ? section->data->d_size : 4096;
    char *text = memcpy(arena_alloc(section->arena, size + 1), section->data->d_buf, size);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(text[i] ? text[i] : '\n');
    section->facts->comment = text;
}

static void read_sections(Arena *arena, Elf *elf, BinaryFacts *facts)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    uint32_t done = 0;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);) {
        void (*const readers[])(const Section *) = {
            header.sh_type == SHT_DYNAMIC ? read_dynamic : NULL,
            header.sh_type == SHT_GNU_verneed ? read_needed_versions : NULL,
            header.sh_type == SHT_GNU_verdef ? read_defined_versions : NULL,
            text_equal(elf_strptr(elf, names, header.sh_name), ".comment") ? read_comment : NULL};
        for (size_t i = 0; i < COUNT_OF(readers); i++) {
            Elf_Data *data = readers[i] && !(done & 1U << i) ? elf_getdata(at, NULL) : NULL;
            if (!data || !data->d_buf)
                continue;
            done |= 1U << i;
            readers[i](&(Section){arena, elf, data, header.sh_link, facts, NULL});
        }
    }
}

static Elf_Data *loaded_bytes(Elf *elf, uint64_t address, uint64_t size)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return elf_getdata_rawchunk(
                elf, (int64_t)(segment.p_offset + address - segment.p_vaddr), size, ELF_T_BYTE);
    return NULL;
}

/* The loader needs no list of sections, so some tools remove it to make a file smaller. */
static void read_dynamic_segment(Arena *arena, Elf *elf, const GElf_Phdr *segment,
                                 BinaryFacts *facts)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);
    uint64_t address = 0, size = 0;
    GElf_Dyn entry;
    for (int i = 0; i < MOST_VERSIONS && gelf_getdyn(data, i, &entry); i++) {
        address = entry.d_tag == DT_STRTAB ? entry.d_un.d_ptr : address;
        size = entry.d_tag == DT_STRSZ ? entry.d_un.d_val : size;
    }
    Elf_Data *strings = size ? loaded_bytes(elf, address, size) : NULL;
    if (strings)
        read_dynamic(&(Section){arena, elf, data, 0, facts, strings});
}

/* `dynamic` is left alone if the file has no dynamic segment. */
static void read_segments(Arena *arena, Elf *elf, const char *path, BinaryFacts *facts,
                          GElf_Phdr *dynamic)
{
    bool has_code = false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_DYNAMIC)
            *dynamic = segment;
        if (segment.p_type == PT_INTERP && !facts->interpreter)
            facts->interpreter = file_part(arena, path, (off_t)segment.p_offset, 256).items;
        if (segment.p_type != PT_LOAD)
            continue;
        if (!facts->image_end)
            facts->image_start = segment.p_vaddr;
        facts->image_end = segment.p_vaddr + segment.p_memsz;
        if (segment.p_flags & PF_X && !has_code)
            facts->code_start = segment.p_vaddr;
        has_code |= segment.p_flags & PF_X;
    }
}

void read_elf_facts(Arena *arena, const char *path, BinaryFacts *facts)
{
    AUTO_CLOSE int descriptor = open_regular(path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header)) {
        facts->format = BINARY_ELF;
        facts->architecture = architecture_of(arena, header.e_machine);
        facts->entry_point = header.e_entry;
        GElf_Phdr dynamic = {0};
        read_segments(arena, elf, path, facts, &dynamic);
        bool is_dynamic = dynamic.p_type == PT_DYNAMIC;
        /* A packed program that may be loaded anywhere has a library's type and names no loader,
         * but it has nothing that could be linked with. */
        facts->is_library =
            header.e_type == ET_DYN ? is_dynamic && !facts->interpreter : header.e_type != ET_EXEC;
        read_sections(arena, elf, facts);
        if (is_dynamic && !elf_nextscn(elf, NULL))
            read_dynamic_segment(arena, elf, &dynamic, facts);
    }
    elf_end(elf);
}
