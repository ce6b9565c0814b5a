#include "inspect/description.h"

#include "inspect/gpu_apis.h"

#include <string.h>

/* The first row that fits counts. The order matters, because programs from Intel's compiler and
 * from clang hold some of GCC's or MSVC's runtime. */
static const struct {
    const char *name;
    BinaryFormat format;
    const char *in_comment, *in_file;
} compilers[] = {
    {"Intel", BINARY_ELF, "*Intel(R)*", "__intel_cpu_feature_indicator|__intel_new_proc_init"},
    {"Clang", BINARY_ELF, "*clang version*", NULL},
    {"GCC", BINARY_ELF, "*GCC:*", NULL},
    {"Intel", BINARY_PE, NULL,
     "Intel(R) C++ Compiler|Intel(R) Visual Fortran|__intel_cpu_feature|"
     "This program was not built to run"},
    {"MinGW", BINARY_PE, NULL, "Mingw-w64 runtime failure|Mingw runtime failure|GCC: (|libgcc_s_"},
    {"MSVC", BINARY_PE, NULL, "Microsoft Visual C++|VCRUNTIME|MSVCR|MSVCP"},
};

/* Microsoft's linker leaves the word "Rich" between the DOS header and the PE header. */
static bool has_rich_header(MappedFile file)
{
    return mapped_holds_any((MappedFile){file.bytes, file.size < 1024 ? file.size : 1024}, "Rich");
}

static const char *compiler_of(MappedFile file, const BinaryFacts *facts)
{
    if (facts->packer) /* Any sign would be of the packer's own code. */
        return NULL;
    FOR_EACH_ROW (compiler, compilers)
        if (compiler->format == facts->format &&
            ((facts->comment && matches_any(compiler->in_comment, facts->comment)) ||
             (compiler->in_file && mapped_holds_any(file, compiler->in_file))))
            return compiler->name;
    return facts->format == BINARY_PE && has_rich_header(file) ? "MSVC" : NULL;
}

static const char *api_version_of(Arena *arena, const LibrarySearch *search, Words needed)
{
    const char *version = binary_api_version(arena, search->program);
    FOR_EACH (name, needed) {
        const char *library = !version && starts_with(*name, "libboinc_api")
                                  ? find_library(arena, search, *name)
                                  : NULL;
        if (library)
            version = binary_api_version(arena, library);
    }
    return version;
}

Description describe_program(Arena *arena, const LibrarySearch *search)
{
    AUTO_UNMAP MappedFile file = file_map(search->program);
    Description description = {.path = search->program,
                               .facts = binary_facts(arena, search->program)};
    description.compiler = compiler_of(file, &description.facts);
    description.api_version = api_version_of(arena, search, description.facts.needed);
    description.obstacle = binary_obstacle(arena, &description.facts);
    if (description.facts.architecture)
        add_gpu_apis(arena, file, &description.gpu_apis);
    if (description.facts.runs_here)
        description.missing = missing_libraries(arena, search);

    return description;
}

const char *description_text(Arena *arena, const Description *description)
{
    const BinaryFacts *facts = &description->facts;
    Words parts = {0};
    words_format(arena, &parts, "%s%s%s", binary_format_word(facts->format),
                 facts->architecture ? " for " : "",
                 facts->architecture ? facts->architecture : "");
    if (facts->packer)
        words_format(arena, &parts, "packed with %s", facts->packer);
    if (description->compiler)
        words_format(arena, &parts, "built with %s", description->compiler);
    if (description->api_version)
        words_format(arena, &parts, "BOINC API %s", description->api_version);
    words_extend(arena, &parts, description->gpu_apis);
    return words_join(arena, parts, ", ");
}
