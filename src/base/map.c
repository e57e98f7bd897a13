#include "base/map.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

/* A slot holds the key's hash above its number plus one, so that a probe touches no key but the right one. */

enum { NEAR_BEHIND = 6, NEAR_AHEAD = 10 };

static uint32_t hash_of(const char *key, size_t len)
{
    return (uint32_t)XXH3_64bits(key, len);
}

static bool is_key(const struct map_key *known, const char *key, size_t len)
{
    return known->len == len && (len == 0 || memcmp(known->data, key, len) == 0);
}

static size_t find_slot(const struct map *map, const char *key, size_t len, uint32_t hash)
{
    size_t at = hash & map->mask;
    for (; map->slots[at]; at = (at + 1) & map->mask)
        if (map->slots[at] >> 32 == hash && is_key(&map->keys.items[(uint32_t)map->slots[at] - 1], key, len))
            break;
    return at;
}

void map_reserve(struct map *map, size_t count)
{
    size_t size = map->slots ? map->mask + 1 : 16;
    while (size - size / 4 <= count)
        size *= 2;
    if (map->slots && size == map->mask + 1)
        return;
    free(map->slots);
    map->slots = xcalloc(size, sizeof *map->slots);
    map->mask = size - 1;
    for (size_t i = 0; i < map->keys.len; i++) {
        uint32_t hash = map->keys.items[i].hash;
        size_t at = hash & map->mask;
        while (map->slots[at])
            at = (at + 1) & map->mask;
        map->slots[at] = (uint64_t)hash << 32 | (i + 1);
    }
}

uint32_t map_find(const struct map *map, const char *key, size_t len)
{
    if (!map->slots)
        return NO_ID;
    return (uint32_t)map->slots[find_slot(map, key, len, hash_of(key, len))] - 1;
}

uint32_t map_find_near(const struct map *map, const char *key, size_t len, uint32_t *last)
{
    if (!map->slots)
        return NO_ID;
    uint32_t hash = hash_of(key, len);
    size_t end = (size_t)*last + NEAR_AHEAD < map->keys.len ? (size_t)*last + NEAR_AHEAD : map->keys.len;
    for (size_t i = *last > NEAR_BEHIND ? *last - NEAR_BEHIND : 0; i < end; i++)
        if (map->keys.items[i].hash == hash && is_key(&map->keys.items[i], key, len))
            return *last = (uint32_t)i;
    uint32_t number = (uint32_t)map->slots[find_slot(map, key, len, hash)] - 1;
    *last = number == NO_ID ? *last : number;
    return number;
}

void map_prefetch(const struct map *map, const char *key, size_t len)
{
    if (map->slots)
        __builtin_prefetch(&map->slots[hash_of(key, len) & map->mask], 1);
}

uint32_t map_intern(struct map *map, struct arena *arena, const char *key, size_t len)
{
    map_reserve(map, map->keys.len + 1);
    uint32_t hash = hash_of(key, len);
    size_t at = find_slot(map, key, len, hash);
    if (!map->slots[at]) {
        VEC_PUSH(&map->keys, {arena ? arena_strndup(arena, key, len) : key, (uint32_t)len, hash});
        map->slots[at] = (uint64_t)hash << 32 | map->keys.len;
    }
    return (uint32_t)map->slots[at] - 1;
}

uint32_t map_add(struct map *map, const char *key, size_t len)
{
    return map_intern(map, NULL, key, len);
}

uint32_t map_add_folded(struct map *map, struct arena *arena, const char *name)
{
    char *folded = arena_strdup(arena, name);
    for (char *c = folded; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return map_add(map, folded, strlen(folded));
}

void map_release(struct map *map)
{
    free(map->keys.items);
    free(map->slots);
    *map = (struct map){0};
}

static void release(void *map)
{
    map_release(map);
}

void map_release_with(struct arena *arena, struct map *map)
{
    arena_defer(arena, release, map);
}
