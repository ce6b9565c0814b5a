#include "tool/known.h"

#include "base/path.h"

#include <string.h>
#include <strings.h>

#define FATAL_SIGNAL_AFTER(text)                                                                   \
    "*" text " SIGSEGV*|*" text " SIGABRT*|*" text " SIGBUS*|*" text " SIGILL*|*" text             \
    " SIGFPE*|*" text " SIGSYS*|*" text " SIGTRAP*"

/* The API catches SIGPIPE and carries on, so gdb must not end a batch run at that signal. The same
 * goes for the signals with which Wine ends and suspends threads. */
#define LIKE_GDB                                                                                   \
    .separator = "--args",                                                                         \
    .rules = {{.add = {"-iex", "handle SIGPIPE nostop print pass"}},                               \
              {.add = {"-iex", "handle SIGQUIT SIGUSR1 nostop noprint pass"}, .runtime = "wine"},  \
              {.add = {"-batch"}, .unless = "-batch*|--batch*", .run = IN_BATCH_RUN},              \
              {.add = {"-ex", "run", "-ex", "thread apply all bt"},                                \
               .unless =                                                                           \
                   "-*ex r|-*ex r *|-*ex run*|-*ex start*|-*eval-command r*|-x *|-*command *",     \
               .run = IN_BATCH_RUN},                                                               \
              {.add = {"-iex", "set logging file {tool}/tool.log", "-iex", "set logging on"},      \
               .run = IN_INTERACTIVE_RUN}},                                                        \
    .variable_flags = "-iex", .variable_prefix = "set environment ",                               \
    .batch_flags = "-batch*|--batch*", .shell_needed_when = "* set exec-wrapper *",                \
    .no_shell = {"-iex", "set startup-with-shell off"}, .status = STATUS_MEANINGLESS,              \
    .kills_signalled_app = true, .clean_exit_lines = "*Inferior 1 (process *) exited normally*",   \
    .crash_lines = FATAL_SIGNAL_AFTER("received signal") "|*received signal CUDA_EXCEPTION*|"      \
                                                         "*terminated with signal SIG[SABIF]*"

#define WITHOUT_ALARMS "set exec-wrapper env --block-signal=ALRM"
#define PERF_REPEATS                                                                               \
    "-r [!1]*|-r 1?*|-r[!1 ]*|-r1[0-9]*|-[a-zA-Z]*r [2-9]*|--repeat [!1]*|--repeat 1?*"

static const KnownTool tools[] = {
    {.name = "nsys",
     .modes = {"--trace=cuda", "--trace=nvtx", "--trace=osrt", "--trace=none"},
     .mode_flags = "-t|--trace",
     .report_names = "*.nsys-rep|*.qdrep|*.qdstrm",
     .injects_into_cuda = true,
     .traces = "cuda",
     .trace_options = "-t *|--trace *",
     .traces_when = "-t *cuda*|--trace *cuda*",
     .query = {"stats", "--report=cuda_gpu_kern_sum", "--format=csv", "--sqlite", "{spare}"},
     .query_finds_work = "*Time (%),Total Time*",
     .empty_lines = "*SKIPPED: * does not contain CUDA*",
     .expands_percent = true,
     .subcommand = "profile",
     .subcommand_implied = true,
     .preset = {"-t", "cuda,nvtx"},
     .outputs = {{.flags = "-o|--output", .name = "report", .endings = ".nsys-rep|.qdrep|.qdstrm"}},
     .defaults = {{"--trace|-t", "cuda,nvtx,osrt,opengl", "none"},
                  {"--sample|-s", "process-tree", "none"},
                  {"--cpuctxsw", "process-tree", "none"}},
     .variable_flags = "-e|--env-var",
     .variables_in_one_list = true,
     .status_hidden_when = "-d *|--duration *|-c *|--capture-range*|--kill *",
     .own_tmpdir = true,
     .status = STATUS_OF_APP},
    {.name = "ncu",
     .modes = {"--replay-mode kernel", "--replay-mode application"},
     .mode_flags = "--replay-mode",
     .has_default_mode = true,
     .report_names = "*.ncu-rep|*.ncu-repz",
     .injects_into_cuda = true,
     .traces = "cuda",
     .empty_lines = "*No kernels were profiled*",
     .expands_percent = true,
     .programs = "ncu|nv-nsight-cu-cli",
     .preset = {"--clock-control", "none", "--launch-count", "20"},
     .outputs = {{.flags = "-o|--export", .name = "report", .endings = ".ncu-rep|.ncu-repz"},
                 {.flags = "--log-file", .when = "--log-file *", .not_a_report = true}},
     .own_home = true,
     .status = STATUS_OF_APP,
     .status_hidden_when = "--check-exit-code *|--kill *"},
    {.name = "compute-sanitizer",
     .modes = {"--tool memcheck", "--tool racecheck", "--tool initcheck", "--tool synccheck"},
     .mode_flags = "--tool",
     .has_default_mode = true,
     .traces = "cuda",
     .injects_into_cuda = true,
     .expands_percent = true,
     .preset = {"--tool", "memcheck", "--error-exitcode", "99"},
     .outputs = {{.flags = "--log-file", .name = "compute-sanitizer.log", .may_be_empty = true},
                 {.flags = "--save", .when = "--save *", .not_a_report = true}},
     .heading_lines = "========= COMPUTE-SANITIZER",
     .own_tmpdir = true,
     .status = STATUS_OF_APP,
     .status_hidden_when = "--check-exit-code *|--require-cuda-init *|--kill*",
     .finding_lines = "*ERROR SUMMARY: [1-9]*|*RACECHECK SUMMARY: [1-9]*"},
    {.name = "gdb", .preset = {"-nx", "-batch"}, LIKE_GDB},
    {.name = "cuda-gdb",
     .injects_into_cuda = true,
     .preset = {"-nx", "-batch", "-ex", WITHOUT_ALARMS},
     LIKE_GDB,
     .blocks_quit_when = "*--block-signal=*ALRM*",
     .hang_advice = "cuda-gdb can deadlock on the BOINC API's timer signal while CUDA starts; -ex "
                    "'" WITHOUT_ALARMS "' avoids that",
     .own_tmpdir = true},
    {.name = "codexl",
     .modes = {"-t", "-p", "-A", "-C"},
     .mode_flags = "-[tpAC]|--apitrace|--perfcounter|--hsatrace|--hsapmc",
     .report_names = "*.atp|*.occupancy|Session*.csv",
     .traces = "opencl|hip",
     .programs = "rcprof|CodeXLGpuProfiler|sprofile",
     .preset = {"-t"},
     .outputs = {{.flags = "-o|--outputfile",
                  .unless = "-t|-A|--apitrace|--hsatrace",
                  .name = "report.csv",
                  .endings = "=|.csv|.occupancy|_pass[0-9]*.csv"},
                 {.flags = "-o|--outputfile",
                  .when = "-t|-A|--apitrace|--hsatrace",
                  .name = "report.atp",
                  .endings = "=|.atp"}},
     /* Without -w it runs the app in the executable's directory, and not in the slot. */
     .rules = {{.add = {"-w", "{slot}"}, .unless = "-w *|--workingdirectory *"}},
     .other_places = "-w|--workingdirectory",
     .heading_lines = "#*|//*|=====*|*Version=*|Application*=*|WorkingDirectory=*|*Timer=*|"
                      "DisplayName=*|ExcludedAPIs=*|FullEnvironment=*|EnvVar=*|Device *=*",
     .tables = "*.csv|*.occupancy",
     .variable_flags = "-e|--envvar",
     .own_home = true,
     .needs_absolute_program = true,
     .mangled_characters = " "},
    {.name = "rocprof",
     .modes = {"--stats", "--hip-trace", "--hsa-trace"},
     .mode_flags = "--stats|--*-trace",
     .report_names = "results.csv|results.*.csv",
     .traces = "opencl|hip",
     .splits_paths = true,
     .preset = {"--stats"},
     .outputs = {{.flags = "-o", .name = "report.csv", .endings = ".csv|.stats.csv|.json|.db"},
                 {.flags = "-d", .name = "rocprof-data", .not_a_report = true}},
     .own_tmpdir = true,
     .mangled_characters = "$`\"\\",
     .status = STATUS_OF_APP,
     .tables = "*.csv",
     .side_files = "*.sysinfo.txt"},
    {.name = "rocprofv3",
     .modes = {"--kernel-trace", "--hip-trace", "--hsa-trace", "--memory-copy-trace"},
     .mode_flags = "--*-trace",
     .report_names = "*_kernel_trace.csv|*_results.*",
     .traces = "opencl|hip",
     .preset = {"--kernel-trace", "--output-format", "csv"},
     .outputs = {{.flags = "-d|--output-directory",
                  .name = "rocprofv3",
                  .endings = "/*|/*/*|/*/*/*",
                  .leftovers = "/.rocprofv3/*|/*/.rocprofv3/*"}},
     .separator = "--",
     .own_tmpdir = true,
     .status = STATUS_OF_APP,
     .tables = "*.csv",
     .side_files = "*agent_info.csv|*_config.json"},
    {.name = "operf",
     .outputs = {{.flags = "-d|--session-dir",
                  .name = ".",
                  .endings = "/oprofile_data/*|/oprofile_data/*/*|/oprofile_data/*/*/*"}},
     .side_files = "*.log|abi"},
    {.name = "perf-record",
     .modes = {"stat"},
     .report_names = "perf.data",
     .programs = "perf",
     .subcommand = "record",
     .preset = {"-g"},
     .outputs = {{.flags = "-o|--output|-[a-z]o", .name = "perf.data"}},
     .magic = "PERFILE2",
     .size_offset = 48,
     .separator = "--",
     .own_home = true,
     .status = STATUS_OF_APP},
    {.name = "perf-stat",
     .modes = {"record"},
     .programs = "perf",
     .subcommand = "stat",
     .outputs = {{.flags = "-o|--output", .name = "perf-stat.txt"}},
     .separator = "--",
     /* The pause, which perf does not time, lets us give each pass a fresh slot. */
     .rules = {{.add = {"--pre", "sleep 0.2"}, .when = PERF_REPEATS, .unless = "--pre *"}},
     .repeats_when = PERF_REPEATS,
     .heading_lines = "#*|Performance counter stats*"},
    {.name = "strace",
     .version_flag = "-V",
     .preset = {"-f", "-tt", "-e", "signal=!SIGALRM"},
     .outputs = {{.flags = "-o|--output|-[a-zA-Z]*o",
                  .name = "strace.log",
                  .endings = "=|.[0-9]*"}},
     .variable_flags = "-E",
     .status = STATUS_OF_APP},
    {.name = "ltrace",
     .done_lines = "*+++ exited*|*+++ killed*",
     .done_unless = "-c*|-[a-zA-Z]c*|-[a-zA-Z][a-zA-Z]c*",
     .preset = {"-f"},
     .outputs = {{.flags = "-o|--output|-[a-zA-Z]*o", .name = "ltrace.log"}},
     .crash_lines = FATAL_SIGNAL_AFTER("+++ killed by")},
    {.name = "valgrind",
     .modes = {"--tool=memcheck", "--tool=none", "--tool=callgrind", "--tool=massif",
               "--tool=helgrind"},
     .mode_flags = "--tool",
     .has_default_mode = true,
     .expands_percent = true,
     .outputs = {{.flags = "--log-file",
                  .joined = true,
                  .unless = "--log-fd *|--log-socket *",
                  .name = "valgrind.log",
                  .may_be_empty = true},
                 {.flags = "--callgrind-out-file",
                  .joined = true,
                  .when = "--tool callgrind",
                  .name = "callgrind.out",
                  .endings = "=|-[0-9]*",
                  .last_lines = "totals:*"},
                 {.flags = "--cachegrind-out-file",
                  .joined = true,
                  .when = "--tool cachegrind",
                  .name = "cachegrind.out",
                  .last_lines = "summary:*"},
                 {.flags = "--massif-out-file",
                  .joined = true,
                  .when = "--tool massif",
                  .name = "massif.out"},
                 {.flags = "--dhat-out-file",
                  .joined = true,
                  .when = "--tool dhat",
                  .name = "dhat.json",
                  .last_lines = "}"}},
     .other_places = "--xml-file|--xtree-*-file|--bb-out-file|--pc-out-file|--vgdb-prefix",
     .heading_lines =
         "==*==|==*== *grind, a*|==*== Memcheck, a*|==*== Copyright*|==*== Using Valgrind*|"
         "==*== Command: *|==*== Parent PID: *|desc: *|cmd: *|time_unit: *",
     /* Without this, a busy worker starves the API's timer thread, and status messages stop. */
     .rules = {{.add = {"--fair-sched=yes"}, .unless = "--fair-sched *"}},
     .own_tmpdir = true,
     .status = STATUS_OF_APP,
     .finding_lines = "*ERROR SUMMARY: [1-9]*",
     .stack_helper = "vgdb"},
    {.name = "heaptrack",
     .done_lines = "heaptrack stats:*",
     .done_unless = "-r|--raw",
     .writes_on_timer = true,
     .splits_paths = true,
     .outputs = {{.flags = "-o|--output",
                  .name = "heaptrack",
                  .endings = ".zst|.gz|.raw.zst|.raw.gz"}},
     .status = STATUS_OF_APP},
    {.name = "oclgrind",
     .outputs = {{.flags = "--log", .name = "oclgrind.log", .may_be_empty = true}},
     .status = STATUS_OF_APP,
     .finding_lines = "Invalid *|*data race*|Uninitialized *|*divergence detected*"},
};

static const char *programs_of(const KnownTool *tool)
{
    return tool->programs ? tool->programs : tool->name;
}

const KnownTool *known_tool_named(const char *name)
{
    FOR_EACH_ROW (tool, tools)
        if (strcasecmp(tool->name, name) == 0 || matches_any(programs_of(tool), name))
            return tool;
    return NULL;
}

const KnownTool *known_tool_for(const char *program, const char *next_word)
{
    bool no_subcommand = !next_word || *next_word == '-' || text_equal(next_word, "{}");
    FOR_EACH_ROW (tool, tools)
        if (matches_any(programs_of(tool), path_name(program)) &&
            (!tool->subcommand || text_equal(tool->subcommand, next_word) ||
             (tool->subcommand_implied && no_subcommand)))
            return tool;
    return NULL;
}

Words known_tool_names(Arena *arena)
{
    Words names = {0};
    FOR_EACH_ROW (tool, tools)
        words_add(arena, &names, tool->name);
    return names;
}

Words known_tool_preset(Arena *arena, const KnownTool *tool, const char *name)
{
    const char *choices = matches_any(programs_of(tool), name) ? name : programs_of(tool);
    Words programs = text_split(arena, choices, "|"), words = {0};
    FOR_EACH (program, programs)
        if (!words.count && find_tool_program(arena, *program))
            words_add(arena, &words, *program);
    if (!words.count)
        words_add(arena, &words, programs.count ? programs.items[0] : tool->name);
    if (tool->subcommand)
        words_add(arena, &words, tool->subcommand);
    FOR_EACH_ROW (word, tool->preset)
        if (*word)
            words_add(arena, &words, *word);
    return words;
}

const char *find_tool_program(Arena *arena, const char *program)
{
    static const char *const toolkits[] = {
        "/usr/local/cuda/bin",
        "/opt/rocm/bin",
        "/opt/nvidia/nsight-systems/*/bin",
        "/opt/nvidia/nsight-compute/*",
        "/opt/nvidia/nsight-compute/*/host/target-linux-x64",
    };
    const char *path = path_of_command(arena, program);
    FOR_EACH_ROW (toolkit, toolkits) {
        if (path || strpbrk(program, "/*?["))
            break;
        Words found = paths_matching(arena, path_join(arena, *toolkit, program));
        if (found.count)
            path = path_of_command(arena, found.items[found.count - 1]);
    }
    return path;
}
