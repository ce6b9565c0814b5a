#include "privacy/scrub.h"

#include "archive/rewrite.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "privacy/replace.h"

/* A file may unpack to MOST_GROWTH times its size, plus a gigabyte. A tar.gz counts as two
 * layers. */
enum { MOST_GROWTH = 100, MOST_LAYERS = 12, MOST_NAMES_SHOWN = 5 };

static const struct {
    unsigned kinds;
    const char *warning;
} warnings_for_kept_text[] = {
    {ALL_SECRETS, "a word in {} is also one of your passwords or proxy names, but it was left"},
    {ALL_NAMES, "text in {} seems to name you or this host, but it was left as it is"},
    {PRIVATE_KEY_SHAPE,
     "text in {} looks like a key and was left, since no account file says what your key is"},
};

/* This is the state of scrubbing one file, including everything that is packed in it. */
typedef struct {
    Scrubber *scrubber;
    const Treatment *treatment;
    unsigned removed, left;      /* These are the kinds that were found. */
    const char *read_problem;    /* This says why some of the file was not searched. */
    const char *removal_problem; /* This says why a secret cannot be taken out. */
    int layers;
    int64_t bytes_left;
} Scrub;

Scrubber scrubber_new(Arena *arena, Privacy privacy)
{
    return (Scrubber){.arena = arena, .privacy = privacy, .values_before = privacy.values};
}

bool scrubber_must_repeat(Scrubber *scrubber)
{
    bool has_learnt = scrubber->privacy.values > scrubber->values_before;
    scrubber->values_before = scrubber->privacy.values;
    return has_learnt;
}

void scrubber_note(Scrubber *scrubber, const char *warning, const char *name)
{
    Arena *arena = scrubber->arena;
    const char *key = text_format(arena, "%s\n%s", warning, name);
    scrubber->findings++;
    if (!index_add(arena, &scrubber->noted, key, key))
        return;
    ScrubNote *found = NULL;
    FOR_EACH (note, scrubber->notes)
        found = text_equal(note->warning, warning) ? note : found;
    found = found ? found : LIST_ADD(arena, &scrubber->notes);
    found->warning = warning;
    words_add(arena, &found->names, text_copy(arena, name));
}

void scrubber_report(const Scrubber *scrubber, Words *warnings)
{
    Arena *arena = scrubber->arena;
    FOR_EACH (note, scrubber->notes) {
        Words shown = note->names;
        shown.count = shown.count < MOST_NAMES_SHOWN ? shown.count : MOST_NAMES_SHOWN;
        const char *names = words_join(arena, shown, ", ");
        if (shown.count < note->names.count)
            names = text_format(arena, "%s and %zu more", names, note->names.count - shown.count);
        names = without_private_text(arena, &scrubber->privacy, ALL_SECRETS, names);
        words_add(arena, warnings, text_replace(arena, note->warning, "{}", names));
    }
}

const char *without_private_text(Arena *arena, const Privacy *privacy, unsigned kinds,
                                 const char *text)
{
    Matches matches = find_private_text(arena, privacy, kinds, (MappedFile){text, strlen(text)});
    return matches.count ? text_with_replacements(arena, text, matches, kinds) : text;
}

/* Returns all the matches if any of them is to be removed, and otherwise none. */
static Matches search(Arena *arena, Scrub *scrub, MappedFile data)
{
    Scrubber *scrubber = scrub->scrubber;
    const Treatment *treatment = scrub->treatment;
    Matches matches = find_private_text(arena, &scrubber->privacy,
                                        treatment->removed | treatment->reported, data);
    unsigned found = 0;
    FOR_EACH (match, matches) {
        found |= match->kind;
        if (match->kind & ALL_SECRETS)
            privacy_learn(scrubber->arena, &scrubber->privacy, match);
    }
    scrub->removed |= found & treatment->removed;
    scrub->left |= found & ~treatment->removed;
    return found & treatment->removed ? matches : (Matches){0};
}

static const char *scrub_name(void *context, Arena *arena, const char *text)
{
    Scrub *scrub = context;
    SCOPED_ARENA(scratch);
    Matches matches = search(&scratch, scrub, (MappedFile){text, strlen(text)});
    return matches.count ? text_with_replacements(arena, text, matches, scrub->treatment->removed)
                         : text;
}

static void note_findings(const Scrub *scrub, const char *name)
{
    Scrubber *scrubber = scrub->scrubber;
    scrubber->findings += scrub->removed != 0;
    if (scrub->removed && scrub->treatment->warning)
        scrubber_note(scrubber, scrub->treatment->warning, name);
    FOR_EACH_ROW (row, warnings_for_kept_text)
        if (scrub->left & row->kinds)
            scrubber_note(scrubber, row->warning, name);
    if (scrub->read_problem)
        scrubber_note(scrubber, "keys and passwords could not be looked for in all of {}",
                      text_format(scrubber->arena, "%s (%s)", name, scrub->read_problem));
}

const char *scrub_text(Scrubber *scrubber, const Treatment *treatment, const char *text,
                       const char *name)
{
    Scrub scrub = {.scrubber = scrubber, .treatment = treatment};
    text = scrub_name(&scrub, scrubber->arena, text);
    note_findings(&scrub, name);
    return text;
}

unsigned scrub_memory(Scrubber *scrubber, const Treatment *treatment, char *bytes, size_t size,
                      const char *name)
{
    SCOPED_ARENA(scratch);
    Scrub scrub = {.scrubber = scrubber, .treatment = treatment};
    replace_in_place(bytes, search(&scratch, &scrub, (MappedFile){bytes, size}),
                     treatment->removed);
    note_findings(&scrub, name);
    return scrub.removed;
}

static bool map_file(const char *path, MappedFile *data, Error *error)
{
    *data = file_map(path);
    return (data->bytes || !file_stamp(path).size ||
            FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot read %s", path)) &&
           check_interrupt(error);
}

static bool scrub_bytes(Scrub *scrub, const char *path, bool *changed, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_UNMAP MappedFile data;
    if (!map_file(path, &data, error))
        return false;
    Matches matches = search(&scratch, scrub, data);
    *changed = matches.count;
    return !matches.count ||
           file_make_replacements(path, data, matches, scrub->treatment->removed, error);
}

/* Searches the archive's own bytes, since text may also be in its comments or headers, or after its
 * end. A short word turns up in compressed bytes by chance, so it does not count. */
static bool search_outside_entries(Scrub *scrub, const char *path, unsigned *found, Error *error)
{

    SCOPED_ARENA(scratch);
    AUTO_UNMAP MappedFile data;
    if (!map_file(path, &data, error))
        return false;
    Matches matches =
        find_private_text(&scratch, &scrub->scrubber->privacy, scrub->treatment->removed, data);
    FOR_EACH (match, matches)
        *found |=
            match->end - match->start >= SHORTEST_RARE_BYTES || match->value ? match->kind : 0;
    return true;
}

static bool scrub_any(void *context, const char *path, bool *changed, Error *error);

/* If the archive cannot be rewritten, what was found in it is still there. It is then reported as
 * left, and a secret makes the whole file fail. */
static bool scrub_packed(Scrub *scrub, const char *path, bool *changed, Error *error)
{
    unsigned outside_entries = 0, earlier = scrub->removed;
    if (!search_outside_entries(scrub, path, &outside_entries, error))
        return false;
    Rewrite rewrite = {scrub_any,       scrub_name, scrub, &scrub->bytes_left,
                       outside_entries, NULL,       false};
    scrub->removed = 0;
    scrub->layers++;
    if (!archive_rewrite(path, &rewrite, error))
        return false;
    scrub->layers--;
    *changed = rewrite.is_rewritten;
    if (rewrite.is_rewritten) {
        scrub->removed |= earlier | outside_entries;
        return true;
    }
    /* A key may be readable in the compressed bytes, but changing them would damage the archive. */
    scrub->removed |= rewrite.read_problem ? outside_entries : 0;
    if (scrub->removed & (PRIVATE_SECRET | PRIVATE_LIKELY_SECRET))
        scrub->removal_problem =
            rewrite.read_problem ? rewrite.read_problem : "it cannot be packed again";
    scrub->left |= scrub->removed;
    scrub->removed = earlier;
    scrub->read_problem = scrub->read_problem ? scrub->read_problem : rewrite.read_problem;
    return !outside_entries || rewrite.read_problem || scrub_bytes(scrub, path, changed, error);
}

static bool scrub_any(void *context, const char *path, bool *changed, Error *error)
{
    Scrub *scrub = context;
    bool is_packed = has_packed_content(path);
    if (is_packed && scrub->layers < MOST_LAYERS)
        return scrub_packed(scrub, path, changed, error);
    if (is_packed)
        scrub->read_problem = "it is packed too many times over";
    return scrub_bytes(scrub, path, changed, error);
}

bool scrub_file(Scrubber *scrubber, const Treatment *treatment, const char *path, const char *name,
                bool *changed, Error *error)
{
    Scrub scrub = {.scrubber = scrubber,
                   .treatment = treatment,
                   .bytes_left = ((int64_t)1 << 30) + MOST_GROWTH * file_stamp(path).size};
    if (!scrub_any(&scrub, path, changed ? changed : &(bool){false}, error))
        return false;
    note_findings(&scrub, name);
    return !scrub.removal_problem ||
           FAIL(error, CAUSE_BAD_INPUT, "%s holds a key or a password that cannot be taken out: %s",
                without_private_text(scrubber->arena, &scrubber->privacy, ALL_SECRETS, name),
                scrub.removal_problem);
}

typedef struct {
    Scrubber *scrubber;
    const char *folder;
    TreatmentChooser *choose;
    const void *context;
} FolderScrub;

/* `inner` is the subfolder to scrub. It is "", or a relative name that ends in a slash. */
static bool scrub_below(const FolderScrub *job, const char *inner, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = path_join(&scratch, job->folder, inner);
    FOR_EACH (entry, directory_names(&scratch, folder)) {
        const char *name = text_format(&scratch, "%s%s", inner, *entry);
        const Treatment *treatment = job->choose(job->context, name);
        const char *path = path_join(&scratch, folder, *entry);
        if (!(is_directory(path) ? scrub_below(job, path_join(&scratch, name, ""), error)
                                 : scrub_file(job->scrubber, treatment, path, name, NULL, error)))
            return false;
        Treatment of_name = {treatment->removed & ~(unsigned)PRIVATE_WORD_SECRET, 0,
                             "private text was replaced in the name of {}"};
        const char *clean = scrub_text(job->scrubber, &of_name, *entry, name);
        /* Two names that differed only in the replaced text must not become the same. */
        while (clean != *entry && path_exists(path_join(&scratch, folder, clean)))
            clean = text_format(&scratch, "%s_", clean);
        if (clean != *entry &&
            !move_path(path, path_join(&scratch, folder, clean), MOVE_TO_NEW_NAME, error))
            return false;
    }
    return true;
}

bool scrub_folder(Scrubber *scrubber, const char *folder, TreatmentChooser *choose,
                  const void *context, Error *error)
{
    return scrub_below(&(FolderScrub){scrubber, folder, choose, context}, "", error);
}

const Treatment *same_treatment(const void *treatment, const char *name)
{
    (void)name;
    return treatment;
}
