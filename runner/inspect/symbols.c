#include "inspect/symbols.h"

#include "base/file.h"
#include "base/path.h"
#include "inspect/namespaces.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* This comes from the C++ runtime, which has no C header. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle");

/* libdw's standard search would ask a debuginfod server; this one looks only on disk. */
static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = dwfl_build_id_find_debuginfo};

/* A file of the host may have the same path as the container's, and must not be taken for it. */
static int find_in_container(Dwfl_Module *module, void **pid, const char *name, Dwarf_Addr base,
                             char **file_name, Elf **elf)
{
    SCOPED_ARENA(scratch);
    if (*name != '/' || ends_with(name, " (deleted)"))
        return dwfl_linux_proc_find_elf(module, pid, name, base, file_name, elf);
    return open_regular(path_seen_by(&scratch, (pid_t)(intptr_t)*pid, name));
}

static const Dwfl_Callbacks container_callbacks = {.find_elf = find_in_container,
                                                   .find_debuginfo = dwfl_build_id_find_debuginfo};

static int give_pid(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start, void *pid)
{
    (void)module, (void)name, (void)start;
    *data = pid;
    return DWARF_CB_OK;
}

Dwfl *symbols_of_process(pid_t pid)
{
    Dwfl *symbols = dwfl_begin(has_other_root(pid) ? &container_callbacks : &callbacks);
    if (symbols && (dwfl_linux_proc_report(symbols, pid) || dwfl_report_end(symbols, NULL, NULL)))
        symbols_close(&symbols);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): libdw keeps only a pointer for each module. */
    dwfl_getmodules(symbols, give_pid, (void *)(intptr_t)pid, 0);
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

/* libdw's own search needs an index that clang does not write. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;
    while (module && (unit = dwfl_module_nextcu(module, unit, bias)))
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static Dwarf_Word attribute_number(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

/* Code that was inlined from a system's header, such as a lock, is shown where the app used it. */
static const char *source_line(Arena *arena, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0;
    dwarf_lineno(row, &line);
    Dwarf_Files *files = NULL;
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    int count =
        dwarf_getsrcfiles(unit, &files, NULL) == 0 && dwarf_getscopes(unit, address, &innermost) > 0
            ? dwarf_getscopes_die(innermost, &scopes)
            : 0;
    for (int i = 0; i < count && matches_any("/usr/*include/*", file); i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) {
            file = dwarf_filesrc(files, attribute_number(&scopes[i], DW_AT_call_file), NULL, NULL);
            line = (int)attribute_number(&scopes[i], DW_AT_call_line);
        }
    free(innermost);
    free(scopes);
    return file && line > 0 ? text_format(arena, "%s:%d", path_name(file), line) : NULL;
}

Frame frame_with_source(Arena *arena, Dwfl *symbols, uint64_t address)
{
    Frame frame = frame_at(arena, symbols, address);
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = frame.path && !is_runtime_library(frame.module)
                          ? unit_at(dwfl_addrmodule(symbols, address), address, &bias)
                          : NULL;
    frame.source = unit ? source_line(arena, unit, address - bias) : NULL;
    return frame;
}

/* The types of a C++ function's parameters can fill several lines. */
static const char *without_parameters(Arena *arena, const char *function)
{
    const char *at = strrchr(function, ')');
    for (int depth = 0; at && at > function; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return text_slice(arena, function, (size_t)(at - function));
    }
    return function;
}

const char *frame_text(Arena *arena, const Frame *frame)
{
    Words details = {0};
    if (frame->function)
        words_add(arena, &details, without_parameters(arena, frame->function));
    else if (frame->offset)
        words_format(arena, &details, "offset 0x%llx", (unsigned long long)frame->offset);
    if (frame->source)
        words_add(arena, &details, frame->source);
    return details.count
               ? text_format(arena, "%s (%s)", frame->module, words_join(arena, details, ", "))
               : frame->module;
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

uint64_t function_address(Dwfl *symbols, const char *name)
{
    Dwfl_Module *module = NULL;
    dwfl_getmodules(symbols, take_module, &module, 0);
    GElf_Sym symbol;
    GElf_Addr address;
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++)
        if (text_equal(dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL),
                       name))
            return address;
    return 0;
}

bool is_runtime_library(const char *module_name)
{
    return matches_any("libc.so*|libc-2*|libm.so*|libm-2*|libpthread*|librt.so*|libdl.so*|ld-*.so*|"
                       "libstdc++*|libgcc_s*|?vdso?|vgpreload_*|libreplay-*|"
                       "ntdll.*|kernel32.dll|kernelbase.dll|msvc[rp]*.dll|ucrtbase.dll|wow64*.dll|"
                       "libwinpthread*|wine|wine64|wine*-preloader",
                       module_name);
}

bool is_runtime_frame(const Frame *frame)
{
    return is_runtime_library(frame->module) ||
           matches_any("std::*|__gthread*|__gnu_cxx::*|__cxa*|pthread_*|__pthread*|___pthread*|"
                       "__lll_*|__futex_*|__GI_*|abort|raise|gsignal|__assert_fail*",
                       frame->function);
}
