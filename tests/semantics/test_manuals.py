"""The four real manuals: their support, the shared vectors, the corrections' witnesses, and their diffs."""

import json
import os
import re
import shutil
import unittest

from harness import MANUALS, SHARED, SOURCE, Case, needs_manuals

HOST_KINDS = re.compile(r"IMAGE_|DS_BVH_|DS_GWS_|S_SENDMSG|S_TTRACEDATA|EXP")


def corrections():
    """The directives of each built-in correction, by the place that `list` gives for it."""
    found = {}
    for path in sorted(set((SOURCE / "corpus").rglob("*.qc")) - {SOURCE / "corpus/corrections/visa.qc"}):
        directives = None
        for number, line in enumerate(path.read_text().splitlines(), 1):
            key, _, value = line.partition(" ")
            if key == "@correction":
                directives = found[f"{path.relative_to(SOURCE)}:{number}"] = {}
            elif key in ("@define", "@amendment", "@declare", "@law", "@probe", "@encoding"):
                directives = None
            elif key.startswith("@") and directives is not None:
                directives.setdefault(key[1:], []).append(value)
    return found


def witness_rows(witness, covered):
    inputs, wanted = (side.split() for side in witness.split("=>"))
    isa, _, op = inputs.pop(0).rpartition(":") if inputs and "=" not in inputs[0] else ("", "", "")
    inputs, wanted = (dict(word.split("=") for word in side) for side in (inputs, wanted))
    return [{"isa": i, "op": o, "in": inputs, "want": wanted} for i, o in sorted(covered) if isa in ("", i) and op in ("", o)]


@needs_manuals
class Support(Case):
    def with_cdna3(self):
        """The names of all five manuals, in a copy of the library."""
        self.use_empty_home()
        shutil.copytree(os.environ["QCODE_HOME"] + "/isa", self.folder / "home/isa")
        self.qcode("import", SHARED / "manuals/cdna3.txt")
        return [*MANUALS, "cdna3"]

    def test_no_text_has_an_error(self):
        for isa in MANUALS:
            for record in self.records("check", isa):
                self.assertEqual(record["status"] == "ok", record["parsed"] and record["roundtrip"], record)
                self.assertNotIn("stale-correction", [item["kind"] for item in record["diagnostics"]], record)

    def test_everything_is_supported_and_witnessed(self):
        covered = {}
        for isa in self.with_cdna3():
            for record in self.records("list", isa):
                if isa == "cdna3" and re.search("CVT_OFF", record["op"]):
                    continue  # The reconstructed text has a line of a table in its code.
                self.assertNotEqual(record["support"], "none", (isa, record))
                self.assertTrue(record["support"] != "host" or HOST_KINDS.match(record["op"]), (isa, record))
                covered.setdefault(record.get("correction"), set()).add((isa, record["op"]))
        rows = []
        for place, directives in corrections().items():
            with self.subTest(place):
                self.assertIn(place, covered, "it is used by no instruction")
                self.assertLessEqual({"reason", "evidence", "witness", "replaces"}, set(directives))
                self.assertRegex(directives["evidence"][0], r"^(measured|edition|prose|inferred|assumed)\b")
                for witness in directives["witness"]:
                    self.assertTrue(witness_rows(witness, covered[place]), witness)
                    rows += witness_rows(witness, covered[place])
        path = self.write("witnesses.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        records = self.records("test", path, "--engine", "interp", status=(0, 1))
        self.assertEqual(len(records), len(rows))
        self.assertGreaterEqual(len(rows), len(corrections()))
        self.assertEqual([(rows[r["line"] - 1], r["message"]) for r in records if not r["pass"]], [])

    def test_shared_vectors(self):
        files = [SHARED / "vectors" / f"{name}.jsonl" for name in ("silicon", "reported", "emulator")]
        rows = sum(len(path.read_text().splitlines()) for path in files)
        for engine in ("native", "interp", "z3"):
            self.assertEqual(self.qcode("test", *files, "--engine", engine).stdout, f"{rows} passed, 0 failed\n")


@needs_manuals
class Diffs(Case):
    def diff(self, a, b):
        """The records by name, after checking that enough is decided."""
        records = self.records("diff", a, b, status=1)
        has_code = [{r["op"] for r in self.records("check", isa) if r["status"] == "ok"} for isa in (a, b)]
        coded = [r for r in records if r["a"] in has_code[0] and r["b"] in has_code[1]]
        undecided = [r for r in coded if r["verdict"] not in ("equivalent", "different")]
        self.assertLessEqual(len(undecided), len(coded) / 100, undecided)
        for record in records:
            both = (record["verdict"], record.get("corrected"))
            self.assertNotIn("unknown", both, record)
            if record["verdict"] == "unsupported":
                self.assertTrue(record["reason"])
            if record["a"] not in has_code[0] and record["b"] not in has_code[1]:
                self.assertNotIn("equivalent", both, record)
        return {record["a"]: record for record in records}

    def prove(self, a, b):
        return self.records("prove", a, b, status=(0, 1))[0]

    def test_rdna3_against_its_refresh(self):
        found = self.diff("rdna3", "rdna3.5")
        tie = found["S_MAX_I32"]["counterexample"]
        self.assertEqual(tie["in"].get("S0"), tie["in"].get("S1"))
        self.assertEqual((tie["a_out"]["SCC"], tie["b_out"]["SCC"]), ("0x0", "0x1"))
        self.assertEqual((found["V_CMP_CLASS_F64"]["verdict"], found["V_CMP_CLASS_F64"]["corrected"]), ("different", "equivalent"))
        for op in ("S_WQM_B32", "S_BCNT1_I32_B64", "V_PK_ADD_F16", "V_MBCNT_LO_U32_B32"):
            self.assertEqual(found[op]["verdict"], "equivalent", op)

    def test_rdna4(self):
        found = self.diff("rdna3.5", "rdna4")
        self.assertEqual(found["S_MULK_I32"]["verdict"], "equivalent")
        self.assertEqual((found["S_ADD_U32"]["b"], found["S_ADD_U32"]["verdict"]), ("S_ADD_CO_U32", "equivalent"))
        self.assertEqual((found["V_MAX_F32"]["b"], found["V_MAX_F32"]["equal_when"]), ("V_MAX_NUM_F32", "no NaN input"))
        self.assertEqual((found["V_DOT2_F32_F16"]["verdict"], found["V_DOT2_F32_F16"]["corrected"]), ("equivalent", "different"))

    def test_cdna4(self):
        found = self.diff("rdna3.5", "cdna4")
        for op in ("V_MAX_F32", "V_CMPX_LT_F32"):
            self.assertEqual(found[op]["verdict"], "different")
        for old, new in (("S_CLZ_I32_U32", "S_FLBIT_I32_B32"), ("V_ADD_NC_U32", "V_ADD_U32"), ("DS_LOAD_B32", "DS_READ_B32")):
            self.assertEqual((found[old]["b"], found[old]["verdict"]), (new, "equivalent"))
        swapped = found["DS_CMPSTORE_B32"]
        self.assertEqual((swapped["b"], swapped["equal_when"]), ("DS_CMPST_B32", "operands exchanged (DATA and DATA2)"))

    @unittest.skipUnless(os.environ.get("QCODE_EXHAUSTIVE") == "1", "set QCODE_EXHAUSTIVE=1 for the other three pairs")
    def test_the_other_pairs(self):
        for pair in (("rdna3", "rdna4"), ("rdna3", "cdna4"), ("rdna4", "cdna4")):
            self.diff(*pair)

    def test_own_bit_field_extract(self):
        text = "spare = 32U - S2[4 : 0];\nD0.i32 = spare == 32U ? 0 : S0.i32 >> S1[4 : 0] << spare >> spare"
        self.assertEqual(self.prove(self.write("mine.qc", text), "rdna4:V_BFE_I32")["verdict"], "equivalent")


if __name__ == "__main__":
    unittest.main()
