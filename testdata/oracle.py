"""The nine core commands, on CPython's own ints, floats and lists.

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
