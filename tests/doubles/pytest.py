"""The block sweep's test, as the stand-in for tracy starts it: one operation on four devices for each block shape."""
import csv
import os
import sys

from double import die, hang, noise, read

OP = "MinimalMatmulStridedReduceScatterAsync"
DURATION = "DEVICE KERNEL DURATION [ns]"
DEVICES = range(4)


def blocks(axis):
    ends = os.environ[f"SWEEP_{axis}_BLOCKS"].split(":")
    return range(int(ends[0]), int(ends[-1]) + 1)


def operation(name, call, device, attributes, duration):
    return {"OP CODE": name, "OP TYPE": "tt_dnn_device", "GLOBAL CALL COUNT": call * 1024 + device, "DEVICE ID": device,
            "ATTRIBUTES": attributes, DURATION: duration}


def rows(shapes):
    yield {"OP CODE": "start", "OP TYPE": "signpost"}
    yield {"OP CODE": "(torch) contiguous", "OP TYPE": "python_fallback", "GLOBAL CALL COUNT": 1}
    for device in DEVICES:
        yield operation("TilizeDeviceOperation", 1, device, "{'use_multicore': 'true'}", 900)
        # Not in the order in which they ran.
        for call, shape in sorted(enumerate(shapes, 2), key=noise):
            config = "MinimalMatmulConfig(M_block_size=%d;K_block_size=%d;N_block_size=%d;subblock_h=2)" % shape
            untimed = "untimed" in faults and shape == shapes[0]
            duration = "" if untimed else 200000 + noise(shape, device, selection, source) % 700000
            yield operation(OP, call, device, "{'dim': '3', 'config': '%s'}" % config, duration)


faults = os.environ["TRACY_FAULTS"].split()
if len(sys.argv) != 4 or sys.argv[2] != "-k":
    die(f"ERROR: file or directory not found: {sys.argv[4:]}", 4)
source, selection = read(sys.argv[1].split("::")[0]), sys.argv[3]
if "no-device" in faults:
    die("RuntimeError: no chips found")
if "markers" in faults:
    hang("TT_FATAL: Start and end marker IDs do not match.")

shapes = sorted(((m, k, n) for m in blocks("M") for k in blocks("K") for n in blocks("N")), key=noise)
if "twice" in faults:
    shapes.append(shapes[0])
if "test-fails" in faults:
    shapes = shapes[:5]
if "no-ops" in faults:
    shapes = []

columns = ["OP CODE", "OP TYPE", "GLOBAL CALL COUNT", "DEVICE ID", "ATTRIBUTES"]
columns += [f"INPUT_{i}_DATATYPE" for i in range(57 + blocks("K")[0])]
columns.insert(5 + blocks("N")[0], DURATION)
with open(os.environ["TRACY_LOG"], "w", newline="") as log:
    writer = csv.DictWriter(log, columns)
    writer.writeheader()
    writer.writerows(rows(shapes))
if {"test-fails", "no-ops"} & set(faults):
    die("1 failed")
print(f"{len(shapes)} passed")
