"""What the stand-ins share. tests/cli/drivers.bash puts this folder on PYTHONPATH.

All of their state is in $SCRATCH:

    calls    a line of JSON for each start: the arguments, the folder and the environment
    events   "+" when one starts and "-" when it exits
    faults   lines of "FAULT TEXT": a stand-in whose command has that text shows that fault
"""
import atexit
import json
import os
import sys
import zlib

SCRATCH = os.environ["SCRATCH"]


def append(name, line):
    with open(os.path.join(SCRATCH, name), "a") as file:
        file.write(line + "\n")


def start(detail=""):
    """Notes this call, and gives the faults that it is to show."""
    # After a #! line, the first word is the file that was found and no longer the word that was given.
    words = sys.orig_argv if sys.argv[0].endswith(".py") else [os.path.relpath(sys.argv[0]), *sys.argv[1:]]
    append("calls", json.dumps({"argv": words, "cwd": os.getcwd(), "env": dict(os.environ)}))
    append("events", "+")
    atexit.register(append, "events", "-")
    with open(os.path.join(SCRATCH, "faults")) as file:
        rules = [line.rstrip("\n").partition(" ") for line in file]
    return {fault for fault, _, text in rules if text in " ".join([*words, detail, ""])}


def options(words, valued=(), flags=()):
    """Gives the options by name, where the last of a name wins, and the other words. An unknown option is fatal."""
    found, rest, words = {}, [], iter(words)
    for word in words:
        if word[2:] in valued:
            found[word[2:]] = next(words)
        elif word[2:] in flags:
            found[word[2:]] = True
        elif word.startswith("--"):
            die(f"error: unexpected argument '{word}'", 2)
        else:
            rest.append(word)
    return found, rest


def die(message, status=1):
    sys.stdout.flush()
    print(message, file=sys.stderr)
    sys.exit(status)


def noise(*things):
    """A number that depends on these alone. The second pass hides the first one's linearity."""
    return zlib.crc32(str(zlib.crc32(repr(things).encode())).encode())


def read(path):
    with open(path) as file:
        return file.read()


def read_folder(folder):
    return [read(os.path.join(folder, name)) for name in sorted(os.listdir(folder))]


def write(path, text):
    with open(path, "w") as file:
        file.write(text)


def take_device(path):
    """Waits for the lock, and leaves its pid there. As in the real programs, the file's folder must exist."""
    import fcntl

    if not os.path.abspath(path).startswith(SCRATCH + "/"):
        # A real device may be in use on this machine, so a test leaves its lock alone.
        path = os.path.join(SCRATCH, os.path.basename(path))
    try:
        lock = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    except OSError as error:
        die(f"Error: {error.strerror} (os error {error.errno})")
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.write(lock, b"%d\n" % os.getpid())


def hang(last_words):
    """For longer than any test waits, but not for ever, in case a failed test leaves it behind."""
    import time

    append("hung", str(os.getpid()))
    print(last_words, flush=True)
    time.sleep(120)
