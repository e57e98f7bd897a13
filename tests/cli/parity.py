"""Compares what a script did with what its recipe did, and prints each difference.

    parity.py calls|calls-in-any-order SCRIPT_CALLS RECIPE_CALLS [PATTERN REPLACEMENT]...
    parity.py files SCRIPT_FOLDER RECIPE_FOLDER [PATTERN REPLACEMENT]...

The patterns are applied to both sides. They and the exceptions here are the differences that each recipe's last comment
lists. In all five, JSON files may differ in white space, the order of keys and the wording of an `error`.
"""
import difflib
import json
import re
import sys
from pathlib import Path

# xbench sets the first three, and a shell the last.
OWN_VARIABLES = {"XBENCH_DIR", "XBENCH_CELL", "XBENCH_TARGET", "_"}

mode, script, recipe, *rewrites = sys.argv[1:]


def read(path):
    text = Path(path).read_text()  # This turns CRLF into LF.
    for pattern, replacement in zip(rewrites[::2], rewrites[1::2]):
        text = re.sub(pattern, replacement, text)
    return text


def read_calls(path):
    calls = [json.loads(line) for line in read(path).splitlines()]
    for call in calls:
        call["env"] = {name: value for name, value in call["env"].items() if name not in OWN_VARIABLES}
        if re.fullmatch(r"/proc/\d+/fd/\d+", call["env"].get("LD_PRELOAD", "")):  # the observer alone
            del call["env"]["LD_PRELOAD"]
    return calls if mode == "calls" else sorted(calls, key=lambda call: call["argv"])


def without_times_and_wording(fields):
    """A time must still be a number, and an error still text."""
    for name in fields.keys() & {"seconds", "wall_seconds"}:
        fields[name] = fields[name] >= 0
    if "error" in fields:
        fields["error"] = isinstance(fields["error"], str) and fields["error"] != ""
    if "replayPairs" in fields:
        fields["replayPairs"].sort(key=lambda entry: (entry["timingSource"], entry["launchesPerSample"]))
    return fields


def read_file(path):
    if not path.is_file():
        return "no such file"
    if path.suffix != ".json":
        return read(path).split("\n")
    document = json.loads(read(path), object_hook=without_times_and_wording)
    if path.name == "result.json":
        return {name: value for name, value in document.items() if name not in ("cell", "reason") and value is not None}
    return document


def differences(name, left, right):
    if left == right and json.dumps(left, sort_keys=True) == json.dumps(right, sort_keys=True):
        return []
    sides = [json.dumps(side, indent=1, sort_keys=True).splitlines() for side in (left, right)]
    return list(difflib.unified_diff(*sides, f"the script's {name}", f"the recipe's {name}", lineterm=""))[:60]


if mode == "files":
    names = [path.relative_to(script) for path in sorted(Path(script).rglob("*")) if path.is_file()]
    pairs = [(name, read_file(script / name), read_file(recipe / name)) for name in names]
else:
    pairs = [("calls", read_calls(script), read_calls(recipe))]
if not any(left for _, left, _ in pairs):
    sys.exit(f"there is nothing to compare in {script}")
sys.exit("\n".join(line for pair in pairs for line in differences(*pair)) or 0)
