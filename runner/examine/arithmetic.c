#include "examine/arithmetic.h"

#include <string.h>

#define ZERO_DIVISOR_MARK "[zero divisor]"

static void add_finding(const Examination *exam, Simulation *simulation, OclgrindKind kind,
                        const char *text)
{
    *LIST_ADD(exam->arena, &simulation->log.reports) = (OclgrindReport){kind, .title = text};
}

/* Oclgrind hands its build options to clang, whose check calls this function. The like check for
 * overflow needs instructions that Oclgrind lacks. */
void look_for_zero_divisors(const Examination *exam, Simulation *simulation)
{
    static const char name[] = "division by zero";
    static const char handler[] =
        "__attribute__((weak)) void __ubsan_handle_divrem_overflow_minimal(void)\n"
        "{ printf(\"" ZERO_DIVISOR_MARK "\\n\"); }\n";
    static const char options[] = "-cl-opt-disable -fsanitize=integer-divide-by-zero "
                                  "-fsanitize-recover=integer-divide-by-zero "
                                  "-fsanitize-minimal-runtime";
    Simulation checked = *simulation;
    if (!(exam->traits & TRAIT_DIVISION) ||
        !variant_with_preamble(exam->arena, &simulation->excerpt, handler, &checked.excerpt))
        return;
    checked = simulate_built_with(exam, &checked, options);
    bool is_found = checked.run.output && strstr(checked.run.output, ZERO_DIVISOR_MARK);
    if (is_found)
        add_finding(exam, simulation, OCLGRIND_ZERO_DIVISOR, "it divides an integer by zero");
    if (!is_found && checked.problem)
        tell_outcome(exam, name, "Oclgrind could not test it: %s.", checked.problem);
    else
        tell_outcome(exam, name, "Oclgrind finds %s%s.", is_found ? "one" : "none",
                     simulation->scope);
}

ExcerptRun look_for_broken_assumptions(const Examination *exam, Simulation *simulation,
                                       DepartureTest *departs, const void *context)
{
    static const char name[] = "Oclgrind's optimiser";
    static const struct {
        const char *option, *finding;
    } assumptions[] = {
        {"-fwrapv", "a signed integer overflows: what the optimiser makes of the kernel changes "
                    "with -fwrapv"},
        {"-relaxed-aliasing", "it uses the same memory through pointers to unlike types: what the "
                              "optimiser makes of the kernel changes with -fno-strict-aliasing"},
    };
    Simulation optimised = simulate_built_with(exam, simulation, "");
    if (!departs(context, simulation, &optimised)) {
        if (optimised.problem)
            tell_outcome(exam, name, "Oclgrind could not test it: %s.", optimised.problem);
        else
            tell_outcome(exam, name, "optimising causes no such difference.");
        return optimised.run;
    }
    FOR_EACH_ROW (row, assumptions) {
        Simulation careful = simulate_built_with(exam, simulation, row->option);
        if (careful.problem || departs(context, simulation, &careful))
            continue;
        add_finding(exam, simulation, OCLGRIND_BROKEN_ASSUMPTION, row->finding);
        tell_outcome(exam, name, "%s.", row->finding);
        return optimised.run;
    }
    tell_outcome(exam, name, "optimising matters, but not by overflow or aliasing alone.");
    return optimised.run;
}
