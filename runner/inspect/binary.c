#include "inspect/binary.h"

#include "base/file.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCHITECTURES_HERE "x86-64|x86"
#elif defined(__aarch64__)
#define ARCHITECTURES_HERE "AArch64|ARM"
#else
#define ARCHITECTURES_HERE "*"
#endif

BinaryFacts binary_facts(Arena *arena, const char *path)
{
    BinaryFacts facts = {0};
    const char *head = file_head(arena, path, 256);
    AUTO_UNMAP MappedFile file = file_map(path);
    if (starts_with(head, "#!")) {
        const char *start = head + 2 + strspn(head + 2, " \t");
        facts.format = BINARY_SCRIPT;
        facts.interpreter = text_slice(arena, start, strcspn(start, " \t\n"));
    } else if (starts_with(head, "MZ")) {
        read_pe_facts(arena, file, &facts);
    } else if (starts_with(head, ELFMAG)) {
        read_elf_facts(arena, path, &facts);
    }
    facts.packer = packer_of(file, facts.format);
    facts.runs_here = !facts.architecture || matches_any(ARCHITECTURES_HERE, facts.architecture);
    return facts;
}

bool is_program(const char *path)
{
    SCOPED_ARENA(scratch);
    BinaryFacts facts = binary_facts(&scratch, path);
    return facts.format != BINARY_OTHER && !facts.is_library;
}

const char *binary_format_word(BinaryFormat format)
{
    static const char *const words[] = {"other", "ELF", "PE", "script"};
    return words[format];
}

const char *binary_api_version(Arena *arena, const char *path)
{
    static const char marker[] = "API_VERSION_";
    AUTO_UNMAP MappedFile file = file_map(path);
    /* Pieces of the text may survive packing, and would give a wrong version. */
    if (!file.bytes || binary_facts(arena, path).packer)
        return NULL;
    const char *end = file.bytes + file.size;
    for (const char *at = file.bytes;
         (at = memmem(at, (size_t)(end - at), marker, strlen(marker)));) {
        at += strlen(marker);
        char *text = text_slice(arena, at, end - at < 16 ? (size_t)(end - at) : 16);
        text[strspn(text, "0123456789.")] = '\0';
        if (strchr(text, '.'))
            return text;
    }
    return NULL;
}

const char *binary_obstacle(Arena *arena, const BinaryFacts *facts)
{
    if (facts->format == BINARY_OTHER || facts->is_library)
        return "it is not a program";

    if (!facts->runs_here)
        return text_format(arena, "it was built for another kind of processor, %s",
                           facts->architecture);
    if (!facts->interpreter || access(facts->interpreter, X_OK) == 0)
        return NULL;
    if (facts->format == BINARY_SCRIPT)
        return text_format(arena, "its interpreter %s is not installed", facts->interpreter);
    return text_format(arena, "its loader %s is not installed; it is an ELF program for %s",
                       facts->interpreter, facts->architecture);
}

bool binary_check_runnable(const char *path, const char *shown_name, Error *error)
{
    SCOPED_ARENA(scratch);
    BinaryFacts facts = binary_facts(&scratch, path);
    const char *reason = binary_obstacle(&scratch, &facts);
    if (!reason && access(path, X_OK) != 0)
        reason =
            "the run directory's file system does not allow programs; choose another with --out";
    return !reason || FAIL(error, CAUSE_CANNOT_START, "cannot start %s: %s", shown_name, reason);
}
