"""prove and diff on texts of our own and on the core models. Needs no manual."""

import os
import shlex
import signal
import subprocess
import time
import unittest

from harness import QCODE, Case

FACTORS = "D0.u32 = 64'U(S0.u32) * 64'U(S1.u32) == 0x7fffffd9d9a076e1ULL && S0.u32 > 1U && S1.u32 > 1U"


def cpu_seconds(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return int(file.read().rpartition(")")[2].split()[11]) / os.sysconf("SC_CLK_TCK")
    except OSError:
        return 0
SOME = ("--op", "DS_@(LOAD|READ)_B32,V_ADD?(_NC)_U32,DS_CMPST?(ORE)_RTN_B32,V_MAX?(_NUM)_F32,S_MUL_U64,S_SETVSKIP")
MORE = ("--op", "S_@(M??|AND|OR|XOR|CMP_??)_[BIU]*,V_@(M??|CMP_??|SAD|BFE)_[IU]*,V_@(ADD|MUL)_F32")


class ProveCase(Case):
    def subjects(self, *texts):
        return [text if text.startswith("core-") else self.write(f"{i}.qc", text) for i, text in enumerate(texts)]

    def verdict(self, a, b, *options, status):
        (record,) = self.records("prove", *self.subjects(a, b), *options, status=status)
        return record

    def equivalent(self, a, b, *options):
        record = self.verdict(a, b, *options, status=0)
        self.assertEqual(record["verdict"], "equivalent")
        return record

    def different(self, a, b, *options):
        """Also checks that the commands of the counterexample give its outputs, and that those differ."""
        record = self.verdict(a, b, *options, status=1)
        example = record["counterexample"]
        for command, side in zip(example["commands"], ("a_out", "b_out")):
            self.assertEqual(self.records(*shlex.split(command)[1:], "--engine", "interp")[0]["out"], example[side])
        self.assertNotEqual(example["a_out"], example["b_out"])
        self.assertTrue(example["differs"])
        return record


class Verdicts(ProveCase):
    def test_methods(self):
        self.assertEqual(self.equivalent("D0.u32 = S1.u32 + S0.u32", "core-rdna4:V_ADD_NC_U32")["method"], "identical IR")
        record = self.equivalent("D0.u32 = (S0.u32 ^ S1.u32) + (S0.u32 & S1.u32) * 2U", "core-rdna4:V_ADD_NC_U32")
        self.assertEqual(record["method"], "z3")
        record = self.equivalent("D0.f32 = isNAN(S0.f32) ? S0.f32 + 1.0F : S0.f32 + S1.f32", "core-rdna4:V_ADD_F32")
        self.assertEqual(record["method"], "z3, floats uninterpreted")
        self.assertEqual(self.equivalent("D0.f16 = S0.f16 + S0.f16", "D0.f16 = S0.f16 * 16'2.0")["method"], "z3")

    def test_a_shared_division_is_not_looked_into(self):
        text = "D0.u64 = S2.u64 * ({}) / S2.u64"
        self.equivalent(text.format("S0.u64 | S1.u64"), text.format("(S0.u64 ^ S1.u64) + (S0.u64 & S1.u64)"), "--timeout", "5")

    def test_needles(self):
        """Each differs from its partner in very little."""
        word = "D0.u64 = S0.u64"
        record = self.different(word, "D0.u64 = S0.u64 * 3ULL == 0x123456789abcdef1ULL ? 0ULL : S0.u64")
        self.assertEqual(int(record["counterexample"]["in"]["S0"], 16) * 3 % 2**64, 0x123456789ABCDEF1)
        payload = self.different("D0.f32 = S0.f32 + S1.f32", "D0.f32 = S1.f32 + S0.f32")
        self.assertEqual(payload["equal_when"], "no NaN input")
        zero = self.different("D0.f32 = S0.f32 * 1.0F", "D0.f32 = S0.f32 + 0.0F")
        self.assertEqual(zero["equal_when"], "no zeros and no denormals")
        lane = self.different(word, "D0.u64 = laneId == 47 && S0.u64 == 77ULL ? 0ULL : S0.u64")
        self.assertEqual((lane["counterexample"]["in"]["laneId"], lane["equal_when"]), ("0x2f", "wave32"))
        store = 'store("GLOBAL", S0.u64, S1.b32)'
        byte = self.different(store, store + '; if S1.u32 * 5U == 0x77777777U then store("GLOBAL", S0.u64 + 9ULL, 8\'1) endif')
        self.assertEqual(len(byte["counterexample"]["differs"]), 1)
        self.different("D0.u64[laneId] = S0.u32 == 5U", "D0.u64[laneId] = S0.u32 == 5U && laneId != 63")
        self.different(word, word + "; if S0.u64 == 0xfeedfeedfeedULL then SCC = 1'1U endif")

    def test_stores_are_compared_by_their_bytes(self):
        halves = 'store("GLOBAL", S0.u64 + 2ULL, S1[31 : 16]); store("GLOBAL", S0.u64, S1[15 : 0])'
        record = self.equivalent('store("GLOBAL", S0.u64, S1.b32)', halves)
        self.assertIn("no lane stores to bytes that another lane loads or stores", record["assumes"])

    def test_explanation(self):
        record = self.different("x = S0.u32;\nD0.u32 = x - S1.u32", "D0.u32 = S1.u32 - S0.u32")
        self.assertEqual(record["equal_when"], "operands exchanged (S0 and S1)")
        (difference,) = record["counterexample"]["differs"]
        self.assertEqual(difference["a"]["written_by"], [{"line": 2, "text": "D0.u32 = x - S1.u32"}])
        self.assertEqual(list(record["counterexample"]["in"].values()), ["0x00000001"])

    def test_scalar_against_a_file(self):
        self.equivalent("D0.u32 = S0.u32 * S1.u32", "core-rdna4:S_MUL_I32")
        self.different("D0.u32 = S0.u32 & S1.u32", "core-rdna4:S_AND_B32")

    def test_undefined_values_are_never_equal(self):
        record = self.verdict("D0.u32 = typo", "D0.u32 = typo", status=3)
        self.assertEqual(record["verdict"], "unsupported")
        self.assertIn("'typo' is never defined", record["reason"])
        self.assertEqual(self.verdict("D0.u32 = typo", "D0.u32 = 1U", status=3)["verdict"], "unsupported")

    def test_a_hard_question_is_unknown(self):
        record = self.verdict(FACTORS, "D0.u32 = 0U", "--timeout", "0.05", status=3)
        self.assertEqual(record["verdict"], "unknown")
        self.assertIn("solver", record["reason"])

    def test_a_faulty_text_is_bad_input(self):
        result = self.qcode("prove", *self.subjects("D0.u32 = (1", "D0.u32 = 1"), status=2)
        self.assertIn("0.qc:1:", result.stderr)


class Assumptions(ProveCase):
    NAIVE = "D0.u32 = S1.u32 << S0.u32"

    def test_assume(self):
        self.different(self.NAIVE, "core-rdna4:V_LSHLREV_B32")
        record = self.equivalent(self.NAIVE, "core-rdna4:V_LSHLREV_B32", "--assume", "S0.u32 < 32U")
        self.assertIn("in every active lane, S0.u32 < 32U", record["assumes"])
        record = self.different(self.NAIVE, "core-rdna4:V_LSHLREV_B32", "--assume", "S0.u32 > 999U", "--assume", "S1.u32 == 3U")
        inputs = record["counterexample"]["in"]
        self.assertTrue(int(inputs["S0"], 16) > 999 and int(inputs["S1"], 16) == 3)

    def test_an_assumption_must_be_able_to_hold(self):
        for assumption, message in (("S0.u32 < 0U", "can never hold"), ("typo == 1", "never defined"), ("S0.u32 <", "--assume:1:")):
            result = self.qcode("prove", *self.subjects(self.NAIVE, "D0.u32 = 7U"), "--assume", assumption, status=2)
            self.assertIn(message, result.stderr)

    def test_cvc5_agrees_on_exported_questions(self):
        pairs = [(f"core-rdna3:{op}", f"core-rdna4:{op}") for op in ("S_MAX_I32", "S_BCNT1_I32_B32", "V_BFI_B32", "V_MED3_I32", "V_SAD_U32")]
        pairs += [("core-rdna3:V_MAX_F32", "core-rdna4:V_MAX_NUM_F32"), ("core-rdna4:DS_CMPSTORE_RTN_B32", "core-cdna4:DS_CMPST_RTN_B32")]
        pairs += [("D0.f32 = S0.f32 + 0.0F", "D0.f32 = S0.f32"), ("D0.u32 = 1U", "D0.u32 = laneId < 40")]
        for a, b in pairs:
            query = self.folder / "query.smt2"
            record = self.verdict(a, b, "--smt2", query, status=(0, 1))
            answer = subprocess.run(["cvc5", query], capture_output=True, text=True, check=True).stdout
            self.assertEqual(answer.strip(), "unsat" if record["verdict"] == "equivalent" else "sat", (a, b))


class Diff(ProveCase):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def toy(self, name, **texts):
        entries = "".join(f"instruction {op} VOP2 {i}\n" + (f"  code {text}\n" if text else "") for i, (op, text) in enumerate(texts.items()))
        return self.write(f"{name}.isa", f"qcode-isa 1\nname {name}\nlike rdna4\n{entries}end\n")

    def test_core_models(self):
        records = self.records("diff", "core-rdna4", "core-cdna4", *SOME, "-j", "2", status=1)
        self.assertEqual(self.records("diff", "core-rdna4", "core-cdna4", *SOME, "-j", "1", "--no-cache", status=1), records)
        found = {record["a"]: record for record in records}
        self.assertEqual((found["DS_LOAD_B32"]["b"], found["DS_LOAD_B32"]["verdict"]), ("DS_READ_B32", "equivalent"))
        self.assertEqual(found["V_ADD_NC_U32"]["b"], "V_ADD_U32")
        self.assertEqual(found["DS_CMPSTORE_RTN_B32"]["equal_when"], "operands exchanged (DATA and DATA2)")
        self.assertEqual((found["V_MAX_NUM_F32"]["b"], found["V_MAX_NUM_F32"]["verdict"]), ("V_MAX_F32", "different"))
        self.assertEqual({record["verdict"] for record in records}, {"equivalent", "different", "added", "removed"})

    def test_the_solver_alone_agrees(self):
        default = self.records("diff", "core-rdna3", "core-rdna4", *MORE, status=1)
        alone = self.records("diff", "core-rdna3", "core-rdna4", *MORE, "--solver-only", "--timeout", "0.3", status=1)
        verdicts = {(record["a"], record["b"]): record["verdict"] for record in default}
        decided = [record for record in alone if record["method"] == "z3"]
        self.assertGreater(len(decided), 70)
        self.assertEqual([record["verdict"] for record in decided], [verdicts[record["a"], record["b"]] for record in decided])

    def test_pairing(self):
        add, nearly = "D0.u32 = S0.u32 + S1.u32", "D0.u32 = S0.u32 == 0x1badcafeU ? 0U : S0.u32 * 3U"
        old = self.toy("old", V_PLUS=add, V_PROSE="", V_TRIPLE="D0.u32 = S0.u32 * 3U", V_PICK_F32="D0.u32 = 1U")
        new = self.toy("new", V_PROSE="", V_SOMETHING=add, V_PLUS2=add, V_NEARLY=nearly, V_PICK_NUM_F32="D0.u32 = 2U")
        records = self.records("diff", old, new, status=1)
        self.assertEqual(
            [(r["a"], r["b"], r["verdict"]) for r in records],
            [
                ("V_PLUS", "V_PLUS2", "equivalent"),
                ("V_PROSE", "V_PROSE", "unsupported"),
                ("V_TRIPLE", None, "removed"),
                ("V_PICK_F32", "V_PICK_NUM_F32", "different"),
                (None, "V_SOMETHING", "added"),
                (None, "V_NEARLY", "added"),
            ],
        )
        self.assertEqual((records[0]["encoding_changed"], records[0]["b_encodings"]), (True, [{"format": "VOP2", "opcode": 2}]))

    def test_the_cache_follows_the_files(self):
        old, new = self.toy("old", V_A="D0.u32 = mine(1U)"), self.toy("new", V_A="D0.u32 = 1U")
        for helper, status in (("x", 0), ("x + 1U", 1)):
            self.write("corpus/a.qc", f"@define\nmine = lambda(x) ({helper})")
            self.qcode("diff", old, new, "--corpus", "corpus", "--json", status=status)
        self.toy("new", V_A="D0.u32 = 2U")
        self.qcode("diff", old, new, "--corpus", "corpus", "--json")
        entries = list((self.folder / "home").rglob("diff/*"))
        self.assertEqual(len(entries), 3)
        for entry in entries:
            entry.write_bytes(entry.read_bytes().replace(b"equivalent", b"different "))
        self.assertEqual(self.records("diff", old, new, "--corpus", "corpus")[0]["verdict"], "equivalent")

    def test_modifiers(self):
        topics = {r["topic"]: r["verdict"] for r in self.records("diff", "core-rdna3", "core-rdna4", "--modifiers", status=1)}
        self.assertEqual((topics["OMOD"], topics["ABS and NEG"]), ("different", "equivalent"))

    def start_stuck_diff(self):
        old, new = self.toy("old", V_HARD=FACTORS, V_EASY="D0.u32 = 1U"), self.toy("new", V_HARD="D0.u32 = 0U", V_EASY="D0.u32 = 1U")
        command = [QCODE, "diff", old, new, "--json", "-j", "1", "--timeout", "0"]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.kill)
        while True:
            with open(f"/proc/{process.pid}/task/{process.pid}/children") as file:
                children = file.read().split()
            for child in children:
                if cpu_seconds(child) > 0.3:  # any other worker ends sooner
                    return process, int(child)
            self.assertIsNone(process.poll())
            time.sleep(0.02)

    def test_a_crashed_solver_costs_one_verdict(self):
        process, worker = self.start_stuck_diff()
        os.kill(worker, signal.SIGKILL)
        lines = process.communicate(timeout=60)[0].splitlines()
        self.assertEqual(process.returncode, 3)
        self.assertIn('"verdict":"unknown"', lines[0])
        self.assertIn('"verdict":"equivalent"', lines[1])

    def test_an_interrupt_leaves_no_process(self):
        process, worker = self.start_stuck_diff()
        process.send_signal(signal.SIGINT)
        process.wait()

        def is_running():
            try:
                with open(f"/proc/{worker}/stat") as file:
                    return file.read().rpartition(") ")[2][0] != "Z"
            except OSError:
                return False

        for _ in range(500):
            if is_running():
                time.sleep(0.02)
        self.assertFalse(is_running())


if __name__ == "__main__":
    unittest.main()
