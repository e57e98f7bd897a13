"""Runs the examples of a page of the manual, in order, in the current folder.

Usage: examples.py PAGE, with xbench on the PATH.

A fenced block is tested by its language:

    yaml       saved as xbench.yaml. It must fit the schema, and `xbench` must exit with 0
    sh         run by `bash -e`
    console    each line after `$ ` is run, and the lines below it must be among its output, in order. Durations and the
               numbers of a table may differ, `...` stands for lines left out, and `# exits with 1` gives another status
    text, none not run

Comments of the form <!-- example: MARKER -->, each on a line right above the block, change that:

    file NAME            only save the block under that name
    run COMMAND          run this after saving it, in place of `xbench`
    part of FILE         the block replaces the line EXAMPLE of a file that the page's test made
    before COMMAND       run this first
    output of COMMAND    the block is among that command's output
    skip REASON          do not run it
"""
import json
import os
import pathlib
import re
import subprocess
import sys
import textwrap

import jsonschema
import yaml

BLOCK = re.compile(r"^((?: *<!-- example: .* -->\n)*)( *)(`{3,})(\w*).*\n((?:.*\n)*?)\2\3$", re.MULTILINE)
MARKER = re.compile(r"<!-- example: (skip|file|part of|before|run|output of) (.+) -->")
EXITS = re.compile(r"#.*\bexits with (\d+)")
SCHEMA = jsonschema.Draft7Validator(json.loads(subprocess.check_output(["xbench", "schema"])))


class Wrong(Exception):
    pass


def localized(text):
    """An example's lock in /tmp must not meet a real one."""
    return text.replace("/tmp/", os.environ["SCRATCH"] + "/")


def run(command):
    expected = EXITS.search(command) if "\n" not in command else None
    done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", localized(command)], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", timeout=200)
    if done.returncode != (int(expected[1]) if expected else 0):
        raise Wrong(f"exit status {done.returncode} from: {command}\n{done.stdout}")
    return done.stdout


def steady(line):
    """The line without what differs between runs: durations, and in a table the numbers and the mark of the best."""
    line = re.sub(r"\b\d+(\.\d+)?(ms|s)\b", "TIME", line.strip())
    if "  " in line:
        line = re.sub(r"(?<!\S)±?\d+(\.\d+)?%?(?!\S)", "NUMBER", line.replace(" *", ""))
    return line.split()


def expect(shown, output):
    remaining = map(steady, output.splitlines())
    for line in shown.splitlines():
        if line.strip() not in ("", "...") and steady(line) not in remaining:
            raise Wrong(f"this line is missing or out of order:\n{line}\nThe output was:\n{output}")


def session(text):
    before, *steps = re.split(r"^\$ ", text, flags=re.MULTILINE)
    if before or not steps:
        raise Wrong("a console block must start with '$ '")
    for step in steps:
        command, shown = step.split("\n", 1)
        expect(shown, run(command))


def save(name, text):
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(localized(text))
    if path.suffix == ".yaml":
        for error in SCHEMA.iter_errors(yaml.safe_load(text)):
            raise Wrong(f"it does not fit the schema: {error.message}")


def put_into(name, fragment):
    whole, count = re.subn(r"^( *)EXAMPLE\n", lambda place: textwrap.indent(fragment, place[1]),
                           pathlib.Path(name).read_text(), flags=re.MULTILINE)
    if count != 1:
        raise Wrong(f"{name} must have one line EXAMPLE")
    return whole


def try_block(language, text, markers):
    """Returns whether it was tested."""
    if "skip" in markers:
        return False
    if "before" in markers:
        run(markers["before"])
    if "part of" in markers:
        text = put_into(markers["part of"], text)
    if "output of" in markers:
        expect(text, run(markers["output of"]))
    elif "file" in markers:
        save(markers["file"], text)
        run(markers.get("run", "true"))
    elif language == "yaml":
        save("xbench.yaml", text)
        run(markers.get("run", "xbench"))
    elif language == "sh":
        run(text + "\n")
    elif language == "console":
        session(text)
    elif language in ("", "text") and not text.startswith("$ "):
        return False
    else:
        raise Wrong("say how this block is tested")
    return True


def main(page):
    content = pathlib.Path(page).read_text()
    tested = marked = 0
    for block in BLOCK.finditer(content):
        markers = dict(MARKER.findall(block[1]))
        marked += len(markers)
        try:
            tested += try_block(block[4], re.sub(f"(?m)^{block[2]}", "", block[5]), markers)
        except (Wrong, OSError, yaml.YAMLError) as error:
            line = content.count("\n", 0, block.start(3)) + 1
            sys.exit(f"{page}:{line}: {error}\ntests/cli/examples.py starts with the rules.")
    if marked != len(re.findall(r"^ *<!-- example", content, re.MULTILINE)):
        sys.exit(f"{page}: a marker is unknown, repeated, or not right above a block")
    print(f"{tested} tested")


main(sys.argv[1])
