"""Python's reading of the real files in ../shared/data.

    real_data.py table FILE REPORT         compares a CSV file, cell by cell, with xbench's report of its rows
    real_data.py nccl FILE REPORT          the same for the table in an NCCL log
    real_data.py relabel DATA NAME OP own|added
"""
import csv
import json
import os
import re
import sys

FF2_OP = "MinimalMatmulStridedReduceScatterAsync"

csv.field_size_limit(1 << 24)


def typed(text):
    """A cell as a JSON report has it, where NaN and the infinities are null."""
    text = text.strip()
    if text in ("", "-", "N/A", "nan", "inf"):
        return None
    if re.fullmatch(r"-?\d+", text):
        return int(text) if abs(int(text)) < 2**63 else text
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", text) else text


def compare(names, rows, report):
    with open(report) as file:
        got = [{name: value for name, value in row.items() if name not in ("cell", "rep")} for row in json.load(file)]
    if not rows or len(got) != len(rows):
        sys.exit(f"{len(got)} rows, not {len(rows)}")
    for number, (texts, row) in enumerate(zip(rows, got), 1):
        if list(row) != names:
            sys.exit(f"the columns are {list(row)}, not {names}")
        for name, text in zip(names, texts + [""] * len(names)):
            if row[name] != typed(text):
                sys.exit(f"row {number}, {name}: {row[name]!r}, not {typed(text)!r}")


def table(path, report):
    with open(path, newline="") as file:
        # Messages above the header have no commas.
        names, *rows = (row for row in csv.reader(file) if len(row) > 1)
    compare(names, rows, report)


def nccl(path, report):
    with open(path) as file:
        rows = [words for words in map(str.split, file) if words and words[0].isdigit()]
    compare(["bytes", "us", "busbw", "error"], [[row[0], row[4], row[6], row[7]] for row in rows], report)


def relabel(data, name, op, blocks):
    """Writes a capture to $CAPTURE and its merged file to $CAPTURE_MERGED, with one operation renamed to the ff2 sweep's.

    With `added`, the nth call of it on each device gets block sizes of its own. Times and counts stay as they were.
    """
    calls = {}

    def change_capture(row):
        if row["OP CODE"] == op:
            row["OP CODE"] = FF2_OP
            call = calls[row["DEVICE ID"]] = calls.get(row["DEVICE ID"], 0) + 1
            if blocks == "added":
                row["ATTRIBUTES"] = f"(M_block_size={call % 5};K_block_size={call % 7};N_block_size={call % 11}) " + row["ATTRIBUTES"]

    def change_merged(row):
        row["OP Code"] = re.sub(rf"^{op}\b", FF2_OP, row["OP Code"])

    rewrite(f"{data}/tracy/{name}.csv", os.environ["CAPTURE"], change_capture)
    rewrite(f"{data}/tt-perf-report/{name}_ttpr.csv", os.environ["CAPTURE_MERGED"], change_merged)


def rewrite(source, destination, change):
    with open(source, newline="") as before, open(destination, "w", newline="") as after:
        reader = csv.DictReader(before)
        writer = csv.DictWriter(after, reader.fieldnames)
        writer.writeheader()
        for row in reader:
            change(row)
            writer.writerow(row)


{"table": table, "nccl": nccl, "relabel": relabel}[sys.argv[1]](*sys.argv[2:])
