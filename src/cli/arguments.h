/* The command line, as far as it can be understood without the recipe. Only the recipe knows how many values its own
 * options take, so those are left among the words, for settings.h.
 *
 *   arguments_parse; change to `folders`; arguments_find_recipe; arguments_check. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "cli/options.h"

#define DEFAULT_RECIPE "xbench.yaml"

enum word_kind {
    WORD_PLAIN,
    WORD_ASSIGNMENT, /* NAME=VALUE */
    WORD_OPTION,     /* starts with a dash, and is none of xbench's */
    WORD_LITERAL,    /* stands after -- */
};

struct word {
    const char *text;
    enum word_kind kind;
    bool adjoins; /* it directly follows the word before it, so it may be that one's value */
};

struct arguments {
    const struct subcommand *subcommand; /* NULL if none was named */
    const char *recipe;                  /* NULL if none was named */
    const char *options[OPTION_COUNT];   /* the last value given; "" for an option without one; else NULL */
    struct strings folders;              /* of each -C */
    VEC(struct word) words;              /* all the rest */
};

/* Fills in *arguments even if it fails. `unreserved` is as for option_find. */
bool arguments_parse(struct arena *arena, int argc, char **argv, option_set unreserved, struct arguments *arguments,
                     struct error *error);
/* Takes the recipe's path out of the words. It looks at files, so -C comes first. */
void arguments_find_recipe(struct arguments *arguments);
/* Refuses options that the command does not take, or that contradict each other. */
bool arguments_check(struct arena *arena, const struct arguments *arguments, struct error *error);

/* The one that was named, or else `run`. */
const struct subcommand *arguments_subcommand(const struct arguments *arguments);
/* Makes the command's name the first word of a run. */
void arguments_take_as_target(struct arena *arena, struct arguments *arguments);
void arguments_drop_word(struct arguments *arguments, size_t index);
/* Sets the error for a WORD_OPTION that means nothing. `flags` are the recipe's, with their dashes. */
void arguments_refuse_option(struct arena *arena, const struct arguments *arguments, const char *word,
                             struct strings flags, struct error *error);

static inline bool arguments_has(const struct arguments *arguments, enum option_id id)
{
    return arguments->options[id] != NULL;
}

/* Reads --within, in percent. Leaves *percent as it is if the option is not given. */
bool arguments_within(const struct arguments *arguments, double *percent, struct error *error);
