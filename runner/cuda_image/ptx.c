/* Finds the functions and variables of a PTX text. */
#include "cuda_image/ptx.h"

#include "cuda_image/ptx_tokens.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SYMBOLS = 1 << 20 };

typedef struct {
    Bytes text;
    Ptx *ptx;
    ModuleContents *contents;
} Parser;

bool is_ptx(Bytes text)
{
    return bytes_are(ptx_token(&text), ".version");
}

static bool add_symbol(Ptx *ptx, PtxSymbol symbol)
{
    PtxSymbol *symbols =
        ptx->count < MOST_SYMBOLS ? with_room(ptx->symbols, ptx->count, sizeof symbol) : NULL;
    if (!symbols)
        return false;
    symbols[ptx->count++] = symbol;
    ptx->symbols = symbols;
    return true;
}

/* Gives "global" for ".global" or ".global.u32", and nothing for a word that is no directive. */
static Bytes directive_of(Bytes token)
{
    return *token.start == '.' ? take_modifier(&token) : (Bytes){token.start, 0};
}

static bool is_lasting_space(Bytes directive)
{
    return bytes_are(directive, "global") || bytes_are(directive, "const");
}

/* One declaration may name several variables, and their first values may name others. */
static bool read_variables(Parser *parser, Bytes space, bool is_extern)
{
    bool is_managed = false, is_opaque = false, expects_name = true;
    long depth = 0;
    for (Bytes token; (token = ptx_token(&parser->text)).size;) {
        if (is_sign(token, ';'))
            return true;
        depth += (is_sign(token, '{') || is_sign(token, '(')) -
                 (is_sign(token, '}') || is_sign(token, ')'));
        expects_name |= !depth && is_sign(token, ',');
        if (!expects_name)
            continue;
        is_managed |= bytes_are(token, ".managed");
        is_opaque |= bytes_are(token, ".texref") || bytes_are(token, ".samplerref") ||
                     bytes_are(token, ".surfref");
        if (depth || !is_identifier(token))
            continue;
        expects_name = false;
        if (!is_lasting_space(space)) {
            if (!add_symbol(parser->ptx, (PtxSymbol){token, .kind = PTX_SHARED_VARIABLE}))
                return false;
        } else if (!is_extern && !is_opaque) {
            contents_add_variable(parser->contents, token, bytes_are(space, "const"), is_managed);
        }
    }
    return false;
}

static bool read_body(Parser *parser, Bytes *body)
{
    body->start = parser->text.start;
    for (size_t depth = 1; depth;) {
        Bytes token = ptx_token(&parser->text);
        if (!token.size)
            return false;
        depth = depth + is_sign(token, '{') - is_sign(token, '}');
        /* The compiler gives such a variable a name of its own, which cannot be foreseen. */
        if (bytes_are(directive_of(token), "global"))
            parser->contents->hidden_state = "a variable that is declared inside a PTX function";
    }
    body->size = (size_t)(parser->text.start - body->start);
    return true;
}

/* Before the name there may be attributes and a result, and after it directives for tuning. */
static bool read_function(Parser *parser, PtxSymbolKind kind)
{
    PtxSymbol function = {.kind = kind, .parameters = {parser->text.start, 0}};
    for (Bytes token; (token = ptx_token(&parser->text)).size;) {
        if (is_sign(token, '(')) {
            const unsigned char *start = parser->text.start;
            if (!ptx_skip_past(&parser->text, ')'))
                return false;
            if (function.name.size)
                function.parameters = (Bytes){start, (size_t)(parser->text.start - start) - 1};
        } else if (bytes_are(token, ".pragma")) {
            ptx_skip_past(&parser->text, ';');
        } else if (!function.name.size) {
            function.name = is_identifier(token) ? token : function.name;
        } else if (is_sign(token, ';')) {
            function.kind = PTX_DECLARED_FUNCTION;
            return add_symbol(parser->ptx, function);
        } else if (is_sign(token, '{')) {
            return read_body(parser, &function.body) && add_symbol(parser->ptx, function);
        }
    }
    return false;
}

static void read_target(Parser *parser)
{
    Bytes token = ptx_token(&parser->text);
    const unsigned char *bar = memchr(token.start, '_', token.size);
    if (!bar)
        return;
    unsigned char last = token.start[token.size - 1];
    bool has_suffix = last == 'a' || last == 'f';
    Bytes digits = {bar + 1, token.size - (size_t)(bar + 1 - token.start) - has_suffix};
    parser->ptx->target = (Target){small_number(digits), (char)(has_suffix ? last : 0)};
}

static bool read_module(Parser *parser)
{
    bool is_extern = false, is_whole = true;
    for (Bytes token; is_whole && (token = ptx_token(&parser->text)).size;) {
        Bytes directive = directive_of(token);
        if (bytes_are(directive, "target"))
            read_target(parser);
        else if (bytes_are(directive, "entry"))
            is_whole = read_function(parser, PTX_KERNEL);
        else if (bytes_are(directive, "func"))
            is_whole = read_function(parser, PTX_FUNCTION);
        else if (is_lasting_space(directive) || bytes_are(directive, "shared"))
            is_whole = read_variables(parser, directive, is_extern);
        is_extern = bytes_are(directive, "extern");
    }
    return is_whole;
}

static int compare_names(const void *a, const void *b)
{
    return compare_tokens(((const PtxSymbol *)a)->name, ((const PtxSymbol *)b)->name);
}

/* A definition takes the place of the declarations of its name. */
static void sort_symbols(Ptx *ptx)
{
    size_t kept = 0;
    if (ptx->count)
        qsort(ptx->symbols, ptx->count, sizeof *ptx->symbols, compare_names);
    for (size_t i = 0; i < ptx->count; i++) {
        if (!kept || compare_names(&ptx->symbols[kept - 1], &ptx->symbols[i]))
            ptx->symbols[kept++] = ptx->symbols[i];
        else if (ptx->symbols[i].kind < ptx->symbols[kept - 1].kind)
            ptx->symbols[kept - 1] = ptx->symbols[i];
    }
    ptx->count = kept;
}

bool ptx_open(Bytes text, Ptx *ptx, ModuleContents *contents)
{
    *ptx = (Ptx){0};
    if (!is_ptx(text) || !read_module(&(Parser){text, ptx, contents}))
        return false;
    sort_symbols(ptx);
    for (size_t i = 0; i < ptx->count; i++)
        if (ptx->symbols[i].kind == PTX_DECLARED_FUNCTION)
            contents_add_import(contents, ptx->symbols[i].name);
    return true;
}

void ptx_close(Ptx *ptx)
{
    free(ptx->symbols);
    *ptx = (Ptx){0};
}

const PtxSymbol *ptx_symbol(const Ptx *ptx, Bytes name)
{
    if (!ptx->count)
        return NULL;
    return bsearch(&(PtxSymbol){.name = name}, ptx->symbols, ptx->count, sizeof *ptx->symbols,
                   compare_names);
}

const PtxSymbol *ptx_kernel(const Ptx *ptx, const char *name)
{
    const PtxSymbol *symbol = ptx_symbol(ptx, (Bytes){(const unsigned char *)name, strlen(name)});
    return symbol && symbol->kind == PTX_KERNEL ? symbol : NULL;
}
