#include "cuda_examine/ruling.h"

bool shows_write_outside(const Bounds *bounds)
{
    return bounds->writes_outside == YES ||
           (bounds->memcheck == CHECK_REPORTS && bounds->reports_write);
}

bool shows_invalid_access(const Bounds *bounds)
{
    return bounds->memcheck == CHECK_REPORTS || bounds->writes_outside == YES ||
           bounds->reads_outside == YES;
}

/* An access that another build of the same PTX does not make may be a compiler's doing. */
static bool app_leaves_buffers(const KernelTests *tests)
{
    return shows_invalid_access(&tests->bounds) &&
           (!(tests->is_compiled || tests->tried_ptx) || shows_invalid_access(&tests->from_ptx));
}

/* `needs_sanitizer` is false where the launch is known to be right by itself. */
static bool leaves_doubt(const Bounds *bounds, Checked races, bool needs_sanitizer, Basis *doubt)
{
    if (shows_invalid_access(bounds) || bounds->memcheck == CHECK_UNCLEAR || races >= CHECK_UNCLEAR)
        *doubt = UNSURE_REPORT;
    else if (needs_sanitizer ? bounds->memcheck != CHECK_CLEAN || races != CHECK_CLEAN
                             : bounds->memcheck != CHECK_CLEAN && bounds->writes_outside != NO)
        *doubt = UNSURE_NOT_CHECKED;
    else
        return false;
    return true;
}

static Basis rule_on_call(const StopEvidence *evidence)
{
    if (evidence->is_invalid)
        return APP_CALL_IS_INVALID;
    if (evidence->kind == FAULT_HANG)
        return UNSURE_SLOW;
    if (evidence->is_beyond_limits)
        return UNSURE_LIMITS;
    if (evidence->suspect != RUN_FAILS && !evidence->fails_again)
        return UNSURE_CHANCE;
    return evidence->independent == RUN_PASSES  ? DRIVER_FAILS_ALONE
           : evidence->independent == RUN_FAILS ? UNSURE_WITNESSES_SPLIT
                                                : UNSURE_NO_WITNESS;
}

/* A fresh build of shipped code shares the card and the driver, so it never speaks against them. */
static Basis rule_against_driver(const StopEvidence *evidence)
{
    const KernelTests *tests = &evidence->tests;
    bool by_witness = evidence->independent == RUN_PASSES;
    bool by_build = tests->is_compiled && evidence->from_ptx == RUN_PASSES;
    bool is_right_alone = evidence->suspect == RUN_PASSES;
    Basis doubt;
    if (evidence->suspect != RUN_FAILS && !evidence->fails_again)
        return UNSURE_CHANCE;
    if (!by_witness && !by_build)
        return evidence->independent == RUN_FAILS                         ? UNSURE_WITNESSES_SPLIT
               : evidence->from_ptx == RUN_PASSES && !is_right_alone      ? UNSURE_OTHER_BUILD
               : tests->bounds.memcheck == NOT_CHECKED && !is_right_alone ? UNSURE_NOT_CHECKED
                                                                          : UNSURE_NO_WITNESS;
    if (leaves_doubt(by_witness ? &tests->bounds : &tests->from_ptx, tests->races, !is_right_alone,
                     &doubt))
        return doubt;
    if (evidence->suspect != RUN_FAILS)
        return is_right_alone && evidence->witness_plays ? DRIVER_FAILS_ALONE
                                                         : UNSURE_WITNESSES_SPLIT;
    return by_build ? DRIVER_MISCOMPILES : DRIVER_FAILS_ALONE;
}

static bool no_witness_passes(const StopEvidence *evidence)
{
    return evidence->suspect == RUN_FAILS && evidence->independent != RUN_PASSES &&
           evidence->from_ptx != RUN_PASSES;
}

static bool fails_everywhere(const StopEvidence *evidence)
{
    return no_witness_passes(evidence) && !evidence->passed_for_app &&
           (!evidence->tests.is_compiled || evidence->from_ptx == RUN_FAILS);
}

static Basis rule_on_hang(const StopEvidence *evidence)
{
    if (evidence->is_slow)
        return UNSURE_SLOW;
    if (evidence->may_wait || (no_witness_passes(evidence) && evidence->passed_for_app))
        return UNSURE_WAITS;
    if (fails_everywhere(evidence) &&
        (evidence->independent == RUN_FAILS || evidence->from_ptx == RUN_FAILS))
        return APP_FAILS_EVERYWHERE;
    return no_witness_passes(evidence) ? UNSURE_NO_WITNESS : rule_against_driver(evidence);
}

/* All plays have the same addresses. So a stray read that faults on one driver does so on all, and
 * one that some get through is not what stops the launch. */
static Ruling rule_on_fault(const StopEvidence *evidence)
{
    const KernelTests *tests = &evidence->tests;
    FaultKind kind = evidence->kind;
    if (app_leaves_buffers(tests) && (shows_write_outside(&tests->bounds) ||
                                      (no_witness_passes(evidence) && !evidence->ends_process)))
        return (Ruling){APP_LEAVES_BUFFERS, FAULT_OUT_OF_BOUNDS};
    if (kind == FAULT_OUT_OF_BOUNDS && tests->bounds.is_doubtful &&
        !shows_invalid_access(&tests->bounds))
        return (Ruling){HARMLESS_WHEN_IN_PLACE, kind};
    if (kind == FAULT_CRASH && tests->bounds.memcheck == NOT_CHECKED && !evidence->ends_process &&
        fails_everywhere(evidence) && evidence->independent == RUN_FAILS)
        return (Ruling){APP_FAILS_EVERYWHERE, kind};
    return (Ruling){rule_against_driver(evidence), kind};
}

Ruling rule_on_stop(const StopEvidence *evidence)
{
    if (!evidence->runs_kernel)
        return (Ruling){rule_on_call(evidence), evidence->kind};
    return evidence->kind == FAULT_HANG ? (Ruling){rule_on_hang(evidence), FAULT_HANG}
                                        : rule_on_fault(evidence);
}

static bool stray_access_matters(const KernelTests *tests)
{
    return app_leaves_buffers(tests) &&
           (shows_write_outside(&tests->bounds) || tests->bounds.reads_outside == YES);
}

Ruling rule_on_guard_fills(const KernelTests *tests)
{
    if (stray_access_matters(tests))
        return (Ruling){APP_LEAVES_BUFFERS, FAULT_OUT_OF_BOUNDS};
    return tests->bounds.reads_outside == YES ? (Ruling){UNSURE_OTHER_BUILD, FAULT_OUT_OF_BOUNDS}
                                              : (Ruling){HARMLESS_WHEN_IN_PLACE, FAULT_NONE};
}

/* A card that flips a bit now and then also does so in a kernel with a harmless race. */
static bool shows_race(const DifferenceEvidence *evidence)
{
    bool varies = evidence->suspect == SOMETIMES_OTHERWISE;
    bool witness_varies = evidence->on_witness == SOMETIMES_OTHERWISE;
    bool both_vary = evidence->witness == WITNESS_INDEPENDENT && varies && witness_varies &&
                     (!evidence->is_same_card || evidence->varies_mostly);
    /* A race shows on one of two cards only if they order their threads in different ways. */
    bool points_to_one_card = evidence->witness == WITNESS_INDEPENDENT && !evidence->is_same_card &&
                              !both_vary && (evidence->is_same_model || !evidence->varies_mostly);
    if (evidence->tests.races == CHECK_REPORTS)
        return (varies || witness_varies) && !points_to_one_card &&
               (!evidence->is_one_bit || both_vary);
    return both_vary && !evidence->may_use_atomics && !evidence->is_one_bit;
}

static bool atomics_explain(const DifferenceEvidence *evidence)
{
    return evidence->suspect == SOMETIMES_OTHERWISE && evidence->varies_mostly &&
           evidence->tests.races != CHECK_REPORTS &&
           (evidence->uses_atomics || (evidence->may_use_atomics && evidence->is_last_digits)) &&
           (evidence->witness != WITNESS_INDEPENDENT ||
            evidence->on_witness == SOMETIMES_OTHERWISE);
}

static bool leaves_app_in_doubt(const DifferenceEvidence *evidence, Basis *doubt)
{
    bool needs_sanitizer = !evidence->is_right_alone || evidence->may_use_shared_memory;
    return leaves_doubt(&evidence->tests.bounds, evidence->tests.races, needs_sanitizer, doubt);
}

/* Two builds may fuse other operations, and a kernel may amplify that without limit. */
static Basis rule_on_builds(const DifferenceEvidence *evidence)
{
    const KernelTests *tests = &evidence->tests;
    bool is_refuted = tests->is_compiled
                          ? evidence->recording_sides_with_witness
                          : evidence->recording_sides_with_suspect && !evidence->may_use_reals;
    Basis doubt;
    if (!is_refuted || evidence->uses_atomics)
        return (evidence->may_use_reals || evidence->uses_atomics) && !evidence->task_goes_wrong
                   ? HARMLESS_OTHER_BUILD
                   : UNSURE_OTHER_BUILD;
    return leaves_doubt(tests->tried_ptx ? &tests->from_ptx : &tests->bounds, tests->races, true,
                        &doubt)
               ? doubt
               : DRIVER_MISCOMPILES;
}

/* Another model may round otherwise, order atomics otherwise, or settle a race in global memory
 * steadily the other way. */
static bool may_differ_legally(const DifferenceEvidence *evidence)
{
    if (evidence->is_right_alone || (evidence->is_one_bit && !evidence->is_low_bit))
        return false;
    if (evidence->uses_atomics)
        return true;
    if (evidence->is_same_code || evidence->ptx_sides_with_witness)
        return false;
    return evidence->may_use_reals ||
           (!evidence->is_same_model && !evidence->recording_sides_with_witness);
}

static Basis rule_with_witness(const DifferenceEvidence *evidence)
{
    Basis doubt;
    if (evidence->recording_sides_with_suspect ||
        (evidence->suspect == AS_IN_PLAY && evidence->on_witness > AS_IN_PLAY))
        return UNSURE_REFERENCE;
    if (leaves_app_in_doubt(evidence, &doubt))
        return doubt;
    if (evidence->on_witness != AS_IN_PLAY || !evidence->suspect)
        return UNSURE_WITNESSES_SPLIT;
    if (evidence->depends_on_timing)
        return UNSURE_VARIES;
    if (evidence->suspect == AS_IN_PLAY || (evidence->recurs && evidence->is_right_alone))
        return may_differ_legally(evidence) ? UNSURE_OTHER_MODEL : DRIVER_FAILS_ALONE;
    if (evidence->suspect == NEVER_AS_IN_PLAY && !evidence->is_right_alone)
        return UNSURE_WITNESSES_SPLIT;
    bool proves =
        evidence->witness_outlasts && (!evidence->may_use_atomics || evidence->is_one_bit);
    return proves || evidence->card_flips_bits ? DRIVER_IS_UNSTABLE : UNSURE_CHANCE;
}

/* Checksums do not tell how large a difference is, so the two hosts must owe the very same bits. */
static Basis rule_with_checksums(const DifferenceEvidence *evidence)
{
    Basis doubt;
    if (evidence->varies_mostly)
        return UNSURE_VARIES;
    if (!evidence->recurs || !evidence->suspect)
        return UNSURE_CHANCE;
    if (!evidence->is_same_code || evidence->uses_atomics)
        return UNSURE_OTHER_MODEL;
    if (evidence->depends_on_timing)
        return UNSURE_VARIES;
    if (evidence->inputs_may_differ)
        return UNSURE_INPUTS;
    return leaves_app_in_doubt(evidence, &doubt) ? doubt : DRIVER_FAILS_ALONE;
}

static Basis rule_with_one_card(const DifferenceEvidence *evidence)
{
    Basis doubt;
    if (evidence->witness == WITNESS_PTX && evidence->suspect == AS_IN_PLAY &&
        evidence->on_witness == AS_IN_PLAY)
        return rule_on_builds(evidence);
    if (evidence->card_flips_bits)
        return leaves_app_in_doubt(evidence, &doubt) ? doubt : DRIVER_IS_UNSTABLE;
    return evidence->varies_mostly ? UNSURE_VARIES : UNSURE_CHANCE;
}

Ruling rule_on_difference(const DifferenceEvidence *evidence)
{
    if (stray_access_matters(&evidence->tests))
        return (Ruling){APP_LEAVES_BUFFERS, FAULT_OUT_OF_BOUNDS};
    if (shows_race(evidence))
        return (Ruling){APP_RACES, FAULT_RACE};
    if (evidence->witness != WITNESS_CHECKSUMS && atomics_explain(evidence))
        return (Ruling){HARMLESS_ATOMICS, FAULT_NONE};
    Basis basis = evidence->witness == WITNESS_INDEPENDENT ? rule_with_witness(evidence)
                  : evidence->witness == WITNESS_CHECKSUMS ? rule_with_checksums(evidence)
                                                           : rule_with_one_card(evidence);
    return (Ruling){basis, is_harmless(basis) ? FAULT_NONE : FAULT_WRONG_VALUE};
}

/* A lost update changes the same few bits again and again, and often in the same place. */
static bool are_related(const BitFlip *one, const BitFlip *other)
{
    enum { NEAR_BYTES = 64 };
    return one->bit == other->bit || one->address - other->address < NEAR_BYTES ||
           other->address - one->address < NEAR_BYTES;
}

static bool three_prove_card(const BitFlip *a, const BitFlip *b, const BitFlip *c)
{
    return !are_related(a, b) && !are_related(a, c) && !are_related(b, c) &&
           (!text_equal(a->kernel, b->kernel) || !text_equal(a->kernel, c->kernel) ||
            (a->is_in_unwritten_page && b->is_in_unwritten_page && c->is_in_unwritten_page));
}

bool flips_prove_card(BitFlips flips)
{
    FOR_EACH (a, flips)
        for (const BitFlip *b = flips.items; b < a; b++)
            for (const BitFlip *c = flips.items; c < b; c++)
                if (three_prove_card(a, b, c))
                    return true;
    return false;
}

Blame blame_of(Basis basis)
{
    return basis <= APP_FAILS_EVERYWHERE ? BLAME_APP
           : basis <= DRIVER_IS_UNSTABLE ? BLAME_DRIVER
                                         : BLAME_NOBODY;
}

bool is_harmless(Basis basis)
{
    return basis >= HARMLESS_ATOMICS && basis <= HARMLESS_WHEN_IN_PLACE;
}
