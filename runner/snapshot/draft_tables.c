/* Writes the part of reproduce.c that is about one CUDA launch. */
#include "cuda_image/image.h"
#include "reproducer/c_text.h"
#include "reproducer/rules.h"
#include "snapshot/draft.h"

#include <inttypes.h>
#include <string.h>

/* cuMemAlloc gives this alignment, and a guard zone must keep it. */
enum { BUFFER_ALIGNMENT = 512 };

#define add_code(draft, ...) buffer_format((draft)->arena, &(draft)->tables, __VA_ARGS__)

static const char *title_in_c(const CudaDraft *draft, ObjectId buffer)
{
    return c_comment(draft->arena,
                     snapshot_buffer_title(draft->arena, &draft->reproducer->snapshot, buffer));
}

static void add_settings(CudaDraft *draft)
{
    const CudaReproducer *reproducer = draft->reproducer;
    unsigned char background = memory_background(reproducer->snapshot.before);
    const char *lack = cuda_reproducer_lack(reproducer);
    add_code(draft, "Settings settings = {\n");
    if (reproducer->unchecked)
        add_code(draft, "    .unchecked_launches = %" PRIu64 ",\n", reproducer->unchecked);
    add_code(draft, "    .checked_launches = %u,\n    .seconds = %u,\n",
             reproducer->rounds ? reproducer->rounds : 1, reproducer->seconds);
    if (reproducer->guard_bytes)
        add_code(draft, "    .guard_bytes = %zu,\n    .guard_fill = 0x%02x,\n",
                 (reproducer->guard_bytes + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT *
                     BUFFER_ALIGNMENT,
                 reproducer->guard_fill);
    if (background)
        add_code(draft, "    .background = 0x%02x,\n", background);
    if (reproducer->snapshot.has_expected)
        add_code(draft, "    .has_expected = true,\n");
    if (reproducer->steady_device)
        add_code(draft, "    .steady_device = %s,\n",
                 c_string(draft->arena, reproducer->steady_device));
    if (lack)
        add_code(draft, "    .warning = %s,\n", c_string(draft->arena, lack));
    add_code(draft, "};\n\n");
}

static void add_launch(CudaDraft *draft)
{
    const Snapshot *snapshot = &draft->reproducer->snapshot;
    const WorkRange *range = &snapshot->call.range;
    unsigned grid[3], block[3], cluster[3];
    for (size_t i = 0; i < 3; i++) {
        grid[i] = range->local[i] ? (unsigned)(range->global[i] / range->local[i]) : 0;
        block[i] = (unsigned)range->local[i];
        cluster[i] = (unsigned)range->offset[i];
    }
    add_code(draft, "const Launch launch = {\n    .kernel = %s,\n",
             c_string(draft->arena, snapshot->kernel.name));
    add_code(draft, "    .grid = {%u, %u, %u},\n    .block = {%u, %u, %u},\n", grid[0], grid[1],
             grid[2], block[0], block[1], block[2]);
    if (draft->has_clusters)
        add_code(draft, "    .cluster = {%u, %u, %u},\n", cluster[0], cluster[1], cluster[2]);
    add_code(draft, "    .shared_bytes = %u,\n", (unsigned)snapshot->call.size);
    if (snapshot->call.flags & FLAG_COOPERATIVE)
        add_code(draft, "    .is_cooperative = true,\n");
    if (draft->has_textures)
        add_code(draft, "    .bind_textures = bind_textures,\n");
    add_code(draft, "    .start = %s,\n};\n\n",
             draft->has_clusters ? "start_in_clusters" : "start_plainly");
}

static const char *pointer_comment(const CudaDraft *draft, Bytes value)
{
    uint64_t address = 0;
    if (value.size == sizeof address)
        memcpy(&address, value.start, sizeof address);
    for (size_t i = 0; i < draft->buffers.count; i++) {
        const BufferState *buffer = &draft->buffers.items[i];
        if (address - buffer->address < buffer->size)
            return text_format(draft->arena, " /* byte %" PRIu64 " of buffers[%zu] */",
                               address - buffer->address, i);
    }
    return "";
}

static void add_parameters(CudaDraft *draft)
{
    add_code(draft, "const Parameter parameters[] = {\n");
    FOR_EACH (argument, draft->reproducer->snapshot.kernel.arguments) {
        size_t size = argument->value.size;
        size_t bits = size == 8 ? 64 : size % 4 == 0 ? 32 : size == 2 ? 16 : 8;
        if (size)
            add_code(draft, "    {%" PRIu64 ", VALUE(uint%zu_t%s)},%s\n", argument->offset, bits,
                     strchr(c_values(draft->arena, NULL, argument->value), ','),
                     pointer_comment(draft, argument->value));
    }
    add_code(draft, "    {0}};\n\n");
}

static void add_module(CudaDraft *draft, size_t index)
{
    Arena *arena = draft->arena;
    const ProgramState *module = draft->modules.items[index];
    CudaImage *image = image_open(module->binary.start, module->binary.size, module->capability);
    const char *kind = image ? image_kind(image) : "bin";
    const char *ptx = image ? image_ptx(image) : NULL;
    const char *path = text_format(arena, "module-%zu.%s", index, kind);
    const char *ptx_path = text_format(arena, "module-%zu.ptx", index);
    Bytes content = module->binary;
    if (text_equal(path, ptx_path))
        content.size = strnlen((const char *)content.start, content.size);
    else if (ptx)
        cuda_draft_add_file(draft, ptx_path,
                            bytes_copy(arena, (Bytes){(const unsigned char *)ptx, strlen(ptx)}));
    cuda_draft_add_file(draft, path, content);
    add_code(draft, "    {.image = \"%s\"%s},\n", path,
             ptx ? text_format(arena, ", .ptx = \"%s\"", ptx_path) : "");
    draft->has_ptx = draft->has_ptx || (ptx && !index);
    if (image)
        image_close(image);
}

static void add_driver_settings(CudaDraft *draft, Settings settings, const char *usual_kind,
                                const char *cache_kind)
{
    FOR_EACH (setting, settings) {
        bool is_cache = setting->index == SETTING_CACHE_CONFIG;
        add_code(draft, "    {%s, %u, %" PRIu64 "U},\n", is_cache ? cache_kind : usual_kind,
                 is_cache ? 0 : setting->index, setting->value);
    }
}

static void add_texture(CudaDraft *draft, const TextureState *texture)
{
    const TextureBinding *binding = &texture->binding;
    if (*texture->name)
        add_code(draft, "    {.name = %s,\n", c_string(draft->arena, texture->name));
    else
        add_code(draft, "    {.handle = %" PRIu64 "U,\n", texture->handle);
    add_code(draft, "     .address = 0x%" PRIx64 ", .size = %" PRIu64 "U,\n", binding->address,
             binding->size);
    if (binding->height)
        add_code(draft,
                 "     .width = %" PRIu64 "U, .height = %" PRIu64 "U, .pitch = %" PRIu64 "U,\n",
                 binding->width, binding->height, binding->pitch);
    add_code(draft,
             "     .format = %d, .channels = %u, .flags = %u, .filter_mode = %d, "
             ".address_modes = {%d, %d}},\n",
             (int)binding->format, binding->channels, binding->flags, (int)binding->filter_mode,
             (int)binding->address_modes[0], (int)binding->address_modes[1]);
}

/* A kernel can name only the texture references of its own module. */
static bool can_read(const Snapshot *snapshot, const TextureState *texture)
{
    return !*texture->name || texture->owner == snapshot->kernel.program->id;
}

static void add_pages(CudaDraft *draft, size_t index, const char *field, Patches patches)
{
    Arena *arena = draft->arena;
    if (!patches.count)
        return;
    uint64_t *header = arena_alloc(arena, (1 + 2 * patches.count) * sizeof *header), *next = header;
    *next++ = patches.count;
    const char *path = text_format(arena, "data/buffer-%zu.%s", index, field);
    cuda_draft_add_file(draft, path,
                        (Bytes){(unsigned char *)header, (1 + 2 * patches.count) * sizeof *header});
    FOR_EACH (patch, patches) {
        *next++ = patch->offset;
        *next++ = patch->bytes.size;
        *LIST_ADD(arena, &draft->files.items[draft->files.count - 1].parts) = patch->bytes;
    }
    add_code(draft, "     .%s = {.path = \"%s\"},\n", field, path);
}

static void add_buffer(CudaDraft *draft, size_t index, Patches used)
{
    Arena *arena = draft->arena;
    const CudaReproducer *reproducer = draft->reproducer;
    const BufferState *buffer = &draft->buffers.items[index];
    Patches expected = patches_of_buffer(reproducer->snapshot.expected, buffer->id);
    add_code(draft, "    /* %zu */\n    {.name = %s,\n", index,
             c_string(arena, title_in_c(draft, buffer->id)));
    for (size_t i = 0; buffer->module && i < draft->modules.count; i++)
        if (draft->modules.items[i]->id == buffer->module->id)
            add_code(draft, "     .module = &modules[%zu], .symbol = %s,\n", i,
                     c_string(arena, buffer->name));
    add_pages(draft, index, "input", patches_of_buffer(used, buffer->id));
    if (is_compared(reproducer, buffer->id) && expected.count) {
        ValueRule rule = rule_of_buffer(reproducer, buffer->id);
        add_pages(draft, index, "expected", expected);
        add_code(draft, "     .rule = %s,\n", rule_in_c(arena, &rule));
    } else if (!is_compared(reproducer, buffer->id) && reproducer->snapshot.has_expected) {
        add_code(draft, "     .is_not_compared = true,\n");
    }
    add_code(draft, "     .address = 0x%" PRIx64 ", .size = %" PRIu64 "},\n", buffer->address,
             buffer->size);
}

void cuda_draft_tables(CudaDraft *draft)
{
    const Snapshot *snapshot = &draft->reproducer->snapshot;
    draft->has_clusters = snapshot->call.range.offset[0] != 0;
    FOR_EACH (texture, snapshot->textures)
        draft->has_textures = draft->has_textures || can_read(snapshot, texture);
    add_launch(draft);
    add_parameters(draft);
    add_code(draft, "Module modules[] = {\n");
    for (size_t i = 0; i < draft->modules.count; i++)
        add_module(draft, i);
    add_code(draft, "    {0}};\n\nconst DriverSetting driver_settings[] = {\n");
    add_driver_settings(draft, snapshot->context_settings, "CONTEXT_LIMIT", "CONTEXT_CACHE_CONFIG");
    add_driver_settings(draft, snapshot->kernel.settings, "KERNEL_ATTRIBUTE",
                        "KERNEL_CACHE_CONFIG");
    add_code(draft, "    {0}};\n\nconst Texture textures[] = {\n");
    FOR_EACH (texture, snapshot->textures)
        if (can_read(snapshot, texture))
            add_texture(draft, texture);
    add_code(draft, "    {0}};\n\n");
    add_settings(draft);
    add_code(draft, "DeviceBuffer buffers[] = {\n");
    Patches used = memory_used(draft->arena, snapshot->before);
    for (size_t i = 0; i < draft->buffers.count; i++)
        add_buffer(draft, i, used);
    add_code(draft, "    {0}};\n");
}
