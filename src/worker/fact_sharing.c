#include "worker/fact_sharing.h"

#include "base/text.h"

/* What a worker holds counts toward a job's peak memory, so a larger set is not remembered. */
enum { MOST_IN_A_RECORD = 16, MOST_REMEMBERED = 16 * 1024 };

struct shared_set {
    char *target;
    struct hash hash;
    VEC(uint64_t) digests; /* of its facts, sorted */
};

static int compare_digests(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool holds(const struct shared_set *set, uint64_t digest)
{
    return set->digests.len && bsearch(&digest, set->digests.items, set->digests.len, sizeof digest, compare_digests);
}

static struct shared_set *set_of(struct fact_sharing *sharing, const char *target)
{
    VEC_EACH (set, &sharing->targets)
        if (text_equal(set->target, target))
            return set;
    VEC_PUSH(&sharing->targets, {.target = xstrdup(target)});
    return &sharing->targets.items[sharing->targets.len - 1];
}

static bool replace(struct shared_set *set, const char *output, const struct facts *facts, struct buf *scratch,
                    struct error *error)
{
    set->digests.len = 0;
    if (!fact_set_save(output, facts, &set->hash, error))
        return false;
    for (size_t i = 0; facts->len <= MOST_REMEMBERED && i < facts->len; i++)
        VEC_PUSH(&set->digests, fact_digest(&facts->items[i], scratch));
    VEC_SORT(&set->digests, compare_digests);
    return true;
}

/* What another host makes of a fact is remembered by its set. */
static bool fits_in_record(const struct facts *facts)
{
    VEC_EACH (fact, facts)
        if (fact_is_of_host(fact))
            return false;
    return facts->len <= MOST_IN_A_RECORD;
}

/* The shared set shrinks to what the jobs have in common, which it has reached after a few of them. It starts afresh
 * when a job has less than half of it. */
bool fact_sharing_store(struct fact_sharing *sharing, const char *output, const char *target, const struct facts *facts,
                        struct arena *arena, struct observation *observation, struct error *error)
{
    struct shared_set *set = set_of(sharing, target);
    struct facts common = {0}, rest = {0};
    struct buf scratch = {0}, inputs = {0};
    VEC_EACH (fact, facts) {
        uint64_t digest = fact_digest(fact, &scratch);
        if (fact_is_input(fact))
            pack_fixed(&inputs, digest);
        struct facts *part = holds(set, digest) ? &common : &rest;
        VEC_ADD(arena, part, *fact);
    }
    *observation = (struct observation){.basis = hash_bytes(buf_text(&inputs), inputs.len)};
    if (common.len * 2 <= set->digests.len) {
        common = *facts;
        rest.len = 0;
        set->digests.len = 0;
    }
    bool ok = common.len == set->digests.len || replace(set, output, &common, &scratch, error);
    VEC_ADD(arena, &observation->sets, set->hash);
    if (fits_in_record(&rest)) {
        observation->facts = rest;
    } else {
        VEC_ADD(arena, &observation->sets, {{0}});
        ok = ok && fact_set_save(output, &rest, &observation->sets.items[1], error);
    }
    buf_release(&scratch);
    buf_release(&inputs);
    return ok;
}

void fact_sharing_release(struct fact_sharing *sharing)
{
    VEC_EACH (set, &sharing->targets) {
        free(set->target);
        VEC_RELEASE(&set->digests);
    }
    VEC_RELEASE(&sharing->targets);
}
