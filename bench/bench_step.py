"""A built library's `step`, in examples/emulator.c, against `qcode run` with the same function for each opcode."""

from frame import HERE, Bench

ROUNDS = 5_000_000
EXAMPLE = HERE.parent / "examples" / "emulator.c"
# A round of six instructions, and its words for gfx1201.
LOOP = [
    0xD6130007, 0x042E1507,  # v_fma_f32 v7, v7, v10, v11
    0x4A100108,  # v_add_nc_u32 v8, v8, v0
    0x3A121109,  # v_xor_b32 v9, v9, v8
    0x80088108,  # s_add_co_u32 s8, s8, 1
    0xBF0AFF08, ROUNDS,  # s_cmp_lt_u32 s8, ROUNDS
    0xBFA2FFF8,  # s_cbranch_scc1 to the start
    0xBFB00000,  # s_endpgm
]
OPCODES = "v_fma_f32,v_add_nc_u32,v_xor_b32,s_add_co_u32,s_cmp_lt_u32,s_cbranch_scc1,s_endpgm"


def run(bench: Bench) -> None:
    if not bench.isa("rdna4"):
        return
    folder = bench.scratch / "step"
    bench.qcode("build", "rdna4", "--name", "rdna4", "--cpu", "native", "--op", OPCODES, "-o", folder)
    code, text = folder / "loop.bin", folder / "loop.s"
    code.write_bytes(b"".join(word.to_bytes(4, "little") for word in LOOP))
    text.write_text("".join(f".long {word}\n" for word in LOOP))
    launch = ["run", str(text), "--isa", "rdna4", "--groups", "1", "--threads", "32", "--engine", "opcodes"]
    baseline = min(bench.qcode(*launch).cpu_seconds for _ in range(2))
    for what, cache in (("with a cache", "&cache"), ("without one", "NULL")):
        source, program = folder / "emulator.c", folder / "emulator"
        source.write_text(EXAMPLE.read_text().replace("&cache", cache))
        bench.run("cc", "-O2", f"-I{folder}", f"-I{EXAMPLE.parent}", source, folder / "librdna4.a", "-o", program)
        seconds = min(bench.run(program, code).cpu_seconds for _ in range(2))
        bench.report(f"step {what}: {seconds / ROUNDS / 6 * 1e9:.1f} ns an instruction", seconds / baseline, "x")
