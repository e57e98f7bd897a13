#include "base/alloc.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void out_of_memory(void)
{
    (void)fputs("xbench: out of memory\n", stderr);
    _exit(3);
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

/* Large tables are read at random, which with small pages costs a fault for each and a miss in the TLB for most reads.
 */
static void *with_huge_pages(void *memory, size_t size)
{
    const uintptr_t page = 4096, worth_it = 2 << 20;
    uintptr_t offset = (uintptr_t)memory % page;
    if (size >= worth_it)
        madvise((char *)memory - offset, size + offset, MADV_HUGEPAGE);
    return memory;
}

void *xmalloc(size_t size)
{
    return with_huge_pages(checked(malloc(size ? size : 1)), size);
}

void *xcalloc(size_t count, size_t size)
{
    return with_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *xrealloc(void *old, size_t count, size_t size)
{
    return with_huge_pages(checked(reallocarray(old, count ? count : 1, size ? size : 1)), count * size);
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}
