/* Starts a helper program, such as git or sbatch, and says how a process ended. */
#pragma once

#include "base/arena.h"

#include <signal.h>
#include <stdbool.h>

enum { SUBPROCESS_MOST_DESCRIPTORS = 5 };

struct subprocess {
    const char *const *argv;  /* ends with NULL */
    const char *program;      /* NULL: argv[0] is looked up on PATH */
    char *const *environment; /* NULL: this process's */
    /* What it gets as its descriptors 0, 1, 2 and so on; -1 stands for /dev/null. It gets no others. */
    int descriptors[SUBPROCESS_MOST_DESCRIPTORS];
    int descriptor_count;
    bool own_session;        /* so that the terminal's signals do not reach it */
    const sigset_t *blocked; /* or NULL. No signal is ignored in it */
};

/* Returns the child, which the caller must wait for; or -1, with errno set. */
pid_t subprocess_start(const struct subprocess *subprocess);

/* From a wait status: the exit status, or minus the signal. */
int subprocess_returncode(int status);
/* "exit status 3", "killed by SIGSEGV". */
const char *subprocess_describe_exit(struct arena *arena, int returncode);
