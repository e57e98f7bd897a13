#include "unit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "extract/apply.h"
#include "format/json.h"
#include "format/yaml.h"
#include "log/tail.h"
#include "worker/log_watch.h"

#include <stdio.h>

/* A finished job, whose folder is job/ in the scratch folder. */
struct job {
    struct scratch *scratch;
    struct arena arena;
    struct reading reading;
    struct verdict verdict;
    struct error error;
    struct strings admitted;
    const char *refused;
};

static bool admit(void *context, const char *path, struct error *error)
{
    struct job *job = context;
    VEC_ADD(&job->arena, &job->admitted, path_below(job->reading.root, path));
    if (!job->refused || !text_ends(path, job->refused))
        return true;
    error_set(error, "%s has changed", path);
    error->kind = ERROR_STALE;
    return false;
}

static bool copy(void *context, const char *source, const char *name, struct error *error)
{
    struct job *job = context;
    if (!file_exists(source))
        return FAIL(error, "nothing to copy");
    return file_copy(source, path_join(&job->arena, job->reading.dir, name), error);
}

static int setup(void **state)
{
    struct job *job = *state = xcalloc(1, sizeof *job);
    job->scratch = scratch_make();
    const char *root = scratch_root(job->scratch);
    job->reading = (struct reading){.root = root,
                                    .dir = scratch_path(job->scratch, "job"),
                                    .cwd = root,
                                    .ran = true,
                                    .seconds = 1.5,
                                    .context = job,
                                    .admit = admit,
                                    .copy = copy};
    VEC_ADD(&job->arena, &job->reading.logs, scratch_write(job->scratch, "job/run.log", ""));
    VEC_ADD(&job->arena, &job->reading.logs, scratch_path(job->scratch, "job/err.log"));
    return 0;
}

static int teardown(void **state)
{
    struct job *job = *state;
    arena_release(&job->arena);
    scratch_remove(job->scratch);
    free(job);
    return 0;
}

static const struct node *parse(struct job *job, const char *text)
{
    struct source *source = ARENA_NEW(&job->arena, struct source);
    *source = (struct source){.path = "r.yaml", .folder = "/", .text = text, .len = strlen(text)};
    const struct node *node = yaml_parse(&job->arena, source, &job->error);
    if (!node)
        fail_msg("%s: %s", text, job->error.message);
    return node;
}

static struct value parse_value(struct job *job, const char *text)
{
    return node_to_value(&job->arena, parse(job, text));
}

/* By way of its source, as a worker gets it. */
static const struct rules *compile(struct job *job, const char *target)
{
    const struct rules *rules = rules_compile(&job->arena, parse(job, target), NULL, &job->error);
    if (!rules || !(rules = rules_from_source(&job->arena, rules->source, &job->error)))
        fail_msg("%s: %s", target, job->error.message);
    return rules;
}

/* The status, reason, values and rows as one line. A NULL log stays as it is. */
static const char *judge(struct job *job, const char *target, const char *log)
{
    if (log)
        scratch_write(job->scratch, "job/run.log", log);
    job->reading.rules = compile(job, target);
    if (!apply_rules(&job->reading, &job->arena, &job->verdict, &job->error))
        return "no verdict";
    struct buf out = {0};
    buf_puts(&out, job->verdict.status);
    if (job->verdict.reason)
        buf_printf(&out, ": %s", job->verdict.reason);
    if (job->verdict.values.len) {
        buf_putc(&out, ' ');
        json_write(&out, job->verdict.values, JSON_LINE);
    }
    if (job->verdict.rows.row_count) {
        buf_putc(&out, ' ');
        json_write(&out, table_to_mappings(&job->arena, &job->verdict.rows), JSON_LINE);
    }
    return buf_finish(&out, &job->arena);
}

#define assert_verdict(target, log, expected) assert_string_equal(judge(job, target, log), expected)
#define assert_verdict_has(target, log, part) assert_has(judge(job, target, log), part)

static void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no '%s' in: %s", part, text);
}

static void test_exit_status(void **state)
{
    struct job *job = *state;
    assert_verdict("{}", "", "pass");
    assert_verdict("returncodes: 1", "", "failed: exit status 0");
    job->reading.returncode = -11;
    assert_verdict("{}", "", "failed: killed by SIGSEGV");
    assert_verdict("returncodes: any", "", "pass");
    assert_verdict("returncodes: [0, -11]", "", "pass");
    job->reading.returncode = -40;
    assert_verdict("{}", "", "failed: killed by signal 40");
}

static void test_expect_and_reject_see_every_log(void **state)
{
    struct job *job = *state;
    assert_verdict("expect: [^a$, ^b$]", "a", "failed: expected output is missing: pattern ^b$");
    scratch_write(job->scratch, "job/err.log", "b\n  \033[31mNaN\033[0m in \x01layer 3\n");
    assert_verdict("expect: [^a$, ^b$]", "a", "pass");
    assert_verdict("reject: NaN", "a", "failed: rejected output: NaN in \\x01layer 3");
}

static void test_logs_are_read_only_as_far_as_needed(void **state)
{
    struct job *job = *state;
    scratch_write(job->scratch, "job/err.log/in-the-way", "");
    assert_verdict("failures: {oom: full}", "ok", "pass");
    assert_verdict("expect: ok", "ok", "pass");
    assert_verdict("{reject: [never, bad], expect: absent}", "bad", "failed: rejected output: bad");
    assert_verdict("reject: bad", "ok", "no verdict");
    job->reading.returncode = 1;
    assert_verdict("failures: {oom: full, later: absent}", "full", "oom: full");
}

static void test_rules(void **state)
{
    struct job *job = *state;
    const char *rules = "failures: {both: {match: x, returncode: 2}, first: x, second: y, code: {returncode: [2, 3]},"
                        " unreached: z, failed: {stop: 2}}";
    assert_verdict(rules, "x", "pass");
    assert_null(job->verdict.rule);
    job->reading.returncode = 1;
    assert_verdict(rules, "y 1\nx 2\nx 3", "first: x 2");
    assert_false(job->verdict.rule_names_returncode);
    assert_verdict(rules, "", "failed: exit status 1");
    assert_int_equal(job->verdict.rule->stop, 2);
    job->reading.returncode = 2;
    assert_verdict(rules, "x", "both: x");
    assert_verdict(rules, "z", "code: exit status 2");
    assert_true(job->verdict.rule_names_returncode);
    job->reading.returncode = 0;
    assert_verdict("{check: 'false', failures: {oom: full}}", "disk full", "oom: disk full");
}

static void test_only_kill_rules_apply_to_a_job_that_was_ended(void **state)
{
    struct job *job = *state;
    const char *rules = "failures: {oom: full, hang: {match: stuck, kill: true}, timeout: {expected: true}}";
    job->reading.returncode = -15;
    job->reading.ended_status = "timeout";
    job->reading.ended_reason = "too slow";
    assert_verdict(rules, "full", "timeout: too slow");
    assert_true(job->verdict.rule->expected);
    assert_verdict(rules, "full\nstuck", "hang: stuck");
    job->reading.ended_status = "hang";
    assert_verdict(rules, "full", "hang: too slow");
}

static void test_faults_take_their_turn(void **state)
{
    struct job *job = *state;
    const char *target = "{expect: ok, extract: {v: 'v=(.)'}, check: v > 5}";
    job->reading.missing_output = "no model.bin";
    job->reading.mismatch = "a.bin differs";
    assert_verdict_has(target, "", "expected output");
    assert_verdict(target, "ok", "failed: no model.bin {\"v\": null}");
    job->reading.missing_output = NULL;
    assert_verdict(target, "ok", "failed: no match for 'v': pattern v=(.) {\"v\": null}");
    assert_verdict(target, "ok v=1", "mismatch: a.bin differs {\"v\": null}");
    job->reading.mismatch = NULL;
    assert_verdict(target, "ok v=1", "failed: check failed: v > 5 (v = 1) {\"v\": null}");
}

static void test_picks_and_types(void **state)
{
    struct job *job = *state;
    static const char *const cases[][3] = {
        {"pick: first", "v=3.10 v=x", "3.10"},
        {"pick: last, type: number", "v=x\nv=2 v=1e3\nend", "1e3"},
        {"pick: min", "v=4 v=1.50\nv=10", "1.50"},
        {"pick: max", "v=9007199254740993 v=9007199254740992.0", "9007199254740993"},
        {"pick: min", "v=4 v=nan v=1", "null"},
        {"pick: sum", "v=9007199254740993 v=2", "9007199254740995"},
        {"pick: sum", "v=1 v=0.5", "1.5"},
        {"pick: sum", "v=1e100 v=1 v=-1e100", "1.0"},
        {"pick: mean", "v=1 v=3", "2.0"},
        {"pick: median", "v=4 v=1 v=10 v=5", "4.5"},
        {"pick: all", "v=1.0 v=x\nv=3", "[1.0, \"x\", 3]"},
        {"type: text", "v=007", "\"007\""},
        {"optional: true", "nothing", "null"},
        {"optional: true, unit: ms", "v=x", "null"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_verdict(arena_printf(&job->arena, "extract: {v: {match: 'v=(\\S+)', %s}}", cases[i][0]), cases[i][1],
                       arena_printf(&job->arena, "pass {\"v\": %s}", cases[i][2]));
    assert_verdict(
        "extract: {a: '\\d+ ms', b: 'x=(\\d)|y=(\\d)', c: {match: ':(.*)', pick: all}, d: {match: '.*', pick: all}}",
        "y=2 10 ms: 7 ", "pass {\"a\": \"10 ms\", \"b\": 2, \"c\": [7], \"d\": [\"y=2 10 ms: 7 \"]}");
    assert_verdict_has("extract: {v: {match: 'v=(.*)', better: lower}}", "v=1,5",
                       "cannot read 'v': '1,5' is not a number");
    assert_verdict_has("extract: {v: {match: 'v=(.*)', pick: max}}", "v=1\nv=n/a", "'n/a' is not a number");
}

static void test_units_and_marks(void **state)
{
    struct job *job = *state;
    static const char *const cases[][3] = {
        {"'(\\S+)', unit: ms, pick: max", "950us 1.20ms 0.5", "pass {\"v\": 1.2}"},
        {"'=(.*)', unit: s, decimal: ','", "=1.234,5 ms", "pass {\"v\": 1.2345}"},
        {"'(\\S+)', unit: s, decimal: ','", "0m2,500s", "pass {\"v\": 2.5}"},
        {"'(\\S+)', unit: s, decimal: ','", "1.5ms", "'1.5ms' is not a number with a comma"},
        {"'(\\S+)', unit: ms", "1,234ms", "set decimal to"},
        {"'([\\d,]+)', decimal: '.'", "1,234.5", "takes only 1,234 of the number 1,234.5"},
        {"'(\\d+)', decimal: ','", "12,5", "takes only 12 of the number 12,5"},
        {"'(\\d+ms)', unit: ms", "12.5ms", "takes only 5ms of the number 12.5ms"},
        {"'([\\d.]+)', unit: ms", "950 ns/op", "takes only 950 of 950 ns/op"},
        {"'([\\d.]+) us', unit: ms", "950 us", "takes only 950 of 950 us"},
        {"'([\\d.]+)', unit: req/s", "12.5k", "takes only 12.5 of 12.5k"},
        {"'([\\d.]+)', unit: bytes", "12K", "takes only 12 of 12K"},
        {"'([\\d.]+)', unit: s", "1:02.50", "takes only 1 of a time with minutes"},
        {"'([\\d.]+)', unit: min", "1m2.5s", "takes only 1 of a time with minutes"},
        {"'([\\d.]+)elapsed', unit: s", "1:02.50elapsed", "takes only 02.50 of a time with minutes"},
        {"'([\\d.]+s)', unit: s", "1m2.5s", "takes only 2.5s of a time with minutes"},
        {"'(\\S+)', unit: s", "1m 43s", "takes only 1m of a time with minutes"},
        {"'([\\d.]+s)$', unit: s", "in 12m 3s", "takes only 3s of a time with minutes"},
        {"'(\\d+)', unit: h", "2h 05m", "takes only 2 of a time with minutes"},
        {"'(\\d[\\d.:hms ]*)', unit: s", "in 1m 43s with 2 warnings", "pass {\"v\": 103}"},
        {"'([\\d.]+s)$', unit: s", "bs=4m 12s", "pass {\"v\": 12}"},
        {"'([\\d.]+s)$', unit: s", "64m 1.2s", "pass {\"v\": 1.2}"},
        {"'([\\d.]+)', unit: MB/s", "1.20GB", "takes only 1.20 of 1.20GB"},
        {"'([\\d.]+)', unit: KiB", "1.05M", "takes only 1.05 of 1.05M"},
        {"'([\\d.]+)', unit: KiB", "12K", "pass {\"v\": 12}"},
        {"'([\\d.]+)', unit: MiB/s", "1.5Gi/s", "takes only 1.5 of 1.5Gi/s"},
        {"'(\\S+)', unit: MiB/s", "2Gi/s", "pass {\"v\": 2048}"},
        {"'([\\d.]+)s', unit: s", "0m2.5s", "pass {\"v\": 2.5}"},
        {"'([\\d.]+) ms', unit: ms", "rank 3:12.5 ms", "pass {\"v\": 12.5}"},
        {"'(\\d+) kB', unit: KiB", "512 kB", "pass {\"v\": 512}"},
        {"'([\\d.]+)', unit: ms", "5.2 min 4.9", "pass {\"v\": 5.2}"},
        {"'([\\d.]+)', unit: ms", "5.2 s=4", "pass {\"v\": 5.2}"},
        {"'([\\d.]+)', unit: ms", "5.2 MB", "pass {\"v\": 5.2}"},
        {"'(\\S+)'", "12e4567", "pass {\"v\": \"12e4567\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_verdict_has(arena_printf(&job->arena, "extract: {v: {match: %s}}", cases[i][0]), cases[i][1],
                           cases[i][2]);
}

static void test_values_from_files(void **state)
{
    struct job *job = *state;
    scratch_write(job->scratch, "job/o.json", "{\"a\": {\"b c\": [7, 2.50, 3]}, \"s\": \"12\", \"none\": null}");
    scratch_write(job->scratch, "job/n.txt", " 42\n");
    job->reading.bindings = parse_value(job, "{stem: o, key: s}");
    assert_verdict(
        "extract: {a: {file: $stem.json, json: 'a[\"b c\"][1]'}, s: {file: o.json, json: $key},"
        " m: {file: o.json, json: 'a[\"b c\"]', pick: median}, n: {file: n.txt}, p: {file: n.txt, match: '4(.)'},"
        " gone: {file: gone.json, json: a, optional: true}}",
        "", "pass {\"a\": 2.50, \"s\": 12, \"m\": 3, \"n\": 42, \"p\": 2, \"gone\": null}");
    assert_true(strings_contain(&job->admitted, "job/gone.json"));
    assert_verdict_has("extract: {v: {file: gone.json, json: a}}", "", "cannot read 'v': there is no file gone.json");
    assert_verdict_has("extract: {v: {file: o.json, json: none}}", "", "cannot read 'v': it is null");
    assert_verdict_has("extract: {v: {file: n.txt, match: x}}", "x", "no match for 'v' in n.txt: pattern x");
    job->refused = "n.txt";
    assert_verdict("extract: {v: {file: n.txt, optional: true}}", "", "no verdict");
    assert_int_equal(job->error.kind, ERROR_STALE);
    assert_verdict("check: exists('n.txt')", "", "no verdict");
}

static void test_values_use_each_other_in_any_order(void **state)
{
    struct job *job = *state;
    job->reading.bindings = parse_value(job, "{flops: 12, base.ms: 6, env: {N: 1}}");
    job->reading.lets = parse_value(job, "{rate: '${flops / ms}', loop: $w}");
    assert_verdict("extract: {v: {value: '${rate + base.ms + env.N + seconds}'}, ms: 'ms=(\\d)'}", "ms=3",
                   "pass {\"v\": 12.5, \"ms\": 3}");
    assert_verdict_has("extract: {v: {value: $rate, optional: true}, ms: 'ms=(\\d)'}", "", "failed: no match for 'ms'");
    assert_verdict_has("extract: {w: {value: $loop}}", "", "'w' is computed from itself");
}

static void test_a_file_that_the_log_names_is_copied(void **state)
{
    struct job *job = *state;
    const char *target = "extract: {n: {file: raw.json, json: n}, raw: {match: 'at (.*)', type: file}}";
    assert_verdict_has(target, "at made/x.json", "cannot read 'raw': nothing to copy");
    scratch_write(job->scratch, "made/x.json", "{\"n\": 5}");
    assert_verdict(target, NULL,
                   arena_printf(&job->arena, "pass {\"n\": 5, \"raw\": \"%s/raw.json\"}", job->reading.dir));
    assert_verdict_has("extract: {run: {value: other.log, type: file}}", "", "would replace the job's own run.log");
}

static void test_a_failed_job_has_only_its_on_failure_values(void **state)
{
    struct job *job = *state;
    const char *target = "{reject: bad, extract: {ms: 'ms=(.)', twice: {value: '${2 * ms}', on_failure: true},"
                         " last: {match: 'w=(.)', pick: last, on_failure: true}, no: {match: z, on_failure: true}}}";
    const char *values = "{\"ms\": null, \"twice\": 4, \"last\": 9, \"no\": null}";
    scratch_write(job->scratch, "job/err.log", "w=9 ms=2");
    assert_verdict_has(target, "w=1\nbad\n", values);
    job->reading.returncode = 1;
    assert_verdict_has(target, "w=1\n", values);
}

static void test_a_limit_is_never_no_match(void **state)
{
    struct job *job = *state;
    const char *log = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!\n";
    const char *reason = "failed: the pattern '(a+)+$' backtracks too much";
    assert_verdict_has("{reject: (a+)+$, failures: {other: a}}", log, reason);
    assert_verdict_has("extract: {v: {match: (a+)+$, optional: true}}", log, reason);
    assert_verdict_has("extract: {v: {file: run.log, match: (a+)+$, optional: true}}", log, reason);
    assert_verdict("failures: {slow: (a+)+$}", log, "pass");
    job->reading.returncode = 1;
    assert_verdict_has("failures: {slow: (a+)+$, other: a}", log, reason);
}

static void test_rows(void **state)
{
    struct job *job = *state;
    const char *target = "{rows: {match: '^P (?<name>\\w+) (x)?(?<ms>\\S+)'}, extract: {n: {value: '${len(rows)}'}},"
                         " check: {that: n == 2, message: \"$n pairs,\\nnot 2\"}}";
    assert_verdict(target, "P a 1.50\nnoise\nP b N/A\n",
                   "pass {\"n\": 2} [{\"name\": \"a\", \"ms\": 1.50}, {\"name\": \"b\", \"ms\": null}]");
    assert_verdict(target, "P a 1\n", "failed: 1 pairs, not 2 {\"n\": null}");
    scratch_write(job->scratch, "job/t.csv", "k;ms\na;1,5\n");
    scratch_write(job->scratch, "job/t.json", "{\"list\": [{\"k\": 1}]}");
    assert_verdict("rows: {file: t.csv}", "", "pass [{\"k\": \"a\", \"ms\": 1.5}]");
    assert_verdict("rows: {file: t.json, json: list}", "", "pass [{\"k\": 1}]");
    assert_verdict("rows: {file: gone.csv}", "",
                   "failed: cannot read the rows: there is no file gone.csv in the job's $dir");
}

static void test_rows_from_sql(void **state)
{
    struct job *job = *state;
    scratch_write(job->scratch, "job/t.csv", "k,ms\na,1\nb,2\n");
    job->reading.bindings = parse_value(job, "{T.rows: [{k: a, w: 10}, {k: b, w: 20}], least: 1, n: 3}");
    assert_verdict(
        "{extract: {scale: 'scale (\\d)'}, rows: {read: {t: t.csv, u: '${T.rows}', v: {match: 'hit (?<k>.)'}},"
        " sql: 'SELECT k, ms * w * :scale AS x FROM t JOIN u USING (k) JOIN v USING (k) WHERE ms > :least'}}",
        "hit a\nhit b\nscale 3", "pass {\"scale\": 3} [{\"k\": \"b\", \"x\": 120}]");
    assert_true(strings_contain(&job->admitted, "job/t.csv"));
    assert_verdict_has("rows: {read: {t: $n}, sql: SELECT * FROM t}", "", "'t' is an integer");
}

static void test_a_target_with_no_command(void **state)
{
    struct job *job = *state;
    job->reading.ran = false;
    assert_verdict("{returncodes: 1, check: returncode == null and seconds == null}", "", "pass");
    assert_verdict_has("extract: {v: x}", "x", "no command");
    assert_verdict_has("{check: seconds > 1, failures: {zero: {returncode: 0}}}", "",
                       "failed: cannot check seconds > 1");
}

static const char *poll_after(struct job *job, struct log_watch *watch, const char *name, const char *written)
{
    FILE *log = fopen(scratch_path(job->scratch, name), "ae");
    assert_true(log && fputs(written, log) >= 0 && fclose(log) == 0);
    const struct failure_rule *rule = NULL;
    const char *reason = NULL;
    for (bool more = true; more && !rule;)
        assert_true(log_watch_poll(watch, &rule, &reason, &more, &job->error));
    return rule ? arena_printf(&job->arena, "%s: %s", rule->name, reason) : "";
}

static void test_watching(void **state)
{
    struct job *job = *state;
    const struct strings *logs = &job->reading.logs;
    assert_null(log_watch_start(&job->arena, compile(job, "failures: {a: x}"), logs));
    const struct rules *rules =
        compile(job, "failures: {a: x, hang: {match: IDs differ, kill: true}, asks: {match: '^go\\?$', kill: true}}");
    struct log_watch *watch = log_watch_start(&job->arena, rules, logs);
    assert_string_equal(
        poll_after(job, watch, "job/run.log", arena_printf(&job->arena, "x%*s\nIDs \033[", 3000000, "")), "");
    assert_string_equal(poll_after(job, watch, "job/err.log", "differ"), "");
    assert_string_equal(poll_after(job, watch, "job/run.log", "1mdiffer"), "hang: IDs differ");

    scratch_write(job->scratch, "job/run.log", "a line that is about to be lost\n");
    watch = log_watch_start(&job->arena, rules, logs);
    assert_string_equal(poll_after(job, watch, "job/run.log", "go?"), "");
    assert_string_equal(poll_after(job, watch, "job/run.log", " yes\n"), "");
    scratch_write(job->scratch, "job/run.log", "");
    assert_string_equal(poll_after(job, watch, "job/run.log", "go?"), "");
    assert_string_equal(poll_after(job, watch, "job/run.log", ""), "asks: go?");
}

static const char *tail(struct job *job, const char *log, size_t count)
{
    struct strings lines = log_tail(&job->arena, scratch_write(job->scratch, "job/run.log", log), count);
    return arena_printf(&job->arena, "%zu:%s", lines.len, strings_join(&job->arena, &lines, "|"));
}

static void test_tail(void **state)
{
    struct job *job = *state;
    assert_string_equal(tail(job, "", 3), "0:");
    assert_string_equal(tail(job, "\na\n", 3), "2:|a");
    assert_string_equal(tail(job, "1\n2\r\033[1m3\r\n\x01\xff", 3), "3:2|3|\\x01\\xff");
    assert_string_equal(tail(job, arena_printf(&job->arena, "%*s\nend", 5000, "x"), 2),
                        arena_printf(&job->arena, "2:%*s...|end", 400, ""));
    assert_string_equal(tail(job, arena_printf(&job->arena, "%*s", 1000000, "end"), 2),
                        arena_printf(&job->arena, "1:...%*s", 397, "end"));
    assert_int_equal(log_tail(&job->arena, scratch_path(job->scratch, "absent"), 3).len, 0);
}

#define job_test(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(test_exit_status),
        job_test(test_expect_and_reject_see_every_log),
        job_test(test_logs_are_read_only_as_far_as_needed),
        job_test(test_rules),
        job_test(test_only_kill_rules_apply_to_a_job_that_was_ended),
        job_test(test_faults_take_their_turn),
        job_test(test_picks_and_types),
        job_test(test_units_and_marks),
        job_test(test_values_from_files),
        job_test(test_values_use_each_other_in_any_order),
        job_test(test_a_file_that_the_log_names_is_copied),
        job_test(test_a_failed_job_has_only_its_on_failure_values),
        job_test(test_a_limit_is_never_no_match),
        job_test(test_rows),
        job_test(test_rows_from_sql),
        job_test(test_a_target_with_no_command),
        job_test(test_watching),
        job_test(test_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
