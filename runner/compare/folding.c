/* Implements the folding method. A Folding@home result is a signed header and a tar, and some of
 * its members are logs. The others hold a simulation, which is chaotic: a sound core gives other
 * values on each run if it draws a new seed, or if a GPU or several threads add numbers up in
 * another order. So equal members are evidence, and different ones are none. */
#include "archive/archive.h"
#include "archive/members.h"
#include "base/file.h"
#include "base/path.h"
#include "compare/methods.h"

#include <math.h>

enum { HEADER_BYTES = 512, TAR_MAGIC_OFFSET = 257, MOST_MEGABYTES = 4096 };

/* GROMACS puts the date into its checkpoint, and into the comments of its tables. Only a run that
 * had to go back to a checkpoint returns the state that made it do so. */
static const char logs[] = "*.log|log.txt|logfile_*.txt|*.cpt|badstate-*.xml",
                  commented[] = "*.xvg";
/* A core returns these as it got them, so they are the same even if it has simulated nothing. */
static const char settings[] =
    "checkpointIntegrator.xml|xtcAtoms.csv|core.xml|integrator.xml|state.xml|system.xml|*.tpr";

bool looks_like_folding_result(const char *path)
{
    SCOPED_ARENA(scratch);
    Buffer block = file_part(&scratch, path, HEADER_BYTES, HEADER_BYTES);
    return block.count == HEADER_BYTES && starts_with(block.items + TAR_MAGIC_OFFSET, "ustar") &&
           !is_packed(path);
}

/* A core that is not Folding@home's own cannot sign, and writes no header. */
static bool read_result(Arena *arena, const char *path, TarContents *contents, Error *error)
{
    TarRequest request = {path, is_packed(path) ? 0 : HEADER_BYTES, (int64_t)MOST_MEGABYTES << 20,
                          commented};
    return tar_contents_read(arena, request, contents, error);
}

static bool is_log(const Member *member)
{
    return matches_any(logs, path_name(member->name));
}

static const char *member_text(Arena *arena, const Member *member)
{
    if (!member)
        return NULL;
    return member->size
               ? text_format(arena, "%s bytes with the checksum %.8s",
                             count_text(arena, (unsigned long long)member->size), member->digest)
               : "empty";
}

typedef struct {
    const Comparer *comparer;
    Arena *scratch;
    Words unlike; /* These members differ in a way that proves nothing. */
    size_t simulated;
} MemberComparer;

/* Either member may be NULL. */
static void compare_member(MemberComparer *members, const Member *expected, const Member *actual)
{
    const Comparer *comparer = members->comparer;
    const Member *either = expected ? expected : actual;
    if (is_log(either)) {
        words_add(comparer->arena, &comparer->result->members_left_out,
                  text_copy(comparer->arena, either->name));
        return;
    }
    bool is_lost = expected && (!actual || (expected->size && !actual->size));
    if (expected && actual &&
        (text_equal(expected->digest, actual->digest) || (!expected->size && !actual->size)))
        members->simulated += either->size && !matches_any(settings, path_name(either->name));
    else if (is_lost || comparer->rule->repeatable)
        note_difference(comparer,
                        (Difference){either->name, member_text(members->scratch, expected),
                                     member_text(members->scratch, actual), .size = INFINITY});
    else
        words_add(members->scratch, &members->unlike, either->name);
}

static const char *unlike_text(Arena *arena, Words unlike)
{
    enum { MOST_NAMED = 5 };
    size_t all = unlike.count;
    unlike.count = all > MOST_NAMED ? MOST_NAMED : all;
    return text_format(
        arena,
        "%s%s differ%s. Two sound runs of a simulation often do: it may draw a new seed, and a GPU "
        "or several threads round differently each time. A comparison can prove that two runs "
        "agree, or that a result is incomplete, but not that its values are wrong",
        words_join(arena, unlike, ", "), all > MOST_NAMED ? " and more" : "", all == 1 ? "s" : "");
}

static void compare_members(const Comparer *comparer, const TarContents *expected,
                            const TarContents *actual)
{
    SCOPED_ARENA(scratch);
    Comparison *result = comparer->result;
    MemberComparer members = {.comparer = comparer, .scratch = &scratch};
    FOR_EACH (member, expected->members)
        compare_member(&members, member, tar_member(actual, member->name));
    FOR_EACH (member, actual->members)
        if (!tar_member(expected, member->name))
            compare_member(&members, NULL, member);
    if (expected->has_end_mark && !actual->has_end_mark && !result->differing)
        note_difference(comparer,
                        (Difference){"the result", "complete", "cut short", .size = INFINITY});
    result->compared = members.simulated;
    result->may_differ_by_chance = members.unlike.count && !result->differing;
    if (members.unlike.count)
        result->problem = unlike_text(comparer->arena, members.unlike);
    else if (!members.simulated)
        result->problem = "neither side holds anything but logs and the unit's own settings";
}

void compare_folding_results(const Comparer *comparer, const char *expected, const char *actual)
{
    SCOPED_ARENA(scratch);
    TarContents trusted = {0}, other = {0};
    Error error;
    if (!read_result(&scratch, expected, &trusted, &error))
        comparer->result->problem =
            text_format(comparer->arena,
                        "the expected one does not open as a Folding@home result (%s)", error.text);
    else if (!trusted.members.count)
        comparer->result->problem = "the expected one holds no files";
    else if (read_result(&scratch, actual, &other, &error))
        compare_members(comparer, &trusted, &other);
    else if (other.is_damaged)
        note_difference(comparer,
                        (Difference){"the result", "complete",
                                     text_format(&scratch, "cut short or damaged (%s)", error.text),
                                     .size = INFINITY});
    else
        comparer->result->problem =
            text_format(comparer->arena, "the new one was not read to its end (%s)", error.text);
}
