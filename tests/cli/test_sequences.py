"""qcode prove on two files of assembly."""

import os
import re
import shlex
import shutil
import subprocess
import time
import unittest

from harness import EXHAUSTIVE, SOURCE, Case
from shared_vectors import needs_vectors, rows_of

STATUSES = {"equivalent": 0, "different": 1, "unknown": 3, "unsupported": 3}
SLOW = {"half-product-through-floats", "float-sum-through-doubles", "floor-and-convert",
        "truncation-before-a-conversion"}
# Whether two words multiply to this number takes a solver far longer than a test waits.
FACTORS = ("v_mad_co_u64_u32 v[2:3], null, v0, v1, 0; s_mov_b32 s0, 0x5ab3a2d1; s_mov_b32 s1, 0x6c5f41e7;"
           "v_cmp_eq_u64 vcc_lo, s[0:1], v[2:3]; v_cndmask_b32_e64 v4, 0, 1, vcc_lo")


def own_pairs():
    text = re.sub(r"(?m)^#.*\n", "", (SOURCE / "tests/cli/sequence_pairs.txt").read_text())
    for block in text.split("\n== ")[1:]:
        head, _, sides = block.partition("\n")
        name, verdict, *options = shlex.split(head)
        yield name, verdict, options, sides.split("\n--\n")


class Sequences(Case):
    def files(self, a, b):
        return [self.write(name, text.replace(";", "\n") + "\n").name for name, text in (("a.s", a), ("b.s", b))]

    def verdict(self, a, b, *options, expected):
        gpu = [] if "--isa" in options else ["--isa", "gfx1201"]
        [record] = self.records("prove", *self.files(a, b), "--timeout", "60", *gpu, *options,
                                status=STATUSES[expected])
        self.assertEqual(record["verdict"], expected, record)
        return record

    def refusal(self, a, b, *options):
        return self.qcode("prove", *self.files(a, b), "--isa", "gfx1201", *options, status=2).stderr

    def test_own_pairs(self):
        for name, verdict, options, sides in own_pairs():
            if EXHAUSTIVE or name not in SLOW:
                with self.subTest(name):
                    self.verdict(*sides, *options, expected=verdict)

    @needs_vectors
    def test_shared_pairs(self):
        for row in rows_of("sequences"):
            options = ["--isa", row["isa_a"], "--isa-b", row["isa_b"], "--wave", row["wave"]]
            options += ["--outputs", ",".join(row["outputs"])] + ["--any-nan"] * row.get("any_nan", False)
            options += ["--assume", row["assume"]] if "assume" in row else []
            with self.subTest(row["name"]):
                self.verdict(row["a"], row["b"], *options, expected=row["verdict"])

    def test_a_counterexample_is_small_and_names_where_the_sides_part(self):
        a = "v_add_nc_u32 v2, 7, v0; v_mov_b32 v9, 5; v_lshrrev_b32 v3, 1, v2; v_xor_b32 v4, v3, v1"
        b = "v_add_nc_u32 v5, 7, v0; v_ashrrev_i32 v6, 1, v5; v_xor_b32 v4, v1, v6"
        example = self.verdict(a, b, "--outputs", "v4", expected="different")["counterexample"]
        self.assertEqual(set(example["in"]), {"exec", "v0"})
        self.assertEqual(example["in"]["exec"], "0x1")
        shifted = (int(example["in"]["v0"], 16) + 7) >> 1
        self.assertEqual((example["a_out"], example["b_out"]),
                         ({"v4": [hex(shifted)]}, {"v4": [hex(shifted | 1 << 31)]}))
        self.assertEqual(example["parts_at"], {"a": {"line": 3, "offset": 8, "text": "v_lshrrev_b32 v3, 1, v2"},
                                               "b": {"line": 2, "offset": 4, "text": "v_ashrrev_i32 v6, 1, v5"}})

    def test_lanes_that_collide_are_shown(self):
        store = "ds_store_b32 v0, v1;"
        example = self.verdict(store + "ds_load_b32 v2, v0", store + "v_mov_b32 v2, v1", "--assume", "v0.u32 == 8U",
                               expected="different")["counterexample"]
        self.assertEqual(bin(int(example["in"]["exec"], 16)).count("1"), 2)
        self.assertIsInstance(example["in"]["v1"], list)

    def test_the_verdict_lists_what_narrows_it(self):
        a, b = "ds_load_b32 v2, v0; v_add_f32 v2, v2, v1", "ds_load_b32 v3, v0; v_add_f32 v2, v1, v3"
        options = ["--outputs", "v2", "--any-nan", "--mode", "0x3c0", "--wave", "64", "--assume", "S[4:5].u64 != 0ULL"]
        listed = "\n".join(self.verdict(a, b, *options, expected="equivalent")["assumes"])
        for words in "64 lanes", "MODE is 0x3c0", "S[4:5].u64 != 0ULL", "count: v2", "v2 (f32)", "faults", "LDS":
            self.assertIn(words, listed)

    def test_the_wave_and_the_gpu_can_come_from_the_text(self):
        text = '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"; v_cmp_eq_u32 vcc, v0, v1'
        [record] = self.records("prove", *self.files(text, "v_cmp_eq_u32 vcc, v1, v0"))
        self.assertIn("waves have 64 lanes", record["assumes"])

    def test_files_as_people_save_them(self):
        self.write("a.S", "\ufeff; a comment\r\n\r\n\tV_MOV_B32 v0, 1 // one\r\n".encode())
        self.write("b.s", ".macro two\nv_mov_b32 v0, 2\n.endm\ntwo")
        [record] = self.records("prove", "a.S", "b.s", "--isa", "GFX1201", "--outputs", " V0 ,", status=1)
        self.assertEqual([place["text"] for place in record["counterexample"]["parts_at"].values()],
                         ["V_MOV_B32 v0, 1", "V_MOV_B32"])

    def test_a_function_can_be_chosen(self):
        text = "f:; v_mov_b32 v0, {}; s_endpgm; .size f, 8; g:; v_mov_b32 v0, 3; s_endpgm; .size g, 8"
        self.verdict(text.format(1), text.format(2), "--function", "f", expected="different")
        self.verdict(text.format(1), text.format(2), "--function", "g", expected="equivalent")
        self.assertIn("no function named h", self.refusal(text.format(1), text.format(2), "--function", "h"))

    def test_an_empty_side(self):
        self.verdict("v_add_nc_u32 v0, 0, v0", "", expected="equivalent")

    def test_empty_claims_and_faulty_options_are_refused(self):
        move = "v_mov_b32 v0, v1"
        functions = "".join(f"{name}:; {move}; .size {name}, 4;" for name in "fg")
        for a, options, words in [
            ("s_nop 0", [], "writes anything"),
            (move, ["--outputs", "v7"], "any of the outputs"),
            (move, ["--outputs", "v256"], "no register"),
            (move, ["--assume", "v1.u32 < v1.u32"], "can never hold"),
            (move, ["--assume", "v1.u32 == 1U && v1.u32 == laneId"], "can never hold"),
            (move, ["--assume", "w1.u32 < 2U"], "w1"),
            (move, ["--assume", "D0.u32 < 2U"], "as assembly does"),
            (move, ["--assume", "v1.u32 <"], "--assume:1:"),
            (move, ["--mode", "nearest"], "'any'"),
            (move, ["--isa-b", "gfx950", "--wave", "32"], "64"),
            (move + "; v_mvo_b32 v0, v1", [], "a.s:2"),
            (functions, [], "f and g"),
            ("s_mov_b32 s0, table@abs32@lo; .data; table: .long 1; .text", [], "address of a symbol"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.refusal(a, a, *options))
        self.assertIn("must be a .s file", self.qcode("prove", "a.s", "core-rdna4:v_mov_b32", status=2).stderr)
        self.assertIn("only for two .s files",
                      self.qcode("prove", *["core-rdna4:v_mov_b32"] * 2, "--any-nan", status=2).stderr)

    def test_a_loop_that_never_ends_is_unknown(self):
        loop = ".Lagain: v_mov_b32 v0, 0; s_branch .Lagain"
        self.assertIn("instructions run", self.verdict(loop, loop, expected="unknown")["reason"])

    def test_the_timeout_bounds_the_whole_question(self):
        start = time.monotonic()
        record = self.verdict(FACTORS, "v_mov_b32 v4, 0", "--outputs", "v4", "--timeout", "0.5", expected="unknown")
        self.assertEqual(record["reason"], "the time ran out")
        self.assertLess(time.monotonic() - start, 30)

    def test_every_input_is_tried_where_they_are_few(self):
        """The estimate of x / y is never too high for bytes, and one step mends it."""
        estimate = ("v_cvt_f32_u32 v2, v0; v_cvt_f32_u32 v3, v1; v_rcp_iflag_f32 v4, v3; v_mul_f32 v4, v2, v4;"
                    "v_trunc_f32 v4, v4; v_fma_f32 v2, -v4, v3, v2; v_cvt_u32_f32 v4, v4;"
                    "v_cmp_ge_f32_e64 vcc_lo, |v2|, v3; v_add_co_ci_u32_e64 v4, null, 0, v4, vcc_lo;")
        check = "v_mul_lo_u32 v4, v4, v1; v_sub_nc_u32 v4, v0, v4; v_cmp_lt_u32 s0, v4, v1"
        options = ["--outputs", "s0", "--assume", "v0.u32 < 256U && v1.u32 < 256U && v1.u32 > 0U"]
        record = self.verdict(estimate + check, "s_mov_b32 s0, exec_lo", *options, expected="equivalent")
        self.assertEqual(record["method"], "trying every input")

    def test_one_instruction_gains_from_trying_every_input(self):
        self.write("root.qc", "x = u32_to_f32(32'U(S0[11 : 0])); D0.u32 = f32_to_u32(v_sqrt_f32(x * x) + 0.5F)")
        self.write("same.qc", "D0.u32 = 32'U(S0[11 : 0])")
        [record] = self.records("prove", "root.qc", "same.qc", "--timeout", "100")
        self.assertEqual(record["method"], "trying every input")

    def install_solver(self, answer):
        self.write("bin/cvc5", f"#!/bin/sh\necho asked >> {self.folder}/log\nprintf '{answer}'\n").chmod(0o755)
        self.environment["PATH"] = f"{self.folder}/bin:{os.environ['PATH']}"

    def test_another_solver_is_not_trusted_for_a_model_or_after_an_error(self):
        for answer in "sat\\n((watched.0 #b1) (watched.1 #x02))\\n", '(error "no")\\nunsat\\n':
            self.install_solver(answer)
            (self.folder / "log").unlink(missing_ok=True)
            for seconds in 2, 8, 32:  # the race is the last step, and a busy machine needs longer to reach it
                self.verdict(FACTORS, "v_mov_b32 v4, 0", "--outputs", "v4", "--timeout", seconds, expected="unknown")
                if (self.folder / "log").exists():
                    break
            self.assertTrue((self.folder / "log").exists())

    @unittest.skipUnless(shutil.which("cvc5"), "cvc5 is not installed")
    def test_the_question_as_a_script(self):
        for shift, expected, answer in (1, "equivalent", "unsat"), (2, "different", "sat"):
            self.verdict("v_add_nc_u32 v1, v0, v0", f"v_lshlrev_b32 v1, {shift}, v0", "--smt2", "q.smt2",
                         "--solver-only", expected=expected)
            said = subprocess.run(["cvc5", "q.smt2"], cwd=self.folder, capture_output=True, text=True).stdout
            self.assertEqual(said.strip(), answer)


if __name__ == "__main__":
    unittest.main()
