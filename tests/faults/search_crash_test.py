#!/usr/bin/env python3
"""The faults of crash_test.py, in a search whose best cell is confirmed. `found` may name no stale winner, and the next
run starts exactly those jobs of an undisturbed run that had no complete record.
Usage: search_crash_test.py XBENCH [SAMPLE-SIZE].
"""
import json
import sys
import tempfile
from pathlib import Path

import crash_test

RECIPE = """
axes: {x: 1..60}
search: {min: v, budget: 14, batch: 5}
targets:
  time: &time
    run: sh job.sh $x src/a
    extract: {v: 'v=(\\d+)'}
  confirm: {<<: *time, best: {min: time.v}}
"""
JOB = 'echo "$XBENCH_CELL/$XBENCH_TARGET" >>"$TRACE"; read -r bottom <$2; echo "v=$((($1 - bottom) * ($1 - bottom)))"\n'
ANSWER = "SELECT x, time_v, confirm_v, tried FROM found WHERE status = 'pass'"
undisturbed = {}


def from_nothing(project):
    project.edit("a", 11)


def after_an_edit(project):
    from_nothing(project)
    project.sweep()
    project.edit("a", 47)


def after_a_revert(project):
    after_an_edit(project)
    project.sweep()
    project.edit("a", 11)


def ask(project, sql):
    done = project.call("query", "r.yaml", sql, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def try_fault(xbench, library, scenario, kind, at):
    with tempfile.TemporaryDirectory() as top:
        project = crash_test.Project(Path(top), xbench)
        (project.root / "r.yaml").write_text(RECIPE)
        (project.root / "job.sh").write_text(JOB)
        scenario(project)
        earlier = set(project.records("**").values())
        done = project.faulty(["r.yaml"], library, kind, at)
        if not at:
            assert done.returncode == 0, done.stderr
            undisturbed[scenario] = done.ran, ask(project, ANSWER)
            assert undisturbed[scenario][1][0]["tried"] == 14
            return done.calls
        owed, answer = undisturbed[scenario]
        crash_test.check_exit(project, done, kind, None)
        assert ask(project, ANSWER) in ([], answer)
        shown = ask(project, "SELECT x, time_v FROM cells")
        assert all(row["time_v"] in (None, (row["x"] - project.values["a"]) ** 2) for row in shown), shown
        finished = {job for job, started in project.records("*/*").items() if started not in earlier}
        ran = project.sweep()
        assert ran == sorted(set(owed) - finished), (ran, owed, finished)
        assert ask(project, ANSWER) == answer
        assert project.sweep() == []
        assert project.call("clean").returncode == 0 and not project.out.exists(), list(project.out.rglob("*"))
    return 0


if __name__ == "__main__":
    sys.exit(crash_test.main([from_nothing, after_an_edit, after_a_revert], try_fault))
