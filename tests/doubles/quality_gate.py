"""Measures a speech model's word error rate. It writes its file whether or not the model passes."""
import json
import sys

from double import die, noise, options, start, write

faults = start()
given, (model,) = options(sys.argv[1:], {"device", "compute-type", "beam-size", "output"})
output = given.pop("output")
passed = "inaccurate" not in faults
wer = noise(model, given) % 100 / 1000 + 0.5 * (not passed)
write(output, json.dumps({"passed": passed, "mean_wer": wer, "checks": {"wer": passed}, "results": [{"wer": wer}]}))
print(f"mean_wer={wer}")
if not passed:
    die("the word error rate is too high")
