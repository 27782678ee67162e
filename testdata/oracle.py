"""The core commands, on CPython's own ints, floats, lists and dicts.

Prints seeded cases as lines of: state TAB updates TAB result TAB warnings.
"""
import json
import math
import random
import struct

draw = random.Random(1)


def same(a, b):
    if isinstance(a, bool) or isinstance(b, bool):
        return a is b
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    return a == b or (a != a and b != b)


def number():
    return draw.choice([
        draw.randint(-3, 3),
        float(draw.randint(-3, 3)),
        draw.choice([1, -1]) * 2 ** draw.choice([53, 62, 63, 64, 1023, 1024]) + draw.randint(-1, 1),
        float(2 ** draw.choice([53, 63, 64])),
        draw.random() * 10 ** draw.randint(-8, 20),
        struct.unpack("d", draw.randbytes(8))[0],
        draw.choice([math.nan, math.inf, -0.0, 10 ** 4300 - 1]),
    ])


def value(depth=2):
    kind = draw.randrange(8 if depth else 5)
    if kind < 4:
        return number()
    if kind == 4:
        return draw.choice([None, True, False, "", "1", "\u00e9", "\ud800"])
    if kind == 5:
        return {key: value(depth - 1) for key in draw.sample("ab", draw.randint(0, 2))}
    return [value(depth - 1) for _ in range(draw.randrange(5))]


def need(thing, *types):
    if type(thing) not in types:
        raise TypeError


def run(state, command, argument):
    family, verb = command[1:].split(".")
    if family in ("int", "float"):
        old = state.get("v", 0)
        need(old, int, float)
        need(argument, int, *[float] * (family == "float"))
        if family == "float":
            old = float(old)
        new = old + argument if verb == "add" else old - argument
        if abs(new) >= 10 ** 4300 or new != new:
            raise OverflowError
        return new
    items = state.get("v", []) if verb in ("add", "append") else state["v"]
    need(items, list)
    equal = [i for i, item in enumerate(items) if same(item, argument)]
    if verb == "append" or verb == "add":
        return items if verb == "add" and equal else items + [argument]
    if verb == "pop":
        need(argument, int, type(None))
        items.pop(-1 if argument is None else argument)
        return items
    gone = equal[:1] if family == "list" else equal
    if not gone:
        raise ValueError
    return [item for i, item in enumerate(items) if i not in gone]


for _ in range(3000):
    commands, state = draw.choice([
        (["$int.add", "$int.sub", "$float.add", "$float.sub"], {"v": number()}),
        (["$list.append", "$list.remove", "$list.pop", "$set.add", "$set.remove"], {"v": [value() for _ in range(6)]}),
    ])
    pool = [value() for _ in range(3)] + (state["v"] if type(state["v"]) is list else [number()])
    state = {"z": 0, **draw.choice([state] * 6 + [{}, {"v": value()}])}
    before, updates, warnings = json.dumps(state), "", 0
    for _ in range(draw.randint(1, 8)):
        command, argument = draw.choice(commands), draw.choice(pool + [None, draw.randint(-3, 3)])
        updates += json.dumps({"v": {command: argument}})
        try:
            state["v"] = run(state, command, argument)
        except (TypeError, ValueError, LookupError, OverflowError):
            warnings += 1
    print(before, updates, json.dumps(state), warnings, sep="\t")


# Long batches on large containers, where blocks, indexes and folding come into play.


def record():
    return {"id": draw.choice([int, float])(draw.randrange(900)), "tag": draw.choice("ab\u00e9"), "n": draw.randrange(50)}


def batch_step(state):
    """Changes state, and returns the update that does the same."""
    records, numbers, scores = state["records"], state["numbers"], state["scores"]
    new, n, key = record(), draw.randrange(3000), "k%d" % draw.randrange(900)
    kind = draw.choice(state["kinds"])
    if kind == 0:
        new = dict(reversed(draw.choice([new, *records[:9]]).items()))
        update = json.dumps({"records": {"$set.add": new}})
        records.extend([] if new in records else [new])
        return update
    if kind == 1:
        field = draw.choice(["id", "n"])
        if all(old[field] != new[field] for old in records):
            records.append(new)
        return json.dumps({"records": {"$if.none": {field: {"$if.eq": new[field]}}, "$list.append": new}})
    if kind == 2:
        for old in records:
            old["n"] += old["tag"] == new["tag"] and old["id"] == new["id"]
        return json.dumps({"records": {"$list.each": {"tag": {"$if.eq": new["tag"]}, "id": {"$if.eq": new["id"]}, "n": {"$int.add": 1}}}})
    if kind == 3:
        found = [old for old in records if old["id"] == new["id"]]
        found[0].update(new) if found else records.append(new)
        return json.dumps({"records": {"$list.upsert": {"by": "id", "records": [new]}}})
    if kind == 4:
        records.append(new)
        records.sort(key=lambda old: old["n"], reverse=True)
        del records[800:]
        return json.dumps({"records": {"$list.append": new, "$list.sort": {"by": "n", "reverse": True}, "$list.trim": 800}})
    if kind == 5:
        numbers.extend([n, n + 0.5])
        del numbers[:-1500]
        return json.dumps({"numbers": {"$list.extend": [n, n + 0.5], "$list.trim": -1500}})
    if kind == 6:
        numbers[:] = [old for old in numbers if old != n]
        numbers.extend([] if n + 1 in numbers else [n + 1])
        return json.dumps({"numbers": {"$set.discard": n, "$set.union": [n + 1]}})
    if kind == 7:
        scores[key] = scores.get(key, 0) + n
        for loser, _ in sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))[500:]:
            del scores[loser]
        return json.dumps({"scores": {key: {"$int.add": n}, "$dict.top": 500}})
    if kind == 8:
        state["scores"] = {name: score * 0.99 for name, score in scores.items() if score != n}
        return json.dumps({"scores": {"$dict.each": {"$if.eq": n, "$value.delete": True}}}) + \
            json.dumps({"scores": {"$dict.each": {"$float.mul": 0.99}}})
    if state["text"] >= key:
        state["text"] += new["tag"]
    return json.dumps({"text": {"$if.ge": key, "$str.append": new["tag"]}})


for _ in range(30):
    state = {
        "kinds": draw.sample(range(10), 3), "text": "k5",
        "records": [record() for _ in range(700)],
        "numbers": [draw.choice([int, int, float])(draw.randrange(3000)) for _ in range(1400)],
        "scores": {"k%d" % i: draw.randrange(3000) for i in range(600)},
    }
    before = json.dumps(state)
    updates = "".join(batch_step(state) for _ in range(draw.choice([3, 600])))
    print(before, updates, json.dumps(state), 0, sep="\t")
