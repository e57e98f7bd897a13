#include "store/project.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "base/text.h"
#include "files/paths.h"

#include <stdio.h>
#include <unistd.h>

#define NOTE_FORMAT "xbench note 1"
#define IGNORE_ALL "*\n"

enum { LARGEST_NOTE = 64 << 20 };

struct note {
    const char *path;
    struct value settings;
};

/* Unlike file_replace, this is safe when several processes write one path. */
static bool replace_shared(struct arena *arena, const char *path, const char *data, size_t len, struct error *error)
{
    const char *temporary = arena_printf(arena, "%s.%ld" FILE_TEMPORARY_SUFFIX, path, (long)getpid());
    if (file_write(temporary, data, len, error) &&
        (rename(temporary, path) == 0 || FAIL_SYSTEM(error, "cannot write %s", path)))
        return true;
    unlink(temporary);
    return false;
}

bool project_prepare(const char *root, struct error *error)
{
    struct arena arena = {0};
    const char *folder = path_join(&arena, root, PROJECT_FOLDER), *ignore = path_join(&arena, folder, ".gitignore");
    bool ok = file_exists(ignore) ||
              (folder_make(folder, error) && replace_shared(&arena, ignore, IGNORE_ALL, strlen(IGNORE_ALL), error));
    arena_release(&arena);
    return ok;
}

static const char *list_folder(struct arena *arena, const char *root, enum project_list list)
{
    return path_join(arena, root, list == PROJECT_RECIPES ? PROJECT_FOLDER "/recipes" : PROJECT_FOLDER "/outputs");
}

static const char *note_file(struct arena *arena, const char *root, enum project_list list, const char *path)
{
    const char *name = paths_fold(&(struct paths){.root = root}, arena, path);
    struct hash_text hash = hash_format(hash_bytes(name, strlen(name)));
    return arena_printf(arena, "%s/%s", list_folder(arena, root, list), hash.text);
}

/* Empty if the file cannot be read. */
static const char *read_whole(struct arena *arena, const char *file, size_t *len)
{
    struct buf content = {0};
    struct error ignored;
    *len = file_read(file, LARGEST_NOTE, &content, &ignored) ? content.len : 0;
    return buf_finish(&content, arena);
}

static bool read_note(struct arena *arena, const char *root, const char *file, struct note *note)
{
    size_t len, format_len;
    const char *data = read_whole(arena, file, &len);
    struct unpacker in = unpack_start(data, len);
    const char *format = unpack_bytes(&in, &format_len), *path = unpack_text(&in);
    struct value settings = unpack_value(&in, arena);
    if (in.failed || !path || !text_equal(format, NOTE_FORMAT))
        return false;
    struct paths paths = {.root = root};
    *note = (struct note){paths_unfold(&paths, arena, path), paths_unfold_value(&paths, arena, settings)};
    return note->path[0] == '/';
}

bool project_note(const char *root, enum project_list list, const char *path, struct value settings,
                  struct error *error)
{
    struct arena arena = {0};
    struct paths paths = {.root = root};
    struct buf note = {0};
    pack_bytes(&note, NOTE_FORMAT, strlen(NOTE_FORMAT));
    pack_text(&note, paths_fold(&paths, &arena, path));
    pack_value(&note, paths_fold_value(&paths, &arena, settings));
    size_t old_len;
    const char *file = note_file(&arena, root, list, path), *old = read_whole(&arena, file, &old_len);
    bool ok = (old_len == note.len && memcmp(old, note.data, old_len) == 0) ||
              (project_prepare(root, error) && folder_make(list_folder(&arena, root, list), error) &&
               replace_shared(&arena, file, note.data, note.len, error));
    buf_release(&note);
    arena_release(&arena);
    return ok;
}

struct value project_recall(struct arena *arena, const char *root, enum project_list list, const char *path)
{
    struct note note;
    return read_note(arena, root, note_file(arena, root, list, path), &note) ? note.settings : value_null();
}

void project_forget(const char *root, enum project_list list, const char *path)
{
    struct arena arena = {0};
    unlink(note_file(&arena, root, list, path));
    arena_release(&arena);
}

bool project_paths(struct arena *arena, const char *root, enum project_list list, struct strings *paths,
                   struct error *error)
{
    const char *folder = list_folder(arena, root, list);
    struct folder_entries entries;
    if (!folder_list(folder, arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries) {
        struct note note;
        if (!text_ends(entry->name, FILE_TEMPORARY_SUFFIX) &&
            read_note(arena, root, path_join(arena, folder, entry->name), &note))
            VEC_ADD(arena, paths, note.path);
    }
    return true;
}
