/* What the command line says about a recipe: NAME=VALUE, the recipe's own options, --output and --executor. */
#pragma once

#include "cli/arguments.h"
#include "recipe/recipe.h"

struct assignment {
    const char *name;
    bool as_option;        /* --flag VALUE..., where a comma may be just a comma */
    struct strings values; /* for NAME=VALUE, the one text */
};

struct settings {
    VEC(struct assignment) assignments;
    const char *output, *executor; /* or NULL */
    const char *folder;            /* where relative paths start, if they were typed elsewhere; or NULL */
};

/* Sorts the command line's words into settings and operands. */
bool settings_parse(struct arena *arena, const struct arguments *arguments, const struct recipe *recipe,
                    struct settings *settings, struct strings *operands, struct error *error);
bool settings_are_empty(const struct settings *settings);
/* NULL if the recipe has no such parameter or axis. */
const struct setting *settings_find(const struct recipe *recipe, const char *name);
/* Gives the recipe its settings, and finishes it. */
bool settings_apply(const struct settings *settings, struct recipe *recipe, struct error *error);

/* To and from what store/project.h keeps. The recipe is the one that they were applied to. */
struct value settings_to_value(struct arena *arena, const struct settings *settings, const struct recipe *recipe);
struct settings settings_from_value(struct arena *arena, struct value value);
/* As they could be typed. */
const char *settings_describe(struct arena *arena, const struct settings *settings, const struct recipe *recipe);
