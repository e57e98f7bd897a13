/* A sheet as data for the page: RawSheet in src/report/html/unpack.js. */
#pragma once

#include "report/evaluation.h"

/* Appends `"name":{...},`. `keeps` has a flag for each column; NULL takes all. */
void html_put_sheet(struct buf *out, const char *name, const struct evaluation *evaluation, const struct sheet *sheet,
                    const bool *keeps);
