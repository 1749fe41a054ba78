"""python -m benchmarks [NAME ...]"""

import sys
from importlib import import_module

for name in sys.argv[1:] or ["paths", "selection", "commands"]:
    import_module(f"benchmarks.{name}").main()
