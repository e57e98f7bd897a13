/* What a job read, and whether any of it was written while the job ran. */
#pragma once

#include "files/files.h"
#include "worker/job_folder.h"

/* Fills the record's depfile and spoiled inputs. The table must still be empty. Returns a warning, or NULL. */
const char *input_check(const struct job_folder *folder, struct files *table, struct record *record);
