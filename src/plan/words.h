/* Finds the files that a command's words name: its program, scripts, configurations, programs on its PATH. */
#pragma once

#include "expand/expand.h"
#include "files/files.h"

struct word_file {
    const char *label; /* what the key calls it: its name, or for a program on the PATH the word */
    uint32_t id;
    struct hash hash;
};

struct named_files {
    const char *program; /* absolute; NULL if there is none */
    const char *blocked; /* why the command cannot start, or NULL */
    VEC(struct word_file) found;
    struct strings absent; /* words, relative to the command's folder, that would count if they named a file */
};

/* Remembers the folders that it has searched. It lives as long as the arena. */
struct words *words_new(struct arena *arena, struct files *files);

/* `key` is the command as it counts in the run key. */
void words_find(struct words *words, const struct places *places, const struct command *command, struct value key,
                const struct strings *ignore, struct arena *arena, struct named_files *named);
