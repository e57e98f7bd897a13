/* A sheet as data for the page: RawSheet in src/report/html/unpack.js. */
#pragma once

#include "results/results.h"

/* Appends `"name":{...},`. `keeps` chooses the columns; NULL takes all. */
void html_put_sheet(struct buf *out, const char *name, const struct results *results, const struct sheet *sheet,
                    bool (*keeps)(const struct column *column));
