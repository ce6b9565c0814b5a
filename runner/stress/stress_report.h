/* Writes what `stress` found, for people and for programs. */
#pragma once

#include "report/exports.h"
#include "stress/findings.h"

#define STRESS_FILE "stress.json"

const char *stress_text(Arena *arena, const StressFindings *findings, bool colour);
const char *stress_json(Arena *arena, const StressFindings *findings);
bool stress_export(const Exports *exports, const StressFindings *findings, Error *error);

/* The report, the journal and a worker's answer all hold a result in this form. */
json_t *result_to_json(const char *work_unit, const ScenarioResult *result);
bool result_from_json(Arena *arena, const json_t *object, ScenarioResult *result);
json_t *left_out_to_json(const char *work_unit, const LeftOut *left_out);
