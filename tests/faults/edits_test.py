#!/usr/bin/env python3
"""Applies random edits, deletions and reverts. After each, an incremental run must give what a run from nothing gives,
and must start no job that a model of the project knows to be fresh. Usage: edits_test.py XBENCH SEED STEPS
"""
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RECIPE = """
params: {scale: 1}
axes: {k: %(cells)s}
cell: $k
keep: 100
failures: {oom: {match: too big, expected: true}}
targets:
  build: {run: sh build.sh src/$k, depfile: deps, outputs: model, publish: model}
  time:
    run: sh time.sh ${build.dir}/model $scale
    inputs: data
    stdout: out
    extract: {v: '%(pattern)s'}
  total: {axes: [], run: 'sh total.sh ${time.dir}', stdout: out, extract: {sum: '(\\d+)'}}
"""
NOTE = 'echo "$XBENCH_CELL/$XBENCH_TARGET" >>"$TRACE"\n'
TOOLS = {
    "build.sh": 'grep -hv "^#" "$1" header >"$XBENCH_DIR/model"; echo "model: header" >"$XBENCH_DIR/deps"\n',
    "time.sh": '! grep -q 3 "$1" || { echo too big; exit 1; }\n'
               'echo "v=$({ cat "$1"; echo "$2"; grep -r "" data | sort; } | cksum)"\n',
    "total.sh": 'for dir; do cat "$dir/out"; done | cksum\n',
}
PATTERNS = [r"v=(\d+)", r"v=\d+ (\d+)", r"v=(\d)"]


class World:
    def __init__(self, top, xbench, seed):
        self.top, self.xbench, self.random = top, xbench, random.Random(seed)
        self.root = top / "project"
        self.cells, self.pattern, self.scale = ["a", "b"], PATTERNS[0], 1
        self.files = {name: NOTE + text for name, text in TOOLS.items()}
        self.files |= {"src/a": "0\n", "src/b": "1\n", "src/c": "2\n", "header": "h\n", "data/x": "0\n"}
        self.history = [dict(self.files)]
        self.known = {}  # for each job, the states of its inputs that it has a pass for
        self.last = {}  # and the state that its last result, of any kind, is for
        self.save({})

    @property
    def out(self):
        return self.root / "artifacts/r"

    def save(self, before):
        for name in before.keys() - self.files.keys():
            (self.root / name).unlink()
        for name, text in self.files.items():
            if before.get(name) != text:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_text(text)
        (self.root / "r.yaml").write_text(RECIPE % dict(cells=json.dumps(self.cells), pattern=self.pattern))

    def forget(self, job):
        self.known.pop(job, None)
        self.last.pop(job, None)

    # The steps.
    def edit_a_source(self):
        self.files["src/" + self.random.choice("abc")] = f"{self.random.randrange(4)}\n"

    def edit_a_comment(self):
        self.files[self.random.choice(["src/a", "src/b", "header", "build.sh"])] += "# more\n"

    def edit_the_header(self):
        self.files["header"] = self.random.choice("hij") + "\n"

    def edit_the_data(self):
        name = "data/" + self.random.choice(["y", "deep/z"])
        if not self.files.pop(name, None):
            self.files[name] = f"{self.random.randrange(2)}\n"

    def revert(self):
        self.files = dict(self.random.choice(self.history[-4:]))

    def touch(self):
        os.utime(self.root / self.random.choice(sorted(self.files)), (1, 1))

    def change_the_recipe(self):
        self.pattern = self.random.choice(PATTERNS)
        self.cells = self.random.sample("abc", self.random.randint(1, 3))

    def change_a_setting(self):
        self.scale = self.random.randint(1, 2)

    def delete_a_result(self):
        cell, name = self.random.choice(self.cells), self.random.choice(["result.json", "build", "build/model", "time"])
        path = self.out / cell / name
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        for target in ["build", "time"] if name == "result.json" else [name.split("/")[0]]:
            self.forget(f"{cell}/{target}")

    def damage_the_index(self):
        index = self.out / ".xbench/index"
        data = bytearray(index.read_bytes())
        at = self.random.randrange(len(data))
        data[at] ^= 0x55
        index.write_bytes(self.random.choice([data, data[:at]]))

    def move(self):
        self.root = self.root.rename(self.top / f"moved {len(self.history)}")

    STEPS = [edit_a_source, edit_a_source, edit_a_comment, edit_the_header, edit_the_data, revert, revert, touch,
             change_the_recipe, change_a_setting, delete_a_result, damage_the_index, move]

    def states(self):
        """What each job that is due really depends on, and whether it passes."""
        files, states, passed = self.files, {}, []
        data = tuple(sorted(item for item in files.items() if item[0].startswith("data/")))
        for cell in self.cells:
            source = files["src/" + cell]
            model = "".join(line for line in (source + files["header"]).splitlines(True) if line[0] != "#")
            states[f"{cell}/build"] = (source, files["header"], files["build.sh"]), True
            states[f"{cell}/time"] = (model, data, self.scale), "3" not in model
            passed += [(cell, model, data, self.scale)] if "3" not in model else []
        return states | ({"/total": (tuple(passed), True)} if passed else {})

    def run(self, root):
        trace = self.top / "trace"
        trace.write_text("")
        done = subprocess.run([self.xbench, "r.yaml", "-j2", f"scale={self.scale}"], cwd=root, capture_output=True,
                              text=True, env=dict(os.environ, TRACE=str(trace)), timeout=120)
        assert done.returncode == 0, done.stderr
        out = root / "artifacts/r"
        rows = json.loads((out / "results.json").read_text())
        assert rows == [json.loads((out / cell / "result.json").read_text()) for cell in self.cells]
        table = [row | {"seconds": None, "model": (out / row["k"] / "model").read_text()} for row in rows]
        return table, trace.read_text().split()

    def check(self):
        table, ran = self.run(self.root)
        clean = shutil.copytree(self.root, self.top / "clean", ignore=shutil.ignore_patterns("artifacts", ".xbench"))
        expected, everything = self.run(clean)
        shutil.rmtree(clean)
        assert table == expected, (table, expected)
        states = self.states()
        assert sorted(everything) == sorted(states) and len(ran) == len(set(ran)), (everything, ran)
        for job, (state, passes) in states.items():
            is_fresh = state == self.last.get(job) or state in self.known.get(job, ())
            assert not (is_fresh and job in ran), f"{job} was fresh, and ran"
            self.last[job] = state
            self.known.setdefault(job, set()).update([state] if passes else [])

    def step(self):
        before, step = dict(self.files), self.random.choice(self.STEPS)
        print(step.__name__)
        step(self)
        self.save(before)
        self.history.append(dict(self.files))


def main():
    with tempfile.TemporaryDirectory() as top:
        world = World(Path(top), os.path.abspath(sys.argv[1]), int(sys.argv[2]))
        world.check()
        for _ in range(int(sys.argv[3])):
            world.step()
            world.check()


if __name__ == "__main__":
    main()
