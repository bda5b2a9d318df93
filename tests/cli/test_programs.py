"""qcode and its helper programs: what each links, and how they find and check each other."""

import os
import re
import shutil
import subprocess
import unittest

from harness import BUILD, QCODE, Case

HEAVY = {"libLLVM", "libz3", "libcurl", "libncursesw"}
TWICE = "qcode-isa 1\nname {}\nlike rdna4\ninstruction V_TWICE_U32 VOP1 1\n  code D0.u32 = {}\nend\n"
PROVE = ("prove", "core-rdna3:v_xor_b32", "core-rdna4:v_xor_b32")


class Programs(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def run_program(self, program, *arguments, status=0, **variables):
        result = subprocess.run([program, *arguments], cwd=self.folder, env={**self.environment, **variables},
                                input="", capture_output=True, text=True)
        self.assertEqual(result.returncode, status, f"{arguments}\n{result.stderr[-2000:]}")
        return result


class Libraries(Programs):
    def started(self, *arguments, status=0):
        """Those of the large libraries that the loader started, in any process."""
        log = self.run_program(QCODE, *arguments, status=status, LD_DEBUG="libs").stderr
        names = set(re.findall(r"calling init: .*/(lib[A-Za-z0-9]+)", log))
        self.assertIn("libjansson", names)
        return names & HEAVY

    def test_the_light_commands_start_none(self):
        self.write("a.qc", "D0.u32 = S0.u32\n")
        self.write("a.s", "v_add_f32 v0, v1, v2\n")
        self.write("rows.jsonl", '{"isa":"core-rdna4","op":"V_MOV_B32","in":{"S0":"0x1"},"want":{"D0":"0x1"}}\n')
        for line in ("--version", "--help", "diff --help", "check a.qc", "fmt a.qc", "ast a.qc", "ir a.qc",
                     "list core-rdna4", "show v_add_f32", "search fma", "search S0=0xf0 D0=24", "man v_add_f32",
                     "completion bash", "annotate a.s --isa core-rdna4", "eval a.qc S0=1 --engine interp",
                     "test rows.jsonl --engine interp"):
            with self.subTest(line):
                self.assertEqual(self.started(*line.split()), set())
        self.assertEqual(self.started("lsp", status=1), set())
        self.assertEqual(self.started("import", "a.s", status=2), set())

    def test_the_others_start_only_what_they_need(self):
        self.assertEqual(self.started(*PROVE), {"libLLVM", "libz3"})
        self.assertEqual(self.started("fetch", "no-such-isa", status=2), {"libcurl"})
        self.assertEqual(self.started("browse", status=2), {"libncursesw"})

    def test_what_each_library_calls(self):
        for name, expected in ("core", set()), ("front", set()), ("native", {"LLVM"}), ("solver", {"LLVM", "Z3_"}):
            symbols = self.run_program("nm", "--undefined-only", BUILD / f"libqcode_{name}.a").stdout
            self.assertEqual(set(re.findall(r" U (LLVM|Z3_|curl_)", symbols)), expected, name)


class Helpers(Programs):
    def copy_of_qcode(self):
        (self.folder / "bin").mkdir()
        return shutil.copy(QCODE, self.folder / "bin")

    def test_a_helper_is_found_through_links_and_the_path(self):
        (self.folder / "first").symlink_to(QCODE)
        (self.folder / "far").mkdir()
        (self.folder / "far/q").symlink_to("../first")
        result = self.run_program("q", *PROVE, PATH=f"{self.folder}/far:{os.environ['PATH']}")
        self.assertIn("equivalent", result.stdout)

    def test_a_missing_helper_is_named_and_the_light_commands_still_work(self):
        alone = self.copy_of_qcode()
        self.assertIn("V_ADD_F32", self.run_program(alone, "show", "v_add_f32").stdout)
        for words, helper in (PROVE, "qcode-full"), (("fetch", "no-such-isa"), "qcode-fetch"):
            errors = self.run_program(alone, *words, status=2).stderr
            self.assertRegex(errors, f"{helper}: error: .*install qcode again")

    def test_a_helper_of_another_build_is_refused(self):
        alone = self.copy_of_qcode()
        digest = re.search(r'"(\w+)"', (BUILD / "build_digest.c").read_text())[1].encode()
        other = (BUILD / "qcode-full").read_bytes().replace(digest, b"0" * len(digest))
        self.write("bin/qcode-full", other).chmod(0o755)
        result = self.run_program(alone, *PROVE, status=2)
        self.assertIn("from another build", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_a_helper_that_is_run_by_itself_says_what_to_run(self):
        for words in (), PROVE:
            self.assertIn("Run 'qcode COMMAND'", self.run_program(BUILD / "qcode-full", *words, status=2).stderr)


class Cache(Programs):
    def outcome_after_a_diff(self, **variables):
        self.write("home/isa/a.isa", TWICE.format("a", "S0.u32 * 2U"))
        self.write("home/isa/b.isa", TWICE.format("b", "S0.u32 + S0.u32"))
        self.assertIn("not compared yet", self.run_program(QCODE, "show", "b:v_twice_u32", **variables).stdout)
        self.run_program(QCODE, "diff", "a", "b", "--json", **variables)
        return self.run_program(QCODE, "show", "b:v_twice_u32", **variables).stdout

    def test_show_finds_what_the_helper_proved(self):
        self.assertIn("V_TWICE_U32, equivalent", self.outcome_after_a_diff())

    def test_also_where_the_loader_is_sent_to_another_z3(self):
        path = re.search(r"libz3\S* => (\S+)", self.run_program("ldd", BUILD / "qcode-full").stdout)[1]
        identity = bytes.fromhex(re.search(r"Build ID: (\w+)", self.run_program("readelf", "-n", path).stdout)[1])
        with open(path, "rb") as library:
            self.write(f"lib/{os.path.basename(path)}", library.read().replace(identity, bytes(len(identity))))
        self.assertIn("V_TWICE_U32, equivalent", self.outcome_after_a_diff(LD_LIBRARY_PATH=f"/none:{self.folder}/lib"))
        self.assertIn("not compared yet", self.run_program(QCODE, "show", "b:v_twice_u32").stdout)


if __name__ == "__main__":
    unittest.main()
