"""The Python peer: load, merge and dump, under the same lock and syncs.

Usage: peer.py STATE UPDATES. It knows the commands that the benchmark uses.
"""
import fcntl
import json
import os
import sys


def merge(target, update):
    for key, value in update.items():
        if type(value) is not dict:
            target[key] = value
        elif "$int.add" in value:
            target[key] = target.get(key, 0) + value["$int.add"]
        elif "$float.add" in value:
            target[key] = target.get(key, 0.0) + value["$float.add"]
        elif "$list.append" in value:
            target.setdefault(key, []).append(value["$list.append"])
        else:
            merge(target.setdefault(key, {}), value)


def main(path, updates):
    with open(path + ".lock", "a") as lock, open(updates) as lines:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with open(path) as file:
            state = json.load(file)
        for line in lines:
            merge(state, json.loads(line))
        with open(path + ".tmp", "w") as file:
            file.write(json.dumps(state, separators=(",", ":")))
            file.flush()
            os.fsync(file.fileno())
        os.replace(path + ".tmp", path)
        os.fsync(os.open(".", os.O_RDONLY))


main(*sys.argv[1:])
