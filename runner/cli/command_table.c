#include "cli/command_table.h"

const Command command_table[] = {
    {"run", COMMAND_RUN, run_command, "[run] [--app APP] --wu WU [options] [-- TOOL...]",
     "  boinc-replay --sample\n"
     "  boinc-replay --app einstein --wu data.bin4\n"
     "  boinc-replay --wu TASK_NAME --stop-after 60 -- nsys profile -t cuda\n",
     "replay a BOINC task outside the client, under any tool, and judge it"},
    {"prepare", COMMAND_PREPARE, prepare_command, "prepare [--app APP] --wu WU [options]",
     "  boinc-replay prepare --wu TASK_NAME --out gui-run\n",
     "build the slot and print what a GUI profiler needs to start the app"},
    {"check", COMMAND_CHECK, check_command, "check RUN_DIR", "  boinc-replay check gui-run\n",
     "judge a prepared slot after someone else has run it"},
    {"list", COMMAND_LIST, list_command, "list [--data-dir DIR]",
     "  boinc-replay list --data-dir /var/lib/boinc-client\n",
     "show the tasks in a data directory, state file or scheduler reply"},
    {"bisect", COMMAND_BISECT, bisect_command,
     "bisect [run's options] [--range LO..HI] [-- TOOL...]",
     "  boinc-replay bisect --wu TASK_NAME -- rcprof -t -O\n"
     "  boinc-replay bisect --wu TASK_NAME --range 1..500 -- ncu -c {n}\n"
     "  boinc-replay bisect --wu TASK_NAME --opencl-driver old.icd --opencl-driver new.icd\n"
     "  boinc-replay bisect --wu TASK_NAME --app ./v1 --app ./v2 --app ./v3\n",
     "find the smallest cause of a hang or a failure"},
    {"stress", COMMAND_STRESS, stress_command,
     "stress (PATH... | run's options) [--scenario NAME]...",
     "  boinc-replay stress --wu TASK_NAME\n"
     "  boinc-replay stress --wu TASK_NAME --scenario quit --scenario kill --window 60\n"
     "  boinc-replay stress test-set --app ./new-build --junit junit.xml\n",
     "quit, kill, suspend and throttle a task as the client does, and compare its results"},
    {"tune", COMMAND_TUNE, tune_command,
     "tune [run's options] [--variant TEXT]... [--tasks-per-gpu N,N] [--window S]",
     "  boinc-replay tune --wu TASK_NAME\n"
     "  boinc-replay tune --wu TASK_NAME --aim energy --html tune.html\n"
     "  boinc-replay tune --wu TASK_NAME --tasks-per-gpu 1,2,3 --variant '-sbs 256'\n",
     "find the fastest setting with right results, as an app_config.xml"},
    {"explain", COMMAND_EXPLAIN, explain_command,
     "explain (RECORDING | run's options) [--opencl-driver DRIVER] [--reference DRIVER]",
     "  boinc-replay explain --wu TASK_NAME --opencl-driver new.icd --reference old.icd\n"
     "  boinc-replay explain good-host/recording\n",
     "find the first kernel launch that goes wrong, and whose fault it is"},
    {"play", COMMAND_PLAY, play_command, "play RECORDING [options] [-- TOOL...]",
     "  boinc-replay play run/recording --opencl-driver new.icd\n"
     "  boinc-replay play run/recording --launch 4211 -- oclgrind --data-races\n"
     "  boinc-replay play run/recording --launch 4211 -- ncu --set full\n",
     "run a recording's kernels with no app, and compare what they give"},
    {"extract", COMMAND_EXTRACT, extract_command,
     "extract RECORDING --launch N --out DIR [--opencl-driver DRIVER]",
     "  boinc-replay extract run/recording --launch 12 --out launch-12\n",
     "write one launch of a recording as a C program"},
    {"capture", COMMAND_CAPTURE, capture_command, "capture (--wu WU | --all | --watch) --out PATH",
     "  boinc-replay capture --wu TASK_NAME --out reproducer.tar.gz\n"
     "  boinc-replay capture --watch --out test-set\n",
     "save tasks so that they replay anywhere"},
    {"compare", COMMAND_COMPARE, compare_command,
     "compare [--app APP | --rule FILE] EXPECTED ACTUAL",
     "  boinc-replay compare cpu.cand opencl.cand\n"
     "  boinc-replay compare replays/first replays/second\n",
     "compare two results, within the app's tolerances"},
    {"batch", COMMAND_BATCH, batch_command, "batch PATH... [options] [-- TOOL...]",
     "  boinc-replay batch test-set -j 4 --bless\n"
     "  boinc-replay batch test-set --app ./new-build --junit junit.xml\n"
     "  boinc-replay batch test-set --app ./old --app ./new --repeat 5\n",
     "replay many saved work units, or benchmark builds on them"},
    {"merge", COMMAND_MERGE, merge_command, "merge DIR...",
     "  boinc-replay merge shard-1 shard-2 --html report.html\n", "join the shards of a batch"},
    {"doctor", COMMAND_DOCTOR, doctor_command, "doctor [--app APP]",
     "  boinc-replay doctor\n"
     "  boinc-replay doctor --app ./einsteinbinary_BRP4\n",
     "show GPUs, tools and what blocks profiling, or describe a program"},
    {0},
};

static const char *scenarios_help(Arena *arena)
{
    Buffer text = {0};
    for (const Scenario *scenario = scenario_table; scenario->name; scenario++)
        buffer_format(arena, &text, "  %-12s %s\n", scenario->name, scenario->about);
    return buffer_text(&text);
}

const char *command_help(Arena *arena, const Command *command)
{
    Buffer text = {0};
    buffer_format(arena, &text, "Examples:\n%s\nUsage: boinc-replay %s\n\nCommands:\n",
                  command->examples, command->usage);
    for (const Command *other = command_table; other->name; other++)
        if (other == command || command == command_table)
            buffer_format(arena, &text, "  %-9s %s\n", other->name, other->about);
    if (command->id == COMMAND_STRESS)
        buffer_format(arena, &text, "\nScenarios:\n%s", scenarios_help(arena));
    buffer_format(arena, &text, "\nOptions:\n%s", options_help(arena, command->id));
    if (command == command_table)
        buffer_format(arena, &text,
                      "\nExit status: 0 pass, 1 fail, 2 wrong usage, 3 hang or time-out,\n"
                      "125 could not run or could not tell, 130 interrupted.\n");
    return buffer_text(&text);
}

const Command *command_named(const char *name)
{
    for (const Command *command = command_table; command->name; command++)
        if (text_equal(command->name, name))
            return command;
    return NULL;
}

Words command_names(Arena *arena)
{
    Words names = {0};
    for (const Command *command = command_table; command->name; command++)
        words_add(arena, &names, command->name);
    return names;
}
