/* Prints the man page. It is made from the tables behind --help, so the two cannot disagree. */
#include "cli/command_table.h"
#include "cli/option_table.h"

#include <stdio.h>

static const char opening[] =
    ".TH BOINC-REPLAY 1 \"\" \"boinc-replay " BOINC_REPLAY_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "boinc-replay \\- replay a BOINC work unit outside the client, under any profiler\n"
    ".SH SYNOPSIS\n"
    ".B boinc\\-replay\n"
    "[\\fICOMMAND\\fR] [\\fIOPTIONS\\fR] [\\-\\- \\fITOOL\\fR...]\n"
    ".SH DESCRIPTION\n"
    "Rebuilds the slot directory, init_data.xml and command line for a stock BOINC app, plays the "
    "client to it, checks the results, and finds and bisects hangs.\n"
    "A pass needs evidence from the run itself; no exit status is trusted alone.\n"
    ".PP\n"
    "The BOINC data directory is only read. This is not a sandbox: the app runs with your "
    "rights.\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\npass\n.TP\n1\nfail\n.TP\n2\nwrong usage\n.TP\n3\nhang or time-out\n"
    ".TP\n125\ncould not run, or could not tell\n.TP\n130\ninterrupted\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B BOINC_DATA_DIR\nThe data directory, where \\-\\-data\\-dir is not given.\n"
    ".SH SEE ALSO\n"
    "The manual is in share/doc/boinc\\-replay, below the prefix of the installation.\n";

static const char *roff(Arena *arena, const char *text)
{
    const char *escaped = text_replace(arena, text, "\\", "\\e");
    return text_replace(arena, text_replace(arena, escaped, "-", "\\-"), "\n", "\n\\&");
}

static void print_command(Arena *arena, const Command *command)
{
    printf(".TP\n\\fB%s\\fR\n\\&%s\n.IP\n.nf\n\\&%s\n.fi\n", roff(arena, command->usage),
           roff(arena, command->about), roff(arena, command->examples));
}

static void print_option(Arena *arena, const Option *option)
{
    Words users = {0};
    for (const Command *command = command_table; command->name; command++)
        if (option->commands & command->id)
            words_add(arena, &users, command->name);
    printf(".TP\n\\fB%s\\fR \\fI%s\\fR\n\\&%s\n.br\n(%s)\n", roff(arena, option->name),
           roff(arena, option->value_name ? option->value_name : ""), roff(arena, option->help),
           option->commands == EVERY_COMMAND ? "every command" : words_join(arena, users, ", "));
}

int main(void)
{
    SCOPED_ARENA(arena);
    printf("%s.SH COMMANDS\n", opening);
    for (const Command *command = command_table; command->name; command++)
        print_command(&arena, command);
    puts(".SH OPTIONS");
    for (const Option *option = option_table; option->name; option++)
        print_option(&arena, option);
    printf("%s", closing);
    return fflush(stdout) != 0;
}
