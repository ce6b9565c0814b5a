/* ELF and PE programs and scripts, inspected without running them. */
#include "inspect/binary.h"
#include "fuzz.h"

static bool begins(MappedFile file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

static void require_from_file(MappedFile file, const char *text)
{
    REQUIRE(!text || memmem(file.bytes, file.size, text, strlen(text)));
}

static void require_nothing_invented(MappedFile file, const BinaryFacts *facts)
{
    static const char *const magic[] = {
        [BINARY_OTHER] = "", [BINARY_ELF] = "\177ELF", [BINARY_PE] = "MZ", [BINARY_SCRIPT] = "#!"};
    REQUIRE(begins(file, magic[facts->format]));
    REQUIRE(!facts->architecture == (facts->format != BINARY_ELF && facts->format != BINARY_PE));
    REQUIRE(!facts->packer || facts->architecture);
    require_from_file(file, facts->interpreter);
    require_from_file(file, facts->rpath);
    require_from_file(file, facts->runpath);
    FOR_EACH (name, facts->needed)
        require_from_file(file, *name);
    FOR_EACH (version, facts->defined_versions)
        require_from_file(file, *version);
    FOR_EACH (needed, facts->needed_versions) {
        require_from_file(file, needed->library);
        require_from_file(file, needed->version);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    MappedFile file = {(const char *)data, size};
    const char *path = scratch_file(&arena, "program", data, size);
    BinaryFacts facts = binary_facts(&arena, path);
    require_nothing_invented(file, &facts);
    require_from_file(file, binary_api_version(&arena, path));
    REQUIRE(binary_obstacle(&arena, &facts) || (facts.format != BINARY_OTHER && facts.runs_here));
    REQUIRE(!pe_image_size(path) || facts.format == BINARY_PE);

    /* Again from the heap, because ASan cannot see a read just past the end of a mapped file. */
    BinaryFacts from_heap = {0};
    read_pe_facts(&arena, file, &from_heap);
    REQUIRE(facts.format != BINARY_PE || from_heap.needed.count == facts.needed.count);
    return 0;
}
