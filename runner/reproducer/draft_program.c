/* Writes the statements that build an excerpt's program, and gives its sources their files. */
#include "base/escape.h"
#include "base/path.h"
#include "reproducer/c_text.h"
#include "reproducer/draft.h"

enum { MOST_FILE_NAME_LENGTH = 100 };

static const char *numbered(Arena *arena, const char *word, const char *separator, unsigned number)
{
    return number == 1 ? word : text_format(arena, "%s%s%u", word, separator, number);
}

static bool has_file(const Draft *draft, const char *path)
{
    FOR_EACH (file, draft->files)
        if (text_equal(file->path, path))
            return true;
    return false;
}

/* Of two files with one name, the app's compiler can have seen only one, and the later is taken. */
static bool add_includes(Draft *draft, const char *folder, const ProgramState *program)
{
    for (size_t i = program->includes.count; i-- > 0;) {
        const IncludedFile *file = &program->includes.items[i];
        const char *path = path_join(draft->arena, folder, file->name);
        if (!has_file(draft, path))
            draft_add_text(draft, path, file->text);
    }
    return program->includes.count;
}

/* Our folder of included files comes first, since the app's own -I options may name other ones. */
static const char *options_literal(Draft *draft, const ProgramState *program, unsigned number)
{
    const char *folder = numbered(draft->arena, "include", "-", number);
    bool has_includes = add_includes(draft, folder, program);
    FOR_EACH (part, program->parts)
        has_includes = add_includes(draft, folder, part->program) || has_includes;
    const char *options = program->options;
    if (has_includes)
        options = text_format(draft->arena, "-I %s%s%s", folder, *options ? " " : "", options);
    return c_string(draft->arena, options);
}

static const char *creation(Draft *draft, const ProgramState *program, const char *path)
{
    if (program->source)
        draft_add_text(draft, path, program->source);
    else
        draft_add_file(draft, path, program->binary);
    return text_format(draft->arena, "program_from_%s(%s)", program->source ? "source" : "binary",
                       c_string(draft->arena, path));
}

static void add_array(Draft *draft, const char *declaration, Words items)
{
    draft_code(draft, "    %s[] = {\n        %s};\n", declaration,
               words_join(draft->arena, items, ",\n        "));
}

static void add_compilation(Draft *draft, const ProgramState *program, const char *name,
                            unsigned number)
{
    Arena *arena = draft->arena;
    const char *options = options_literal(draft, program, number);
    if (!program->parts.count) {
        draft_code(draft, "    compile_program(%s, %s, 0, NULL, NULL);\n", name, options);
        return;
    }
    Words headers = {0}, names = {0};
    const char *folder = numbered(arena, "headers", "-", number);
    FOR_EACH (part, program->parts) {
        const char *path =
            path_join(arena, folder, safe_file_name(arena, part->name, MOST_FILE_NAME_LENGTH));
        while (has_file(draft, path) || ends_with(path, "/"))
            path = text_format(arena, "%s-%zu", path, headers.count);
        words_add(arena, &headers, creation(draft, part->program, path));
        words_add(arena, &names, c_string(arena, part->name));
    }
    add_array(draft, text_format(arena, "const cl_program %s_headers", name), headers);
    add_array(draft, text_format(arena, "const char *%s_names", name), names);
    draft_code(draft, "    compile_program(%s, %s, %zu, %s_headers, %s_names);\n", name, options,
               headers.count, name, name);
}

static const char *add_link(Draft *draft, const ProgramState *program)
{
    Arena *arena = draft->arena;
    Words inputs = {0};
    FOR_EACH (part, program->parts)
        words_add(arena, &inputs, draft_program(draft, part->program));
    const char *name = numbered(arena, "linked", "_", ++draft->links);
    const char *array =
        inputs.count ? text_format(arena, "(cl_program[]){%s}", words_join(arena, inputs, ", "))
                     : "NULL";
    draft_code(draft, "    cl_program %s = link_programs(%s, %zu, %s);\n", name,
               c_string(arena, program->options), inputs.count, array);
    return name;
}

const char *draft_program(Draft *draft, const ProgramState *program)
{
    if (program->made_by == ENTRY_LINK)
        return add_link(draft, program);
    Arena *arena = draft->arena;
    unsigned number = ++draft->programs;
    const char *name = numbered(arena, "program", "_", number);
    const char *path = text_format(arena, "%s.%s", numbered(arena, "kernel", "-", number),
                                   program->source ? "cl" : "bin");
    draft_code(draft, "    cl_program %s = %s;\n", name, creation(draft, program, path));
    if (program->made_by == ENTRY_COMPILE)
        add_compilation(draft, program, name, number);
    else if (program->made_by == ENTRY_BUILD)
        draft_code(draft, "    build_program(%s, %s);\n", name,
                   options_literal(draft, program, number));
    return name;
}
