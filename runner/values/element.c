#include "values/element.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* OpenCL lets one function be 16 ulp off, and a kernel chains many. Code in double precision gets
 * more room, since that precision is chosen where many digits are lost. */
static const ElementType types[] = {
    {.name = "char", .size = 1, .is_signed = true},  {.name = "uchar", .size = 1},
    {.name = "short", .size = 2, .is_signed = true}, {.name = "ushort", .size = 2},
    {.name = "int", .size = 4, .is_signed = true},   {.name = "uint", .size = 4},
    {.name = "long", .size = 8, .is_signed = true},  {.name = "ulong", .size = 8},
    {"half", 2, true, 10, 0x1p-14, 4, 65504},        {"float", 4, true, 23, FLT_MIN, 128, 1e30},
    {"double", 8, true, 52, DBL_MIN, 65536, 1e100},
};

static const ElementType *type_of_word(const char *word, size_t length, bool is_unsigned)
{
    while (length && isdigit((unsigned char)word[length - 1]))
        length--;
    FOR_EACH_ROW (type, types) {
        if (strlen(type->name) == length && !memcmp(type->name, word, length))
            return is_unsigned && type->is_signed && !type->fraction_bits ? type + 1 : type;
    }
    return NULL;
}

const ElementType *element_type_named(const char *type_name)
{
    bool is_unsigned = false;
    for (const char *word = type_name; word && *word; word += strspn(word, " *")) {
        size_t length = strcspn(word, " *");
        const ElementType *type = type_of_word(word, length, is_unsigned);
        if (type || starts_with(word, "struct ") || starts_with(word, "union "))
            return type;
        is_unsigned |= starts_with(word, "unsigned ");
        word += length;
    }
    return NULL;
}

uint64_t element_bits(Bytes bytes, const ElementType *type, uint64_t element)
{
    const unsigned char *start = bytes.start + element * type->size;
    uint64_t bits = 0;
    if (type->size == 4)
        memcpy(&bits, start, 4);
    else if (type->size == 8)
        memcpy(&bits, start, 8);
    else
        memcpy(&bits, start, type->size);
    return bits;
}

static double real_of_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

double real_of_bits(const ElementType *type, uint64_t bits)
{
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type->size == 2 ? real_of_half(bits) : type->size == 4 ? narrow : wide;
}

bool looks_like_real(const ElementType *type, uint64_t bits)
{
    double size = fabs(real_of_bits(type, bits));
    if (!isnan(size))
        return size == 0 || (size <= type->widest && size * type->widest >= 1);
    /* Small negative integers are NaNs too, so only those that hardware makes are accepted. */
    uint64_t quiet = 1ULL << (type->fraction_bits - 1), sign = 1ULL << (8 * type->size - 1);
    return !(bits & (quiet - 1)) || bits == sign - 1;
}

const char *element_text(Arena *arena, const ElementType *type, uint64_t bits)
{
    if (type->fraction_bits)
        return text_format(arena, "%.*g", type->size == 8 ? 17 : 9, real_of_bits(type, bits));
    if (!type->is_signed)
        return text_format(arena, "0x%" PRIx64, bits);
    uint64_t sign = 1ULL << (8 * type->size - 1);
    return text_format(arena, "%" PRId64, (int64_t)((bits ^ sign) - sign));
}
