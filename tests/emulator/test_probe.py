"""`qcode probe`, with the emulator in the card's place. The whole program runs, over a stand-in for HIP.

QCODE_EXHAUSTIVE=1 puts every question to every family.
"""

import json
import os
import subprocess
import unittest
from pathlib import Path

from harness import EXHAUSTIVE, LLVM_BIN, SOURCE, Case, needs_manuals

LIBRARY = Path(os.environ["QCODE_LIBRARY"])
CARDS = ["gfx1030", "gfx1100", "gfx1150", "gfx1201", "gfx90a", "gfx942", "gfx950"]
SAMPLE = ("V_ADD_F32,V_DIV_SCALE_F64,V_RCP_IFLAG_F32,S_MAX_I32,V_CMP_EQ_U32,V_SUBREV*_U32,DS_APPEND,DS_ADD_RTN_F32,"
          "GLOBAL_LOAD_TR_B64,BUFFER_STORE_FORMAT_XYZW,V_MFMA_F32_4X4X1_16B_F32")
QUESTION = """@question {name}
@op {op}
@code {code}
{rows}
"""


class Probe(Case):
    def clang(self, *arguments):
        result = subprocess.run([LLVM_BIN / "clang", *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr[-3000:])
        return result

    def build(self, card, *options):
        records = self.records("probe", card, "-o", "out", *options)
        device = self.clang("-x", "hip", f"--offload-arch={card}", "--offload-device-only", "--no-gpu-bundle-output",
                            "-nogpuinc", "-nogpulib", "-O2", "-Wall", "out/probe.hip", "-o", "probe.hsaco")
        self.assertEqual(device.stderr, "")
        sanitizers = ["-fsanitize=address,undefined"] if "QCODE_PRELOAD" in os.environ else []
        self.clang("-x", "c++", "-w", "-fno-exceptions", f"-I{SOURCE}/tests/programs", f"-I{SOURCE}/include", "-c",
                   "out/probe.hip", "-o", "probe.o")
        subprocess.run(["cc", *sanitizers, "probe.o", f"-L{LIBRARY.parent}", "-lqcode", f"-Wl,-rpath,{LIBRARY.parent}",
                        "-o", "probe"], cwd=self.folder, check=True)
        return records

    def measure(self, card, status=0):
        environment = {**self.environment, "PROBE_CARD": card, "PROBE_CODE": "probe.hsaco"}
        result = subprocess.run(["./probe"], cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        self.write("card.jsonl", result.stdout)
        return result

    def ask(self, name="mine", op="V_ADD_F32", code="{op} {operands}", rows="1 S0=1.5 S1=2.0"):
        self.write("mine/q.qc", QUESTION.format(name=name, op=op, code=code, rows=rows))
        return ["--corpus", "mine", "--op", op, "--question", "mine*"]

    def test_the_rows_of_an_emulated_card_pass(self):
        for card in os.environ.get("QCODE_CARDS", " ".join(CARDS if EXHAUSTIVE else ["gfx1201", "gfx950"])).split():
            with self.subTest(card):
                records = self.build(card, *([] if EXHAUSTIVE else ["--op", SAMPLE]))
                self.measure(f"{card}:xnack-")
                results = self.records("test", "card.jsonl", "--engine", "interp", status=(0, 1, 3))
                self.assertEqual([result for result in results if not result["pass"]][:3], [])
                self.assertEqual(len(results), sum(record.get("rows", 0) for record in records))
                self.assertGreater(len(records), 8)

    def test_a_question_of_your_own(self):
        name = 'mine "*/ ??/ \\ \u00e9 %s'
        self.build("gfx1100", *self.ask(name, code="{op} {D0}, -{S0}, {S1}", rows="1 S0=1.5 S1=2.0 // a half"))
        row = json.loads(self.measure("gfx1100").stdout)
        self.assertEqual((row["question"], row["in"]["NEG"], row["want"]), (name, "0x1", {"D0": "0x3f000000"}))
        self.assertIn("is for gfx1100, and finds no such card", self.measure("gfx1101", status=2).stderr)

    @needs_manuals
    def test_errata_takes_the_rows(self):
        self.build("gfx1201", "--isa", "core-rdna4", *self.ask(op="V_RCP_F64", rows="4 S0=?one"))
        self.measure("gfx1201")
        (finding,) = self.records("errata", "rdna4", "--op", "V_RCP_F64", "--check", "measurement", "--alone",
                                  "--vectors", "card.jsonl", status=1)
        self.assertIn("4 of 4 measurements", finding["message"])

    def test_what_a_card_must_not_be_given_is_refused(self):
        load = {"op": "GLOBAL_LOAD_B32", "code": "{op} {D0}, v96, s[52:53]"}
        for question, message in (({**load, "rows": "1 VADDR=1024"}, "q.qc:4: error: 'global_load_b32 v0, v96, s[52:"),
                                  ({**load, "code": "{op} {D0}, v[96:97], off", "rows": "1"}, "must stay within"),
                                  ({"code": "{op} v200, v0, v1"}, "v0 to v111"),
                                  ({"code": "{op} v0, v1, v1"}, "share a register"),
                                  ({"op": "S_BRANCH", "code": "{op} 4", "rows": "1"}, "it writes PC"),
                                  ({"rows": "1 S0=?huge"}, "'?huge' is none of"),
                                  ({"rows": "S0=1"}, "how many times"),
                                  ({"rows": "1 S9=1"}, "'S9' is not a known name"),
                                  ({"code": "{op} nonsense"}, "no question that was chosen")):
            with self.subTest(message):
                error = self.qcode("probe", "gfx1201", "-o", "out", *self.ask(**question), status=2).stderr
                self.assertIn(message, error)
        for arguments, message in ((["rdna4"], "not the name of a card"), (["gfx900"], "gfx900"),
                                   (["gfx1201", "--isa", "core-cdna4"], "not for cdna4")):
            self.assertIn(message, self.qcode("probe", *arguments, "-o", "out", status=2).stderr)
        self.assertFalse((self.folder / "out").exists())

    @unittest.skipUnless(Path("/usr/include/hip/hip_runtime.h").exists(), "libamdhip64-dev is not installed")
    def test_it_builds_against_hip(self):
        self.qcode("probe", "gfx942", "-o", "out", "--op", SAMPLE)
        self.clang("--driver-mode=g++", "-x", "hip", "--offload-arch=gfx942", "-O2", "-nogpuinc", "-nogpulib",
                   "-D__HIP_PLATFORM_AMD__", "-D__AMDGCN_WAVEFRONT_SIZE=64",
                   "-include", "__clang_hip_runtime_wrapper.h", "out/probe.hip", "-no-hip-rt", "-lamdhip64",
                   "-o", "probe")
        self.assertIn(b"run_rows.kd", (self.folder / "probe").read_bytes())


if __name__ == "__main__":
    unittest.main()
