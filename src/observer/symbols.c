/* Finds functions in the objects that the program started with, as the loader would. */

#include "observer/library.h"

#include <errno.h>
#include <string.h>

enum { HIDDEN_VERSION = 0x8000 };

/* The loader's own declaration would not be hidden. */
extern ElfW(Dyn) own_dynamic[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

struct symbols {
    const ElfW(Sym) * table;
    const char *names;
    const uint32_t *gnu_hash;
    const Elf_Symndx *old_hash;
    const ElfW(Half) * versions;
};

const struct link_map *symbols_own_object(void)
{
    const struct link_map *object = _r_debug.r_map;
    while (object && object->l_ld != own_dynamic)
        object = object->l_next;
    return object;
}

static struct symbols symbols_of(const struct link_map *object)
{
    struct symbols symbols = {0};
    for (const ElfW(Dyn) *tag = object->l_ld; tag && tag->d_tag != DT_NULL; tag++) {
        /* The loader relocates these only where it can write them. */
        ElfW(Addr) address = tag->d_un.d_ptr + (tag->d_un.d_ptr < object->l_addr ? object->l_addr : 0);
        const void *data = (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
        if (tag->d_tag == DT_SYMTAB)
            symbols.table = data;
        else if (tag->d_tag == DT_STRTAB)
            symbols.names = data;
        else if (tag->d_tag == DT_GNU_HASH)
            symbols.gnu_hash = data;
        else if (tag->d_tag == DT_HASH)
            symbols.old_hash = data;
        else if (tag->d_tag == DT_VERSYM)
            symbols.versions = data;
    }
    return symbols;
}

/* Sets the range of the table in which the name can be. */
static void find_range(const struct symbols *symbols, const char *name, size_t *first, size_t *end)
{
    *first = 0;
    *end = symbols->old_hash ? symbols->old_hash[1] : 0;
    if (!symbols->gnu_hash)
        return;
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    const uint32_t *head = symbols->gnu_hash;
    const uint32_t *buckets = head + 4 + head[2] * (sizeof(ElfW(Addr)) / sizeof *head), *chains = buckets + head[0];
    *first = *end = head[0] ? buckets[hash % head[0]] : 0;
    while (*first && !(chains[(*end)++ - head[1]] & 1))
        continue;
}

/* The default version, or else one that is only kept for old programs. */
static void *find_in(const struct link_map *object, const char *name)
{
    struct symbols symbols = symbols_of(object);
    size_t at, end, len = strlen(name);
    const ElfW(Sym) *found = NULL;
    for (find_range(&symbols, name, &at, &end); symbols.table && symbols.names && at < end; at++) {
        const ElfW(Sym) *symbol = &symbols.table[at];
        const char *own = symbols.names + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
            !observer_starts(own, name) || own[len])
            continue;
        if (!found || !symbols.versions || !(symbols.versions[at] & HIDDEN_VERSION))
            found = symbol;
    }
    return found ? (void *)(object->l_addr + found->st_value) : NULL; /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_libc(const struct link_map *object)
{
    const char *name = observer_basename(object->l_name);
    return observer_starts(name, "libc.so") || observer_starts(name, "libc-2.");
}

/* The walk ends at the C library, since what dlopen added after it may be unloaded meanwhile. */
void *symbols_next(const char *name)
{
    const struct link_map *object = symbols_own_object();
    void *found = NULL;
    while (!found && object && !is_libc(object) && (object = object->l_next))
        found = find_in(object, name);
    return found;
}

long symbols_missing(void)
{
    errno = ENOSYS;
    return -1;
}

void *symbols_next_once(void *_Atomic *slot, const char *name)
{
    void *next = atomic_load_explicit(slot, memory_order_relaxed);
    if (!next) {
        next = symbols_next(name);
        next = next ? next : (void *)symbols_missing;
        atomic_store_explicit(slot, next, memory_order_relaxed);
    }
    return next;
}

void *symbols_in_libc(const char *name)
{
    const struct link_map *object = _r_debug.r_map;
    while (object && !is_libc(object))
        object = object->l_next;
    return object ? find_in(object, name) : NULL;
}

long observer_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    static void *_Atomic slot;
    void *call = atomic_load_explicit(&slot, memory_order_relaxed);
    if (!call)
        atomic_store_explicit(&slot, call = symbols_in_libc("syscall"), memory_order_relaxed);
    return call ? ((long (*)(long, ...))call)(number, a, b, c, d, e, f) : symbols_missing();
}
