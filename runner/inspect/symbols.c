#include "inspect/symbols.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

/* This comes from the C++ runtime, which has no C header. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle");

/* libdw's standard search would ask a debuginfod server; this one looks only on disk. */
static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = dwfl_build_id_find_debuginfo};

Dwfl *symbols_of_process(pid_t pid)
{
    Dwfl *symbols = dwfl_begin(&callbacks);
    if (symbols && (dwfl_linux_proc_report(symbols, pid) || dwfl_report_end(symbols, NULL, NULL)))
        symbols_close(&symbols);
    return symbols;
}

Dwfl *symbols_of_file(const char *path)
{
    Dwfl *symbols = is_file(path) ? dwfl_begin(&callbacks) : NULL;
    if (symbols && (!dwfl_report_elf(symbols, path, path, -1, 0, true) ||
                    dwfl_report_end(symbols, NULL, NULL)))
        symbols_close(&symbols);
    return symbols;
}

void symbols_close(Dwfl **symbols)
{
    dwfl_end(*symbols);
    *symbols = NULL;
}

static const char *function_at(Arena *arena, Dwfl_Module *module, uint64_t address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *found = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    /* In a stripped file the nearest symbol without a size is usually some other function. */
    if (is_empty(found) || offset >= symbol.st_size)
        return NULL;
    return demangled(arena, text_slice(arena, found, strcspn(found, "@")));
}

const char *demangled(Arena *arena, const char *name)
{
    char *readable = starts_with(name, "_Z") ? demangle(name, NULL, NULL, NULL) : NULL;
    if (readable)
        name = text_copy(arena, readable);
    free(readable);
    return name;
}

Frame frame_at(Arena *arena, Dwfl *symbols, uint64_t address)
{
    Dwfl_Module *module = symbols ? dwfl_addrmodule(symbols, address) : NULL;
    Dwarf_Addr start = 0, end = 0;
    const char *path =
        module ? dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL) : NULL;
    if (!path || address < start || address >= end)
        return (Frame){.module = "?", .offset = address};
    Dwarf_Addr bias;
    Frame frame = {.path = text_copy(arena, path),
                   .function = function_at(arena, module, address),
                   .offset = address - (dwfl_module_getelf(module, &bias) ? bias : start)};
    frame.module = starts_with(path, "[vdso") ? "[vdso]" : path_name(frame.path);
    return frame;
}

static int take_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                       void *taken)
{
    (void)data, (void)name, (void)start;
    *(Dwfl_Module **)taken = module;
    return DWARF_CB_ABORT;
}

uint64_t file_address(Dwfl *symbols, uint64_t file_offset)
{
    Dwfl_Module *module = NULL;
    Dwarf_Addr bias = 0;
    dwfl_getmodules(symbols, take_module, &module, 0);
    Elf *elf = module ? dwfl_module_getelf(module, &bias) : NULL;
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz)
            return bias + segment.p_vaddr + file_offset - segment.p_offset;
    return file_offset;
}

bool is_runtime_library(const char *module_name)
{
    return matches_any("libc.so*|libc-2*|libm.so*|libm-2*|libpthread*|librt.so*|libdl.so*|ld-*.so*|"
                       "libstdc++*|libgcc_s*|?vdso?|vgpreload_*|libreplay-*|"
                       "ntdll.*|kernel32.dll|kernelbase.dll|msvc[rp]*.dll|ucrtbase.dll|wow64*.dll|"
                       "libwinpthread*|wine|wine64|wine*-preloader",
                       module_name);
}
