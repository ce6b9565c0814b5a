#include "inspect/binary.h"

#include "base/file.h"

#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool machine_runs_here(unsigned machine)
{
#if defined(__x86_64__)
    return machine == EM_X86_64 || machine == EM_386;
#elif defined(__aarch64__)
    return machine == EM_AARCH64 || machine == EM_ARM;
#else
    (void)machine;
    return true;
#endif
}

static void read_dynamic_section(Arena *arena, Elf *elf, Elf_Scn *section, size_t strings,
                                 BinaryFacts *facts)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        if (name)
            words_add(arena, &facts->needed, text_copy(arena, name));
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            facts->is_library = false;
    }
}

static void read_elf(Arena *arena, Elf *elf, const char *path, BinaryFacts *facts)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return;
    facts->format = BINARY_ELF;
    facts->runs_here = machine_runs_here(header.e_machine);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            facts->interpreter = file_part(arena, path, (off_t)segment.p_offset, 256).items;
    facts->is_library = header.e_type != ET_EXEC && !facts->interpreter;
    GElf_Shdr description;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &description) && description.sh_type == SHT_DYNAMIC)
            read_dynamic_section(arena, elf, section, description.sh_link, facts);
}

BinaryFacts binary_facts(Arena *arena, const char *path)
{
    BinaryFacts facts = {0};
    const char *head = file_head(arena, path, 256);
    if (starts_with(head, "#!")) {
        const char *start = head + 2 + strspn(head + 2, " \t");
        facts.format = BINARY_SCRIPT;
        facts.interpreter = text_slice(arena, start, strcspn(start, " \t\n"));
    } else if (starts_with(head, "MZ")) {
        facts.format = BINARY_PE;
        facts.is_library = matches_any("*.[dD][lL][lL]", path);
    } else if (starts_with(head, ELFMAG)) {
        AUTO_CLOSE int descriptor = open_regular(path);
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
        read_elf(arena, elf, path, &facts);
        elf_end(elf);
    }
    return facts;
}

bool is_program(const char *path)
{
    SCOPED_ARENA(scratch);
    BinaryFacts facts = binary_facts(&scratch, path);
    return facts.format != BINARY_OTHER && !facts.is_library;
}

const char *binary_api_version(Arena *arena, const char *path)
{
    static const char marker[] = "API_VERSION_";
    AUTO_CLOSE int descriptor = open_regular(path);
    size_t size = (size_t)file_stamp(path).size;
    const char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        return NULL;
    const char *version = NULL, *end = start + size;
    for (const char *at = start;
         !version && (at = memmem(at, (size_t)(end - at), marker, strlen(marker)));) {
        at += strlen(marker);
        char *text = text_slice(arena, at, end - at < 16 ? (size_t)(end - at) : 16);
        text[strspn(text, "0123456789.")] = '\0';
        if (strchr(text, '.'))
            version = text;
    }
    munmap((void *)start, size);
    return version;
}

static const char *obstacle(Arena *arena, const char *path)
{
    BinaryFacts facts = binary_facts(arena, path);
    if (facts.format == BINARY_PE)
        return "it is a Windows program; give a Linux build with --app PATH";
    if (facts.format == BINARY_OTHER || facts.is_library)
        return "it is not a program";
    if (facts.format == BINARY_ELF && !facts.runs_here)
        return "it was built for another kind of processor";
    if (facts.interpreter && access(facts.interpreter, X_OK) != 0)
        return text_format(arena, "its %s %s is not installed",
                           facts.format == BINARY_ELF ? "loader" : "interpreter",
                           facts.interpreter);
    if (access(path, X_OK) != 0)
        return "the run directory's file system does not allow programs; choose another with --out";
    return NULL;
}

bool binary_check_runnable(const char *path, const char *shown_name, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *reason = obstacle(&scratch, path);
    return !reason || FAIL(error, CAUSE_CANNOT_START, "cannot start %s: %s", shown_name, reason);
}
