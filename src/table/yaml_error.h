/* Puts libyaml's complaints in a user's terms, with the usual remedy. */
#pragma once

#include "base/error.h"

#include <yaml.h>

void yaml_error_explain(const yaml_parser_t *parser, const struct source *source, struct error *error);
