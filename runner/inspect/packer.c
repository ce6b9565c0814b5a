/* Recognises a program that is stored compressed and unpacks itself as it starts. */
#include "inspect/binary.h"

/* Only the headers are searched, since any program may hold such a word among its texts. UPX leaves
 * its mark there, and the others are known by the names of their sections. */
enum { HEADER_BYTES = 1024, TRAILER_BYTES = 64 };

static const struct {
    const char *name;
    BinaryFormat format;
    const char *marks;
} packers[] = {
    {"UPX", BINARY_ELF, "UPX!"},        {"UPX", BINARY_PE, "UPX!|UPX0"},
    {"ASPack", BINARY_PE, ".aspack"},   {"MPRESS", BINARY_PE, ".MPRESS1"},
    {"Themida", BINARY_PE, ".themida"}, {"VMProtect", BINARY_PE, ".vmp0"},
};

const char *packer_of(MappedFile file, BinaryFormat format)
{
    if (file.size < TRAILER_BYTES)
        return NULL;
    MappedFile header = {file.bytes, file.size < HEADER_BYTES ? file.size : HEADER_BYTES};
    /* A packed library keeps its own headers, and has the mark only at its end. */
    MappedFile trailer = {file.bytes + file.size - TRAILER_BYTES, TRAILER_BYTES};
    FOR_EACH_ROW (packer, packers)
        if (packer->format == format &&
            (mapped_holds_any(header, packer->marks) ||
             (format == BINARY_ELF && mapped_holds_any(trailer, packer->marks))))
            return packer->name;
    return NULL;
}
