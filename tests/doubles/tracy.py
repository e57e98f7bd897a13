"""python -m tracy -r -m pytest ARGUMENT...: runs the test, and writes its operations as a CSV file.

With $CAPTURE set, that file is given out in place of one that is made up.
"""
import os
import signal
import subprocess
import sys
import time

from double import die, read, start

LOG = "generated/profiler/.logs/ops.csv"


def run_test(words):
    """Through a shell and in a new session, so only a TERM that is passed on gets to the test."""
    environment = dict(os.environ, TRACY_LOG=LOG, TRACY_FAULTS=" ".join(faults))
    command = f"'{sys.executable}' -S -m {' '.join(words)}"
    test = subprocess.Popen(command, shell=True, env=environment, start_new_session=True)

    def pass_on(*_):
        os.killpg(test.pid, signal.SIGTERM)
        sys.exit(3)

    signal.signal(signal.SIGTERM, pass_on)
    test.wait()


def write_report():
    # The real stamp counts seconds, which are too coarse for captures this short.
    stamp = time.strftime("%Y_%m_%d_%H_%M_%S_") + str(os.getpid())
    path = os.path.abspath(f"generated/profiler/reports/{stamp}/ops_perf_results_{stamp}.csv")
    os.makedirs(os.path.dirname(path))
    with open(os.environ.get("CAPTURE", LOG), "rb") as source, open(path, "wb") as report:
        report.write(source.read())
    if "lost-csv" in faults:
        os.remove(path)
    message = "OPs csv generated at: " + (os.path.relpath(path) if "relative" in faults else path)
    if "plain" not in faults:
        message = f"\033[1m{message}\033[0m"
    print(f"2026-01-05 10:00:00.000 | INFO     | tracy.process_ops_logs:generate_reports:1 - {message}", file=sys.stderr)


faults = start("M={SWEEP_M_BLOCKS} K={SWEEP_K_BLOCKS} N={SWEEP_N_BLOCKS}".format_map(os.environ))
if sys.argv[1:3] != ["-r", "-m"]:
    die("usage: python -m tracy -r -m MODULE ...", 2)
os.makedirs(os.path.dirname(LOG), exist_ok=True)
open(LOG, "w").close()
run_test(sys.argv[3:])
if not read(LOG):
    die("No profiling data could be captured")
write_report()
