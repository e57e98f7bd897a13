#include "report/html_upkeep.h"

#include "base/file.h"
#include "base/text.h"
#include "report/html.h"
#include "store/output.h"
#include "store/published.h"
#include "store/store.h"

#include <unistd.h>

static bool recipe_names_page(const struct reports *reports)
{
    VEC_EACH (report, reports)
        VEC_EACH (file, &report->files)
            if (file->kind == FILE_PAGE)
                return true;
    return false;
}

/* The content decides, since the user may have put another file in the place of one that xbench wrote. */
static bool is_a_page(const char *path)
{
    struct stat status;
    struct error ignored;
    char start[sizeof HTML_START - 1];
    int fd = file_open(path, &status, &ignored);
    if (fd < 0)
        return false;
    bool same = read(fd, start, sizeof start) == (ssize_t)sizeof start && memcmp(start, HTML_START, sizeof start) == 0;
    close(fd);
    return same;
}

/* Such a link leads into a job's folder, perhaps to the page of another sweep. */
static bool is_published(const struct store *store, const char *path, struct arena *arena)
{
    const char *owner = published_owner(store->published, paths_name(&store->paths, arena, path));
    return owner && !text_starts(owner, PUBLISHED_REPORT);
}

static bool write_page(struct evaluation *evaluation, struct hash digest, struct error *error)
{
    struct buf content = {0};
    bool ok = html_write_all(&content, evaluation, error) &&
              output_write(plan_store(evaluation->plan), REPORT_PAGE, digest, content.data, content.len, error);
    buf_release(&content);
    return ok;
}

bool html_keep_up(struct evaluation *evaluation, enum page_wish wish, struct hash digest, struct error *error)
{
    if (wish == PAGE_LEAVE)
        return true;
    struct store *store = plan_store(evaluation->plan);
    const char *path = store_path(store, evaluation->arena, REPORT_PAGE);
    bool exists = file_exists(path),
         is_ours = exists && is_a_page(path) && !is_published(store, path, evaluation->arena);
    if (wish == PAGE_REFRESH && !is_ours && !recipe_names_page(evaluation->reports))
        return true;
    if (exists && !is_ours) {
        error_set(error, "will not replace %s, which is not this sweep's page", path);
        error_hint(error, "move it away; if a job publishes it, publish it under another name");
        return false;
    }
    if (!hash_is_zero(digest))
        digest = html_digest(evaluation, digest);
    if ((wish == PAGE_REFRESH && output_is_current(store, REPORT_PAGE, digest)) ||
        write_page(evaluation, digest, error))
        return true;
    if (wish == PAGE_REFRESH)
        unlink(path);
    return false;
}
