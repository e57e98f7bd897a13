/* Reads the Makefile rules in which a command lists what it read, as cc -MD and cargo write them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Appends the prerequisites of every rule, unescaped, but for phony rules and those that only give an order. The error
 * names the line, but not the file. */
bool depfile_parse(struct arena *arena, const char *text, size_t len, struct strings *paths, struct error *error);
