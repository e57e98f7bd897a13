#!/usr/bin/env python3
"""Does random things to a project: edits, reverts, renames, links, `accept`, `clean`, copies and kills. After each, an
incremental run must give what a run from nothing gives, and must start no job that a model of the project knows to be
fresh. For root, two users take turns. Usage: edits_test.py XBENCH SEED STEPS
"""
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RECIPE = """
output: artifacts/r
params: {scale: 1}
axes: {k: %(cells)s}
cell: $k
keep: 100
failures: {oom: {match: too big, expected: true}}
targets:
  build: {run: sh build.sh src/$k, depfile: deps, publish: %(publish)s%(outputs)s}
  time:
    run: sh time.sh ${build.dir}/model $scale
    inputs: data
    stdout: out
    extract: {v: '%(pattern)s'}
  total: {axes: [], run: 'sh total.sh ${time.dir}', stdout: out, extract: {sum: '(\\d+)'}}
  tree: {axes: [], run: sh tree.sh $scale, outputs: $root/tree/prog}
  use: {axes: [], run: sh use.sh, needs: tree, extract: {built: 'built=(\\d+)'}}
"""
NOTE = 'echo "$XBENCH_CELL/$XBENCH_TARGET" >>"$TRACE"\n'
TOOLS = {
    "build.sh": 'd=$XBENCH_DIR; grep -hv "^#" "$1" header >"$d/model"; echo "model: header" >"$d/deps"\n'
                'echo x >"$d/extra"; ln -s ../build/model "$d/lib"; chmod a-w "$d"\n',
    "time.sh": '! grep -q 3 "$1" || { echo too big; exit 1; }\n'
               'echo "v=$({ cat "$1"; echo "$2"; grep -r "" data | sort; } | cksum)"\n',
    "total.sh": 'for dir; do cat "$dir/out"; done | cksum\n',
    "tree.sh": 'mkdir -p tree; echo "built=$1" >tree/prog\n',
    "use.sh": 'cat tree/prog\n',
}
PATTERNS = [r"v=(\d+)", r"v=\d+ (\d+)", r"v=(\d)"]
OUTPUTS = [", outputs: model", ", outputs: [model, extra]", ""]  # each holds more than the one before
PUBLISHED = [["model"], ["model", "extra"], []]
GROUP, USERS = 60000, (60001, 60002)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class World:
    def __init__(self, top, xbench, seed):
        self.top, self.random = top, random.Random(seed)
        self.xbench = shutil.copy(xbench, top)
        self.root, self.recipe, self.user = top / "project", "r.yaml", USERS[0] if os.getuid() == 0 else None
        self.cells, self.pattern, self.scale, self.outputs, self.published = ["a", "b"], PATTERNS[0], 1, 0, PUBLISHED[0]
        self.files = {name: NOTE + text for name, text in TOOLS.items()}
        self.files |= {"src/a": "0\n", "src/b": "1\n", "src/c": "2\n", "header": "h\n", "data/x": "0\n"}
        self.saved, self.history = {}, [dict(self.files)]
        self.known = {}  # for each job, the states of its inputs that it has a pass for
        self.last = {}  # and the state that its last result, of any kind, is for
        self.made = {}  # for a build and a state: its outputs, and what the jobs after it know it by
        self.killed = []  # the jobs that a killed run started
        self.left = {}  # the projects that this one is a copy of, as they were left
        self.has_note = False
        self.save()

    @property
    def out(self):
        return self.root / "artifacts/r"

    def fresh_path(self, name):
        return self.top / f"{name} {len(self.history)}"

    def save(self):
        for name in self.saved.keys() - self.files.keys():
            (self.root / name).unlink()
        for name, text in self.files.items():
            if self.saved.get(name) != text:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_text(text)
        self.saved = dict(self.files)
        (self.root / self.recipe).write_text(RECIPE % dict(cells=json.dumps(self.cells), pattern=self.pattern,
                                                           outputs=OUTPUTS[self.outputs], publish=self.published))

    def start(self, *arguments, root=None):
        (self.top / "trace").write_text("")
        identity = dict(user=self.user, group=GROUP, extra_groups=[]) if self.user else {}
        return subprocess.Popen([self.xbench, *arguments], cwd=root or self.root, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, text=True, env=dict(os.environ, TRACE=str(self.top / "trace")),
                                **identity)

    def traced(self):
        return (self.top / "trace").read_text().split()

    def call(self, *arguments, root=None, status=0):
        process = self.start(*arguments, root=root)
        said = process.communicate(timeout=120)[1]
        assert process.returncode == status, (arguments, process.returncode, said)
        return said

    def forget(self, *jobs):
        for job in jobs:
            self.known.pop(job, None)
            self.last.pop(job, None)
        self.made = {key: made for key, made in self.made.items() if key[0] not in jobs}

    # The steps.
    def edit_a_source(self):
        self.files["src/" + self.random.choice("abc")] = f"{self.random.randrange(4)}\n"

    def edit_a_comment(self):
        self.files[self.random.choice(["src/a", "src/b", "header", "build.sh", "time.sh"])] += "# more\n"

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

    def change_the_outputs(self):
        self.outputs = self.random.randrange(len(OUTPUTS))

    def change_what_is_published(self):
        self.published = self.random.choice(PUBLISHED)

    def replace_a_published_file(self):
        for name in self.published[:1]:
            path = self.out / self.random.choice(self.cells) / name
            path.unlink()
            path.write_text("9\n")

    def accept_a_comment(self):
        before = self.states()
        self.edit_a_comment()
        if self.random.randrange(2):
            self.pattern, self.outputs = self.random.choice(PATTERNS), self.random.randint(0, self.outputs)
        self.save()
        self.call("accept", self.recipe)
        assert not self.traced()
        for cell in self.cells:
            job, state = f"{cell}/build", self.build_state(cell)
            if state not in self.known[job]:
                self.made[job, state] = self.outputs, self.unknown()
        for job, (state, _) in self.states().items():
            self.last[job] = state if job in before else None

    def delete_a_result(self):
        cell, name = self.random.choice(self.cells), self.random.choice(["result.json", "build", "build/model", "time"])
        path = self.out / cell / name
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        self.forget(*(f"{cell}/{target}" for target in (["build", "time"] if "." in name else [name.split("/")[0]])))

    def leave_a_note(self):
        (self.out / "note").write_text("mine")
        self.has_note = True

    def clean_everything(self):
        before = snapshot(self.out)
        self.call("clean", "-n")
        assert snapshot(self.out) == before
        self.call("clean", *self.random.choice([[], [self.recipe], ["--history"]]))
        left = sorted(path.name for path in self.out.iterdir()) if self.out.exists() else []
        assert left == ([".xbench", "note"] if self.has_note else []), left
        self.forget(*self.last)

    def clean_a_target(self):
        target = self.random.choice(["build", "time", "total", "tree"])
        self.call("clean", self.recipe, target)
        self.forget(*(job for job in self.last if job.endswith("/" + target)))

    def clean_a_cell(self):
        cell = self.random.choice(self.cells)
        self.call("clean", self.recipe, *self.random.choice([["--where", f"k == '{cell}'"], [f"k={cell}"]]))
        self.forget(f"{cell}/build", f"{cell}/time")

    def clean_the_failed(self):
        self.call("clean", self.recipe, "--failed")
        self.last |= {job: None for job, (_, passes) in self.states().items() if not passes}

    def clean_the_old(self):
        self.call("clean", self.recipe, "--old")
        states = self.states()
        self.forget(*(self.last.keys() - states.keys()))
        self.known = {job: self.known[job] & {state} for job, (state, _) in states.items()}

    def damage_the_index(self):
        index = self.out / ".xbench/index"
        data = bytearray(index.read_bytes())
        at = self.random.randrange(len(data))
        data[at] ^= 0x55
        index.write_bytes(self.random.choice([data, data[:at]]))

    def swap_two_sources(self):
        first, second = ("src/" + name for name in self.random.sample("abc", 2))
        for old, new in (first, "swap"), (second, first), ("swap", second):
            (self.root / old).rename(self.root / new)
        self.files[first], self.files[second] = self.files[second], self.files[first]
        self.saved = dict(self.files)

    def rename_the_recipe(self):
        self.recipe = (self.root / self.recipe).rename(self.root / f"r{len(self.history)}.yaml").name

    def link_the_header(self):
        self.edit_the_header()
        real = self.root / f"header.{len(self.history)}"
        real.write_text(self.files["header"])
        (self.root / "header").unlink()
        (self.root / "header").symlink_to(real.name)
        self.saved = dict(self.files)

    def link_the_output(self):
        usual = self.root / "artifacts"
        if usual.is_symlink():
            real = usual.resolve()
            usual.unlink()
            real.rename(usual)
        else:
            usual.symlink_to(usual.rename(self.fresh_path("scratch")))

    def move(self):
        self.root = self.root.rename(self.fresh_path("moved"))

    def copy(self):
        """A copy that shares the output folder through a link must leave it alone. Else the copy goes on."""
        copy = shutil.copytree(self.root, self.fresh_path("copy"), symlinks=True)
        if (copy / "artifacts").is_symlink():
            self.call(self.recipe, root=copy, status=2)
            self.call("clean", root=copy)
        else:
            self.left[self.root] = snapshot(self.root)
            self.root = copy

    def change_the_user(self):
        self.user = self.user and self.random.choice(USERS)

    def kill_a_run(self):
        self.edit_the_header()
        self.save()
        process, jobs = self.start(*self.run_arguments()), self.random.randint(1, 4)
        while process.poll() is None and len(self.traced()) < jobs:
            time.sleep(0.001)
        process.kill()
        process.communicate(timeout=120)
        self.killed = self.traced()

    STEPS = [edit_a_source, edit_a_source, edit_a_comment, edit_the_header, edit_the_data, revert, revert, revert, touch,
             change_the_recipe, change_a_setting, change_the_outputs, change_the_outputs, change_what_is_published,
             replace_a_published_file, accept_a_comment, accept_a_comment, delete_a_result, leave_a_note,
             clean_everything, clean_a_target, clean_a_cell, clean_the_failed, clean_the_old, damage_the_index,
             swap_two_sources, rename_the_recipe, link_the_header, link_the_output, move, copy, change_the_user,
             kill_a_run]

    # The model.
    def unknown(self):
        return self.random.random()

    def build_state(self, cell):
        return self.files["src/" + cell], self.files["header"], self.files["build.sh"]

    def model(self, cell):
        return "".join(line for line in "".join(self.build_state(cell)[:2]).splitlines(True) if line[0] != "#")

    def follow_the_builds(self, ran):
        """Fewer `outputs` of one result are no news to the jobs after it, and more are."""
        for cell in self.cells:
            key, by_content = (f"{cell}/build", self.build_state(cell)), (self.outputs, self.model(cell))
            outputs, known_by = self.made.get(key, (self.outputs, self.unknown()))
            self.made[key] = self.outputs, by_content if key[0] in ran or self.outputs > outputs else known_by

    def states(self):
        """What each job that is due really depends on, and whether it passes."""
        files, passed = self.files, []
        states = {"/tree": (self.scale, True), "/use": (self.scale, True)}
        data = tuple(sorted(item for item in files.items() if item[0].startswith("data/")))
        for cell in self.cells:
            job, state, model = f"{cell}/build", self.build_state(cell), self.model(cell)
            states[job] = state, True
            states[f"{cell}/time"] = (self.made[job, state][1], data, self.scale, files["time.sh"]), "3" not in model
            passed += [(cell, model, data, self.scale)] if "3" not in model else []
        return states | ({"/total": (tuple(passed), True)} if passed else {})

    def run_arguments(self):
        return self.recipe, "-j2", f"scale={self.scale}"

    def run(self, root):
        said = self.call(*self.run_arguments(), root=root)
        assert "history" not in said, said
        out = root / "artifacts/r"
        rows = json.loads((out / "results.json").read_text())
        assert rows == [json.loads((out / cell / "result.json").read_text()) for cell in self.cells]
        for row in rows:
            published = [path for path in (out / row["k"]).iterdir() if path.is_file() and path.name != "result.json"]
            row |= {"seconds": None, "published": {path.name: path.read_text() for path in published}}
        return (rows, (out / "use/run.log").read_text(), (root / "tree/prog").read_text()), self.traced()

    def check(self):
        table, ran = self.run(self.root)
        clean = shutil.copytree(self.root, self.top / "clean",
                                ignore=shutil.ignore_patterns("artifacts", ".xbench", "tree"))
        expected, everything = self.run(clean)
        shutil.rmtree(clean)
        assert table == expected, (table, expected)
        assert len(ran) == len(set(ran)) and len(set(ran) & set(self.killed)) <= 2, (ran, self.killed)
        ran, self.killed = ran + self.killed, []
        self.follow_the_builds(ran)
        states = self.states()
        assert sorted(everything) == sorted(states), everything
        for job, (state, passes) in states.items():
            is_fresh = state == self.last.get(job) or state in self.known.get(job, ())
            assert not (is_fresh and job in ran), f"{job} was fresh, and ran"
            self.last[job] = state
            # A file outside the job's folder is not kept, so only the last build in the tree can be fresh.
            self.known.setdefault(job, set()).update([state] if passes and job != "/tree" else [])
        assert not self.has_note or (self.out / "note").read_text() == "mine"

    def step(self, step):
        print(step.__name__)
        step(self)
        self.save()
        self.history.append(dict(self.files))
        self.check()


def main():
    os.umask(0o002)
    with tempfile.TemporaryDirectory() as top:
        if os.getuid() == 0:
            os.chown(top, 0, GROUP)
            os.chmod(top, 0o2775)
        world = World(Path(top), sys.argv[1], int(sys.argv[2]))
        world.check()
        # Each step comes once before any comes again.
        steps = []
        for _ in range(int(sys.argv[3])):
            steps = steps or world.random.sample(world.STEPS, len(world.STEPS))
            world.step(steps.pop())
        for root, files in world.left.items():
            assert snapshot(root) == files, f"{root} was changed by its copy"


if __name__ == "__main__":
    main()
