/* What is known of each profiler, debugger and tracer.
 *
 * Patterns are shell patterns joined by '|'. `when` and `unless` are matched against each of the
 * tool's options, written as "flag" or "flag value". In words that we add, {slot} stands for the
 * slot and {tool} for the run's tool/ directory. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *when, *unless;
    const char *flags; /* the option that names this output; the first spelling is the one we add */
    bool joined;       /* written as flag=value */
    const char *name;  /* in tool/, if the user names none */
    const char *endings; /* glob endings, joined by '|', of which the tool adds one; "=" for none */
    const char *leftovers;  /* likewise, for files that the tool removes once its report is whole */
    const char *last_lines; /* patterns, of which the last line of a whole report matches one */
    bool may_be_empty;
    bool not_a_report; /* only kept out of the slot */
} ToolOutput;

typedef struct {
    const char *when, *unless;
    const char *add[4];
    enum { IN_ANY_RUN, IN_BATCH_RUN, IN_INTERACTIVE_RUN } run;
    const char *runtime; /* The rule applies only in the runtime of this name, unless it is NULL. */
} ToolRule;

/* An option that the tool applies unasked, and the value that turns it off. */
typedef struct {
    const char *flags, *value, *off;
} ToolDefault;

typedef struct {
    const char *name;     /* for --tool */
    const char *programs; /* the executable's names, joined by '|'; `name` if NULL */
    const char *subcommand;
    bool subcommand_implied;
    const char *preset[6];    /* options for --tool */
    const char *version_flag; /* if it is not --version */
    ToolOutput outputs[5];
    const char *other_places; /* options that name a place where it, or the app, writes */
    bool expands_percent;     /* in the paths of its outputs */
    bool splits_paths;        /* at spaces, so it gets them relative to the slot */
    ToolRule rules[5];
    ToolDefault defaults[4];
    const char *separator; /* between the options and the app */

    /* How to set a variable for the app alone: flag, then prefix + "NAME=VALUE". */
    const char *variable_flags, *variable_prefix;
    bool variables_in_one_list; /* the flag may be given once, with commas */
    bool own_home, own_tmpdir;
    bool needs_absolute_program;
    const char *mangled_characters; /* in an argument, these would not reach the app intact */

    const char *batch_flags; /* set for a debugger, which is interactive without one of them */
    const char *shell_needed_when;
    const char *no_shell[2]; /* starts the app without a shell, if no argument needs quoting */
    enum { STATUS_OWN, STATUS_OF_APP, STATUS_MEANINGLESS } status;
    const char *status_hidden_when;
    const char *repeats_when;     /* It is then certain to launch the app more than once. */
    const char *blocks_quit_when; /* The app then never acts on a request to quit. */
    bool writes_on_timer;         /* from inside the app, even when that is stuck */
    const char *hang_advice;      /* a known way for it to hang a BOINC app */
    const char *crash_lines, *clean_exit_lines; /* patterns for its log and report */
    const char *done_lines, *done_unless;       /* without one of these the report is cut short */
    const char *finding_lines;                  /* patterns for errors that it found in the app */
    const char *stack_helper;                   /* asked for stacks when the app is emulated */
    const char *report_names;                   /* by which a report that went astray is known */

    /* For telling a report that holds nothing, or is cut short. */
    const char *heading_lines; /* patterns for lines that any report has */
    const char *tables;        /* patterns for the names of files that begin with column titles */
    const char *side_files;    /* likewise, for files that describe the host and not the run */
    const char *magic;  /* A file that begins so has the size of its data at `size_offset`, */
    size_t size_offset; /* and that stays 0 until the tool is done. */

    /* For a GPU profiler. */
    bool kills_signalled_app; /* SIGTERM only stops the app, which the tool then kills */
    bool injects_into_cuda;   /* which takes only one such library */
    const char *traces;       /* patterns for "cuda", "opencl" and "hip" */
    const char *trace_options, *traces_when; /* given one of the first, it needs the second */
    const char *query[8]; /* arguments that make it list a report's kernels; {spare} is a path */
    const char *query_finds_work, *empty_lines; /* patterns for that list, and for it or the log */

} KnownTool;

const KnownTool *known_tool_named(const char *name);
/* `next_word` is what follows the program, or NULL. */
const KnownTool *known_tool_for(const char *program, const char *next_word);
Words known_tool_names(Arena *arena);
/* The words that `--tool name` stands for. */
Words known_tool_preset(Arena *arena, const KnownTool *tool, const char *name);
/* On PATH, or where GPU toolkits install themselves. NULL if it is not there. */
const char *find_tool_program(Arena *arena, const char *program);
