"""Compares `xbench schema` with the loader, key by key. Usage: schema_test.py XBENCH, in an empty folder."""
import json
import re
import subprocess
import sys
import unittest

import jsonschema

XBENCH = sys.argv.pop(1)
SCHEMA = json.loads(subprocess.check_output([XBENCH, "schema"]))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
DEFINITIONS = {"recipe": SCHEMA, **SCHEMA["definitions"]}
del DEFINITIONS["computed"]


def top(**keys):
    return {"axes": {"n": [1, 2]}, "targets": {"t": {"run": "true"}}, **keys}


def target(**keys):
    return top(targets={"t": {"run": "true", **keys}})


def report(**keys):
    return top(reports={"r": keys})


# For each definition, a recipe that has its further keys in the right place.
PLACES = {
    "recipe": top,
    "parameter": lambda **keys: top(params={"p": keys}),
    "axis": lambda **keys: top(axes={"n": {"values": [1], **keys}}),
    "target": target,
    "serve": lambda **keys: target(run="nc -l $port", serve=keys),
    "ready": lambda **keys: target(serve={"ready": keys if "run" in keys else {"match": "x", **keys}}),
    "checkout": lambda **keys: top(targets={"t": {"checkout": {"rev": "HEAD", **keys}}}),
    "search": lambda **keys: top(search={"budget": 2, **keys}),
    "winners": lambda **keys: top(targets={"t": {"run": "true"},
                                           "u": {"run": "true", "needs": "t", "best": {"min": "t.seconds", **keys}}}),
    "repeat": lambda **keys: target(repeat={"within": "1%", "max": 10, **keys}),
    "publish": lambda **keys: target(publish=[{"file": "a", "as": "a$n", **keys}]),
    "failure": lambda **keys: top(failures={"f": {"match": "x", **keys}}),
    "extract": lambda **keys: target(extract={"v": {"match": "x", **keys}}),
    "rows": lambda **keys: target(rows={"file": "a.csv", **keys}),
    "check": lambda **keys: target(check={"that": "true", **keys}),
    "resource": lambda **keys: top(resources={"card": {"count": 1, **keys}}),
    "guard": lambda **keys: top(resources={"card": {"guard": {"run": "true", **keys}}}),
    "report": report,
    "best": lambda **keys: report(best={"min": "seconds", **keys}),
    "pareto": lambda **keys: report(pareto={"min": "seconds", "max": "n", **keys}),
    "pivot": lambda **keys: report(pivot={"rows": "n", "columns": "cell", "value": "seconds", **keys}),
    "compare": lambda **keys: report(compare={"value": "seconds", "across": "n", "baseline": 1, **keys}),
    "plot": lambda **keys: report(plot={"x": "n", "y": "seconds", **keys}),
    "if": lambda **keys: target(publish={"if": True, "then": "a", **keys}),
    "for": lambda **keys: target(publish={"for": {"i": [0]}, "yield": "a$i", **keys}),
}


def refusal(recipe):
    """What `xbench check` says is wrong, or None."""
    with open("r.yaml", "w") as file:
        json.dump(recipe, file, indent=1)
    done = subprocess.run([XBENCH, "check", "r.yaml"], capture_output=True, text=True)
    assert done.returncode in (0, 2), done
    return done.stderr if done.returncode else None


def places_of_keys():
    for name, definition in DEFINITIONS.items():
        for key, shape in definition["properties"].items():
            yield f"{name}.{key}", shape, lambda value, name=name, key=key: PLACES[name](**{key: value})


def choices(shape):
    return next((each["enum"] for each in shape.get("anyOf", []) if "enum" in each), [])


class Schema(unittest.TestCase):
    def test_it_is_a_schema_that_describes_every_key(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        for name, shape, _ in places_of_keys():
            self.assertTrue(shape["description"], name)

    def test_both_take_each_place_and_refuse_an_unknown_key_there(self):
        self.assertEqual(set(PLACES), set(DEFINITIONS))
        for name, place in PLACES.items():
            with self.subTest(name):
                self.assertIsNone(refusal(place()))
                VALIDATOR.validate(place())
                self.assertIn("unknown key 'qqqqqq'", refusal(place(qqqqqq=1)))
                self.assertFalse(VALIDATOR.is_valid(place(qqqqqq=1)))

    def test_the_loader_knows_each_key_and_wants_the_same_type(self):
        for name, _, place in places_of_keys():
            with self.subTest(name):
                recipe = place("qqqqqq")
                said = refusal(recipe) or ""
                self.assertNotIn("unknown key", said)
                if re.search("true or false|must be an integer", said):
                    self.assertFalse(VALIDATOR.is_valid(recipe), said)
                if not VALIDATOR.is_valid(recipe):
                    self.assertTrue(said)

    def test_the_schema_refuses_nothing_that_the_loader_takes(self):
        for name, _, place in places_of_keys():
            for value in None, True, -1, 0, 2, "${1 + 1}", {"if": True, "then": None}:
                if not VALIDATOR.is_valid(place(value)):
                    with self.subTest(name, value=value):
                        self.assertTrue(refusal(place(value)))

    def test_choices_are_the_same(self):
        for name, shape, place in places_of_keys():
            if choices(shape):
                with self.subTest(name):
                    said = refusal(place("qqqqqq"))
                    listed = re.search(r"(?:\w+, )*\w+(?: or |, )\w+", said.split("^")[-1].strip() or said.split("\n")[0])
                    self.assertCountEqual(re.split(", | or ", listed[0]), choices(shape), said)


unittest.main()
