/* Adapts a program's build options to the device and to this host. */
#include "player/program/opencl/opencl.h"

#include "base/path.h"
#include "base/write.h"

#include <inttypes.h>
#include <string.h>

/* These only tune one vendor's compiler, and another's refuses them. */
static const struct {
    const char *options, *platforms;
} vendor_options[] = {
    {"-cl-nv-*|-nv-*", "*NVIDIA*"},
    {"-cl-intel-*|-ze-*", "Intel*Graphics*"},
    {"-O[0-5]|-fbin-*|-fno-bin-*|-save-temps*|-legacy|-fper-pointer-uav|-fno-per-pointer-uav",
     "AMD*|ATI*"},
};

static bool is_foreign(const Device *device, const char *option)
{
    FOR_EACH_ROW (row, vendor_options)
        if (matches_any(row->options, option))
            return !matches_any(row->platforms, device->platform);
    return false;
}

/* All else keeps its spacing, since a value may be quoted. */
static const char *without_foreign_options(BackEnd *cl, Arena *arena, const Device *device,
                                           const char *options)
{
    Buffer kept = {0};
    while (*options) {
        size_t spaces = strspn(options, " \t\n"), length = strcspn(options + spaces, " \t\n");
        const char *option = text_slice(arena, options + spaces, length);
        if (is_foreign(device, option))
            play_remark(cl->play, "the build option %s is another vendor's, and was left out",
                        option);
        else
            buffer_add(arena, &kept, options, spaces + length);
        options += spaces + length;
    }
    return buffer_text(&kept);
}

/* Drivers cache a build by its source and options, and some ignore the included files. The folder's
 * name therefore follows from their content. It is relative, so that it holds no space. */
static const char *include_folder(Arena *arena, const ProgramState *program)
{
    Buffer all = {0};
    FOR_EACH (file, program->includes)
        buffer_format(arena, &all, "%s%c%s%c", file->name, '\0', file->text, '\0');
    return text_format(arena, "includes-%016" PRIx64,
                       exact_checksum((Bytes){(unsigned char *)all.items, all.count}));
}

static cl_int write_includes(BackEnd *cl, Arena *arena, const ProgramState *program,
                             const char *folder)
{
    FOR_EACH (file, program->includes) {
        Error error;
        const char *path =
            path_join(arena, path_join(arena, path_real(arena, "."), folder), file->name);
        if (!path_stays_inside(file->name))
            return STOP(cl, PLAY_CANNOT, "the included file %s would lie outside its folder",
                        file->name);
        if (!make_parent_directories(path, 0777, &error) ||
            !file_write(path, file->text, 0666, &error))
            return STOP(cl, PLAY_CANNOT, "%s", error.text);
    }
    return CL_SUCCESS;
}

cl_int options_for_device(BackEnd *cl, Arena *arena, const Device *device,
                          const ProgramState *program, const char **options)
{
    if (!device->is_recorded_platform)
        *options = without_foreign_options(cl, arena, device, *options);
    if (!program || !program->includes.count)
        return CL_SUCCESS;
    const char *folder = include_folder(arena, program);
    *options = text_format(arena, "-I %s %s", folder, *options);
    return write_includes(cl, arena, program, folder);
}
