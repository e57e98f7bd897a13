/* Ways into a document, such as jobs[0].read["99.000000"]. A negative index counts from the end; "." is the whole. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* Checks the syntax only. The error has no position. */
bool json_path_check(const char *path, struct error *error);
/* The error says which step found nothing, and what is there. */
bool json_path_follow(struct value document, const char *path, struct value *out, struct error *error);
