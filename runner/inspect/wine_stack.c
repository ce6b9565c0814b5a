#include "inspect/wine_stack.h"

#include "base/path.h"
#include "inspect/binary.h"
#include "inspect/process.h"

#include <stdlib.h>
#include <string.h>

enum { SCANNED_WORDS = 2048, MOST_FRAMES = 40, X86_64_STACK_POINTER = 7 };

Images windows_images(Arena *arena, pid_t pid)
{
    SCOPED_ARENA(scratch);
    Images images = {0};
    const char *maps = process_file(&scratch, pid, 0, "maps");
    Words lines = strstr(maps, "/ntdll.") ? text_split(&scratch, maps, "\n") : (Words){0};
    FOR_EACH (line, lines) {
        const char *path = strchr(*line, '/');
        uint64_t size = path && matches_any("*-* ???? 00000000 *", *line) ? pe_image_size(path) : 0;
        if (size)
            *LIST_ADD(arena, &images) =
                (Image){strtoull(*line, NULL, 16), size, text_copy(arena, path)};
    }
    return images;
}

bool frame_in_image(Images images, uint64_t address, Frame *frame)
{
    FOR_EACH (image, images) {
        if (address - image->start < image->size) {
            *frame = (Frame){.module = path_name(image->path),
                             .path = image->path,
                             .offset = address - image->start};
            return true;
        }
    }
    return false;
}

static bool follows_call(pid_t pid, uint64_t address)
{
    enum { DIRECT = 0xe8, INDIRECT = 0xff, LONGEST = 7 };
    unsigned char code[LONGEST];
    if (!process_read_memory(pid, address - LONGEST, code, LONGEST))
        return false;
    for (int length = 2; length <= LONGEST; length++)
        if (code[LONGEST - length] == INDIRECT && (code[LONGEST - length + 1] & 0x38) == 0x10)
            return true;
    return code[LONGEST - 5] == DIRECT;
}

static bool is_beside_return_address(pid_t pid, Images images, uint64_t pointer)
{
    uint64_t around[2] = {0};
    Frame frame;
    process_read_memory(pid, pointer - sizeof *around, around, sizeof around);
    FOR_EACH_ROW (word, around)
        if (frame_in_image(images, *word, &frame) && follows_call(pid, *word))
            return true;
    return false;
}

/* During a system call Wine switches to a stack of its own, and saves the Windows stack's pointer
 * on it. The thread's block begins with the bounds of the Windows stack, by which we recognise that
 * pointer. */
static uint64_t windows_stack_pointer(pid_t pid, Images images, const Registers *registers)
{
    uint64_t pointer = registers->values[X86_64_STACK_POINTER], words[SCANNED_WORDS] = {0},
             lowest = 0;
    struct {
        uint64_t exceptions, top, bottom;
    } block;
    if (!registers->thread_block ||
        !process_read_memory(pid, registers->thread_block, &block, sizeof block) ||
        (pointer >= block.bottom && pointer < block.top))
        return pointer;
    process_read_memory(pid, pointer, words, sizeof words);
    FOR_EACH_ROW (word, words)
        if (*word > block.bottom && *word < block.top && (!lowest || *word < lowest) &&
            is_beside_return_address(pid, images, *word))
            lowest = *word;
    return lowest;
}

void add_windows_frames(Arena *arena, pid_t pid, Images images, const Registers *registers,
                        Frames *frames)
{
    uint64_t words[SCANNED_WORDS] = {0};
    process_read_memory(pid, windows_stack_pointer(pid, images, registers), words, sizeof words);
    Frame frame;
    FOR_EACH_ROW (word, words)
        if (frames->count < MOST_FRAMES && frame_in_image(images, *word, &frame) &&
            follows_call(pid, *word))
            *LIST_ADD(arena, frames) = frame;
}
