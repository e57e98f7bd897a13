/* The files that xbench has put outside the jobs' folders, reports and published files, and for whom. Only these may be
 * replaced, withdrawn or cleaned. A file is entered before it is made, so a crash cannot orphan one. */
#pragma once

#include "base/hash.h"
#include "base/map.h"

/* An owner is a job's name, or this and a report's file name. */
#define PUBLISHED_REPORT "/report/"

struct holding {
    struct hash digest;   /* stands for the files as they were made; zero until they all are */
    struct strings files; /* named as in files/paths.h */
};

struct published;

/* It lives as long as the arena. */
struct published *published_load(struct arena *arena, const char *path);

/* Empty for an owner that has nothing. */
struct holding published_holding(const struct published *published, const char *owner);
/* Who entered the file last, if that one still holds it; else NULL. */
const char *published_owner(const struct published *published, const char *file);
/* Replaces the owner's holding, on disk too. */
bool published_enter(struct published *published, const char *owner, const struct holding *holding,
                     struct error *error);

size_t published_owner_count(const struct published *published);
const char *published_owner_at(const struct published *published, size_t index);
