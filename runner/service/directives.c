#include "service/directives.h"

#define AT(member) offsetof(Service, member)
#define SWITCH(name, member)                                                                       \
    {                                                                                              \
        name, read_boolean, AT(member), .looser = "false"                                          \
    }
#define LIMIT(name, resource)                                                                      \
    {                                                                                              \
        name, read_limit, AT(limits[resource]), .looser = "infinity"                               \
    }

static const char own_account[] = "the app runs under your account";

/* The first row whose pattern matches is taken. */
static const UnitDirective directives[] = {
    {"User", read_word, AT(user), .not_imitated = own_account},
    {"Group", read_word, AT(group), .not_imitated = own_account},
    {"SupplementaryGroups", read_words, AT(supplementary_groups), LINES_ADD_UP,
     .not_imitated = own_account},
    {"DynamicUser", read_boolean, AT(dynamic_user), .looser = "false",
     .not_imitated = "the app runs under your account, though with the paths that this implies"},
    {"WorkingDirectory", read_word, .offset = AT(working_directory)},
    {"StateDirectory", read_words, AT(state_directories), LINES_ADD_UP,
     .not_imitated = "only the run's own data directory is writable in its place"},

    {"ProtectSystem", read_boolean, AT(protect_system), .looser = "full|true|false",
     .words = "full|strict"},
    {"ProtectHome", read_boolean, AT(protect_home), .looser = "read-only|false",
     .words = "read-only|tmpfs"},
    SWITCH("PrivateTmp", private_tmp),
    SWITCH("PrivateDevices", private_devices),
    SWITCH("PrivateNetwork", private_network),
    SWITCH("PrivateIPC", private_ipc),
    SWITCH("ProtectControlGroups", protect_control_groups),
    SWITCH("ProtectKernelTunables", protect_tunables),
    SWITCH("ProtectKernelModules", protect_modules),
    SWITCH("ProtectKernelLogs", protect_logs),
    {"ReadWritePaths|ReadWriteDirectories", read_paths, AT(read_write), .combining = LINES_ADD_UP},
    {"ReadOnlyPaths|ReadOnlyDirectories", read_paths, AT(read_only), LINES_ADD_UP, .looser = ""},
    {"InaccessiblePaths|InaccessibleDirectories", read_paths, AT(inaccessible), LINES_ADD_UP,
     .looser = ""},
    {"TemporaryFileSystem", read_paths, AT(temporary), LINES_ADD_UP, .looser = ""},
    {"BindPaths|BindReadOnlyPaths", read_paths, AT(binds), .combining = LINES_ADD_UP},
    {"DevicePolicy", read_choice, AT(device_policy), .looser = "closed|auto",
     .words = "auto|closed|strict"},
    {"DeviceAllow", read_whole_values, AT(allowed_devices), LINES_WORK_AS_ONE, .looser = ""},

    SWITCH("NoNewPrivileges", no_new_privileges),
    SWITCH("MemoryDenyWriteExecute", deny_write_execute),
    SWITCH("RestrictRealtime", restrict_realtime),
    SWITCH("RestrictNamespaces", restrict_namespaces),
    {"RestrictAddressFamilies", read_whole_values, AT(address_families), LINES_WORK_AS_ONE,
     .looser = ""},
    {"SystemCallFilter", read_whole_values, AT(system_calls), LINES_WORK_AS_ONE, .looser = ""},
    {"SystemCallErrorNumber", read_call_error, .offset = AT(system_call_error)},

    {"Nice", read_nice, AT(nice), .looser = "0"},
    /* The words are in the order of the kernel's numbers. */
    {"IOSchedulingClass", read_choice, AT(io_class), .looser = "best-effort",
     .words = "none|realtime|best-effort|idle"},
    {"IOSchedulingPriority", read_io_priority, AT(io_priority), .looser = "4"},
    {"CPUSchedulingPolicy", read_choice, AT(cpu_policy), .looser = "other",
     .words = "other|fifo|rr|batch|iso|idle"},
    {"UMask", read_umask, AT(umask), .looser = "0022"},
    LIMIT("LimitCPU", RLIMIT_CPU),
    LIMIT("LimitFSIZE", RLIMIT_FSIZE),
    LIMIT("LimitDATA", RLIMIT_DATA),
    {"LimitSTACK", read_limit, AT(limits[RLIMIT_STACK]), .looser = "8M:infinity|infinity"},
    LIMIT("LimitCORE", RLIMIT_CORE),
    {"LimitNOFILE", read_limit, AT(limits[RLIMIT_NOFILE]), .looser = "1024:524288|524288"},
    LIMIT("LimitAS", RLIMIT_AS),
    LIMIT("LimitMEMLOCK", RLIMIT_MEMLOCK),
    LIMIT("LimitSIGPENDING", RLIMIT_SIGPENDING),
    LIMIT("LimitMSGQUEUE", RLIMIT_MSGQUEUE),
    LIMIT("LimitRTPRIO", RLIMIT_RTPRIO),
    {"LimitNPROC", .not_imitated = "it would count the processes of your account"},

    {"Environment", read_variables, AT(environment), LINES_ADD_UP, .looser = ""},
    {"EnvironmentFile", read_whole_values, AT(environment_files), LINES_ADD_UP, .looser = ""},
    {"UnsetEnvironment", read_variables, AT(unset_environment), LINES_ADD_UP, .looser = ""},

    {"ExecStartPre|ExecStartPost|ExecCondition", .not_imitated = "no command of a unit is run"},
    {"Memory*Max|MemoryHigh|MemoryLimit|TasksMax|CPUQuota*|CPUWeight|Allowed*|IO*Max|IOWeight|"
     "IPAddress*|SocketBind*",
     .not_imitated = "it needs a control group"},
    {"CapabilityBoundingSet|AmbientCapabilities|SecureBits",
     .not_imitated = "the app has no capabilities here"},

    /* These say how systemd starts, watches, logs and stops the client. */
    {.names =
         "Type|ExitType|ExecStart|ExecStop|ExecStopPost|ExecReload|PIDFile|GuessMainPID|BusName"},
    {.names =
         "Restart*|Timeout*|StartLimit*|Watchdog*|SuccessExitStatus|RemainAfterExit|FailureAction"},
    {.names =
         "NotifyAccess|PermissionsStartOnly|Kill*|FinalKillSignal|SendSIG*|OOM*|RemoveIPC|X-*"},
    {.names = "Standard*|Syslog*|LogLevelMax|LogRateLimit*|LogExtraFields|LogNamespace|Utmp*|*"
              "Accounting"},
    /* Linux does not enforce these. */
    {.names = "LimitRSS|LimitLOCKS"},
};

const UnitDirective *directive_named(const char *name)
{
    FOR_EACH_ROW (row, directives)
        if (matches_any(row->names, name))
            return row;
    return NULL;
}
