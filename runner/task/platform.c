#include "task/platform.h"

#include "base/path.h"
#include "inspect/binary.h"
#include "task/arguments.h"

const Platform linux_platform = {split_arguments, path_join, .has_symbolic_links = true,
                                 .has_signals = true};
const Platform windows_platform = {split_windows_arguments, path_in_any_case,
                                   .has_symbolic_links = false, .has_signals = false};

const Platform *platform_of_program(const char *path)
{
    return pe_image_size(path) ? &windows_platform : &linux_platform;
}
