/* Says what would decide, for each ruling that leaves the blame open. */
#include "cuda_examine/ruling.h"

const char *what_would_rule(Basis basis)
{
    static const char *const sentences[BASIS_COUNT] = {
        [UNSURE_NOT_CHECKED] = "A bug in the kernel is not ruled out. Explaining again with a "
                               "working compute-sanitizer, from NVIDIA's Toolkit, would decide.",
        [UNSURE_REPORT] = "What the tests of the kernel show may or may not be the cause. Mending "
                          "that and running the reproducer again would decide.",
        [UNSURE_OTHER_BUILD] = "Two builds of one kernel may differ through a compiler, through "
                               "rounding or through a bug in the kernel. A recording from a good "
                               "host, or another GPU as the --reference, would decide.",
        [UNSURE_NO_WITNESS] = "No independent witness made the call. Another GPU or libcuda as the "
                              "--reference would decide.",
        [UNSURE_WITNESSES_SPLIT] =
            "The witnesses do not settle it. The same on a host with another "
            "version of the driver would decide.",
        [UNSURE_REFERENCE] =
            "The reference looks wrong, and not the suspect. Explaining again with "
            "the two exchanged would decide.",
        [UNSURE_LIMITS] = "The app may need more than this device or driver has. Whether it is "
                          "meant to run on such a host would decide, and its project can say.",
        [UNSURE_SLOW] = "It may only be slow. A longer --stall-timeout would decide.",
        [UNSURE_WAITS] = "The kernel may wait for the host, another stream or other blocks, which "
                         "need not run beside it here. A reading of its loops would decide.",
        [UNSURE_CHANCE] = "An unstable card and a rare race in global memory both look like this. "
                          "The same on another GPU, or more such faults when you explain again, "
                          "would decide.",
        [UNSURE_VARIES] = "A race in global memory is likely, but was not proven. Another "
                          "GPU as the --reference, or compute-sanitizer if it is missing, would "
                          "decide.",
        [UNSURE_OTHER_MODEL] = "Other code or another model of GPU may round, and order its "
                               "threads, in another way. The same model with the same driver as "
                               "the --reference would decide.",
        [UNSURE_INPUTS] = "Its inputs may not have been the right ones. Another GPU as the "
                          "--reference would decide.",
    };
    return sentences[basis];
}
