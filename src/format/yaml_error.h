/* Puts libyaml's complaints in a user's terms, with the usual remedy. */
#pragma once

#include "base/error.h"

#include <yaml.h>

void yaml_error_explain(const yaml_parser_t *parser, const struct source *source, struct error *error);
/* Refuses an unquoted scalar, which starts at `offset`, if a no-break space has made it of what looks like a key and
 * its value, a list item or indentation. */
bool yaml_error_check_plain(const struct source *source, size_t offset, const char *text, struct error *error);
