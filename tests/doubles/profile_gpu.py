"""Measures a speech model's throughput. It writes its file whether or not the model passes, unless the GPU is taken."""
import json
import sys

from double import append, die, noise, options, start, write

faults = start()
given, _ = options(sys.argv[1:], {"model", "device", "compute-type", "workers", "threads", "rounds", "beam-size", "output"})
output = given.pop("output")
if "taken" in faults:
    die("profile_gpu.py: error: another process is using the GPU", 2)
if "cuda-oom" in faults:
    die("RuntimeError: CUDA failed with error out of memory")

passed = "slow" not in faults
results = [{"streams": int(given["workers"]), "mixed": mixed, "round": n, "wall_seconds": noise(given, n, mixed) % 900 / 100}
           for n in range(int(given["rounds"])) for mixed in (False, True)]
write(output, json.dumps({"passed": passed, "model_load_seconds": 2.5, "warmup_seconds": 0.5, "results": results}))
print(f"measured {len(results)} rounds")
if "intruder" in faults:
    append("gpu-users", "4242")
if not passed:
    die("slower than real time")
