/* Makes the app_config.xml for a setting out of the user's present one. */
#pragma once

#include "tune/findings.h"

typedef struct {
    const char *text;
    const XmlNode *root;   /* It is NULL if the file has no entries. */
    const char *path;      /* It is NULL if the user has no such file, or we do not know it. */
    const char *directory; /* This is the client's folder of the project, or NULL. */
    double app_cap, project_cap; /* These are its limits on running tasks, or 0. */
    bool has_version;            /* It has an <app_version> for the task. */
} UsersConfig;

/* This is done before the first trial, so that a file which cannot be used costs no time. */
bool read_users_config(Arena *arena, const TuneOptions *options, const Task *task,
                       UsersConfig *config, Error *error);
/* A search may take hours, and what the user has changed meanwhile must be kept too. */
void refresh_users_config(Arena *arena, const TuneOptions *options, TuneFindings *findings,
                          UsersConfig *config);
/* Gives the number of tasks that the file lets run now. */
long most_tasks_allowed(const UsersConfig *config);
/* Gives false if the setting differs from the present one by no more than its program. */
bool needs_app_config(const Setting *setting);
/* Gives the text for the best setting, and adds warnings about what would keep it from working. */
const char *config_for_best(Arena *arena, const UsersConfig *config, const Space *space,
                            TuneFindings *findings, Error *error);
