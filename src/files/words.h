/* Finds the files that a command's words name: its program, scripts, configurations, programs on its PATH. */
#pragma once

#include "files/files.h"

struct word_file {
    const char *label; /* what the key calls it: its name, or for a program on the PATH the word */
    uint32_t id;
    struct hash hash;
};

struct named_files {
    const char *program; /* absolute, or a name for the PATH at the start; NULL if there is none */
    const char *blocked; /* why the command cannot start, or NULL */
    VEC(struct word_file) found;
    struct strings absent; /* words, relative to the command's folder, that would count if they named a file */
    struct strings own;    /* labels of the files that the job itself made when it last ran, which are not in its key */
};

/* Remembers the folders that it has searched. It lives as long as the arena. */
struct words *words_new(struct arena *arena, struct files *files);

/* What is to be looked for. */
struct word_query {
    const struct paths *paths; /* with the job's folder */
    const char *cwd;
    const char *tree; /* the folder of a checkout, which is not there until the job starts; or NULL */
    struct value env; /* the command's changes to the environment, for its PATH */
    const char *program;
    bool program_counts;
    struct strings words;
    struct strings uncounted; /* words that never count as a file */
    struct strings ignore;    /* paths and globs that never count */
    /* Optional. Whether a file counts with the hash that this sets, whatever is on disk. */
    bool (*counts_as)(void *context, uint32_t id, struct hash *hash);
    void *context;
};

void words_find(struct words *words, const struct word_query *query, struct arena *arena, struct named_files *named);
