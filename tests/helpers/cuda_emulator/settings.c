#include "emulator.h"

Settings settings = {.version = DRIVER_VERSION,
                     .devices = 1,
                     .capability = 90,
                     .megabytes = 81089,
                     .name = "Emulated_H100",
                     .schedule = "eager",
                     .order = "forward",
                     .counter = "",
                     .hint = "follow",
                     .miscompiled = "",
                     .cured_by = "ptx",
                     .tool = ""};

static void check_choice(const char *value, const char *choices)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", value);
    if (!strstr(choices, word))
        refuse("unknown value", value);
}

__attribute__((constructor)) static void set_up(void)
{
    const Setting known[] = {{"version", NULL, &settings.version},
                             {"devices", NULL, &settings.devices},
                             {"capability", NULL, &settings.capability},
                             {"megabytes", NULL, &settings.megabytes},
                             {"leftover", NULL, &settings.leftover},
                             {"padding", NULL, &settings.padding},
                             {"name", &settings.name, NULL},
                             {"schedule", &settings.schedule, NULL},
                             {"order", &settings.order, NULL},
                             {"steady", NULL, &settings.steady},
                             {"counter", &settings.counter, NULL},
                             {"hint", &settings.hint, NULL},
                             {"miscompiled", &settings.miscompiled, NULL},
                             {"cured-by", &settings.cured_by, NULL},
                             {"trace", &settings.trace, NULL},
                             {"tool", &settings.tool, NULL},
                             {"findings", &settings.findings, NULL},
                             {0}};
    read_settings("CUDA_EMULATOR", known);
    check_choice(settings.schedule, " eager lazy timed ");
    check_choice(settings.order, " forward reverse shuffled ");
    check_choice(settings.hint, " follow refuse needs-context ");
    check_choice(settings.cured_by, " ptx ptx-O0 nothing ");
}
