"""python -m benchmarks [NAME ...]"""

import sys
from importlib import import_module

PARTS = [
    "paths",
    "tolerances",
    "folds",
    "nested",
    "subsets",
    "memory",
    "selection",
    "commands",
    "streaming",
]

for name in (sys.argv[1:] or PARTS) if __name__ == "__main__" else []:
    import_module(f"benchmarks.{name}").main()
