#include "examine/variants.h"

#include "values/kernel_definitions.h"

#include <inttypes.h>
#include <string.h>

enum { WRITE_ONLY_OR_READ_ONLY = 2 | 4 }; /* These are OpenCL's flags. */

typedef const char *Rewrite(Arena *arena, const char *source, const char *context);

/* Gives NULL if any part of the program is only a binary. */
static const ProgramState *rewritten(Arena *arena, const ProgramState *program, Rewrite *rewrite,
                                     const char *context)
{
    ProgramState *copy = ARENA_COPY(arena, *program);
    if (program->source) {
        copy->source = rewrite(arena, program->source, context);
        return copy;
    }
    copy->parts = (__typeof__(copy->parts)){0};
    FOR_EACH (part, program->parts) {
        const ProgramState *input = rewritten(arena, part->program, rewrite, context);
        if (!input)
            return NULL;
        *LIST_ADD(arena, &copy->parts) = (ProgramPart){part->name, input};
    }
    return copy->parts.count ? copy : NULL;
}

static bool variant_of_source(Arena *arena, const Excerpt *excerpt, Rewrite *rewrite,
                              const char *context, Excerpt *variant)
{
    *variant = excerpt_copy(arena, excerpt);
    variant->program =
        excerpt->program ? rewritten(arena, excerpt->program, rewrite, context) : NULL;
    return variant->program;
}

static const char *with_preamble(Arena *arena, const char *source, const char *lines)
{
    return text_format(arena, "%s#line 1\n%s", lines, source);
}

bool variant_with_preamble(Arena *arena, const Excerpt *excerpt, const char *lines,
                           Excerpt *variant)
{
    return variant_of_source(arena, excerpt, with_preamble, lines, variant);
}

bool variant_without_other_kernels(Arena *arena, const Excerpt *excerpt, Excerpt *variant)
{
    return excerpt->program && excerpt->program->source &&
           variant_of_source(arena, excerpt, source_without_other_kernels, excerpt->kernel,
                             variant) &&
           variant->program->source;
}

/* The macros here know nothing of the functions of OpenCL 2 that combine the dimensions. */
static bool can_renumber(const Excerpt *excerpt)
{
    SCOPED_ARENA(scratch);
    const WorkRange *range = &excerpt->call.range;
    for (uint64_t i = 0; i < range->dimensions; i++) {
        if (range->local[i] && range->global[i] % range->local[i])
            return false;
    }
    return !strstr(program_all_source(&scratch, excerpt->program), "_linear_id");
}

bool variant_reversed(Arena *arena, const Excerpt *excerpt, Excerpt *variant)
{
    static const char lines[] =
        "#define get_global_id(d) (2 * get_global_offset(d) + get_global_size(d) - 1 - "
        "get_global_id(d))\n"
        "#define get_local_id(d) (get_local_size(d) - 1 - get_local_id(d))\n"
        "#define get_group_id(d) (get_num_groups(d) - 1 - get_group_id(d))\n";
    return can_renumber(excerpt) && variant_with_preamble(arena, excerpt, lines, variant);
}

/* In the second macro, get_local_id is the reversed one already. */
bool variant_reversed_in_groups(Arena *arena, const Excerpt *excerpt, Excerpt *variant)
{
    static const char lines[] =
        "#define get_local_id(d) (get_local_size(d) - 1 - get_local_id(d))\n"
        "#define get_global_id(d) (get_global_id(d) + 2 * get_local_id(d) + 1 - "
        "get_local_size(d))\n";
    return can_renumber(excerpt) && variant_with_preamble(arena, excerpt, lines, variant);
}

static const char *with_full_fences(Arena *arena, const char *source, const char *lines)
{
    source = text_replace(arena, source, "CLK_LOCAL_MEM_FENCE", "BOTH_FENCES_");
    return with_preamble(arena, text_replace(arena, source, "CLK_GLOBAL_MEM_FENCE", "BOTH_FENCES_"),
                         lines);
}

bool variant_with_full_fences(Arena *arena, const Excerpt *excerpt, Excerpt *variant)
{
    static const char lines[] =
        "#define BOTH_FENCES_ (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n";
    return variant_of_source(arena, excerpt, with_full_fences, lines, variant);
}

/* Some drivers define these names as macros, so the text itself is changed. */
static const char *with_precise_functions(Arena *arena, const char *source, const char *lines)
{
    static const char *const functions[] = {"sin", "cos",  "tan",  "exp",
                                            "log", "powr", "sqrt", "rsqrt"};
    static const char *const prefixes[] = {"native_", "half_"};
    FOR_EACH_ROW (prefix, prefixes) {
        FOR_EACH_ROW (function, functions)
            source = text_replace(arena, source, text_format(arena, "%s%s", *prefix, *function),
                                  *function);
        source = text_replace(arena, source, text_format(arena, "%sdivide", *prefix), "DIVIDED_");
        source = text_replace(arena, source, text_format(arena, "%srecip", *prefix), "INVERTED_");
    }
    return with_preamble(arena, source, lines);
}

bool variant_precise(Arena *arena, const Excerpt *excerpt, Excerpt *variant)
{
    static const char lines[] = "#define DIVIDED_(a, b) ((a) / (b))\n"
                                "#define INVERTED_(a) (1.0f / (a))\n";
    return variant_of_source(arena, excerpt, with_precise_functions, lines, variant);
}

uint64_t work_item_count(const WorkRange *range)
{
    uint64_t count = 1;
    for (uint64_t i = 0; i < range->dimensions; i++) {
        if (__builtin_mul_overflow(count, range->global[i], &count))
            return UINT64_MAX;
    }
    return count;
}

Excerpt variant_with_group_size(Arena *arena, const Excerpt *excerpt, uint64_t most)
{
    Excerpt variant = excerpt_copy(arena, excerpt);
    WorkRange *range = &variant.call.range;
    for (uint64_t i = 0; i < range->dimensions; i++) {
        range->local[i] = most;
        while (range->global[i] % range->local[i])
            range->local[i]--;
        most /= range->local[i];
    }
    return variant;
}

Excerpt variant_with_leftovers(Arena *arena, const Excerpt *excerpt, unsigned char byte)
{
    Excerpt variant = excerpt_copy(arena, excerpt);
    variant.has_leftovers = true;
    variant.leftover = byte;
    return variant;
}

bool variant_unrestricted(Arena *arena, const Excerpt *excerpt, Excerpt *variant)
{
    bool is_changed = false;
    *variant = excerpt_copy(arena, excerpt);
    FOR_EACH (buffer, variant->buffers) {
        is_changed |= (buffer->flags & WRITE_ONLY_OR_READ_ONLY) != 0;
        buffer->flags &= ~(uint64_t)WRITE_ONLY_OR_READ_ONLY;
    }
    return is_changed;
}

GroupBox all_groups(const WorkRange *range)
{
    GroupBox box = {.count = {1, 1, 1}};
    for (uint64_t i = 0; i < range->dimensions; i++) {
        if (range->local[i] && range->global[i] > range->local[i])
            box.count[i] = range->global[i] / range->local[i];
    }
    return box;
}

uint64_t box_size(GroupBox box)
{
    return box.count[0] * box.count[1] * box.count[2];
}

static const char *by_dimension(Arena *arena, const WorkRange *range, const uint64_t values[3],
                                unsigned beyond)
{
    Buffer text = {0};
    for (uint64_t i = 0; i < range->dimensions; i++)
        buffer_format(arena, &text, "(d) == %" PRIu64 " ? %" PRIu64 "UL : ", i, values[i]);
    return text_format(arena, "((size_t)(%s%uUL))", buffer_text(&text), beyond);
}

bool variant_of_groups(Arena *arena, const Excerpt *excerpt, GroupBox box, Excerpt *variant)
{
    const WorkRange *whole = &excerpt->call.range;
    const char *lines = text_format(
        arena,
        "#define get_global_offset(d) %s\n"
        "#define get_global_size(d) %s\n"
        "#define get_num_groups(d) (get_global_size(d) / get_local_size(d))\n"
        "#define get_group_id(d) ((get_global_id(d) - get_global_offset(d)) / get_local_size(d))\n",
        by_dimension(arena, whole, whole->offset, 0), by_dimension(arena, whole, whole->global, 1));
    if (!can_renumber(excerpt) || !variant_with_preamble(arena, excerpt, lines, variant))
        return false;
    for (uint64_t i = 0; i < whole->dimensions; i++) {
        variant->call.range.offset[i] += box.first[i] * whole->local[i];
        variant->call.range.global[i] = box.count[i] * whole->local[i];
    }
    return true;
}
