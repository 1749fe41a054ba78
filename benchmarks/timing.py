"""Timing and tables, shared by the benchmarks."""

import statistics
import time


def interleaved(functions, repeats=5):
    """The median seconds of each function. They take turns, so that drift hits all alike."""
    seconds = [[] for _ in functions]
    for _ in range(repeats):
        for function, times in zip(functions, seconds, strict=True):
            start = time.perf_counter()
            function()
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds]


def print_table(header, rows):
    """As Markdown, each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
