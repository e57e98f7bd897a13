/* Tables as text for programs. Each ends with a line end. */
#pragma once

#include "base/buf.h"
#include "table/table.h"

enum table_format { TABLE_JSON, TABLE_JSONL, TABLE_CSV, TABLE_TSV, TABLE_MARKDOWN };

/* By name or extension without its dot: json, jsonl, csv, tsv, md. */
bool table_format_named(const char *name, enum table_format *format);

/* In CSV and TSV, text that a spreadsheet would take for a formula gets a leading quote, unless `raw`. */
void table_write(struct buf *out, const struct table *table, enum table_format format, bool raw);
/* Appends text that stays text within a line of Markdown. */
void markdown_add_text(struct buf *out, const char *text, size_t len);
