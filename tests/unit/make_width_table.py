#!/usr/bin/env python3
"""Prints the ranges in src/base/width.c, from the Unicode data of this Python."""
import itertools
import unicodedata


def width(code):
    character = chr(code)
    category = unicodedata.category(character)
    if category in ("Cn", "Cs"):
        return None
    # The vowels and finals of Hangul join the letter before them.
    if category in ("Mn", "Me", "Cf") or 0x1160 <= code <= 0x11FF or 0xD7B0 <= code <= 0xD7FF:
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


assigned = [code for code in range(0x300, 0x110000) if width(code) is not None]
runs = [(columns, list(codes)) for columns, codes in itertools.groupby(assigned, width)]
print(f"/* Unicode {unicodedata.unidata_version} */")
for name, wanted in ("zero_width", 0), ("double_width", 2):
    ranges = ", ".join(f"{{{codes[0]:#x}, {codes[-1]:#x}}}" for columns, codes in runs if columns == wanted)
    print(f"static const struct range {name}[] = {{{ranges}}};\n")
