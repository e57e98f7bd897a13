"""Compares what xbench observes of a command with what `strace -f` shows of it.

Usage, in a project's root: beside_strace.py XBENCH CLEAN-UP COMMAND FILE...
Both commands are for the shell. CLEAN-UP runs before each of the two runs, and the FILEs must be among the inputs.
The rules here are the manual's, written again: any difference that they do not explain is a fault.
"""
import json
import os
import re
import subprocess
import sys

CALL = re.compile(r"(\d+) +(\w+)\((.*)\) += (-?\d+)(.*)")
PATH = re.compile(r'(?:(?:AT_FDCWD|\d+)<([^>]*)>, )?"((?:[^"\\]|\\.)*)"')
LOOKS = {"stat", "lstat", "newfstatat", "statx", "access", "faccessat", "faccessat2"}
CHANGES = {"creat", "rename", "renameat", "renameat2", "unlink", "unlinkat", "truncate", "symlink", "symlinkat"}
# The C library reads these without passing its own entry points.
LIBCS_OWN = ("/usr/lib/locale/", "/usr/share/locale/", "/usr/share/zoneinfo/")


def calls(log):
    """Each finished call, joined if another process's came between its halves."""
    begun = {}
    for line in log.splitlines():
        pid = line.split()[0]
        if line.endswith("<unfinished ...>"):
            begun[pid] = line.removesuffix(" <unfinished ...>")
            if re.match(r"\d+ +(v?fork|clone)", line):
                yield pid, "forking", "", 0, ""
            continue
        resumed = re.match(r"\d+ +<\.\.\. \w+ resumed>(.*)", line)
        match = CALL.match(begun.pop(pid, "") + resumed[1] if resumed else line)
        if match:
            yield pid, match[2], match[3], int(match[4]), match[5]


def real(path):
    return path if path.startswith(("/proc/", "/etc/")) else os.path.realpath(path)


class Truth:
    def __init__(self, log):
        self.read, self.looked, self.changed, self.listed, self.missed = set(), set(), set(), set(), set()
        self.made = set()
        folders, parent = {}, None
        for pid, name, arguments, result, rest in calls(log):
            folder = folders.setdefault(pid, folders.get(parent, os.getcwd()))
            if name in ("forking", "fork", "vfork", "clone", "clone3"):
                parent = pid
                folders.setdefault(str(result), folder)
            elif name in ("fchdir", "getdents64"):
                held = re.match(r"\d+<([^>]*)>", arguments)[1]
                folders.update({pid: held}) if name == "fchdir" else self.listed.add(held)
            else:
                paths = [real(os.path.join(at or folder, path)) for at, path in PATH.findall(arguments) if path]
                if paths and name == "chdir" and result == 0:
                    folders[pid] = paths[0]
                elif paths:
                    self.note(name, arguments, result, rest, paths)

    def note(self, name, arguments, result, rest, paths):
        opens = name.startswith("open")
        if name.startswith("mkdir") and result == 0:
            self.made.add(paths[0])
        if name in CHANGES or name.startswith("mkdir") or opens and re.search("O_WRONLY|O_RDWR|O_CREAT", arguments):
            self.changed.update(paths[-1:] if name.startswith("symlink") else paths)
        elif result < 0:
            if "ENOENT" in rest and (opens or name in LOOKS):
                self.missed.add(paths[0])
        elif name == "execve" or opens and "O_PATH" not in arguments:
            self.read.add(paths[0])
        elif opens or name in LOOKS or name.startswith("readlink"):
            self.looked.add(paths[0])


def can_count(path):
    if "/__pycache__/" in path or re.search(r"/\.git/(?!HEAD$|packed-refs$|refs/)", path) or "/gconv/gconv-modules" in path:
        return False
    places = ("/proc/", "/sys/", "/dev/", "/run/", "/etc/", "/var/", "/tmp/", os.path.expanduser("~/.cache/"), *LIBCS_OWN)
    return path.startswith(os.getcwd() + "/") or not path.startswith(places)


def main():
    xbench, clean_up, command, *wanted = sys.argv[1:]
    subprocess.run(clean_up, shell=True, check=True)
    log = os.path.join(os.environ["SCRATCH"], "strace")
    traced = "%file,fchdir,getdents64,fork,vfork,clone,clone3"
    subprocess.run(["strace", "-fy", "-s4096", "-o", log, "-e", "trace=" + traced, "bash", "-c", command], check=True)
    with open(log, errors="surrogateescape") as file:
        truth = Truth(file.read())

    subprocess.run(clean_up, shell=True, check=True)
    with open("r.yaml", "w") as file:
        json.dump({"targets": {"go": {"run": ["bash", "-c", command]}}}, file)

    def ask(*arguments):
        return subprocess.run([xbench, *arguments], text=True, stdout=subprocess.PIPE)

    assert ask("r.yaml", "--quiet").returncode == 0
    assert ask("query", "r.yaml", "--format", "csv", "SELECT observed FROM jobs").stdout.split()[1] == "all"
    assert ask("status", "r.yaml").returncode == 0, "it did not settle"
    seen = {os.path.realpath(line) for line in ask("log", "r.yaml", "--inputs", "go").stdout.splitlines()}

    unlisted = {path for path in truth.looked if os.path.dirname(path) not in truth.listed}
    expected = {path for path in (truth.read | unlisted) - truth.changed if can_count(path) and os.path.isfile(path)}
    # The kernel loads the interpreter of a program or a script by itself.
    extra = {path for path in seen - truth.read - truth.looked if not os.access(path, os.X_OK)}
    missing = (expected | set(map(os.path.realpath, wanted))) - seen
    assert not missing and not extra, f"missed: {sorted(missing)}\nnever used: {sorted(extra)}"

    absent = [path for path in sorted(truth.missed - truth.changed)
              if path.startswith(os.getcwd() + "/") and can_count(path + "/") and not os.path.lexists(path)
              and os.path.isdir(os.path.dirname(path)) and os.path.dirname(path) not in truth.made]
    for path in absent[::len(absent) // 20 + 1]:
        open(path, "w").close()
        assert ask("status", "r.yaml").returncode == 1, f"nobody saw that {path} was absent"
        os.unlink(path)
    print(f"{len(expected)} files in strace's account, {len(seen)} in xbench's; {len(absent)} absent in the root")


main()
