/* Where reports are written, and in which format. */
#pragma once

#include "report/report.h"

/* Adds a file to a report, in the format that its extension names. */
bool destinations_add(struct arena *arena, const struct recipe *recipe, struct mention name, struct report *report,
                      struct error *error);

/* Refuses a file that two reports write, or that is in the way of a cell, a job, the recipe or xbench's own files. */
bool destinations_check(const struct reports *reports, struct arena *scratch, struct error *error);
