#!/usr/bin/env python3
"""Kills xbench at each call by which it changes a file, or makes that call fail with ENOSPC.

After each fault no stale number may be shown, and the next run must end with the right table, having started exactly
the jobs that had no complete record. Usage: crash_test.py XBENCH [SAMPLE-SIZE]; without a size it tries every call.
"""
import json
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KINDS = ["crash", "kill", "nospace", "full"]
CELLS = ["a", "b"]
RECIPE = """
axes: {k: [a, b]}
cell: $k
keep: 1
targets:
  build:
    run: sh job.sh src/$k
    outputs: made
    publish: made
  time:
    run: sh job.sh ${build.dir}/made
    extract: {v: 'v=(\\d+)'%s}
reports:
  all: {file: results.json}
"""
JOB = 'echo "$XBENCH_CELL/$XBENCH_TARGET" >>"$TRACE"; read -r v <"$1"; echo "$v" >"$XBENCH_DIR/made"; echo "v=$v"\n'


class Project:
    def __init__(self, top, xbench):
        self.top, self.xbench, self.root = top, xbench, top / "project"
        self.out = self.root / "artifacts/r"
        (self.root / "src").mkdir(parents=True)
        (self.root / "job.sh").write_text(JOB)
        (self.root / "r.yaml").write_text(RECIPE % "")
        self.values = {}
        for cell in CELLS:
            self.edit(cell, 1)

    def edit(self, cell, value):
        self.values[cell] = value
        (self.root / "src" / cell).write_text(f"{value}\n")

    def call(self, *arguments, **variables):
        trace = self.top / "trace"
        trace.write_text("")
        done = subprocess.run([self.xbench, *arguments], cwd=self.root, capture_output=True, text=True, timeout=120,
                              env=dict(os.environ, TRACE=str(trace), SCRATCH=str(self.top), **variables))
        done.ran = sorted(trace.read_text().split())
        return done

    def sweep(self):
        done = self.call("r.yaml")
        assert done.returncode == 0, done.stderr
        return done.ran

    def faulty(self, arguments, library, kind, at):
        """The pipes close, and so this returns, only when the workers have gone too."""
        counter = self.top / "counter"
        counter.write_bytes(bytes(16))
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        done = self.call(*arguments, LD_PRELOAD=library, ASAN_OPTIONS=sanitizer, FAULT_COUNTER=str(counter),
                         FAULT_KIND=kind, FAULT_AT=str(at))
        done.calls = struct.unpack("qq", counter.read_bytes())[0]
        return done

    def records(self, pattern):
        return {str(path.parent.relative_to(self.out)): json.loads(path.read_text())["started"]
                for path in self.out.glob(pattern + "/job.json")}


# Each scenario readies a project, and gives the command to disturb and the jobs that it owes.
def from_nothing(project):
    return ["r.yaml"], ["a/build", "a/time", "b/build", "b/time"]


def after_an_edit(project):
    for value in 1, 2:
        project.edit("a", value)
        project.sweep()
    project.edit("a", 3)
    return ["r.yaml"], ["a/build", "a/time"]


def after_a_revert(project):
    after_an_edit(project)
    project.edit("a", 1)
    return ["r.yaml"], []


def after_a_new_pattern(project):
    project.sweep()
    (project.root / "r.yaml").write_text(RECIPE % ", w: '(v)='")
    return ["r.yaml"], []


def after_a_deletion(project):
    project.sweep()
    (project.out / "b/result.json").unlink()
    return ["r.yaml"], ["b/build", "b/time"]


def while_cleaning(project):
    after_an_edit(project)
    project.edit("a", 2)
    return ["clean"], None


def after_an_observed_edit(project):
    """No command names the source."""
    (project.root / "job.sh").write_text('[ $1 != hidden ] || set src/$XBENCH_CELL; ' + JOB)
    (project.root / "r.yaml").write_text(RECIPE.replace("src/$k", "hidden $k") % "")
    return after_an_edit(project)


def while_putting_back(project):
    """Both cells build one file in the root, and only the jobs that read it are stale. The builds leave no trace,
    since they run whenever a reader needs that file back."""
    (project.root / "build.sh").write_text('read -r v <src/$1; echo $v >"$XBENCH_DIR/made"; echo $v >built\n')
    (project.root / "job.sh").write_text("set built; " + JOB)
    (project.root / "r.yaml").write_text(RECIPE.replace("job.sh src/$k", "build.sh $k") % "")
    project.edit("b", 2)
    project.sweep()
    (project.root / "job.sh").write_text("set ./built; " + JOB)
    return ["r.yaml"], ["a/time", "b/time"]


SCENARIOS = [after_an_observed_edit, while_putting_back,
             from_nothing, after_an_edit, after_a_revert, after_a_new_pattern, after_a_deletion, while_cleaning]


def check_results(project):
    rows = json.loads((project.out / "results.json").read_text())
    assert [(row["k"], row["status"], row["v"]) for row in rows] == [(k, "pass", project.values[k]) for k in CELLS], rows
    for row in rows:
        assert json.loads((project.out / row["k"] / "result.json").read_text()) == row
        assert (project.out / row["k"] / "made").read_text() == f"{row['v']}\n"


def check_exit(project, done, kind, owed):
    """A call may fail harmlessly, such as the removal of a folder that is not empty anyway."""
    if kind in ("nospace", "full"):
        assert done.returncode in (0, 3), (done.returncode, done.stderr)
        assert done.returncode == 0 or "No space left" in done.stderr or "disk is full" in done.stderr, done.stderr
    if done.returncode == 0 and owed is not None:
        check_results(project)


def try_fault(xbench, library, scenario, kind, at):
    with tempfile.TemporaryDirectory() as top:
        project = Project(Path(top), xbench)
        arguments, owed = scenario(project)
        earlier = set(project.records("**").values())
        done = project.faulty(arguments, library, kind, at)
        if not at:
            assert done.returncode == 0 and done.ran == (owed or []), done.stderr
            return done.calls
        check_exit(project, done, kind, owed)
        shown = project.call("query", "r.yaml", "SELECT k, v FROM cells", "--format", "json")
        assert shown.returncode == 0, shown.stderr
        assert all(row["v"] in (None, project.values[row["k"]]) for row in json.loads(shown.stdout)), shown.stdout
        finished = {job for job, started in project.records("*/*").items() if started not in earlier}
        ran = project.sweep()
        assert owed is None or ran == sorted(set(owed) - finished), (ran, finished)
        check_results(project)
        assert project.sweep() == []
        assert project.call("clean").returncode == 0 and not project.out.exists(), list(project.out.rglob("*"))
    return 0


def main(scenarios, try_fault):
    xbench, size = os.path.abspath(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else None
    work = Path(tempfile.mkdtemp())
    library = str(work / "preload.so")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("preload.c")], check=True)
    faults = []
    for scenario in scenarios:
        calls = try_fault(xbench, library, scenario, "kill", 0)
        assert calls > 10, f"{scenario.__name__}: the library saw only {calls} calls"
        faults += [(scenario, kind, at) for kind in KINDS for at in range(1, calls + 1)]
    chosen = random.Random(1).sample(faults, size) if size else faults

    def attempt(fault):
        try:
            return try_fault(xbench, library, *fault)
        except (AssertionError, OSError, ValueError) as error:
            print(f"{fault[0].__name__}, {fault[1]} at call {fault[2]}: {error!r}", flush=True)
            return 1

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = sum(pool.map(attempt, chosen))
    shutil.rmtree(work)
    print(f"tried {len(chosen)} of {len(faults)} faults; {failed} went wrong")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main(SCENARIOS, try_fault))
