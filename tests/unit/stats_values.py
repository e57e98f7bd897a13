"""Prints stats_values.h, the answers of NumPy and SciPy for stats_test.c.

Usage: python3 tests/unit/stats_values.py | clang-format --assume-filename=x.h >tests/unit/stats_values.h
"""
import numpy
import scipy
from scipy import stats

SAMPLES = [
    [3, 1],
    [2, 2, 2, 9, 2],
    [5, 1, 4, 4, 4, 30],
    [0.31, 0.29, 0.3, 0.3, 0.52, 0.28, 0.33],
    [1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16],
    [1e-7, 1e5, 3, 3, 12.5, 0.02, 7, 7, 7, 41, 900, 0.5],
]
PERCENTS = [0, 10, 25, 99.9, 100]
COUNTS = [*range(6, 41), 100, 101, 1000, 1075, 20001]


def braces(items):
    return "{" + ", ".join(str(item) for item in items) + "}"


def dropped(count):
    """The most samples that can be dropped from each end with 95% coverage left."""
    return int(numpy.count_nonzero(stats.binom.cdf(numpy.arange(count), count, 0.5) <= 0.025)) - 1


print(f"/* Made by stats_values.py with SciPy {scipy.__version__} and NumPy {numpy.__version__}. */")
print("#pragma once\n\n#include <stddef.h>\n")
print(f"static const double percents[] = {braces(PERCENTS)};\n")
print("static const struct reference { size_t count; double samples[12];")
print(f"double mean, median, stddev, mad, geomean, percentiles[{len(PERCENTS)}]; }} references[] = {{")
for x in SAMPLES:
    answers = [numpy.mean(x), numpy.median(x), numpy.std(x, ddof=1), stats.median_abs_deviation(x), stats.gmean(x)]
    print(braces([len(x), braces(x), *map(float, answers), braces(map(float, numpy.percentile(x, PERCENTS)))]) + ",")
print("};\n\n/* A count of samples, and how many lie below the interval for their median. */")
print(f"static const size_t intervals[][2] = {braces(braces([n, dropped(n)]) for n in COUNTS)};")
