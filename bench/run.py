"""Runs the benchmarks: all of them, or those named.

A benchmark is a module bench/bench_NAME.py with a function run(bench: Bench) -> None. Each C file here is a
program of the CMake target `bench`, linked with qcode's library; those in subfolders are the modules' own.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from frame import HERE, Bench, measure


def main() -> int:
    names = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description="Measures qcode against baselines in the same run.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="the CMake build folder")
    parser.add_argument("--shared", type=Path, default=HERE.parent.parent / "shared", help="the folder with manuals/")
    parser.add_argument("--release", type=Path, help="the qcode program of release 0.1.0, for start and reference")
    parser.add_argument("--write-docs", action="store_true", help="rewrite the figures of docs/performance.md")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in names:
            parser.error(f"there is no benchmark '{name}'; the choices are {', '.join(names)}")
    measure(["cmake", "--build", arguments.build, "--target", "qcode", "qcode_shared", "bench"])
    sys.path.insert(0, str(arguments.build.resolve() / "python"))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build.resolve(), arguments.shared.resolve(), Path(scratch), arguments.write_docs)
        bench.release = arguments.release.resolve() if arguments.release else None
        for name in arguments.names or names:
            print(f"\n== {name} ==", flush=True)
            importlib.import_module(f"bench_{name}").run(bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
