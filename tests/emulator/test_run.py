"""qcode run as a user meets it: files, arguments, the first state of a wave, traces, and every kind of fault."""

import json
import random
import struct
import subprocess
import sys
import unittest

from harness import LLVM_BIN, SHARED, SOURCE, Case, needs_manuals
from kernel_suite import LIBRARY, TARGETS, build_for_gpu, preloading

ONE_WAVE = ("--groups", "1", "--threads", "32")
ENGINES = ("native", "interp", "opcodes", "regions")

SAXPY = """
__kernel void saxpy(f32 a, GLOBAL const f32 *x, GLOBAL f32 *y) { y[global_id(0)] += a * x[global_id(0)]; }
"""

ARGUMENTS = """
typedef struct { u32 a, b, c; } triple;
GLOBAL u32 counter = 40;
GLOBAL u32 *GLOBAL pointer_to_counter = &counter;
__kernel void scalars(GLOBAL u64 *out, u8 a, i16 b, i64 c, f64 d, triple e, f32 f) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = BITS(u64, d), out[4] = e.a + e.c, out[5] = BITS(u32, f);
    *pointer_to_counter += 2;
    out[6] = counter;
}
__kernel void locals(GLOBAL u32 *out, __local u32 *first, __local u32 *second) {
    __local u32 fixed[4];
    u32 i = local_id(0);
    fixed[i] = i, first[i] = 10 * i, second[i] = 100 * i;
    barrier();
    out[i] = fixed[3 - i] + first[3 - i] + second[3 - i];
}
"""


def words(path):
    return list(struct.unpack(f"<{path.stat().st_size // 4}I", path.read_bytes()))


def npy(descr, shape, data, fortran=False):
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).ljust(117).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


class RunCase(Case):
    def build(self, text, name="k.hsaco", target=TARGETS[0], *flags):
        return build_for_gpu(self.write("k.cl", text), self.folder / name, *target, "-O2", *flags)

    def changes(self, isa, text, *options, threads=1):
        """Traces bare code, and returns the last value that each register was given."""
        code = self.write("k.s", text + "\ns_endpgm\n")
        records = self.records("run", code, "--isa", isa, "--groups", 1, "--threads", threads, "--trace", *options)
        return {name: int(value, 16) for record in records for name, value in record["changes"].items()}

    def refused(self, message, *arguments):
        self.assertIn(message, self.qcode("run", *arguments, status=2).stderr)


class Files(RunCase):
    def saxpy(self, code, *options):
        self.write("x.bin", struct.pack("<64f", *range(64)))
        y = self.write("y.bin", struct.pack("<64f", *[1] * 64))
        self.qcode("run", code, "--groups", 2, "--threads", 32, "--arg", "f32:2", "--arg", "in:x.bin", "--arg",
                   "inout:y.bin", *options)
        self.assertEqual(y.read_bytes(), struct.pack("<64f", *range(1, 129, 2)))

    @unittest.skipUnless((SHARED / "bench").exists(), f"the loop is not in {SHARED}")
    def test_the_benchmark_loop_gives_its_words(self):
        self.qcode("run", SHARED / "bench/alu_loop.s", "--isa", "gfx1150", *ONE_WAVE, "--arg", "out:o.bin:256")
        wanted = json.loads((SHARED / "bench/alu_loop.want.json").read_text())
        self.assertEqual(words(self.folder / "o.bin"), [int(word, 16) for word in wanted])

    def test_bare_code_starts_at_its_top_or_at_a_label(self):
        text = "s_mov_b32 s8, 1\nlater: s_add_u32 s8, s8, 2"
        for options, total in [((), 3), (("--kernel", "k"), 3), (("--kernel", "later"), 2)]:
            self.assertEqual(self.changes("gfx1100", text, *options)["s8"], total)
        self.refused("the file has later, k", "k.s", *ONE_WAVE, "--isa", "gfx1100", "--kernel", "other")

    def test_assembly_from_the_compiler(self):
        for target in TARGETS:
            with self.subTest(target=target):
                self.saxpy(self.build(SAXPY, "k.s", target, "-S"), "--engine", "interp")

    def test_assembly_as_editors_save_it(self):
        text = self.build(SAXPY, "k.s", TARGETS[0], "-S").read_bytes()
        self.saxpy(self.write("K.S", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")))

    def test_ways_of_building(self):
        for name, target, *flags in [
            ("k.o", ("gfx1102", 32), "-c"), ("k.hsaco", ("gfx12-generic", 64), "-g"),
            ("k.hsaco", ("gfx1100", 32), "-mcode-object-version=4"), ("k.hsaco", ("gfx1200", 32), "-Wl,-s"),
            ("k.s", ("gfx950:xnack-", 64), "-S"), ("k.s", ("gfx1151", 32), "-S", "-mcode-object-version=5", "-g"),
            ("k.hsaco", ("gfx950", 64), "-mllvm", "-amdgpu-kernarg-preload-count=8"),
        ]:
            with self.subTest(target=target, flags=flags):
                self.saxpy(self.build(SAXPY, name, target, *flags), "--kernel", "saxpy", "-j", 2)

    def test_the_isa_comes_from_the_file(self):
        self.refused("the code is for gfx1100 (rdna3), not for rdna4", self.build(SAXPY), *ONE_WAVE, "--isa", "gfx1201")
        self.refused("name its ISA with --isa", self.write("k.s", "s_endpgm"), *ONE_WAVE)
        self.refused("not one that qcode knows", self.build(SAXPY, "k.hsaco", ("gfx1010", 32)), *ONE_WAVE)
        self.refused("no waves of 32", "k.s", *ONE_WAVE, "--isa", "gfx950", "--wave", 32)

    def test_bad_files_are_refused(self):
        self.refused("k.s:2: error: invalid instruction", self.write("k.s", "s_nop 0\nv_what v0\n"), *ONE_WAVE,
                     "--isa", "gfx1100")
        self.refused("'nowhere' is used but not defined", self.write("k.s", ".quad nowhere"), *ONE_WAVE, "--isa",
                     "gfx1100")
        self.refused("holds no code", self.write("k.s", "// nothing"), *ONE_WAVE, "--isa", "gfx1100")
        self.refused("not for a 64-bit AMD GPU", LLVM_BIN / "llvm-config", *ONE_WAVE)
        self.refused("neither an ELF code object nor assembly", self.write("k.bin", bytes(8)), *ONE_WAVE)
        self.refused("cannot read", "absent.hsaco", *ONE_WAVE)
        whole = self.build(SAXPY).read_bytes()
        for size in (5, 64, len(whole) // 2, len(whole) - 1):
            self.refused("cut off", self.write("cut.hsaco", whole[:size]), *ONE_WAVE)

    def test_damaged_files_never_crash(self):
        generator = random.Random(1)
        self.write("x.bin", bytes(128))
        for name, *flags in [("k.hsaco",), ("k.o", "-c")]:
            whole = self.build(SAXPY, name, TARGETS[0], *flags).read_bytes()
            places = [at for at, byte in enumerate(whole) if byte]
            for _ in range(25):
                damaged = bytearray(whole)
                for at in generator.sample(places, 6):
                    damaged[at + generator.randrange(4) - 3] = generator.choice([0, 255, generator.randrange(256)])
                result = self.qcode("run", self.write("bad", bytes(damaged)), *ONE_WAVE, "--arg", "f32:1", "--arg",
                                    "in:x.bin", "--arg", "in:x.bin", "--max-steps", 999, "--engine", "interp",
                                    status=(0, 1, 2, 3))
                self.assertNotIn("Sanitizer", result.stderr)
                self.assertEqual("error: " in result.stderr, result.returncode != 0)


class Arguments(RunCase):
    def test_scalars_structures_and_global_variables(self):
        self.write("triple.bin", struct.pack("<3I", 5, 6, 7))
        for name, *flags in [("k.hsaco",), ("k.o", "-c")]:
            self.qcode("run", self.build(ARGUMENTS, name, TARGETS[4], *flags), "--kernel", "scalars", "--groups", 1,
                       "--threads", 1, *(f"--arg={spec}" for spec in [
                           "out:o.bin:56", "u8:200", "i16:-3", "i64:-0x10", "f64:0.1", "value:triple.bin", "F32:-2"]))
            self.assertEqual((self.folder / "o.bin").read_bytes(),
                             struct.pack("<3qdqfIq", 200, -3, -16, 0.1, 12, -2, 0, 42))

    def test_pointers_to_lds_do_not_overlap(self):
        code = self.build(ARGUMENTS)
        launch = (code, "--kernel", "locals", "--groups", 1, "--threads", 4, "--arg", "out:o.bin:16", "--arg")
        self.qcode("run", *launch, "local:16", "--arg", "local:16")
        self.assertEqual(words(self.folder / "o.bin"), [333, 222, 111, 0])
        self.refused("bytes of LDS, and a workgroup can have 65536", *launch, "local:40000", "--arg", "local:40000")
        self.refused("argument 2 is a pointer to LDS", *launch, "u32:0", "--arg", "local:16")
        self.refused("name one of the kernels: ", code, *ONE_WAVE)
        self.refused("there is no kernel 'local'", code, *ONE_WAVE, "--kernel", "local")

    def test_npy_files(self):
        code, data = self.build(SAXPY), struct.pack("<32f", *range(32))
        self.write("x.npy", npy("<f4", (4, 8), data))
        y = self.write("y.NPY", npy("<f4", (2, 16), data))
        launch = (code, *ONE_WAVE, "--arg", "f32:1", "--arg", "in:x.npy", "--arg")
        self.qcode("run", *launch, "inout:y.NPY")
        self.assertEqual(y.read_bytes(), npy("<f4", (2, 16), struct.pack("<32f", *range(0, 64, 2))))
        self.qcode("run", *launch, "out:z.npy:128:f32")
        self.assertEqual((self.folder / "z.npy").read_bytes(), npy("<f4", (32,), data).replace(b")}  ", b"), }"))
        for content, message in [(npy(">f4", (32,), data), "big-endian"), (npy("<f4", (33,), data), "its size"),
                                 (npy("<f4", (4, 8), data, True), "Fortran"), (npy("|O", (16,), data), "plain numbers"),
                                 (npy("<f4", (), b"")[:50], "cut off"), (data, "not a .npy")]:
            self.refused(message, *launch, f"in:{self.write('bad.npy', content)}")

    def test_bad_launches_are_refused(self):
        code = self.build(SAXPY)
        self.write("x.bin", bytes(128))
        for specs, message in [
            (["f32:1"], "takes 3 arguments, not 1"), (["f64:1", "in:x.bin", "in:x.bin"], "has 4 bytes, but 8"),
            (["u32:1.5"], "not a whole number"), (["u8:256"], "does not fit"), (["f32:"], "--arg f32:"),
            (["7"], "an argument is"), (["out:o.bin"], "out:PATH:BYTES"), (["out:no/o.bin:4"], "cannot write there"),
            (["out:o:4", "out:./o:4"], "another output"), (["out:k.hsaco:4"], "the file of code"),
            (["out:o.npy:6:f32"], "must divide"), (["in:absent"], "cannot read"),
        ]:
            self.refused(message, code, *ONE_WAVE, *(f"--arg={spec}" for spec in specs))
        for groups, threads, message in [("1", "512", "at most 256 threads"), ("0", "1", "--groups takes"),
                                         ("1,1,1,1", "1", "--groups takes"), ("0x8000000", "64", "the grid can have")]:
            self.refused(message, code, "--groups", groups, "--threads", threads)
        self.refused("the engine is", code, *ONE_WAVE, "--engine", "fast")


class Machine(RunCase):
    def test_a_dual_instruction_reads_before_it_writes(self):
        got = self.changes("gfx1100", "v_mov_b32 v2, 2\nv_mov_b32 v3, 3\nv_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2")
        self.assertEqual((got["v2[0]"], got["v3[0]"]), (3, 2))

    def test_conditions_as_sources(self):
        got = self.changes("gfx950", """s_cmp_eq_u32 0, 0
            s_mov_b32 s10, src_scc
            s_add_u32 s11, src_vccz, 4
            s_add_u32 s12, src_execz, 6
            s_mov_b32 vcc_hi, 1
            s_add_u32 s13, src_vccz, 8""")
        self.assertEqual([got[f"s{number}"] for number in range(10, 14)], [1, 5, 6, 8])

    def test_vgpr_indexing_and_skipping(self):
        got = self.changes("gfx950", """v_mov_b32 v7, 7
            v_mov_b32 v1, 1
            s_set_gpr_idx_on 3, gpr_idx(SRC0,DST)
            v_add_u32 v10, v4, v1
            s_set_gpr_idx_off
            s_setvskip 1, 0
            v_mov_b32 v7, 9
            s_mov_b32 s9, 9
            s_setvskip 0, 0
            v_mov_b32 v8, v7""")
        self.assertEqual((got["v13[0]"], got["v7[0]"], got["s9"], got["v8[0]"]), (8, 7, 9, 7))
        self.assertNotIn("v10[0]", got)

    def test_a_change_of_mode_reaches_code_that_has_run(self):
        code = self.write("k.s", """s_load_b64 s[2:3], s[0:1], 0
            v_mov_b32 v1, 1.0
            again: v_add_f32 v2, 0x30000000, v1
            global_store_b32 v0, v2, s[2:3]
            s_round_mode 1
            v_add_nc_u32 v0, 4, v0
            v_cmp_eq_u32 vcc_lo, 4, v0
            s_cbranch_vccnz again
            s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
            s_endpgm""")
        for engine in ENGINES:
            self.qcode("run", code, "--isa", "gfx1201", "--groups", 1, "--threads", 1, "--arg", "out:o:8", "--engine", engine)
            self.assertEqual(words(self.folder / "o"), [0x3F800000, 0x3F800001])

    def test_a_wave_that_spins_lets_the_others_run(self):
        code = self.write("k.s", """v_readfirstlane_b32 s9, v0
            v_mov_b32 v1, 0
            s_cmp_eq_u32 s9, 0
            s_cbranch_scc1 spin
            ds_store_b32 v1, v0
            s_endpgm
            spin: ds_load_b32 v2, v1
            v_cmp_eq_u32 vcc_lo, 0, v2
            s_cbranch_vccnz spin
            s_endpgm""")
        launch = ("run", code, "--isa", "gfx1100", "--groups", 1, "--max-steps", 200000, "--threads")
        self.qcode(*launch, 64)
        self.qcode(*launch, 32, status=1)

    def test_traces_and_counts(self):
        code = self.write("k.s", "v_add_nc_u32 v1, 8, v0\nds_store_b8 v1, v0\ns_branch end\ns_nop 0\nend: s_endpgm")
        launch = ("run", code, "--isa", "gfx1100", "--groups", 3, "--threads", 2)
        trace = self.records(*launch, "--trace")
        self.assertEqual([record["offset"] for record in trace], [0, 4, 12, 20] * 3)
        self.assertEqual(trace[4], {"group": [1, 0, 0], "wave": 0, "offset": 0, "op": "V_ADD_NC_U32",
                                    "operands": "D0=v1 S0=0x8 S1=v0",
                                    "changes": {"v1[0]": "0x00000008", "v1[1]": "0x00000009"}})
        self.assertEqual(trace[1]["changes"], {"lds[0x8]": "0x00", "lds[0x9]": "0x01"})
        self.assertEqual(list(trace[2]["changes"]), ["pc"])
        self.assertEqual(self.records(*launch, "--count"),
                         [{"op": op, "count": 3} for op in ("DS_STORE_B8", "S_BRANCH", "S_ENDPGM", "V_ADD_NC_U32")])
        self.assertIn("12  in all", self.qcode(*launch, "--count").stdout)

    def test_the_example_for_python(self):
        result = subprocess.run([sys.executable, SOURCE / "examples/squares.py"], text=True, check=True,
                                env=preloading(self.environment), capture_output=True)
        self.assertIn(str([float(i * i) for i in range(8)]), result.stdout)
        self.assertIn("0x41100000", result.stdout)

    def test_the_library_exports_its_header_and_nothing_else(self):
        listing = subprocess.check_output([LLVM_BIN / "llvm-nm", "-DUj", LIBRARY], text=True).split()
        header = "".join(path.read_text() for path in (SOURCE / "include/qcode").glob("*.h"))
        self.assertEqual(len(listing), header.count("\nQC_PUBLIC "))
        self.assertEqual([name for name in listing if f"{name}(" not in header], [])


class Faults(RunCase):
    def fault(self, isa, text, *options, status=1, **wanted):
        """Every engine must give the same report, and write no output."""
        code, kept = self.write("k.s", text), self.write("kept.bin", bytes(256))
        reports = [self.records("run", code, "--isa", isa, "--groups", 1, "--threads", 64, "--arg", "inout:kept.bin",
                                "--arg", "out:new.bin:4", "--engine", engine, *options, status=status)
                   for engine in ENGINES]
        self.assertEqual(reports, [reports[0]] * len(ENGINES))
        self.assertEqual({key: reports[0][0][key] for key in wanted}, wanted)
        self.assertEqual(kept.read_bytes(), bytes(256))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["k.s", "kept.bin"])
        return reports[0][0]["message"]

    def test_an_overrun(self):
        message = self.fault("gfx1100", """s_load_b64 s[2:3], s[0:1], 0
            v_mul_u32_u24 v1, 7, v0
            global_store_b32 v1, v0, s[2:3]
            s_endpgm""", fault="memory", op="GLOBAL_STORE_B32", offset=12, wave=1, lane=5)
        self.assertIn("writes 4 bytes", message)
        self.assertIn("byte 259 of the 256-byte buffer", message)

    def test_a_null_pointer_and_a_store_to_code(self):
        self.fault("gfx950", "global_load_dword v1, v[2:3], off", fault="memory", address="0x0", lane=0)
        self.assertIn("read-only", self.fault("gfx1201", "s_getpc_b64 s[4:5]\nglobal_store_b8 v1, v0, s[4:5]"))

    def test_scratch(self):
        self.fault("gfx1201", "v_lshlrev_b32 v1, 2, v0\nscratch_store_b32 v1, v0, off", "--stack", 40, fault="memory",
                   lane=10, address="0x28")

    def test_the_first_group_to_fault_is_reported(self):
        self.fault("gfx1100", "s_cmp_lt_u32 s2, 70\ns_cbranch_scc1 end\ns_trap 2\nend: s_endpgm", "--groups", 500, "-j", 4,
                   fault="trap", group=[70, 0, 0], offset=12, op="S_TRAP")

    def test_illegal_instructions(self):
        self.assertIn("0xffffffff", self.fault("gfx1100", "s_nop 0\n.long 0xffffffff, 0", fault="illegal", offset=4))
        self.fault("gfx1201", "s_code_end", fault="illegal", op="S_CODE_END")

    def test_leaving_the_code(self):
        self.assertIn("ran off the end", self.fault("gfx950", "s_nop 0", fault="jump"))
        self.fault("gfx1100", "s_mov_b64 s[4:5], 64\ns_setpc_b64 s[4:5]", fault="jump", address="0x40")

    def test_halting(self):
        self.fault("gfx950", "s_sethalt 1", fault="halt")

    def test_a_register_out_of_range(self):
        self.fault("gfx950", "s_set_gpr_idx_on 9, gpr_idx(DST)\nv_mov_b32 v250, 0", fault="operand", op="V_MOV_B32")

    def test_a_barrier_that_one_wave_never_signals(self):
        message = self.fault("gfx1201", """v_readfirstlane_b32 s9, v0
            s_cmp_eq_u32 s9, 0
            s_cbranch_scc1 wait
            s_barrier_signal -1
            wait: s_barrier_wait -1
            s_endpgm""", fault="barrier", op="S_BARRIER_WAIT", wave=0)
        self.assertIn("1 of 2 signalled", message)

    def test_the_step_limit(self):
        self.fault("gfx1100", "s_nop 0\nspin: s_branch spin", "--max-steps", 70000, fault="steps", offset=4)
        code = self.write("k.s", "s_nop 0\ns_nop 0\ns_endpgm")
        self.qcode("run", code, "--isa", "gfx1100", *ONE_WAVE, "--max-steps", 3)
        self.qcode("run", code, "--isa", "gfx1100", *ONE_WAVE, "--max-steps", 2, status=1)

    def test_what_has_no_meaning_is_never_run(self):
        self.fault("gfx1100", "s_sendmsg sendmsg(MSG_INTERRUPT)", status=3, fault="unsupported", op="S_SENDMSG")

    @needs_manuals
    def test_what_a_manual_gives_as_prose_is_unsupported_as_printed(self):
        self.assertIn("no pseudocode", self.fault("rdna3", "s_waitcnt 0", "--printed", status=3, fault="unsupported"))


if __name__ == "__main__":
    unittest.main()
