/* Finds the work-groups that make a disputed element, by running parts of the launch. */
#include "examine/value_trial.h"

typedef struct {
    ValueTrial *trial;
    const Excerpt *excerpt;
    size_t buffer;
    uint64_t element;
} Target;

static bool differs_from_before(const DisputedBuffer *buffer, Bytes content, uint64_t element)
{
    return element_bits(content, buffer->type, element) !=
           element_bits(buffer->before, buffer->type, element);
}

static bool makes_target(const Target *target, GroupBox box)
{
    SCOPED_ARENA(scratch);
    Examination exam = target->trial->exam;
    Excerpt part;
    exam.arena = &scratch;
    if (!variant_of_groups(&scratch, target->excerpt, box, &part))
        return false;
    ExcerptRun run = run_on(&exam, &part, target->trial->control, (PlayerOptions){0}, 1);
    return got_through(&run) &&
           differs_from_before(&target->trial->dispute.buffers.items[target->buffer],
                               run.rounds.items->items[target->buffer], target->element);
}

static bool choose_target(Target *target)
{
    const Dispute *dispute = &target->trial->dispute;
    for (target->buffer = 0; target->buffer < dispute->buffers.count; target->buffer++) {
        const DisputedBuffer *buffer = &dispute->buffers.items[target->buffer];
        FOR_EACH (element, buffer->elements) {
            target->element = *element;
            if (differs_from_before(buffer, target->trial->baseline.items[target->buffer],
                                    *element))
                return true;
        }
    }
    return false;
}

/* Most kernels make their elements in the order of their work-items. */
static GroupBox likely_groups(const Target *target, GroupBox box, uint64_t most)
{
    const DisputedBuffer *buffer = &target->trial->dispute.buffers.items[target->buffer];
    const WorkRange *range = &target->excerpt->call.range;
    uint64_t elements = buffer->actual.size / buffer->type->size, items = work_item_count(range);
    uint64_t each = (elements + items / 2) / items;
    uint64_t group = target->element / (each ? each : 1) / range->local[0];
    box.first[0] =
        group - group % most + most > box.count[0] ? box.count[0] - most : group - group % most;
    box.count[0] = most;
    return box;
}

bool find_disputed_groups(void *context, const Excerpt *excerpt, uint64_t most, GroupBox *box)
{
    Target target = {.trial = context, .excerpt = excerpt};
    if (target.trial->dispute.uses_atomics || !target.trial->control ||
        is_simulator(target.trial->control) || !choose_target(&target))
        return false;
    if (box->count[0] == box_size(*box) && box->count[0] > most &&
        makes_target(&target, likely_groups(&target, *box, most))) {
        *box = likely_groups(&target, *box, most);
        return true;
    }
    while (box_size(*box) > most) {
        size_t longest = box->count[1] > box->count[0];
        longest = box->count[2] > box->count[longest] ? 2 : longest;
        GroupBox lower = *box;
        lower.count[longest] /= 2;
        box->first[longest] += lower.count[longest];
        box->count[longest] -= lower.count[longest];
        if (makes_target(&target, lower))
            *box = lower;
    }
    return makes_target(&target, *box);
}

/* Gives SIDES_UNKNOWN if the part did not run. */
static Siding siding_of_part(const ValueTrial *trial, const Excerpt *part,
                             const PlayerDriver *driver, Contents *contents)
{
    ExcerptRun run = run_on(&trial->exam, part, driver, with_guard_zones(&trial->exam, 0), 1);
    if (!got_through(&run))
        return SIDES_UNKNOWN;
    *contents = *run.rounds.items;
    return siding_of(&trial->dispute, *contents, true);
}

/* A single work-item cannot race, which is what only Oclgrind could otherwise rule out. The last
 * run shows that its wrong value owes nothing to what the suspect's private memory held. */
void try_one_work_item(ValueTrial *trial)
{
    static const char name[] = "one work-item";
    Examination *exam = &trial->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    if (decide_difference(&trial->evidence).ground != OPEN_NOT_SIMULATED ||
        trial->evidence.suspect != AS_IN_PLAY || trial->evidence.control_is_suspect ||
        exam->traits & (TRAIT_GROUP_SHAPE | TRAIT_ATOMICS))
        return;
    Excerpt apart = variant_with_group_size(exam->arena, exam->excerpt, 1), one;
    GroupBox box = all_groups(&apart.call.range);
    Contents right, wrong, again;
    if (!find_disputed_groups(trial, &apart, 1, &box) ||
        !variant_of_groups(exam->arena, &apart, box, &one) ||
        siding_of_part(trial, &one, trial->control, &right) != SIDES_WITH_EXPECTED) {
        tell_outcome(exam, name, "none was found that makes a differing value by itself.");
        return;
    }
    Excerpt soiled = variant_with_leftovers(exam->arena, &one, ODD_FILL);
    trial->evidence.is_wrong_without_others =
        siding_of_part(trial, &one, suspect, &wrong) >= SIDES_WITH_ACTUAL &&
        siding_of_part(trial, &soiled, suspect, &again) >= SIDES_WITH_ACTUAL &&
        !dispute_between(exam, wrong, again).count;
    if (!trial->evidence.is_wrong_without_others) {
        tell_outcome(exam, name, "run by itself, it does not show the fault steadily.");
        return;
    }
    tell_outcome(exam, name, "run by itself, it is still wrong on %s.", suspect->name);
    add_fact(exam, "One work-item by itself is wrong too, so this is no race.");
}
