/* Runs the git program so that it runs no hook, asks no question, and writes nothing to the repository. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* The variables by which a hook or an alias that starts xbench would lead git to its own repository. NULL ends it. */
extern const char *const git_repository_variables[];

/* The output, split into fields that end with a NUL or with a line end. */
enum git_split { GIT_FIELDS = '\0', GIT_LINES = '\n' };

struct git_call {
    const char *folder; /* where it runs */
    const char *index;  /* a file in place of the repository's index, or NULL */
    enum git_split split;
    struct strings words;
    double patience; /* if not 0, git is killed after so many seconds, or once a signal is caught */
};

/* A vector that is full, so that VEC_ADD moves it to an arena. */
#define GIT_WORDS(...) ((struct strings){(const char *[]){__VA_ARGS__}, GIT_COUNT(__VA_ARGS__), GIT_COUNT(__VA_ARGS__)})
#define GIT_COUNT(...) (sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

/* For `git config`: each field is then "submodule.NAME.path", a line end and a path. */
#define GIT_SUBMODULE_PATHS "--get-regexp", "^submodule\\..*\\.path$"

/* Any failure is an ERROR_INPUT, with what git said. `output` may be NULL. */
bool git_call(const struct git_call *call, struct arena *arena, struct strings *output, struct error *error);
