"""What `qcode exec` costs around a kernel: a launch against a round trip between two threads, idling, and memory."""

from frame import HERE, Bench


def run(bench: Bench) -> None:
    program = bench.scratch / "launches"
    bench.run(HERE.parent / "scripts/hipcc", "--offload-arch=gfx1201", "-O2", HERE / "exec/launches.hip", "-o", program,
              statuses=(0, 2))
    if not program.exists():
        print("not measured: HIP is not installed")
        return
    figures = bench.qcode("exec", "--isa", "core-rdna4", "--", program).output
    trip, waited, queued, idle, growth = map(float, figures.split())
    bench.report(f"empty launch and wait: {waited:.1f} us against {trip:.1f} us", waited / trip, "x", at_most=50)
    bench.report(f"empty launch among many: {queued:.1f} us", queued / trip, "x")
    bench.report("processor time in an idle second", idle / 1000, "ms", at_most=1)
    bench.report("memory added by 100,000 launches", growth, "KiB", at_most=256)
