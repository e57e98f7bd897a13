#!/usr/bin/env python3
"""Writes python_expressions.tsv and python_floats.tsv beside itself: what Python gives, for the unit tests to match.

The committed tables are from Python 3.11. From 3.12 on, sum() of floats rounds differently.
"""

import ast
import math
import os.path
import random
import statistics
import struct
import warnings
from itertools import product
from pathlib import Path

warnings.simplefilter("ignore")
chance = random.Random(1)
NAMES = {name: getattr(math, name) for name in ["floor", "ceil", "sqrt", "log2"]} | {
    "mean": statistics.mean,
    "median": statistics.median,
    "range": lambda *bounds: list(range(*bounds)),
    "zip": lambda *lists: list(zip(*lists)),
    "split": str.split,
    "replace": str.replace,
    "basename": os.path.basename,
    "dirname": os.path.dirname,
    "stem": lambda path: os.path.splitext(os.path.basename(path))[0],
}

INTEGERS = "0 1 -1 2 -3 7 -7 63 9007199254740993 9223372036854775807 (-9223372036854775807-1)".split()
FLOATS = "0.0 -0.0 0.1 0.5 -2.5 7.0 1e308 5e-324 9007199254740992.0 9223372036854775808.0".split()
NUMBERS = INTEGERS + FLOATS + ["True", "float('inf')", "float('nan')"]
OTHERS = ["None", "''", "'ab'", "'é€'", "[]", "[1, 'a']", "[1, 2]", "2", "-1", "2.0", "False"]
SINGLES = r"""
1 + 2 * 3 - 4 ; -2 ** 2 ; -2.0 ** 2 ; 2 ** -1 ; 2 ** 3 ** 2 ; 2 ** 62 ; 2 ** 63 ; (-2) ** 63 ; --1 ; --1.5 ; -+-1 ; 7 - 2 - 1
100 // 7 % 4 * 3 ; 1 < 2 < 3 ; 1 < 3 < 2 ; 1 == 1.0 == True ; 3 > 2 != 2 ; 2 < 1 < 1 / 0 ; 1 in [1] in [[1]] ; not 1 == 2
not not [] ; 0 or '' or 3 ; 1 and 0 and 1 / 0 ; None or 'x' ; 1 or 1 / 0 ; not 1 or 1 and 0 ; 1 if 0 else 2 if 0 else 3
None is None ; 1 is not None ; 1_000 ; 0x1F ; 0o17 ; 0b101 ; 1. ; .5 ; 1E3 ; 1e-3 ; 1_0.0_1 ; 0xe+1 ; 010 ; 1__0 ; 1_ ; 0x ; 1e
'a\tb\n' ; "it's" ; '\'' ; '\x41\u20ac\101' ; '\d' ; r'\d\'' ; '\xz' ; 'a ; [1, 2,] ; [,] ; (1, 2) ; (1,) ; () ; 1 + ; 1 2 ; (1
[x * x for x in range(5) if x % 2] ; [[x, y] for x in range(3) for y in range(x)] ; [x for x in 'aé'] ; [x for x in 3]
[a + b for a, b in zip([1, 2], [3, 4, 5])] ; [a for a, b in [[1]]] ; [[x for x in range(x)] for x in range(3)]
[x for x in range(6) if x > 1 if x < 4] ; sum(x for x in range(4)) ; [1 / x for x in []] ; [y for x in [] for y in 1 / 0]
[x for x in [[1, 2], [3]] for x in x] ; [k for k in dict([['b', 1], ['a', 2]])] ; dict([['a', 1], ['b', 2], ['a', 3]])
dict([['a', 1]])['a'] ; dict([['a', 1]])['b'] ; 'a' in dict([['a', 1]]) ; dict(zip('ab', [1, 2])) == dict(zip('ba', [2, 1]))
dict([1]) ; dict([['a']]) ; min(3, 1.0, 1) ; max(1, 1.0) ; min(1) ; min() ; sum([[1], [2]], []) ; sum([1], 0.5) ; zip('ab', [1])
range(0) ; range(-2) ; range(2, 11, 3) ; range(5, 0, -2) ; range(1, 2, 0) ; range(2.0) ; range(2 ** 62, -2 ** 62, -2 ** 62)
split(' a  b\tc ') ; split('') ; split('', ',') ; split('a,,b,', ',') ; split('a--b', '--') ; split('a', '') ; split('a b', None)
replace('aaa', 'aa', 'b') ; replace('aé', '', '-') ; replace('', '', 'x') ; replace('abc', 'b', '') ; replace(1, 'a', 'b')
str(12) ; str(0.1 + 0.2) ; str(2.0 ** 70) ; str('a') ; str(1 / 3) ; len('é€') ; len(3) ; [1, 2] < [1, 3] ; [[1], 2] <= [[1]]
[1, 2][2] ; [1, 2][-2] ; [1, 2][-3] ; [1, 2][True] ; [1][0.0] ; 'aé€'[1] ; 'aé€'[-1] ; ''[0] ; [1][] ; [1][::0] ; [1][:1.0] ; 3[0]
"""
LISTS = ["[]", "[3]", "[3, 1, 2]", "[4, 1, 2, 3]", "[1, 2.5]", "[0.1, 0.2, 0.3]", "[1e16, 1.0, -1e16]", "[2, 2.0, 1, 1.0]",
         "[9223372036854775807, 9223372036854775805]", "['b', 'B', 'é']", "[1, 'a']", "[1, None]", "[[2], [1, 5], []]", "[0, 0]"]
SPECS = """d 5d <5d ^6 +d 05d ,d _d 08,d 09,d x #x #X #010_x b #o c n e .0e .2E f .0f #.0f .2f 10.3f =+10.1f ,.2f 012,.1f z.1f g .3g #.3g
G % .1% .0 .1 .3 #.3 .17 10 *^9 €>7 0<6 s >5s .2s 06 , .f q 5.5.5 ,x""".split()


def expressions():
    yield from (text.strip() for line in SINGLES.strip().splitlines() for text in line.split(" ; "))
    for op in "+ - * / // % ** < == >=".split():
        pairs = list(product(NUMBERS, NUMBERS))
        for a, b in chance.sample(pairs, 220 if op in ["/", "//", "%", "**"] else 70):
            if op != "**" or b not in INTEGERS[8:10] or a in FLOATS + INTEGERS[:3]:
                yield f"({a}) {op} {b}"
    for op in ["+", "*", "<", "!=", "in", "not in", "or"]:
        yield from (f"{a} {op} {b}" for a, b in chance.sample(list(product(OTHERS, OTHERS)), 45))
    halves = "0.5 1.5 2.5 -0.5 -1.5 2.675 0.125 1e22 25 35 -25 25.0 50.0 50.5 150.0 951.0 9223372036854775807".split()
    yield from (f"round({x}{digits})" for x in halves for digits in ["", ", 0", ", 2", ", -1", ", -2", ", -3", ", 500"])
    yield from (f"{name}({x})" for name in "abs floor ceil sqrt log2 int float round".split() for x in NUMBERS + ["None"])
    texts = ["' 12 '", "'-007'", "'1_0'", "'1.5'", "'1e3'", "''", "'x'", "'-inf'", "'99999999999999999999'", "'_1'"]
    yield from (f"{name}({x})" for name in ["int", "float"] for x in texts)
    yield from (f"{name}({x})" for name in "len min max sum sorted any all mean".split() for x in LISTS)
    yield from (f"median({x})" for x in LISTS[:9])
    yield from (f"{name}('{x}')" for name in ["basename", "dirname", "stem"] for x in "a/b.tar.gz /a / a//b/ .rc a.".split())
    bounds = ["", "0", "2", "-2", "9", "-9"]
    for start, stop, step in product(bounds, bounds, ["", ":2", ":-1", ":-3"]):
        yield chance.choice(["[0, 1, 2, 3, 4]", "'aé€bc'"]) + f"[{start}:{stop}{step}]"
    values = ["0", "-42", "1234567", "0.0 * -1", "2.5 * 1", "-0.04 * 1", "1234.5678 * 1", "1e16 * 1", "1e-5 * 1", "100.0 * 1",
              "float('-inf')", "'héllo'"]
    yield from (f"format({x}, '{spec}')" for x in values for spec in SPECS + [" d", " .1f"])


def fits(result, *operands):
    """Where Python gives a long integer, a complex number or a new infinity, xbench gives an error."""
    finite = operands and all(isinstance(x, (int, float)) and math.isfinite(x) for x in operands)
    if isinstance(result, complex) or (isinstance(result, int) and not -(2**63) <= result < 2**63):
        raise OverflowError
    if finite and isinstance(result, float) and not math.isfinite(result):
        raise OverflowError
    return result


def evaluate(text):
    tree = ast.parse(text, mode="eval").body
    operands = [tree.left, tree.right] if isinstance(tree, ast.BinOp) else []
    return fits(*(eval(ast.unparse(part), dict(NAMES)) for part in [tree] + operands))


def show(value):
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace("'", "\\'").replace("\0", "\\0")
        return "'" + escaped.replace("\t", " ").replace("\n", " ") + "'"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(show, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(name)}: {show(item)}" for name, item in value.items()) + "}"
    return "null" if value is None else repr(value).lower()


def result(text):
    try:
        return show(evaluate(text))
    except (ArithmeticError, LookupError, SyntaxError, TypeError, ValueError):
        return "error"


def floats():
    yield from (0.0, -0.0, 0.1, 1e15, 1e16, 1e-4, 1e-5, 1e22, 1e23, 5e-324, 1.7976931348623157e308, 999999999.999999)
    yield from (2.0**exponent for exponent in [*range(-80, 100), *range(-1074, 1024, 13)])
    for _ in range(100):
        yield struct.unpack("d", chance.randbytes(8))[0]
        yield round(chance.uniform(-1, 10) * 10 ** chance.randrange(-4, 12), chance.randrange(9))


here = Path(__file__).parent
(here / "python_expressions.tsv").write_text("".join(f"{text}\t{result(text)}\n" for text in expressions()), "utf-8")
(here / "python_floats.tsv").write_text("".join(f"{number.hex()}\t{number!r}\n" for number in floats()))
