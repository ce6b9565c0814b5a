/* Proposes lines for a drop-in. None is a cure until a run with it has passed. */
#pragma once

#include "bisect/refusals.h"
#include "service/settings.h"

/* This is one change to a unit, which may take several lines. */
typedef struct {
    Words lines;
    const char *opened;  /* It lets the app at this folder or file. It may be NULL. */
    const char *refused; /* The app was refused this path there. It may be NULL. */
    bool is_write;
} Exception;

typedef LIST(Exception) Exceptions;

/* Gives true if the refusal may be the sandbox's doing, since the host would have granted it. */
bool is_refused_by_sandbox(const RefusedPath *refusal);
/* Adds the narrowest exception for each refusal that has none yet. Returns false if none is new. */
bool add_exceptions(Arena *arena, const Service *service, RefusedPaths refusals,
                    Exceptions *exceptions);
/* Gives the ways to loosen the line itself, the smallest first. */
Exceptions ways_to_loosen(Arena *arena, const Service *service, const ServiceLine *line);
