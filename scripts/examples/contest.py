#!/usr/bin/env python3
"""A recommender contest: a contestant's hooks keep their state in one JSON file.

Usage: contest.py [STATE [EVENTS]]

Each hook gets an event and the state, and returns an update or None. Hooks run
on several threads and share one `stateup apply --reply`, so updates that are sent
together share a commit. Prints each event's id once its update is on disk.
"""

import collections
import concurrent.futures
import json
import os
import subprocess
import sys
import tempfile
import threading


class Stateup:
    """Sends updates to one state. Any number of threads may share it."""

    def __init__(self, state, *flags):
        self._process = subprocess.Popen(
            ["stateup", "apply", state, "--reply", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._sending = threading.Lock()
        self._waiting = collections.deque()  # answers come in the order of the updates
        self._ended = False
        threading.Thread(target=self._read_answers, daemon=True).start()

    def apply(self, update):
        """Returns the answer once the update is on disk. After an OSError, it may or may not be."""
        line = json.dumps(update).encode() + b"\n"
        answer = concurrent.futures.Future()
        with self._sending:
            if self._ended:
                raise OSError("stateup has ended")
            self._waiting.append(answer)
            self._process.stdin.write(line)
            self._process.stdin.flush()
        return answer.result()

    def close(self):
        self._process.stdin.close()
        return self._process.wait()

    def _read_answers(self):
        for line in self._process.stdout:
            if line.endswith(b"\n"):
                self._waiting.popleft().set_result(json.loads(line))
        with self._sending:
            self._ended = True
        for answer in self._waiting:
            answer.set_exception(OSError("stateup ended without an answer"))


def key(text):
    """Makes outside text a plain key: in an update, one $ starts a command."""
    return "$" + text if text.startswith("$") else text


# The contestant's hooks.


def on_click(event, state):
    return {
        "clicks": {key(event["item"]): {"$int.add": 1}},
        "history": {key(event["user"]): {"$list.append": event["id"]}},
    }


def on_rating(event, state):
    return {
        "stars": {key(event["item"]): {"$int.add": event["stars"]}},
        "history": {key(event["user"]): {"$list.append": event["id"]}},
    }


def on_visit(event, state):
    # What a hook reads may be stale by the time it commits, so counts use commands.
    clicks = state.get("clicks")
    if not clicks:
        return None
    return {"recommended": {key(event["user"]): max(clicks, key=clicks.get)}}


HOOKS = {"click": on_click, "rating": on_rating, "visit": on_visit}

SAMPLE = [
    {"id": 1, "type": "click", "user": "u1", "item": "node.js"},
    {"id": 2, "type": "click", "user": "u2", "item": "$AAPL"},
    {"id": 3, "type": "rating", "user": "u2", "item": "$AAPL", "stars": 4},
    {"id": 4, "type": "click", "user": "u1", "item": "$AAPL"},
    {"id": 5, "type": "visit", "user": "u3"},
]


# The harness.


def read_state(path):
    """Needs no lock, for stateup only ever replaces the whole file."""
    try:
        with open(path, encoding="utf-8") as file:
            return json.load(file)
    except FileNotFoundError:
        return {}


def run_contest(path, events):
    stateup = Stateup(path, "--strict")

    def handle(event):
        hook = HOOKS[event["type"]]
        update = hook(event, read_state(path))
        if update is not None:
            update["$log.label"] = hook.__name__
        answer = stateup.apply(update)
        if answer["status"] == "refused":
            sys.stderr.write(f"{hook.__name__}: {answer['error']}\n")
        else:
            sys.stdout.write(f"{event['id']}\n")
            sys.stdout.flush()

    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        for _ in threads.map(handle, events):
            pass  # a failure is raised here
    return stateup.close()


def main():
    events = SAMPLE
    if len(sys.argv) > 2:
        with open(sys.argv[2], encoding="utf-8") as file:
            events = [json.loads(line) for line in file]
    if len(sys.argv) > 1:
        return run_contest(sys.argv[1], events)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "state.json")
        status = run_contest(path, events)
        print(json.dumps(read_state(path)))
        return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"contest: {error}")
