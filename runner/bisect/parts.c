/* Searches among the parts of a command: the tool, its options, variables and extra arguments. */
#include "bisect/finding.h"

/* Putting `suspect` at `index` takes one blamed thing away from the smallest failing command. */
typedef struct {
    size_t index;
    Suspect suspect;
} Removal;

typedef struct {
    Trials *trials;
    Lineup lineup;
    size_t first;  /* suspects before this one are not in question */
    Suspect *list; /* the one whose items are being reduced */
    Words blamed;
    size_t remedy_index; /* putting `remedy` there takes one blamed thing away */
    Suspect remedy;
    LIST(Removal) removals; /* one for each blamed suspect, or item of one */
} Search;

static Outcome try_lineup(Trials *trials, const Lineup *lineup)
{
    return trials_try(trials, lineup_command(trials->arena, lineup));
}

static void choose_suspects(Search *search, const bool *chosen)
{
    for (size_t i = search->first; i < search->lineup.suspects.count; i++)
        search->lineup.suspects.items[i].dropped = !chosen[i - search->first];
}

static Outcome try_suspects(void *context, const bool *chosen)
{
    Search *search = context;
    choose_suspects(search, chosen);
    return try_lineup(search->trials, &search->lineup);
}

static Outcome try_items(void *context, const bool *chosen)
{
    Search *search = context;
    Suspect whole = *search->list;
    *search->list = suspect_with_items(search->trials->arena, &whole, chosen);
    Outcome outcome = try_lineup(search->trials, &search->lineup);
    *search->list = whole;
    return outcome;
}

/* `items` is NULL for a suspect that is not a list. */
static void add_removals(Search *search, size_t index, const Reduction *items, size_t count)
{
    Arena *arena = search->trials->arena;
    Suspect suspect = search->lineup.suspects.items[index];
    size_t before = search->removals.count;
    for (size_t i = 0; items && i < count; i++) {
        if (!items->to_blame[i])
            continue;
        bool *rest = arena_copy(arena, items->kept, count);
        rest[i] = false;
        *LIST_ADD(arena, &search->removals) =
            (Removal){index, suspect_with_items(arena, &suspect, rest)};
    }
    suspect.dropped = true;
    if (search->removals.count == before)
        *LIST_ADD(arena, &search->removals) = (Removal){index, suspect};
}

static bool blame(Search *search, size_t index)
{
    Arena *arena = search->trials->arena;
    Suspect *suspect = &search->lineup.suspects.items[index];
    size_t count = suspect_items(arena, suspect).count;
    search->remedy_index = index;
    search->remedy = *suspect;
    search->remedy.dropped = true;
    if (count > 1) {
        Reduction items;
        search->list = suspect;
        if (!reduce(arena, count, try_items, search, &items))
            return false;
        bool *others = arena_alloc(arena, count), spared = false;
        for (size_t i = count; i--;) {
            others[i] = spared || !items.to_blame[i];
            spared |= items.to_blame[i];
        }
        if (spared)
            search->remedy = suspect_with_items(arena, suspect, others);
        add_removals(search, index, &items, count);
        *suspect = suspect_with_items(arena, suspect, items.kept);
    } else {
        add_removals(search, index, NULL, 0);
    }
    words_add(arena, &search->blamed, suspect_text(arena, suspect));
    return true;
}

/* Leaves in `search->lineup` only what the failure needs. */
static bool reduce_suspects(Search *search)
{
    size_t count = search->lineup.suspects.count - search->first;
    Reduction reduction;
    if (!reduce(search->trials->arena, count, try_suspects, search, &reduction))
        return false;
    choose_suspects(search, reduction.kept);
    for (size_t i = 0; i < count; i++)
        if (reduction.to_blame[i] && !blame(search, search->first + i))
            return false;
    return true;
}

static Claim claim_of(const Search *search)
{
    Arena *arena = search->trials->arena;
    Claim claim = {.failing = lineup_command(arena, &search->lineup)};
    FOR_EACH (removal, search->removals) {
        Lineup rest = lineup_copy(arena, &search->lineup);
        rest.suspects.items[removal->index] = removal->suspect;
        *LIST_ADD(arena, &claim.working) = lineup_command(arena, &rest);
    }
    if (!claim.working.count && search->lineup.has_tool) {
        Lineup no_tool = lineup_without(arena, &search->lineup, SUSPECT_TOOL_OPTION);
        *LIST_ADD(arena, &claim.working) = lineup_command(arena, &no_tool);
    }
    return claim;
}

/* Drops whole groups that the failure does without: the tool with --env, or the tool alone. */
static bool drop_innocent_groups(Trials *trials, Lineup *lineup)
{
    Lineup no_tool = lineup_without(trials->arena, lineup, SUSPECT_TOOL_OPTION);
    Lineup app_alone = lineup_without(trials->arena, &no_tool, SUSPECT_VARIABLE);
    Outcome outcome = try_lineup(trials, &app_alone);
    if (outcome == OUTCOME_BAD)
        *lineup = app_alone;
    else if (outcome != OUTCOME_ABORT && (outcome = try_lineup(trials, &no_tool)) == OUTCOME_BAD)
        *lineup = no_tool;
    return outcome != OUTCOME_ABORT;
}

/* Tries what the tool put into the app's environment, without the tool. */
static bool reduce_injections(Trials *trials, const Lineup *smallest, Finding *finding,
                              Claim *claim)
{
    Outcome outcome = try_lineup(trials, smallest);
    if (outcome != OUTCOME_BAD || !trials->latest.injected.count)
        return outcome != OUTCOME_ABORT;
    Search search = {.trials = trials,
                     .lineup = lineup_without(trials->arena, smallest, SUSPECT_TOOL_OPTION)};
    search.first = search.lineup.suspects.count;
    lineup_add_variables(trials->arena, &search.lineup, trials->latest.injected);
    outcome = try_lineup(trials, &search.lineup);
    if (outcome != OUTCOME_BAD)
        return outcome != OUTCOME_ABORT;
    if (!reduce_suspects(&search))
        return false;
    finding->injected = search.blamed;
    *claim = claim_of(&search);
    finding->failing_without_tool = claim->failing;
    return true;
}

static void name_culprit(Arena *arena, const Search *search, Finding *finding)
{
    bool has_tool = search->lineup.has_tool;
    finding->failing = lineup_command(arena, &search->lineup);
    finding->culprit = search->blamed.count ? search->blamed : finding->injected;
    if (search->blamed.count) {
        finding->reason = search->blamed.count > 1 ? "It fails only with all of these together."
                                                   : "It fails with this and not without it.";
    } else if (finding->injected.count) {
        finding->reason =
            "No option is to blame, but what the tool puts into the app's environment.";
    } else {
        words_add(arena, &finding->culprit, has_tool ? "tool" : "app");
        finding->reason =
            has_tool ? "It fails under this tool whatever its options, and not without it."
                     : "The app fails by itself, with no tool, variable or extra argument.";
    }
}

/* `whole` may have groups that `searched` lacks, so the blamed suspect is found by its text. */
static Words fullest_command(Arena *arena, const Lineup *whole, const Lineup *searched,
                             const Search *search)
{
    Lineup fullest = search->blamed.count ? lineup_copy(arena, whole)
                                          : lineup_without(arena, whole, SUSPECT_TOOL_OPTION);
    if (search->blamed.count) {
        const Suspect *blamed = &searched->suspects.items[search->remedy_index];
        FOR_EACH (suspect, fullest.suspects)
            if (suspect->kind == blamed->kind &&
                text_equal(suspect_text(arena, suspect), suspect_text(arena, blamed)))
                *suspect = search->remedy;
    }
    return lineup_command(arena, &fullest);
}

static bool search_parts(Trials *trials, const void *context, Finding *finding, Proposal *proposal)
{
    const Lineup *lineup = context;
    Arena *arena = trials->arena;
    Lineup searched = lineup_copy(arena, lineup), whole = lineup_copy(arena, lineup);
    if (!confirm_failure(trials, lineup_command(arena, lineup), "The command", finding))
        return false;
    if (finding->reason)
        return true;
    if (!drop_innocent_groups(trials, &searched))
        return false;
    lineup_write_out_defaults(arena, &searched);
    if (searched.has_tool)
        whole = searched;

    Search search = {.trials = trials, .lineup = lineup_copy(arena, &searched)};
    Claim of_injections = {0};
    if (!reduce_suspects(&search) ||
        (search.lineup.has_tool &&
         !reduce_injections(trials, &search.lineup, finding, &of_injections)))
        return false;
    name_culprit(arena, &search, finding);
    bool blames_injections = !search.blamed.count && finding->injected.count;
    proposal->claim = blames_injections ? of_injections : claim_of(&search);
    if (search.blamed.count || search.lineup.has_tool)
        proposal->fullest = fullest_command(arena, &whole, &searched, &search);
    return true;
}

bool bisect_parts(Trials *trials, const Lineup *lineup, Finding *finding)
{
    return find_verified_culprit(trials, search_parts, lineup, finding);
}
