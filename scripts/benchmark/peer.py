"""The Python peers: for each job, the plain script that a user would write.

Usage: peer.py JOB STATE UPDATES. Every job reads the same updates as stateup,
and runs under the same lock and syncs. All but merge know the shape of their
updates, and take the values straight out of them.
"""
import fcntl
import json
import os
import sys

# The clock that the benchmark gives stateup, and half an hour later.
NOW = "2027-01-02T12:00:00.000Z"
SESSION_END = "2027-01-02T12:30:00.000Z"


def merge_one(target, update):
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
            merge_one(target.setdefault(key, {}), value)


def merge(state, updates):
    for update in updates:
        merge_one(state, update)


def expire(state):
    expires = state["$stateup"]["expires"]
    for pointer in [pointer for pointer, end in expires.items() if end <= NOW]:
        _, parent, key = pointer.split("/")
        del state[parent][key]
        del expires[pointer]


def merge_after_expiry(state, updates):
    expire(state)
    merge(state, updates)


# What a recommender sends.


def histories(state, updates):
    views = state["views"]
    for update in updates:
        for user, commands in update["history"].items():
            history = state["history"].setdefault(user, [])
            history.append(commands["$list.append"])
            del history[:-50]
        for item in update["views"]:
            views[item] = views.get(item, 0) + 1


def count_once(state, updates):
    seen = {user: set(events) for user, events in state["seen"].items()}
    clicks = state["clicks"]
    for update in updates:
        for user, commands in update["seen"].items():
            event = commands["$set.add"]
            if event in seen[user]:
                continue
            seen[user].add(event)
            state["seen"][user].append(event)
            for item in update["clicks"]:
                clicks[item] = clicks.get(item, 0) + 1


def decay(state, updates):
    interest = state["interest"]
    for update in updates:
        for user, commands in update["interest"].items():
            topics = interest[user]
            if "$dict.each" in commands:
                faded = [(topic, weight * 0.9) for topic, weight in topics.items()]
                faded.sort(key=lambda pair: (-pair[1], pair[0]))
                interest[user] = dict(faded[:30])
                continue
            for topic, command in commands.items():
                topics[topic] = topics.get(topic, 0.0) + command["$float.add"]


def sessions(state, updates):
    expire(state)
    expires = state["$stateup"]["expires"]
    for update in updates:
        for name, hit in update["sessions"].items():
            session = state["sessions"].setdefault(name, {})
            session["page"] = hit["page"]
            session["hits"] = session.get("hits", 0) + 1
            expires["/sessions/" + name] = SESSION_END


def leaderboards(state, updates):
    for update in updates:
        for game, commands in update["boards"].items():
            board = state["boards"][game]
            board.append(commands["$list.append"])
            board.sort(key=lambda record: record["score"], reverse=True)
            del board[100:]


def profiles(state, updates):
    for update in updates:
        for name, visit in update["users"].items():
            user = state["users"].setdefault(name, visit["$value.default"])
            user["visits"] = user.get("visits", 0) + 1
            tag = visit["tags"]["$set.add"]
            if tag not in user["tags"]:
                user["tags"].append(tag)
            user["last"] = visit["last"]


# One update to a long list of records.


def add_to_all(state, updates):
    for update in updates:
        amount = update["l"]["$list.each"]["n"]["$int.add"]
        for record in state["l"]:
            record["n"] += amount


def add_to_one(state, updates):
    for update in updates:
        wanted = update["l"]["$list.each"]["id"]["$if.eq"]
        for record in state["l"]:
            if record["id"] == wanted:
                record["n"] += 1


def set_add(state, updates):
    for update in updates:
        record = update["l"]["$set.add"]
        if record not in state["l"]:
            state["l"].append(record)


def set_union(state, updates):
    for update in updates:
        absent = {record["id"]: record for record in update["l"]["$set.union"]}
        for record in state["l"]:
            if absent.get(record["id"]) == record:
                del absent[record["id"]]
        state["l"].extend(absent.values())


# Many updates to one list or string.


def add_if_absent(state, updates):
    taken = {field: {record[field] for record in state["l"]} for field in ("id", "name")}
    for update in updates:
        commands = update["l"]
        [(field, condition)] = commands["$if.none"].items()
        if condition["$if.eq"] in taken[field]:
            continue
        record = commands.get("$set.add") or commands["$list.append"]
        state["l"].append(record)
        for field, value in record.items():
            taken[field].add(value)


def add_by_id(state, updates):
    by_id = {record["id"]: record for record in state["l"]}
    for update in updates:
        by_id[update["l"]["$list.each"]["id"]["$if.eq"]]["n"] += 1


def append_inside_then_add(state, updates):
    records = state["l"]
    for update in updates:
        records[0]["seen"].append(update["l"]["0"]["seen"]["$list.append"])
        if update["l"]["$set.add"] not in records:
            records.append(update["l"]["$set.add"])


def append_text(state, updates):
    text = state.pop("s")
    for update in updates:
        if text >= update["s"]["$if.ge"]:
            text += update["s"]["$str.append"]
    state["s"] = text


def main(job, path, updates):
    with open(path + ".lock", "a") as lock, open(updates) as lines:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with open(path) as file:
            state = json.load(file)
        globals()[job](state, map(json.loads, lines))
        with open(path + ".tmp", "w") as file:
            file.write(json.dumps(state, separators=(",", ":")))
            file.flush()
            os.fsync(file.fileno())
        os.replace(path + ".tmp", path)
        os.fsync(os.open(".", os.O_RDONLY))


main(*sys.argv[1:])
