"""Runs the benchmarks: all of them, or those named.

A benchmark is a module bench/bench_NAME.py with a function run(bench: Bench) -> None. Each C file here is a
program of the CMake target `bench`, linked with qcode's library; those in subfolders are the modules' own.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from frame import HERE, Bench, Choice, measure


def main() -> int:
    names = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description="Measures qcode against baselines in the same run.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="the CMake build folder")
    parser.add_argument("--shared", type=Path, default=HERE.parent.parent / "shared", help="the folder with manuals/")
    parser.add_argument("--release", type=Path, help="the qcode program of release 0.1.0, to compare with")
    parser.add_argument("--write-docs", action="store_true", help="rewrite the figures of docs/performance.md")
    group = parser.add_argument_group("emulator", "Lists have commas between their items.")
    group.add_argument("--rows", default="*", help="names or patterns of rows, such as 'paths,product-*'")
    group.add_argument("--targets", default="gfx1201,gfx950", help="by default, %(default)s")
    group.add_argument("--cpus", default="avx2,avx512", help="by default, those of %(default)s that the host has")
    group.add_argument("--cpu-time", action="store_true", help="use the launching thread's time, on a busy machine")
    group.add_argument("--quick", action="store_true", help="time fewer launches, and a small part of paths.cl")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in names:
            parser.error(f"there is no benchmark '{name}'; the choices are {', '.join(names)}")
    measure(["cmake", "--build", arguments.build, "--target", "qcode", "qcode_shared"])
    sys.path.insert(0, str(arguments.build.resolve() / "python"))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build.resolve(), arguments.shared.resolve(), Path(scratch), arguments.write_docs)
        bench.release = arguments.release.resolve() if arguments.release else None
        bench.choice = Choice(arguments.rows.split(","), arguments.targets.split(","), arguments.cpus.split(","),
                              arguments.cpu_time, arguments.quick)
        for name in arguments.names or names:
            print(f"\n== {name} ==", flush=True)
            importlib.import_module(f"bench_{name}").run(bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
