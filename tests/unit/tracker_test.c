#include "unit.h"

#include "slurm/tracker.h"

#include <math.h>

/* How long after an squeue the next is due, when the oldest task has this age. */
static double pause_at(double age, double ask_by)
{
    struct submitted_batch stored = {.live = 1};
    struct tracked_batch batch = {.stored = &stored, .since = 1000}, *batches = &batch;
    struct tracker tracker = {.batches = {&batches, 1, 1}, .asked_at = batch.since + age, .ask_by = ask_by};
    return tracker_next_ask(&tracker) - tracker.asked_at;
}

static void test_squeue_is_asked_less_often_as_tasks_age(void **state)
{
    (void)state;
    assert_float_equal(pause_at(0, INFINITY), 2, 1e-3);
    assert_float_equal(pause_at(100, INFINITY), 20, 1e-3);
    assert_float_equal(pause_at(86400, INFINITY), 60, 1e-3);
    assert_float_equal(pause_at(86400, 0), 1, 1e-3);
}

static void test_events_that_are_cut_anywhere_read_as_the_whole_ones(void **state)
{
    (void)state;
    struct buf events = {0};
    node_event_append(&events, &(struct node_event){NODE_STARTED, 4, 1.5, {0}});
    size_t first = events.len, both;
    node_event_append(&events, &(struct node_event){NODE_ENDED, 4, 2.5, {.kind = REPLY_BLOCKED, .text = "why"}});
    both = events.len;
    struct node_event event = {0};
    for (events.len = 0; events.len <= both; events.len++) {
        size_t offset = 0;
        while (node_event_next(&events, &offset, &event))
            assert_int_equal(event.job, 4);
        assert_int_equal(offset, events.len == both ? both : events.len >= first ? first : 0);
    }
    assert_int_equal(event.reply.kind, REPLY_BLOCKED);
    assert_string_equal(event.reply.text, "why");
    buf_release(&events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_squeue_is_asked_less_often_as_tasks_age),
        cmocka_unit_test(test_events_that_are_cut_anywhere_read_as_the_whole_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
