/* Folding@home's client and its cores talk through files of these names in a unit's folder. */
#pragma once

#define UNIT_INPUT_FILE "wudata_01.dat"
#define UNIT_PROGRESS_FILE "wuinfo_01.dat"
#define UNIT_RESULT_FILE "wuresults_01.dat"
#define UNIT_LOG_FILE "logfile_01.txt"
#define UNIT_LOCK_FILE "wudata_01.lock" /* A running core keeps its process number in this. */
#define UNIT_FILE_NAMES "wudata_*.dat|wuinfo_*.dat|wuresults_*.dat|logfile_*.txt"
#define UNIT_STATE_FOLDER "01"
#define UNIT_STATELESS_FILES                                                                       \
    "logfile_01*.txt|" UNIT_LOCK_FILE "|" UNIT_STATE_FOLDER "/*.log|" UNIT_PROGRESS_FILE

#define CORE_START_LINE "* Log Started "
/* A core's log ends with this and the name of its exit status. */
#define CORE_SHUTDOWN_LINE "Core Shutdown: "
