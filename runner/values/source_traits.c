/* The source is cut into parts: macros and top-level declarations. Each defines some names and uses
 * others, so the parts that a kernel needs can be followed from its name. */
#include "values/source_traits.h"
#include "values/difference.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *prefix;
    bool is_whole_word;
    unsigned traits;
} telling_words[] = {
    {"atomic_", false, TRAIT_ATOMICS},
    {"atom_", false, TRAIT_ATOMICS},
    {"atom", true, TRAIT_ATOMICS},
    {"atomic_xchg", true, TRAIT_EXCHANGES},
    {"atomic_cmpxchg", true, TRAIT_EXCHANGES},
    {"atom_xchg", true, TRAIT_EXCHANGES},
    {"atom_cmpxchg", true, TRAIT_EXCHANGES},
    {"atomic_exchange", false, TRAIT_EXCHANGES},
    {"atomic_compare_", false, TRAIT_EXCHANGES},
    {"atomic_flag_", false, TRAIT_EXCHANGES},
    {"__atomic", false, TRAIT_ATOMICS},
    {"__opencl_atomic", false, TRAIT_ATOMICS},
    {"__sync_", false, TRAIT_ATOMICS},
    {"native_", false, TRAIT_LOOSE_MATH | TRAIT_FLOAT},
    {"half_", false, TRAIT_LOOSE_MATH | TRAIT_FLOAT},
    {"fast_", false, TRAIT_LOOSE_MATH},
    {"get_local_", false, TRAIT_GROUP_SHAPE},
    {"get_enqueued_local_size", true, TRAIT_GROUP_SHAPE},
    {"get_group_id", true, TRAIT_GROUP_SHAPE},
    {"get_num_groups", true, TRAIT_GROUP_SHAPE},
    {"local", true, TRAIT_GROUP_SHAPE | TRAIT_LOCAL_MEMORY},
    {"__local", true, TRAIT_GROUP_SHAPE | TRAIT_LOCAL_MEMORY},
    {"barrier", true, TRAIT_GROUP_SHAPE},
    {"work_group_", false, TRAIT_GROUP_SHAPE},
    {"sub_group_", false, TRAIT_SUB_GROUPS},
    {"get_sub_group_", false, TRAIT_SUB_GROUPS},
    {"intel_sub_group_", false, TRAIT_SUB_GROUPS},
    {"volatile", true, TRAIT_VOLATILE},
    {"mem_fence", true, TRAIT_VOLATILE},
    {"read_mem_fence", true, TRAIT_VOLATILE},
    {"while", true, TRAIT_LOOPS},
    {"for", true, TRAIT_LOOPS},
    {"goto", true, TRAIT_LOOPS},
    {"asm", true, TRAIT_ASSEMBLY},
    {"__asm", false, TRAIT_ASSEMBLY},
};

typedef struct {
    Words uses;
    unsigned traits;
    bool is_macro, is_reached;
} Part;

typedef struct {
    const char *name;
    Part *part;
} Definition;

typedef struct {
    Arena *arena;
    const char *at;
    LIST(Definition) definitions;
    unsigned all_traits;
    bool is_unbalanced; /* Branches of an #if may each open the same bracket. */
    bool is_at_statement, is_in_condition, follows_star;
    long parentheses;
} Scanner;

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_word(const char *token)
{
    return is_word_character(*token) && !isdigit((unsigned char)*token);
}

static bool names_type(const char *word, const char *type)
{
    const char *found = strstr(word, type);
    if (!found || (found > word && found[-1] != '_'))
        return false;
    found += strlen(type);
    found += strspn(found, "0123456789");
    return !*found || starts_with(found, "_rt");
}

static unsigned traits_of_token(const char *token)
{
    if (isdigit((unsigned char)*token))
        return strpbrk(token, strpbrk(token, "xX") ? ".pP" : ".eE") ? TRAIT_REAL_LITERAL : 0;
    if (*token == '/' || *token == '%')
        return TRAIT_DIVISION;
    if (!is_word(token))
        return text_equal(token, "##") ? TRAIT_TOKEN_PASTING : 0;
    unsigned traits = names_type(token, "double") ? TRAIT_DOUBLE : 0;
    if (names_type(token, "float") || names_type(token, "half"))
        traits |= TRAIT_FLOAT;
    FOR_EACH_ROW (row, telling_words) {
        if (*row->prefix == *token &&
            (row->is_whole_word ? text_equal(token, row->prefix) : starts_with(token, row->prefix)))
            traits |= row->traits;
    }
    return traits;
}

static const char *after_blanks(const char *at)
{
    for (;;) {
        if (starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (starts_with(at, "//")) {
            at += strcspn(at, "\n");
        } else if (starts_with(at, "\\\n") || starts_with(at, "\\\r\n")) {
            at = strchr(at, '\n') + 1;
        } else if (*at != '\n' && isspace((unsigned char)*at)) {
            at++;
        } else {
            return at;
        }
    }
}

/* A line feed is a token, and the end is "". A string is one token. */
static const char *next_token(Scanner *scanner)
{
    const char *start = after_blanks(scanner->at), *end = start + (*start != 0);
    if (*start == '.' && isdigit((unsigned char)*end)) {
        scanner->at = end;
        return "0.";
    }
    if (is_word_character(*start)) {
        while (is_word_character(*end) || (*end == '.' && isdigit((unsigned char)*start)))
            end++;
    } else if (*start == '"' || *start == '\'') {
        while (*end && *end != *start && *end != '\n')
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end == *start;
    } else if (starts_with(start, "##")) {
        end++;
    }
    scanner->at = end;
    return text_slice(scanner->arena, start, (size_t)(end - start));
}

/* A count, a sum or a maximum is the same in any order, as long as nobody takes the old value. The
 * token has just been read, at the start of a statement. */
static bool is_orderless_atomic(Scanner ahead, const char *token)
{
    const char *operation = strchr(token, '_');
    if (!operation || !matches_any("atomic_*|atom_*", token) ||
        !matches_any("inc|dec|add|sub|min|max|and|or|xor", operation + 1))
        return false;
    long depth = 0;
    do {
        token = next_token(&ahead);
        depth += (*token == '(') - (*token == ')');
    } while (depth > 0 && *token && *token != ';');
    return *next_token(&ahead) == ';';
}

/* Notes whether a statement begins after this token. */
static void follow_statements(Scanner *scanner, const char *previous, const char *token)
{
    if (*token == '(' && !scanner->parentheses++)
        scanner->is_in_condition = matches_any("if|for|while", previous);
    scanner->parentheses -= *token == ')';
    scanner->is_at_statement = !scanner->parentheses &&
                               (*token == ')' ? scanner->is_in_condition
                                              : strchr(";{}", *token) || text_equal(token, "else"));
}

static void add_token(Scanner *scanner, Part *part, const char *token)
{
    /* Inline assembly is in strings. */
    bool is_atomic_instruction = *token == '"' && (strstr(token, "atom") || strstr(token, "red."));
    unsigned traits = is_atomic_instruction ? TRAIT_ATOMICS : traits_of_token(token);
    if (traits & TRAIT_ATOMICS &&
        (part->is_macro || !scanner->is_at_statement || !is_orderless_atomic(*scanner, token)))
        traits |= TRAIT_ATOMIC_ORDER;
    if (scanner->follows_star && *token == ')')
        traits |= TRAIT_POINTER_CASTS;
    scanner->follows_star = *token == '*';
    part->traits |= traits;
    scanner->all_traits |= part->traits;
    if (is_word(token))
        words_add(scanner->arena, &part->uses, token);
}

static void define(Scanner *scanner, const char *name, Part *part)
{
    *LIST_ADD(scanner->arena, &scanner->definitions) = (Definition){name, part};
}

static void scan_directive(Scanner *scanner)
{
    const char *token = next_token(scanner);
    Part *macro = text_equal(token, "define") ? arena_alloc(scanner->arena, sizeof *macro) : NULL;
    if (macro) {
        macro->is_macro = true;
        token = next_token(scanner);
        define(scanner, token, macro);
    }
    for (; *token && *token != '\n'; token = next_token(scanner)) {
        if (macro)
            add_token(scanner, macro, token);
    }
}

static void scan_source(Scanner *scanner)
{
    Part *part = arena_alloc(scanner->arena, sizeof *part);
    const char *previous = "";
    long depth = 0;
    bool is_body = false;
    for (const char *token; *(token = next_token(scanner));) {
        if (text_equal(token, "#"))
            scan_directive(scanner);
        if (text_equal(token, "#") || *token == '\n')
            continue;
        add_token(scanner, part, token);
        follow_statements(scanner, previous, token);
        if (!depth && is_word(previous) && !starts_with(previous, "__attribute") &&
            (strchr("([{=,;", *token) || starts_with(token, "__attribute")))
            define(scanner, previous, part);
        if (!depth && *token == '{')
            is_body = *previous == ')' && !words_contain(part->uses, "typedef");
        depth += (strchr("([{", *token) != NULL) - (strchr(")]}", *token) != NULL);
        scanner->is_unbalanced |= depth < 0;
        if (!depth && (*token == ';' || (*token == '}' && is_body)))
            part = arena_alloc(scanner->arena, sizeof *part);
        previous = token;
    }
    scanner->is_unbalanced |= depth != 0;
}

static int by_name(const void *a, const void *b)
{
    const Definition *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : second->part->is_macro - first->part->is_macro;
}

static size_t first_definition(const Scanner *scanner, const char *name)
{
    size_t low = 0, high = scanner->definitions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(scanner->definitions.items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A macro that stands where a declaration's name should be may define anything. */
static void add_names_hidden_by_macros(const Scanner *scanner, Words *names)
{
    for (size_t i = 1; i < scanner->definitions.count; i++) {
        const Definition *now = &scanner->definitions.items[i], *before = now - 1;
        if (before->part->is_macro && !now->part->is_macro && text_equal(before->name, now->name))
            words_add(scanner->arena, names, now->name);
    }
}

static unsigned traits_reached(Scanner *scanner, Words names)
{
    unsigned traits = 0;
    bool *is_followed = arena_alloc(scanner->arena, scanner->definitions.count + 1);
    for (size_t next = 0; next < names.count; next++) {
        const char *name = names.items[next];
        for (size_t i = first_definition(scanner, name);
             i < scanner->definitions.count && !is_followed[i] &&
             text_equal(scanner->definitions.items[i].name, name);
             i++) {
            Part *part = scanner->definitions.items[i].part;
            if (!part->is_reached)
                words_extend(scanner->arena, &names, part->uses);
            is_followed[i] = part->is_reached = true;
            traits |= part->traits;
        }
    }
    return traits;
}

unsigned traits_of_source(const char *source, const char *options, const char *kernel)
{
    if (is_empty(source))
        return ALL_TRAITS;
    SCOPED_ARENA(arena);
    Scanner scanner = {&arena, .at = options ? options : ""};
    Part given = {0};
    for (const char *token; *(token = next_token(&scanner));)
        add_token(&scanner, &given, token);
    if (options && (strstr(options, "-cl-fast-relaxed-math") || strstr(options, "-cl-unsafe-math")))
        given.traits |= TRAIT_LOOSE_MATH;
    scanner.at = source;
    scan_source(&scanner);
    unsigned all = scanner.all_traits | given.traits;
    LIST_SORT(scanner.definitions, by_name);
    size_t found = kernel ? first_definition(&scanner, kernel) : scanner.definitions.count;
    if (scanner.is_unbalanced || !scanner.definitions.items || found == scanner.definitions.count ||
        !text_equal(scanner.definitions.items[found].name, kernel))
        return all;
    words_add(&arena, &given.uses, kernel);
    add_names_hidden_by_macros(&scanner, &given.uses);
    unsigned traits = given.traits | traits_reached(&scanner, given.uses);
    return traits & TRAIT_TOKEN_PASTING ? all : traits;
}

ValueHints hints_of_source(const char *source, const char *options, const char *kernel)
{
    unsigned traits = traits_of_source(source, options, kernel);
    if (traits & TRAIT_REAL_LITERAL && !(traits & (TRAIT_FLOAT | TRAIT_DOUBLE)))
        traits |= TRAIT_FLOAT | TRAIT_DOUBLE;
    return (ValueHints){.uses_atomics = traits & TRAIT_ATOMIC_ORDER,
                        .uses_float = traits & TRAIT_FLOAT,
                        .uses_double = traits & TRAIT_DOUBLE};
}
