/* The files that xbench has put outside the jobs' folders, reports and published files, and for whom. Only these may be
 * replaced, withdrawn or cleaned. A file is entered before it is made, so a crash cannot orphan one. */
#pragma once

#include "base/hash.h"
#include "base/map.h"

/* An owner is a job's name, or this and a report's file name. */
#define LEDGER_REPORT "/report/"

struct holding {
    struct hash digest;   /* stands for what the files were made from; zero until they all are */
    struct strings files; /* named as in store/places.h */
};

struct ledger;

/* It lives as long as the arena. */
struct ledger *ledger_load(struct arena *arena, const char *path);

/* Empty for an owner that has nothing. */
struct holding ledger_holding(const struct ledger *ledger, const char *owner);
/* Who entered the file last, if that one still holds it; else NULL. */
const char *ledger_owner(const struct ledger *ledger, const char *file);
/* Replaces the owner's holding, on disk too. */
bool ledger_enter(struct ledger *ledger, const char *owner, const struct holding *holding, struct error *error);

size_t ledger_owner_count(const struct ledger *ledger);
const char *ledger_owner_at(const struct ledger *ledger, size_t index);
