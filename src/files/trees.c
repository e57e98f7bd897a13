#include "files/trees.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/inputs.h"
#include "git/working_tree.h"

#include <limits.h>
#include <unistd.h>

struct known_tree {
    struct tree tree;
    struct arena arena; /* for one listing */
};

struct trees {
    struct arena *arena;
    struct files *files;
    struct map keys;
    VEC(struct known_tree *) known;
    bool changed;
};

static void release(void *object)
{
    struct trees *trees = object;
    VEC_EACH (known, &trees->known)
        arena_release(&(*known)->arena);
    map_release(&trees->keys);
}

struct trees *trees_new(struct arena *arena, struct files *files)
{
    struct trees *trees = ARENA_NEW(arena, struct trees);
    *trees = (struct trees){.arena = arena, .files = files};
    arena_defer(arena, release, trees);
    return trees;
}

/* A tracked file that has been deleted is left out, and so is what is neither a file nor a link. */
static bool add_file(struct files *files, struct known_tree *known, struct git_file listed, uint32_t id,
                     struct error *error)
{
    struct tree *tree = &known->tree;
    const struct file *now = files_observe(files, id);
    struct tree_file file = {.name = listed.name, .kind = now->executable ? TREE_EXECUTABLE : TREE_REGULAR};
    const char *link = NULL;
    if (listed.may_be_link || !file_is_regular(now))
        link = file_link_target(&known->arena, path_join(&known->arena, tree->repository->top, listed.name));
    if (link) {
        file.kind = TREE_LINK;
        file.hash = hash_bytes(link, strlen(link));
    } else if (!file_is_regular(now)) {
        return true;
    } else if (!files_hash(files, id, &file.hash, error)) {
        return false;
    }
    struct hash content = file.hash;
    content.bytes[0] ^= (unsigned char)file.kind;
    inputs_add(&tree->set.sum, file.name, content);
    VEC_ADD(&known->arena, &tree->files, file);
    VEC_ADD(&known->arena, &tree->set.files, id);
    return true;
}

static bool hash_working_tree(struct files *files, struct known_tree *known, struct error *error)
{
    struct tree *tree = &known->tree;
    struct arena *arena = &known->arena;
    const char *top = tree->repository->top;
    arena_reset(arena);
    tree->files = (struct tree_files){0};
    tree->set.files = (struct ids){0};
    /* An empty tree has a hash too. */
    tree->set.sum = hash_bytes(GIT_WORKING_TREE, strlen(GIT_WORKING_TREE));
    struct git_files listed = {0};
    if (!git_list_files(&(struct git_listing){top, &tree->set.ignore, inputs_skip_folder}, arena, &listed, error))
        return false;
    tree->listed = git_files_digest(&listed);
    const char *from = text_equal(top, files->paths.root) ? "" : top;
    struct ids ids = {0};
    for (size_t i = 0; i < listed.len; i++)
        VEC_ADD(arena, &ids, files_id_of_path(files, arena, path_join(arena, from, listed.items[i].name)));
    files_hash_many(files, &ids);
    for (size_t i = 0; i < listed.len; i++)
        if (!add_file(files, known, listed.items[i], ids.items[i], error))
            return false;
    return true;
}

static bool refresh(struct trees *trees, struct known_tree *known, struct error *error)
{
    struct input_set *set = &known->tree.set;
    uint32_t epoch = files_epoch(trees->files, "");
    if (known->tree.revision || set->epoch == epoch)
        return true;
    struct hash before = set->sum;
    bool ok = hash_working_tree(trees->files, known, error);
    if (set->epoch && (!ok || !hash_equal(before, set->sum))) {
        trees->changed = true;
        set->explained = (struct hash){{0}};
    }
    if (ok)
        set->epoch = epoch;
    return ok;
}

/* Every job ignores its own folder, which is left out with the whole output folder. */
static struct known_tree *find(struct trees *trees, const struct tree *wanted, const struct strings *ignore)
{
    const char *output = trees->files->paths.output;
    struct buf key = {0};
    pack_text(&key, wanted->repository->folder);
    pack_text(&key, wanted->name);
    VEC_EACH (path, ignore)
        if (!wanted->revision && !path_below(output, *path))
            pack_text(&key, *path);
    uint32_t number = map_intern(&trees->keys, trees->arena, key.data, key.len);
    buf_release(&key);
    if (number < trees->known.len)
        return trees->known.items[number];
    struct known_tree *known = ARENA_NEW(trees->arena, struct known_tree);
    known->tree = *wanted;
    known->tree.name = arena_strdup(trees->arena, wanted->name);
    VEC_ADD(trees->arena, &known->tree.set.ignore, output);
    VEC_EACH (path, ignore)
        if (!wanted->revision && !path_below(output, *path))
            VEC_ADD(trees->arena, &known->tree.set.ignore, arena_strdup(trees->arena, *path));
    VEC_ADD(trees->arena, &trees->known, known);
    return known;
}

struct tree *trees_get(struct trees *trees, const char *folder, const char *name, const struct strings *ignore,
                       struct error *error)
{
    struct tree wanted = {.repository = git_find_repository(folder, error), .name = name};
    if (!wanted.repository)
        return NULL;
    wanted.set.pattern = wanted.repository->top;
    if (!text_equal(name, GIT_WORKING_TREE)) {
        if (!(wanted.revision = git_resolve(wanted.repository, name, error)))
            return NULL;
        wanted.set.sum = hash_bytes(wanted.revision->tree, strlen(wanted.revision->tree));
    } else if (!wanted.repository->top) {
        error_set(error, "the revision '.' is the working tree, and %s has none", folder);
        return NULL;
    }
    struct known_tree *known = find(trees, &wanted, ignore);
    return refresh(trees, known, error) ? &known->tree : NULL;
}

bool trees_changed(struct trees *trees)
{
    struct error ignored;
    for (size_t i = 0; i < trees->known.len && !trees->changed; i++)
        refresh(trees, trees->known.items[i], &ignored);
    return trees->changed;
}

const struct tree *trees_at(const struct trees *trees, size_t index)
{
    return index < trees->known.len ? &trees->known.items[index]->tree : NULL;
}

const char *tree_describe(const struct tree *tree, const char *root, struct arena *arena)
{
    struct error ignored;
    const char *folder = tree->repository->folder, *below = path_below(root, folder);
    const struct git_revision *revision =
        tree->revision ? tree->revision : git_resolve(tree->repository, "HEAD", &ignored);
    struct buf text = {0};
    buf_puts(&text, tree->name);
    if (!text_equal(folder, root))
        buf_printf(&text, " of %s", below ? below : folder);
    if (!tree->revision)
        buf_puts(&text, revision ? " is the working tree, on" : " is the working tree");
    if (revision && !text_equal(tree->name, revision->id))
        buf_printf(&text, "%s %s", tree->revision ? " is" : "", revision->id);
    if (revision && revision->subject)
        buf_printf(&text, " (%s)", revision->subject);
    return buf_finish(&text, arena);
}
