"""Intel's vISA: the processor time of its import, its check, its errata and a porter's table."""

from frame import Bench


def run(bench: Bench) -> None:
    pages = bench.shared / "manuals/visa"
    if not pages.exists():
        print(f"{pages} is absent")
        return
    bench.report("import", bench.qcode("import", pages).cpu_seconds, "s", at_most=0.5)
    bench.report("check", bench.qcode("check", "visa", statuses=(1,)).cpu_seconds, "s", at_most=0.5)
    bench.report("errata", bench.qcode("errata", "visa", statuses=(1,)).cpu_seconds, "s")
    if bench.isa("rdna4"):
        bench.report("diff against rdna4", bench.qcode("diff", "visa", "rdna4", statuses=(1,)).cpu_seconds, "s")
