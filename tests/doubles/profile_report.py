"""The module that native_ab.py imports to read the probe's logs, as far as `replayPairs` goes."""
from statistics import median


def spread(samples):
    return {"samples": len(samples), "median": median(samples)}


def report(folder):
    groups = {}
    for log in sorted(folder.glob("*.stdout.log")):
        for words in map(str.split, log.read_text().splitlines()):
            if words[:1] == ["D4R_REPLAY_PROFILE"]:
                line = dict(word.split("=") for word in words[1:])
                pairs = groups.setdefault((line["kernel"], line["timing_source"], int(line["launches"])), {})
                pairs.setdefault(line["pair"], {})[line["variant"]] = float(line["gpu_ms"])
    entries = []
    for (kernel, timing, launches), pairs in groups.items():
        whole = [pair for pair in pairs.values() if len(pair) == 2]
        entries.append({"kernel": kernel, "timingSource": timing, "launchesPerSample": launches,
                        "controlGpuMs": spread([pair["control"] for pair in whole]),
                        "candidateGpuMs": spread([pair["candidate"] for pair in whole]),
                        "candidateToControl": spread([pair["candidate"] / pair["control"] for pair in whole])})
    return {"replayPairs": entries}
