#include "inspect/unwind.h"

#include "base/file.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "inspect/process.h"
#include "inspect/wine_stack.h"

#include <link.h>
#include <string.h>

enum { DEEPEST_STACK = 64 };

struct Unwinder {
    Arena *arena;
    pid_t pid;
    Dwfl *symbols;
    bool attached;
    Images images, packed;
    const Registers *registers; /* They belong to the thread that is being unwound. */
    Frames frames;
};

static pid_t no_thread_list(Dwfl *symbols, void *unwinder, void **thread_context)
{
    (void)symbols, (void)unwinder, (void)thread_context;
    return 0;
}

static bool get_thread(Dwfl *symbols, pid_t thread, void *unwinder, void **thread_context)
{
    (void)symbols, (void)thread;
    *thread_context = unwinder;
    return true;
}

static bool read_word(Dwfl *symbols, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)symbols;
    const Unwinder *unwinder = context;
    const Registers *registers = unwinder->registers;
    uint64_t offset = address - registers->stack_start;
    if (offset >= registers->stack_bytes || registers->stack_bytes - offset < sizeof *word)
        return process_read_memory(unwinder->pid, address, word, sizeof *word);
    memcpy(word, registers->stack + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const Registers *registers = ((const Unwinder *)context)->registers;
    for (int number = 0; number < DWARF_REGISTERS; number++)
        if (registers->known >> number & 1)
            dwfl_thread_state_registers(thread, number, 1, &registers->values[number]);
    dwfl_thread_state_register_pc(thread, registers->program_counter);
    return true;
}

/* A packed program unpacks itself into anonymous memory, where the kernel had loaded it. The entry
 * point, which the kernel keeps, says where that was. */
static Images packed_images(Arena *arena, pid_t pid)
{
    Images images = {0};
    const char *path = path_real(arena, process_path(arena, pid, 0, "exe"));
    BinaryFacts facts = binary_facts(arena, path);
    Buffer vector = file_part(arena, process_path(arena, pid, 0, "auxv"), 0, 4096);
    ElfW(auxv_t) entry;
    for (size_t at = 0; facts.packer && at + sizeof entry <= vector.count; at += sizeof entry) {
        memcpy(&entry, vector.items + at, sizeof entry);
        if (entry.a_type == AT_ENTRY)
            *LIST_ADD(arena, &images) =
                (Image){entry.a_un.a_val - facts.entry_point, facts.image_end, path};
    }
    return images;
}

Unwinder *unwinder_open(Arena *arena, pid_t pid)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = no_thread_list,
                                                    .get_thread = get_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_registers};
    Unwinder *unwinder = arena_alloc(arena, sizeof *unwinder);
    *unwinder = (Unwinder){.arena = arena, .pid = pid, .symbols = symbols_of_process(pid)};
    if (!unwinder->symbols)
        return NULL;
    unwinder->images = windows_images(arena, pid);
    unwinder->packed = packed_images(arena, pid);
    unwinder->attached = dwfl_attach_state(unwinder->symbols, NULL, pid, &callbacks, unwinder);
    return unwinder;
}

void unwinder_close(Unwinder **unwinder)
{
    if (*unwinder)
        symbols_close(&(*unwinder)->symbols);
}

static int add_frame(Dwfl_Frame *state, void *context)
{
    Unwinder *unwinder = context;
    Dwarf_Addr address;
    bool interrupted_here;
    if (!dwfl_frame_pc(state, &address, &interrupted_here) || !address)
        return DWARF_CB_ABORT;
    Frame windows;
    if (frame_in_image(unwinder->images, address, &windows))
        return DWARF_CB_ABORT;
    /* A return address may already lie in the next function, so the byte before it is looked up. */
    Frame *frame = LIST_ADD(unwinder->arena, &unwinder->frames);
    if (!frame_in_image(unwinder->packed, address - !interrupted_here, frame))
        *frame = frame_with_source(unwinder->arena, unwinder->symbols, address - !interrupted_here);
    frame->was_interrupted = interrupted_here;
    return unwinder->frames.count < DEEPEST_STACK ? DWARF_CB_OK : DWARF_CB_ABORT;
}

Frames unwind(Unwinder *unwinder, pid_t thread, const Registers *registers)
{
    unwinder->registers = registers;
    unwinder->frames = (Frames){0};
    if (unwinder->attached)
        dwfl_getthread_frames(unwinder->symbols, thread, add_frame, unwinder);
    Frame first;
    if (!frame_in_image(unwinder->images, registers->program_counter, &first) &&
        !frame_in_image(unwinder->packed, registers->program_counter, &first))
        first = frame_at(unwinder->arena, unwinder->symbols, registers->program_counter);
    if (!unwinder->frames.count)
        *LIST_ADD(unwinder->arena, &unwinder->frames) = first;
    if (unwinder->images.count)
        add_windows_frames(unwinder->arena, unwinder->pid, unwinder->images, registers,
                           &unwinder->frames);
    return unwinder->frames;
}
