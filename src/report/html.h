/* Reports as web pages. A page is one file: the style and the script of src/report/html/, and the data as JSON, from
 * which the script builds all that is seen. So no text of a user's is ever part of the markup. The same results always
 * give the same bytes. */
#pragma once

#include "report/evaluation.h"

/* How every page starts. */
#define HTML_START "<!DOCTYPE html>\n<!-- Made by xbench -->\n"

/* report.html: every report, cell and job. Fails only if a record cannot be read. */
bool html_write_all(struct buf *out, struct evaluation *evaluation, struct error *error);
/* A page with one report. */
void html_write_one(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                    const struct made *made);
/* Adds to a digest of the results and the recipe what else report.html shows: the reports that read more than those. */
struct hash html_digest(struct evaluation *evaluation, struct hash digest);
