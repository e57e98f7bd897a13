"""A stand-in for a server: server.py NAME PORT, on loopback. It answers each line with NAME and the content of a file.

Some names change how it starts, and some lines what it does. For port 0 it chooses one itself.
"""
import os
import signal
import socket
import sys
import time

name, port = sys.argv[1], int(sys.argv[2])


def note(what):
    with open(os.environ["TRACE"], "a") as trace:
        print(f"{what}:{name}", file=trace)


def stop(*_):
    note("down")
    os._exit(0)


signal.signal(signal.SIGTERM, stop)
note("up")
with open(os.environ["SCRATCH"] + "/servers", "a") as servers:
    print(os.getpid(), file=servers)
if name == "huge" or os.path.exists(os.environ["SCRATCH"] + "/full"):
    sys.exit("out of memory")
if name == "done":
    sys.exit()
while name == "slow" and not os.path.exists(os.environ["SCRATCH"] + "/loaded"):
    time.sleep(0.02)
listener = socket.create_server(("127.0.0.1", port))
print("listening on", listener.getsockname()[1], "with 7 layers", flush=True)
if name == "daemon" and os.fork():
    os._exit(0)
while True:
    connection = listener.accept()[0]
    with connection, connection.makefile("r") as lines:
        line = lines.readline().strip()
        if not line:
            continue
        print("served", line, flush=True)
        if line.startswith(("deadly", "wedge")):
            print("out of memory", flush=True)
            time.sleep(600 if line == "wedge" else 0)
            os._exit(1)
        with open("model.txt") as model:
            connection.sendall((name + model.read()).encode())
