/* Tells from PTX what a kernel and all that it can call may do. */
#include "cuda_image/ptx.h"
#include "cuda_image/ptx_tokens.h"

#include <stdlib.h>

typedef struct {
    const Ptx *ptx;
    KernelTraits traits;
    bool is_unknown, calls_indirectly;
    bool *is_reached; /* This has one for each symbol. */
    size_t *waiting, waiting_count;
    Bytes *results; /* The atomics of the present function write these registers. */
    size_t result_count;
} Search;

static void reach(Search *search, const PtxSymbol *symbol)
{
    size_t index = (size_t)(symbol - search->ptx->symbols);
    if (!search->is_reached[index])
        search->waiting[search->waiting_count++] = index;
    search->is_reached[index] = true;
}

static void reach_all_functions(Search *search)
{
    for (size_t i = 0; !search->calls_indirectly && i < search->ptx->count; i++) {
        const PtxSymbol *symbol = &search->ptx->symbols[i];
        if (symbol->kind == PTX_FUNCTION || symbol->kind == PTX_DECLARED_FUNCTION)
            reach(search, symbol);
    }
    search->calls_indirectly = true;
}

static void read_call(Search *search, Bytes *text)
{
    Bytes target = ptx_token(text);
    if (is_sign(target, '(') && ptx_skip_past(text, ')') && ptx_skip_past(text, ','))
        target = ptx_token(text);
    const PtxSymbol *called = ptx_symbol(search->ptx, target);
    if (called)
        reach(search, called);
    else
        reach_all_functions(search);
}

static void note_result(Search *search, Bytes text)
{
    Bytes result = ptx_token(&text);
    if (is_sign(result, '_'))
        return;
    Bytes *results = is_identifier(result)
                         ? with_room(search->results, search->result_count, sizeof result)
                         : NULL;
    search->traits.uses_atomic_result |= !results;
    if (!results)
        return;
    results[search->result_count++] = result;
    search->results = results;
}

static bool is_narrow_real(Bytes modifier)
{
    return bytes_begin(modifier, "f32") || bytes_begin(modifier, "f16") ||
           bytes_begin(modifier, "bf16") || bytes_are(modifier, "tf32");
}

static void read_instruction(Search *search, Bytes word, Bytes *text)
{
    KernelTraits *traits = &search->traits;
    Bytes operation = take_modifier(&word);
    bool returns = bytes_are(operation, "atom"), is_real = false, exchanges = false;
    bool is_atomic = returns || bytes_are(operation, "red") || bytes_are(operation, "sured");
    while (word.size) {
        Bytes modifier = take_modifier(&word);
        bool is_float = is_narrow_real(modifier), is_double = bytes_are(modifier, "f64");
        traits->uses_float |= is_float;
        traits->uses_double |= is_double;
        traits->uses_shared_memory |= bytes_are(modifier, "shared");
        is_real |= is_float || is_double;
        is_atomic |= bytes_are(modifier, "red") || bytes_are(modifier, "reduce");
        exchanges |= bytes_are(modifier, "exch") || bytes_are(modifier, "cas");
    }
    traits->uses_real_atomics |= is_atomic && is_real;
    /* What an exchange leaves in memory depends on the order, even if nobody uses its result. */
    traits->uses_atomic_result |= is_atomic && exchanges;
    if (returns)
        note_result(search, *text);
    else if (bytes_are(operation, "call"))
        read_call(search, text);
}

static int compare_registers(const void *a, const void *b)
{
    return compare_tokens(*(const Bytes *)a, *(const Bytes *)b);
}

/* The compiler gives each atomic a register for its result, whether that is used or not. */
static bool uses_a_result(Search *search, Bytes body)
{
    size_t mentions = 0;
    qsort(search->results, search->result_count, sizeof(Bytes), compare_registers);
    for (Bytes token; (token = ptx_token(&body)).size;)
        mentions += bsearch(&token, search->results, search->result_count, sizeof(Bytes),
                            compare_registers) != NULL;
    return mentions > search->result_count;
}

static void read_body(Search *search, Bytes body)
{
    search->result_count = 0;
    for (Bytes token, text = body; (token = ptx_token(&text)).size;) {
        unsigned char first = *token.start;
        bool is_name = is_identifier(token) && !bytes_are(token, "call");
        const PtxSymbol *named = is_name && first != '%' ? ptx_symbol(search->ptx, token) : NULL;
        if (named)
            reach(search, named);
        else if (!is_name && first >= 'a' && first <= 'z')
            read_instruction(search, token, &text);
        else if (first == '.')
            search->traits.uses_shared_memory |= bytes_are(take_modifier(&token), "shared");
    }
    if (search->result_count && uses_a_result(search, body))
        search->traits.uses_atomic_result = true;
}

/* The driver supplies a few functions. The addresses that malloc gives depend on the order. */
static void read_import(Search *search, Bytes name)
{
    if (bytes_are(name, "malloc"))
        search->traits.uses_atomic_result = true;
    else if (!bytes_are(name, "vprintf") && !bytes_are(name, "__assertfail") &&
             !bytes_are(name, "free"))
        search->is_unknown = true;
}

bool ptx_traits(const Ptx *ptx, const PtxSymbol *kernel, KernelTraits *traits)
{
    Search search = {ptx, .traits.is_from_ptx = true,
                     .is_reached = calloc(ptx->count, sizeof(bool)),
                     .waiting = calloc(ptx->count, sizeof(size_t))};
    search.is_unknown = !search.is_reached || !search.waiting;
    if (!search.is_unknown)
        reach(&search, kernel);
    while (search.waiting_count && !search.is_unknown) {
        const PtxSymbol *symbol = &ptx->symbols[search.waiting[--search.waiting_count]];
        if (symbol->kind == PTX_SHARED_VARIABLE)
            search.traits.uses_shared_memory = true;
        else if (symbol->kind == PTX_DECLARED_FUNCTION)
            read_import(&search, symbol->name);
        else
            read_body(&search, symbol->body);
    }
    free(search.is_reached);
    free(search.waiting);
    free(search.results);
    *traits = search.traits;
    return !search.is_unknown;
}
