"""links.py PAGE...: prints each link between Markdown pages that leads nowhere, and fails if there is one."""

import pathlib
import re
import sys


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))}


def is_broken(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return not target.exists() or bool(anchor) and anchor not in anchors(target)


broken = [f"{page}: {link}" for page in map(pathlib.Path, sys.argv[1:])
          for link in re.findall(r"\]\(([\w./#-]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))) if is_broken(page, link)]
print("\n".join(broken))
sys.exit(bool(broken))
