#include "slurm/survey.h"

#include "slurm/tracker.h"

static void list_jobs(const struct tracker *tracker, struct arena *arena, struct queue_survey *survey)
{
    TRACKER_EACH (task, tracker) {
        const struct submitted_task *stored = tracked_stored(task);
        for (uint32_t i = 0; i < stored->jobs.len; i++) {
            const struct submitted_job *job = &stored->jobs.items[i];
            if (!job->released && map_intern(&survey->jobs, arena, job->name, strlen(job->name)) == survey->places.len)
                VEC_ADD(arena, &survey->places, survey->trouble ? "submitted" : tracker_describe(task, i, arena));
        }
    }
}

struct queue_survey *slurm_survey(struct store *store, struct arena *arena, struct error *error)
{
    struct queue_survey *survey = ARENA_NEW(arena, struct queue_survey);
    map_release_with(arena, &survey->jobs);
    struct tracker tracker;
    bool ok = tracker_init(&tracker, store, error);
    if (ok) {
        tracker.hurry = true;
        tracker_ask(&tracker);
        survey->trouble = tracker.trouble[0] ? arena_strdup(arena, tracker.trouble) : NULL;
        list_jobs(&tracker, arena, survey);
    }
    tracker_release(&tracker);
    return ok ? survey : NULL;
}

const char *slurm_survey_find(const struct queue_survey *survey, const char *job)
{
    uint32_t number = map_find(&survey->jobs, job, strlen(job));
    return number == NO_ID ? NULL : survey->places.items[number];
}
