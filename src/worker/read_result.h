/* Applies a target's rules to what a job left, and notes in the record which files that took. */
#pragma once

#include "extract/apply.h"
#include "worker/job_files.h"

bool read_result(struct job_files *job, const struct rules *rules, struct verdict *verdict, struct error *error);
