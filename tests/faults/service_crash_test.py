#!/usr/bin/env python3
"""The faults of crash_test.py, in a sweep with a service. No process and no lock may be left, and the next run starts
exactly the clients that had no complete record. Usage: service_crash_test.py XBENCH [SAMPLE-SIZE].
"""
import fcntl
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import crash_test

RECIPE = """
axes: {k: [a, b]}
cell: $k
resources: {card: {lock: card.lock}}
targets:
  server:
    axes: []
    run: env -u LD_PRELOAD python3 -S server.py s $port
    uses: card
    serve: {reset: "true", stop: "true"}
  time:
    run: bash client.sh $k ${server.port}
    extract: {v: 'v=s(\\d+)'}
reports:
  all: {file: results.json}
"""
CLIENT = 'echo "$1/time" >>"$TRACE"; exec 4<>"/dev/tcp/127.0.0.1/$2" && echo "$1" >&4 && read -r v <&4; echo "v=$v"\n'


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def goes_away(pid):
    """The kernel closes a killed worker's pipes first, and kills its child after that."""
    deadline = time.monotonic() + 5
    while is_alive(pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    return not is_alive(pid)


def try_fault(xbench, library, _, kind, at):
    with tempfile.TemporaryDirectory() as top:
        project = crash_test.Project(Path(top), xbench)
        shutil.copy(Path(__file__).parent.parent / "doubles/server.py", project.root)
        (project.root / "r.yaml").write_text(RECIPE)
        (project.root / "client.sh").write_text(CLIENT)
        (project.root / "model.txt").write_text("7\n")
        (project.top / "servers").touch()
        done = project.faulty(["r.yaml"], library, kind, at)
        if not at:
            assert done.returncode == 0, done.stderr
            return done.calls
        assert all(map(goes_away, (project.top / "servers").read_text().split())), "a server is left"
        with open(project.root / "card.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        owed = {"a/time", "b/time"} - set(project.records("*/time"))
        assert project.sweep() == sorted([*owed, *(["up:s", "down:s"] if owed else [])]), owed
        rows = json.loads((project.out / "results.json").read_text())
        assert [(row["status"], row["v"]) for row in rows] == [("pass", 7)] * 2, rows
        assert project.sweep() == []
        assert project.call("clean").returncode == 0 and not project.out.exists(), list(project.out.rglob("*"))
    return 0


if __name__ == "__main__":
    sys.exit(crash_test.main([try_fault], try_fault))
