#include "service/devices.h"

#include "base/file.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

bool service_restricts_devices(const Service *service)
{
    return service->device_policy.value != DEVICE_POLICY_AUTO || service->allowed_devices.count ||
           service->private_devices.value;
}

/* `group` is a pattern for the names of drivers in /proc/devices. */
static bool is_in_group(Arena *arena, const char *group, const struct stat *device)
{
    bool lists_blocks = false;
    FOR_EACH (line, text_split(arena, file_head(arena, "/proc/devices", 65536), "\n")) {
        Words fields = text_split(arena, *line, " ");
        long number;
        lists_blocks |= starts_with(*line, "Block");
        if (fields.count == 2 && lists_blocks == S_ISBLK(device->st_mode) &&
            parse_integer(fields.items[0], &number) && number == major(device->st_rdev) &&
            fnmatch(group, fields.items[1], 0) == 0)
            return true;
    }
    return false;
}

static bool names_device(Arena *arena, const char *name, const struct stat *device)
{
    const char *kind = S_ISBLK(device->st_mode) ? "block-" : "char-";
    struct stat named;
    if (starts_with(name, kind))
        return is_in_group(arena, name + strlen(kind), device);
    return *name == '/' && stat(name, &named) == 0 && named.st_rdev == device->st_rdev &&
           (named.st_mode & S_IFMT) == (device->st_mode & S_IFMT);
}

bool service_allows_device(const Service *service, const char *path)
{
    SCOPED_ARENA(scratch);
    struct stat device;
    if (!service_restricts_devices(service) ||
        (service->device_policy.value != DEVICE_POLICY_STRICT &&
         matches_any(STANDARD_DEVICES "|/dev/ptmx", path)))
        return true;
    if (stat(path, &device) != 0 || (!S_ISCHR(device.st_mode) && !S_ISBLK(device.st_mode)))
        return false;
    FOR_EACH (item, service->allowed_devices) {
        Words words = {0};
        split_quoted(&scratch, item->text, false, &words);
        if (words.count && names_device(&scratch, words.items[0], &device) &&
            (words.count == 1 || matches_any("*r*w*|*w*r*", words.items[1])))
            return true;
    }
    return false;
}
