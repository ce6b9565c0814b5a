/* Puts the experiments on differing values in order, and words their conclusion. */
#include "examine/branches.h"
#include "examine/examine.h"
#include "examine/value_trial.h"

#include <math.h>
#include <string.h>

static Contents expected_of(Arena *arena, const Excerpt *excerpt)
{
    Contents contents = {0};
    FOR_EACH (buffer, excerpt->buffers)
        *LIST_ADD(arena, &contents) = buffer->expected;
    return contents;
}

static BufferDifferences differences_of(const Examination *exam, const Dispute *dispute)
{
    Arena *arena = exam->inquiry->arena;
    BufferDifferences differences = {0};
    for (size_t i = 0; i < dispute->buffers.count; i++) {
        const DisputedBuffer *buffer = &dispute->buffers.items[i];
        if (buffer->elements.count)
            *LIST_ADD(arena, &differences) = (BufferDifference){
                text_copy(arena, buffer_label(exam, i)),
                difference_between(arena, buffer->expected, buffer->actual, buffer->hints)};
    }
    return differences;
}

static const char *value_text(Arena *arena, const DisputedBuffer *buffer, Bytes content)
{
    const ElementType *type = buffer->type;
    uint64_t element = *buffer->elements.items;
    double expected, actual;
    if (type->fraction_bits && !disputed_reals(buffer, element, &expected, &actual))
        type = element_type_named(type->size == 8 ? "ulong" : "uint");
    return element_text(arena, type, element_bits(content, type, element));
}

/* Makes the first fact a sentence such as "Element 77 of argument 0 is 0x1f03; a gives 0x1f02." */
static void add_first_value(Examination *exam, const Dispute *dispute, Words agreeing)
{
    Arena *arena = exam->arena;
    const DisputedBuffer *buffer = first_disputed(dispute);
    const char *others = dispute->count == 1 ? ""
                                             : text_format(arena, " In all, %s values differ.",
                                                           count_text(arena, dispute->count));
    Words later = exam->facts;
    exam->facts = (Words){0};
    add_fact(exam, "Element %s of %s is %s; %s %s %s.%s",
             count_text(arena, *buffer->elements.items),
             buffer_label(exam, (size_t)(buffer - dispute->buffers.items)),
             value_text(arena, buffer, buffer->actual), words_join(arena, agreeing, " and "),
             agreeing.count == 1   ? "gives"
             : agreeing.count == 2 ? "both give"
                                   : "all give",
             value_text(arena, buffer, buffer->expected), others);
    words_extend(arena, &exam->facts, later);
}

static void add_rounding_size(Examination *exam, const Dispute *dispute)
{
    double largest = 0;
    FOR_EACH (buffer, dispute->buffers) {
        FOR_EACH (element, buffer->elements) {
            double expected, actual;
            if (disputed_reals(buffer, *element, &expected, &actual))
                largest =
                    fmax(largest, fabs(expected - actual) / fmax(fabs(expected), fabs(actual)));
        }
    }
    if (largest > 0)
        add_fact(exam, "The largest error is %.2g of its value.", largest);
}

static const char *app_fault_text(FaultKind kind)
{
    return kind == FAULT_RACE                 ? "has a race between its work-items"
           : kind == FAULT_UNINITIALISED_READ ? "computes with a value that it never set"
           : kind == FAULT_WRONG_VALUE        ? "computes something that OpenCL C leaves undefined"
           : kind == FAULT_OUT_OF_BOUNDS      ? "accesses memory outside its buffers or arrays"
                                              : "uses a buffer in a way that its flags forbid";
}

static const char *first_line(const ValueTrial *trial, Decision decision)
{
    Arena *arena = trial->exam.arena;
    const char *suspect = trial->exam.inquiry->suspect->name;
    switch (decision.ground) {
    case BECAUSE_OF_STRAY_WRITE:
        return trial->stray_write;
    case BECAUSE_OF_STRAY_READ:
        return "reads outside its buffers";
    case BECAUSE_OF_ORDER:
        return "gives values that depend on the order of its atomics";
    case BECAUSE_OF_GROUP_SIZE:
        return "gives values that depend on the size of its work-groups, which is up to the driver";
    case BECAUSE_OF_ROUNDING:
        return text_format(arena, "rounds in another way on %s, and amplifies that", suspect);
    default:
        return decision.blame == BLAME_APP
                   ? app_fault_text(decision.kind)
                   : text_format(arena, "gives another value on %s, from the same inputs", suspect);
    }
}

/* Values that differ from process to process make every test look telling, so only the one that
 * fits the fault is named. */
static void add_signs(ValueTrial *trial, Decision decision)
{
    Examination *exam = &trial->exam;
    for (FaultKind kind = FAULT_NONE; kind < COUNT_OF(trial->signs); kind++) {
        if (trial->signs[kind] && trial->evidence.repeating == CHANGES_NONE &&
            (decision.blame != BLAME_APP || kind == decision.kind))
            add_fact(exam, "In a test, %s.", trial->signs[kind]);
    }
    if (trial->evidence.repeating > CHANGES_NONE && !trial->evidence.control_is_suspect)
        add_fact(exam, "On %s too, these values change from run to run.", trial->control->name);
    else if (trial->evidence.control_is_unsteady && decision.blame != BLAME_APP)
        add_fact(exam, "On %s, these values change from one process to the next.",
                 trial->control->name);
    if (trial->evidence.suspect > AS_IN_PLAY && decision.blame != BLAME_APP)
        add_fact(exam, "Given the launch by itself, %s.", trial->repeats);
    if (decision.ground == BECAUSE_UNSTABLE)
        add_fact(exam, "So that driver or its card is unstable: its answer depends on the launches "
                       "before, or on chance.");
}

ValueTrial trial_of(Examination exam, Contents expected, Contents actual)
{
    const PlayerDriver *reference = exam.inquiry->reference;
    ValueTrial trial = {exam, .dispute = dispute_between(&exam, expected, actual)};
    trial.evidence = (ValueEvidence){
        .has_reference = reference,
        .uses_atomics = trial.dispute.uses_atomics,
        .uses_reals = exam.traits & (TRAIT_FLOAT | TRAIT_DOUBLE | TRAIT_REAL_LITERAL),
        .uses_local_memory = exam.traits & TRAIT_LOCAL_MEMORY};
    trial.agreeing = WORDS(exam.arena, reference ? reference->name : "another play");
    return trial;
}

static void test_on_control(ValueTrial *trial)
{
    static void (*const experiments[])(ValueTrial *) = {try_other_rounding, try_precise_functions,
                                                        try_guard_zones,    try_reversed_order,
                                                        try_group_sizes,    try_other_leftovers};
    repeat_on_control(trial);
    FOR_EACH_ROW (experiment, experiments) {
        if (trial->control && !decide_difference(&trial->evidence).is_harmless) {
            (*experiment)(trial);
            check_control_is_steady(trial);
        }
    }
}

/* Oclgrind is left out only for rounding. Where another experiment has shown a fault of the app, it
 * still tells which kind that is, and in which line. It ends early if Oclgrind is needed and cannot
 * run the launch. */
static Decision hear_witnesses(ValueTrial *trial, bool needs_simulator)
{
    const ValueEvidence *evidence = &trial->evidence;
    if (decide_difference(evidence).ground != BECAUSE_OF_ROUNDING)
        ask_simulator(trial);
    Decision decision = decide_difference(evidence);
    if (decision.blame != BLAME_APP && !decision.is_harmless &&
        (evidence->simulated.coverage || !needs_simulator)) {
        try_buffer_flags(trial);
        note_what_is_left_to_driver(trial);
        try_one_work_item(trial);
        ask_witnesses(trial);
    }
    return decide_difference(evidence);
}

static ValueTrial trial_copy(const ValueTrial *trial)
{
    ValueTrial copy = *trial;
    copy.agreeing = words_copy(trial->exam.arena, trial->agreeing);
    copy.exam.facts = words_copy(trial->exam.arena, trial->exam.facts);
    return copy;
}

/* The trial is taken up again from before or after its tests on the control, which hold if that
 * compiles the suspect's lines anyway. The second trial takes the place of the first if the same
 * witnesses can run those lines. */
static Decision try_suspects_branches(ValueTrial *trial, const ValueTrial *before_control,
                                      const ValueTrial *after_control)
{
    Branches branches = compare_branches(&trial->exam, trial->control);
    ValueTrial again = branches.is_control_alike ? *after_control : *before_control;
    const ValueEvidence *first = &trial->evidence, *second = &again.evidence;
    if (!branches.departure)
        return decide_difference(first);
    again.exam.excerpt = branches.alike;
    again.evidence.control_is_unsteady = first->control_is_unsteady;
    if (branches.alike && !branches.is_control_alike)
        test_on_control(&again);
    bool needs_simulator = branches.is_control_alike && first->simulated.coverage;
    bool blames_app = branches.alike && hear_witnesses(&again, needs_simulator).blame == BLAME_APP;
    bool has_control = branches.alike && again.control == trial->control;
    bool changes_reference = first->reference_repeats == YES && second->reference_repeats == NO;
    if (!blames_app && !changes_reference &&
        (!has_control || (first->simulated.coverage && !second->simulated.coverage))) {
        trial->evidence.is_branch_in_doubt = note_other_branches(&trial->exam, &branches);
        return decide_difference(first);
    }
    *trial = again;
    add_fact(&trial->exam, "%s In these tests, all were given the suspect's lines.",
             branches.departure);
    if (changes_reference)
        add_fact(&trial->exam, "With those lines, %s gives other values than with its own.",
                 trial->control->name);
    trial->evidence.is_branch_in_doubt = changes_reference;
    return decide_difference(&trial->evidence);
}

Conclusion run_trial(ValueTrial *trial)
{
    repeat_on_suspect(trial);
    ValueTrial before_control = trial_copy(trial);
    test_on_control(trial);
    ValueTrial after_control = trial_copy(trial);
    Decision decision = hear_witnesses(trial, false);
    if (decision.blame != BLAME_APP && !decision.is_harmless)
        decision = try_suspects_branches(trial, &before_control, &after_control);
    add_signs(trial, decision);
    add_first_value(&trial->exam, &trial->dispute, trial->agreeing);
    if (decision.kind == FAULT_ROUNDING)
        add_rounding_size(&trial->exam, &trial->dispute);
    Conclusion conclusion = conclude(&trial->exam, decision, first_line(trial, decision));
    conclusion.differences = differences_of(&trial->exam, &trial->dispute);
    return conclusion;
}

static bool lies_within(uint64_t offset, uint64_t size, Bytes bytes)
{
    return bytes.start && offset <= bytes.size && size <= bytes.size - offset;
}

/* Gives what the API says that the buffers hold after a transfer, or none if it does not say. */
static Contents defined_contents(Arena *arena, const Excerpt *excerpt)
{
    const EntryFields *call = &excerpt->call;
    Contents contents = {0};
    FOR_EACH (buffer, excerpt->buffers)
        *LIST_ADD(arena, &contents) = buffer->before;
    if (!contents.items)
        return contents;
    size_t target = excerpt_buffer_index(excerpt, call->object);
    size_t origin = excerpt_buffer_index(excerpt, call->other);
    Bytes data = excerpt->data;
    uint64_t size = call->type == ENTRY_FILL || call->type == ENTRY_COPY ? call->size : data.size;
    if (call->type == ENTRY_COPY && origin < contents.count &&
        lies_within(call->other_offset, size, contents.items[origin]))
        data = (Bytes){contents.items[origin].start + call->other_offset, size};
    if (!data.size || target == contents.count ||
        !lies_within(call->offset, size, contents.items[target]))
        return (Contents){0};
    Bytes *changed = &contents.items[target];
    unsigned char *bytes = arena_copy(arena, changed->start, changed->size);
    for (uint64_t i = 0; i < size; i++)
        bytes[call->offset + i] = data.start[i % data.size];
    changed->start = bytes;
    return contents;
}

static Conclusion examine_transfer(Examination *exam, Contents expected, Contents actual)
{
    static const char name[] = "the API's definition";
    const char *suspect = exam->inquiry->suspect->name;
    Contents defined = defined_contents(exam->arena, exam->excerpt);
    Dispute dispute = dispute_between(exam, defined.count ? defined : expected, actual);
    Decision decision = {OPEN_NO_WITNESS, .kind = FAULT_WRONG_VALUE};
    if (!defined.count) {
        tell_outcome(exam, name, "the API does not say what the buffers hold afterwards.");
    } else if (dispute.count) {
        tell_outcome(exam, name, "%s does not leave what the API defines.", suspect);
        decision = (Decision){BECAUSE_OF_WITNESS, BLAME_DRIVER, .kind = FAULT_WRONG_VALUE};
        add_first_value(exam, &dispute, WORDS(exam->arena, "the API's definition"));
    } else if (exam->inquiry->reference) {
        tell_outcome(exam, name, "%s leaves just what the API defines.", suspect);
        decision.ground = OPEN_REFERENCE_WRONG;
    } else if ((dispute = dispute_between(exam, defined, expected)).count) {
        tell_outcome(exam, name, "one play on %s does not leave what the API defines.", suspect);
        decision = (Decision){BECAUSE_UNSTABLE, BLAME_DRIVER, .kind = FAULT_WRONG_VALUE};
        add_first_value(exam, &dispute, WORDS(exam->arena, "the API's definition"));
    }
    Conclusion conclusion =
        conclude(exam, decision, text_format(exam->arena, "leaves other bytes on %s", suspect));
    conclusion.differences = differences_of(exam, &dispute);
    return conclusion;
}

Conclusion examine_difference(Inquiry *inquiry, const Excerpt *excerpt, Contents actual)
{
    SCOPED_ARENA(arena);
    Examination exam = examination_of(&arena, inquiry, excerpt);
    Contents expected = expected_of(&arena, excerpt);
    if (!excerpt->launch)
        return examine_transfer(&exam, expected, actual);
    ValueTrial trial = trial_of(exam, expected, actual);
    trial.played = excerpt;
    if (trial.dispute.count)
        return run_trial(&trial);
    tell_outcome(&exam, "order and rounding",
                 "the same values lie in other places, up to rounding.");
    return conclude(&exam, (Decision){BECAUSE_OF_ORDER, .is_harmless = true},
                    "gives the same values in another order, up to rounding");
}
