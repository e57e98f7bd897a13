/* Numbers distinct byte strings 0, 1, 2 ... in the order of their arrival. What belongs to a key goes in an array of
 * the caller's, at that number. A zeroed struct is an empty map. Keys are not copied: they must outlive the map. */
#pragma once

#include "base/vec.h"

struct map_key {
    const char *data;
    uint32_t len, hash;
};

struct map {
    VEC(struct map_key) keys;
    uint64_t *slots;
    size_t mask;
};

/* The key's number, or NO_ID. */
uint32_t map_find(const struct map *map, const char *key, size_t len);
/* As map_find, for keys that tend to be asked for in the order of their arrival. It looks around *last first, which in
 * a large map saves a miss in the processor's cache, and sets *last to what it finds. */
uint32_t map_find_near(const struct map *map, const char *key, size_t len, uint32_t *last);
/* Says that the key will be added soon. */
void map_prefetch(const struct map *map, const char *key, size_t len);
/* The key's number. It is new if it equals the count of keys before the call. */
uint32_t map_add(struct map *map, const char *key, size_t len);
/* As map_add, but a new key is first copied into the arena, with a NUL after it. */
uint32_t map_intern(struct map *map, struct arena *arena, const char *key, size_t len);
/* As map_intern, for a name in which the case of letters does not count, as in SQL. */
uint32_t map_add_folded(struct map *map, struct arena *arena, const char *name);
/* Makes room for this many keys in all, to save growing step by step. */
void map_reserve(struct map *map, size_t count);
void map_release(struct map *map);
/* Has the map released when the arena is. It must stay where it is until then. */
void map_release_with(struct arena *arena, struct map *map);
