/* An output folder: who owns it, who has locked it, and what is remembered about it. */
#pragma once

#include "base/error.h"
#include "files/files.h"

/* xbench's own files. */
#define JOB_RECORD "job.json"
#define JOB_COMMAND "command.json"
#define JOB_LOG "run.log"
#define CELL_RESULT "result.json"

enum store_mode {
    STORE_READ,   /* takes no lock and changes nothing; the folder need not exist */
    STORE_WRITE,  /* makes the folder, and waits for its lock */
    STORE_CHANGE, /* as STORE_WRITE, but refuses if another process has the lock */
};

struct store_request {
    const char *root, *output, *recipe; /* absolute and tidy */
    enum store_mode mode;
    /* Optional: called once before waiting for the lock, with a line that says who has it. */
    void (*waiting)(void *context, const char *line);
    void *context;
};

struct store {
    struct arena *arena;
    struct paths paths; /* with no `dir` */
    bool writable;
    int lock; /* a descriptor, or -1; whoever inherits it keeps the folder locked */
    struct files *files;
    struct index *index;
    struct published *published;
    struct notes *notes;
    struct submitted *submitted;
};

/* The store, and with it the lock, lasts as long as the arena. A refused folder is an ERROR_INPUT, and trouble with the
 * file system an ERROR_SYSTEM. Returns NULL on failure. Call it before signals_catch, so that Ctrl-C ends the wait. */
struct store *store_open(struct arena *arena, const struct store_request *request, struct error *error);

/* Whether this output folder has xbench's marker. */
bool store_exists(const char *output);

/* Says, for whoever comes to wait for the lock, that this process has it. */
void store_announce(const struct store *store);

/* Lets go of the lock before the arena ends. Nothing may be changed after that. */
void store_unlock(struct store *store);

/* Writes what was learnt to the index. Call it last: after it the store can still be read, but not changed. Without it
 * nothing is lost but the next run's speed. Does nothing for STORE_READ. */
bool store_save(struct store *store, struct error *error);

/* The absolute path of a name inside the output folder. */
const char *store_path(const struct store *store, struct arena *arena, const char *name);

/* A record names a large set of inputs only by its sum. The inputs_listing behind that is kept once, to explain a
 * change with. Loading gives null if it is not there. */
bool store_save_listing(const struct store *store, const struct ids *ids, struct hash sum, struct error *error);
struct value store_load_listing(const struct store *store, struct hash sum, struct arena *arena);
