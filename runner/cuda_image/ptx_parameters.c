/* Lays out a kernel's parameters as the compiler does. */
#include "cuda_image/ptx.h"
#include "cuda_image/ptx_tokens.h"

#include <string.h>

/* A larger alignment counts from a place in the device's memory that differs between cards. */
enum { MOST_ALIGNMENT = 16, MOST_BYTES = 1 << 20 };

typedef struct {
    uint64_t element_size, lanes, elements, alignment;
    bool is_pointer;
} Declaration;

static void read_modifier(Bytes modifier, Bytes *text, Declaration *declared)
{
    if (!modifier.size)
        return;
    uint32_t number = small_number((Bytes){modifier.start + 1, modifier.size - 1});
    if (bytes_are(modifier, "align")) {
        /* After .ptr, it is the alignment of what is pointed to. */
        uint32_t alignment = small_number(ptx_token(text));
        declared->alignment = declared->is_pointer ? declared->alignment : alignment;
    } else if (bytes_are(modifier, "ptr")) {
        declared->is_pointer = true;
    } else if (number && *modifier.start == 'v') {
        declared->lanes = number;
    } else if (number && strchr("bsuf", *modifier.start)) {
        declared->element_size = number / 8;
    }
}

/* Reads up to the next comma. */
static Declaration read_declaration(Bytes *text)
{
    Declaration declared = {.lanes = 1, .elements = 1};
    for (Bytes token; (token = ptx_token(text)).size && !is_sign(token, ',');) {
        if (is_sign(token, '[') && declared.elements <= MOST_BYTES)
            declared.elements *= small_number(ptx_token(text));
        else if (*token.start == '.')
            while (token.size)
                read_modifier(take_modifier(&token), text, &declared);
    }
    return declared;
}

static bool has_token(Bytes text)
{
    return ptx_token(&text).size;
}

bool ptx_parameters(const PtxSymbol *kernel, ImageParameter *parameters, size_t room, size_t *count)
{
    uint64_t end = 0;
    *count = 0;
    for (Bytes text = kernel->parameters; has_token(text);) {
        Declaration declared = read_declaration(&text);
        uint64_t natural = declared.element_size * declared.lanes;
        uint64_t alignment = declared.alignment > natural ? declared.alignment : natural;
        if (*count == room || !natural || !declared.elements || alignment > MOST_ALIGNMENT)
            return false;
        uint64_t offset = (end + alignment - 1) / alignment * alignment;
        end = offset + natural * declared.elements;
        if (end > MOST_BYTES)
            return false;
        parameters[(*count)++] = (ImageParameter){(uint32_t)offset, (uint32_t)(end - offset)};
    }
    return true;
}
