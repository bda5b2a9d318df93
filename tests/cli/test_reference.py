"""show, search, man and completion, on small ISAs of our own invention and on the manuals."""

import os
import pty
import re
import shutil
import subprocess
import unittest

from harness import QCODE, Case, needs_manuals, read_terminal

TOY = """qcode-isa 1
name {name}
like rdna4
instruction V_TWICE_U32 VOP1 7
  description Doubles a number. It is an addition.
  notes Never carries.
  code D0.u32 = S0.u32 {twice}
instruction V_TWICE_U32 VOP3 391
  description Doubles a number. It is an addition.
  code D0.u32 = S0.u32 {twice}
instruction {sum} VOP2 1
  description Sums two numbers, but not twice.
  code D0.u32 = S0.u32 + S1.u32
instruction V_NEARLY_U32 VOP2 2
  description Sums all numbers but one.
  code D0.u32 = S0.u32 == 0x12345679U && S1.u32 == 0x0badf00dU ? 0U : S0.u32 + S1.u32
instruction S_TEST_F32 SOPC 3
  description% .SH \\fBbold\\fP <b>%1B[31m%C2%9B%FF 'quoted' é%0A.so /nowhere
  code% SCC = isNAN(S0.f32) // %1B]0;title%07
instruction V_PROSE_B32 VOP1 9
  description Has only words.
encoding VOP1
  field SRC0 8:0
  field OP 16:9
  field VDST 24:17
  field ENCODING 31:25 = 0b0111111
end
"""
CORRECTION = """@correction
@op V_PROSE_B32
@reason There is no text.
@evidence inferred
@witness S0=1 => D0=0xfffffffe
@replaces {}
D0.u32 = ~S0.u32
"""


class WithToys(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.write("home/isa/two.isa", TOY.format(name="two", twice="* 2U", sum="V_ADD_NC_U32"))
        self.write("home/isa/one.isa", TOY.format(name="one", twice="* 3U", sum="V_ADD_U32"))

    def on_terminal(self, *arguments, **environment):
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        environment = {**self.environment, "TERM": "xterm", "NO_COLOR": "", **environment}
        subprocess.run([QCODE, *arguments], stdout=writer, env=environment, cwd=self.folder, check=True)
        os.close(writer)
        return read_terminal(reader).decode()


class Show(WithToys):
    def test_the_record(self):
        (record,) = self.records("show", "v_twice_u32_e32")
        self.assertEqual(
            [record[key] for key in ("op", "isa", "pseudocode", "notes", "reads", "writes", "support")],
            ["V_TWICE_U32", "two", "D0.u32 = S0.u32 * 2U", "Never carries.", ["S0", "EXEC"], ["D0"], "exact"],
        )
        self.assertEqual([(e["format"], e["opcode"]) for e in record["encodings"]], [("VOP1", 7), ("VOP3", 391)])
        self.assertEqual(record["encodings"][0]["fields"][0], {"name": "ENCODING", "high": 31, "low": 25, "value": "0111111"})
        self.assertEqual(self.records("show", "ONE:v_twice_u32")[0]["isa"], "one")
        self.assertEqual(self.records("show", "v_add_u32")[0]["isa"], "one")
        self.assertEqual([h["name"] for h in self.records("show", "s_test_f32")[0]["helpers"]], ["isNAN"])
        self.assertEqual(self.records("show", self.write("a.qc", "D0.u32 = S1.u32"))[0]["reads"], ["S1", "EXEC"])

    def test_the_diagram_has_numbers_over_the_ends_of_fields(self):
        lines = self.qcode("show", "v_twice_u32").stdout.splitlines()
        at = next(i for i, line in enumerate(lines) if "OP=7" in line)
        bars = [found.start() for found in re.finditer(r"\|", lines[at])]
        cells = [(lines[at - 2][a + 1 : b].split(), lines[at][a + 1 : b].strip()) for a, b in zip(bars, bars[1:])]
        self.assertEqual(cells, [(["31", "25"], "0111111"), (["24", "17"], "VDST"), (["16", "9"], "OP=7"), (["8", "0"], "SRC0")])

    def test_a_correction_and_a_stale_one(self):
        self.assertEqual(self.records("show", "v_prose_b32")[0]["support"], "none")
        self.write("mine/fix.qc", CORRECTION.format("none"))
        text = self.qcode("show", "v_prose_b32", "--corpus", "mine").stdout
        self.assertRegex(text, r"reason +There is no text.\n +evidence +inferred\n.*\n +D0.u32 = ~S0.u32\n")
        self.write("mine/fix.qc", CORRECTION.format("0123456789"))
        (record,) = self.records("show", "v_prose_b32", "--corpus", "mine")
        self.assertEqual((record["stale"], record["correction"]), (True, None))

    def test_other_isas_get_a_verdict_only_from_a_diff_of_the_same_files(self):
        def other(name):
            (found,) = self.records("show", name)[0]["other_isas"]
            return found["op"], found["outcome"]

        self.assertEqual(other("v_add_nc_u32"), ("V_ADD_U32", None))
        self.assertIn("qcode diff two one", self.qcode("show", "v_twice_u32").stdout)
        self.qcode("diff", "one", "two", status=1)
        self.assertEqual(other("v_add_nc_u32"), ("V_ADD_U32", "renamed, and equivalent"))
        self.assertEqual(other("v_twice_u32"), ("V_TWICE_U32", "different"))
        self.assertEqual(other("one:v_nearly_u32"), ("V_NEARLY_U32", "equivalent"))
        self.write("home/isa/one.isa", TOY.format(name="one", twice="* 2U", sum="V_ADD_U32"))
        self.assertEqual(other("v_twice_u32"), ("V_TWICE_U32", None))

    def test_errata_once_they_have_been_looked_for(self):
        code = "if S0.u32 < 0U then D0.u32 = 1U else D0.u32 = 2U endif"
        isa = self.write("dead.isa", f"qcode-isa 1\nname dead\nlike rdna4\ninstruction V_DEAD VOP1 1\n  code {code}\nend\n")
        self.assertEqual(self.records("show", f"{isa}:V_DEAD")[0]["errata"], [])
        self.qcode("errata", isa, status=1)
        self.assertIn("dead-branch", [found["check"] for found in self.records("show", f"{isa}:V_DEAD")[0]["errata"]])
        self.assertIn("[erratum: ", self.qcode("annotate", self.write("a.s", "v_dead v0, v1\n"), "--isa", isa).stdout)

    def test_suggestions(self):
        for name in ("v_twise_u32", "two:v_twise_u32", "twice"):
            self.assertIn("Did you mean V_TWICE_U32?", self.qcode("show", name, status=2).stderr)

    def test_a_core_model_answers_only_without_manuals_and_says_so(self):
        self.qcode("show", "s_mov_b32", status=2)
        shutil.rmtree(self.folder / "home")
        result = self.qcode("show", "s_mov_b32")
        self.assertIn("no manual is imported", result.stderr)
        self.assertIn("core-rdna4 (qcode's own core model, not AMD's manual)", result.stdout)
        self.qcode("show", "rdna4:s_mov_b32", status=2)

    def test_colour_and_control_characters(self):
        piped, coloured = self.qcode("show", "s_test_f32").stdout, self.on_terminal("show", "s_test_f32")
        self.assertIn("\x1b[34misNAN\x1b[0m", coloured)
        self.assertIn("é", piped)
        self.assertEqual(re.sub("\x1b\\[[0-9;]+m|\r", "", coloured), piped)
        self.assertEqual(self.on_terminal("show", "s_test_f32", NO_COLOR="1").replace("\r", ""), piped)
        for text in (piped, self.qcode("search", "bold").stdout):
            self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Search(WithToys):
    def found(self, *arguments, status=0):
        return [record["op"] for record in self.records("search", *arguments, status=status)]

    def test_words(self):
        self.assertEqual(self.found("twice"), ["V_TWICE_U32", "V_ADD_U32", "V_ADD_NC_U32"])
        self.assertEqual(self.found("add")[-1], "V_TWICE_U32")
        self.assertEqual(self.found("SUMS all"), ["V_NEARLY_U32"])
        self.assertEqual(self.found("additions", "--limit", 1), ["V_TWICE_U32"])
        self.assertEqual(self.found("two", "--isa", "one"), ["V_ADD_U32"])
        self.assertEqual(self.records("search", "nearly")[0]["isas"], ["two", "one"])
        self.assertEqual(self.found("zebra", status=1), [])
        self.qcode("search", " ", status=2)

    def test_an_example(self):
        self.assertEqual(self.found("S0=21", "D0=42"), ["V_TWICE_U32"])
        self.assertEqual(self.found("s0=2 s1=3 d0=5"), ["V_ADD_NC_U32", "V_NEARLY_U32"])
        self.assertEqual(self.found("S0=21", "D0=42", "--isa", "one", status=1), [])
        self.assertEqual(self.found("S0=1.0", "--gives", "SCC=0"), ["S_TEST_F32"])
        for bad in ("S0=1", "S9=1 D0=1", "S0=x D0=1", "S0=1 D0=x", "S0=1 word"):
            self.qcode("search", bad, status=2)

    def test_pseudocode_is_matched_by_proof_and_not_by_testing(self):
        self.assertEqual(self.found(self.write("a.qc", "D0.u32 = (S0.u32 | S1.u32) + (S0.u32 & S1.u32)")), ["V_ADD_NC_U32"])
        self.assertEqual(self.found(self.write("b.qc", "D0.u32 = S0.u32 * 5U"), status=1), [])
        for bad in ("D0.u32 = ", "D0.u32 = nowhere", "x = 1"):
            self.qcode("search", self.write("c.qc", bad), status=2)


@unittest.skipUnless(shutil.which("groff"), "groff is not installed")
class Man(WithToys):
    def rendered(self, page):
        command = ["groff", "-man", "-Tutf8", "-ww", "-P-cbou", "-rLL=300n"]
        result = subprocess.run(command, input=page, capture_output=True, text=True, check=True)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_markup_in_a_manual_stays_text(self):
        text = self.rendered(self.qcode("man", "s_test_f32").stdout)
        for piece in (".SH \\fBbold\\fP <b>", "'quoted' é", ".so /nowhere", "SCC = isNAN(S0.f32)"):
            self.assertIn(piece, text)

    def test_the_programs_page_has_every_command_and_option(self):
        text = self.rendered(self.qcode("man").stdout)
        commands = re.findall(r"(?m)^  (\w+) ", self.qcode("--help").stdout)
        self.assertIn("annotate", commands)
        for command in commands:
            helped = self.qcode(command, "--help").stdout
            for piece in (helped.splitlines()[-1].strip(), *re.findall(r"--[\w-]+", helped)):
                self.assertIn(piece, text)

    def test_pages_are_written(self):
        self.qcode("man", "--all", status=2)
        self.assertEqual(len(self.records("man", "--all", "-o", "out")), 7)
        self.assertEqual((self.folder / "out/man7/v_add_u32.7").read_text(), self.qcode("man", "v_add_u32").stdout)
        self.assertEqual((self.folder / "out/man1/qcode.1").read_text(), self.qcode("man").stdout)

    @unittest.skipUnless(shutil.which("man"), "man is not installed")
    def test_a_terminal_gets_the_page_through_man(self):
        self.assertIn("V_TWICE_U32(7)", self.on_terminal("man", "v_twice_u32", MANPAGER="cat"))


class Completion(WithToys):
    def shell(self, *command):
        path = f"{os.path.dirname(QCODE)}:{os.environ['PATH']}"
        return subprocess.run(command, env={**self.environment, "PATH": path}, capture_output=True, text=True, check=True).stdout

    def test_bash(self):
        script = '. <(qcode completion bash); COMP_LINE=$0 COMP_POINT=${#0}; _qcode; echo "${COMPREPLY[*]}"'
        for line, wanted in (
            ("qcode sh", "show"),
            ("qcode show v_tw", "v_twice_u32"),
            ("qcode show V_TW", "V_TWICE_U32"),
            ("qcode eval on", "one:"),
            ("qcode eval one:v_a", "v_add_u32"),
            ("qcode annotate --po", "--port-to"),
            ("qcode annotate a.s --port-to t", "two"),
            ("qcode annotate ", ""),
        ):
            self.assertEqual(self.shell("bash", "-c", script, line).strip(), wanted)

    @unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
    def test_zsh(self):
        script = r"""zmodload zsh/zpty; zpty z zsh -f
zpty -w z 'autoload compinit; compinit -u -D; source <(qcode completion zsh); echo REA"DY"'
zpty -r z out '*READY*'
zpty -w z $'qcode show one:v_tw\t\Caecho GO"T" '
zpty -r z out $'*GOT *\n'; zpty -d z; print -r -- $out"""
        self.assertIn("GOT qcode show one:v_twice_u32", self.shell("timeout", "60", "zsh", "-fc", script))


@needs_manuals
class Manuals(Case):
    def test_show(self):
        (record,) = self.records("show", "v_fma_f32")
        self.assertEqual((record["isa"], record["reads"][:3], record["writes"]), ("rdna4", ["S0", "S1", "S2"], ["D0"]))
        self.assertEqual(self.records("show", "v_accvgpr_read_b32")[0]["isa"], "cdna4")

    def test_a_diagram_has_the_corrected_opcode(self):
        # LLVM encodes v_mov_b32_e64 v0, v1 for gfx950 as 0xd1410000.
        self.assertEqual(self.records("show", "cdna4:v_mov_b32")[0]["encodings"][1]["opcode"], 0x141)

    def test_search(self):
        for query in ("S0=0xf0 D0=24", "leading zeros"):
            self.assertIn("V_CLZ_I32_U32", [record["op"] for record in self.records("search", query)])


if __name__ == "__main__":
    unittest.main()
