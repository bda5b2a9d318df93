"""No command overwrites one of its inputs or a read-only file, and a stream is written where it stands."""

import os
import subprocess
import unittest

import toy_manual as toy
from harness import QCODE, Case

INPUT, READ_ONLY = "this is an input", "the file is read-only"
ERRATA = ("errata", "core-rdna4", "--op", "V_MOV_B32", "--alone")
ROW = '{"op":"V_MOV_B32","in":{"S0":"1"},"want":{"D0":"1"}}\n'
ISA = "qcode-isa 1\nname toy\nlike rdna4\ninstruction V_COPY_B32 VOP1 1\n  code D0.b32 = S0.b32\nend\n"


class OutputCase(Case):
    def kept(self, path, message, *arguments):
        before = path.read_bytes()
        self.assertIn(message, self.qcode(*arguments, status=2).stderr)
        self.assertEqual(path.read_bytes(), before)

    def read_only(self, name, content="precious"):
        path = self.write(name, content)
        path.chmod(0o444)
        return path


class Reports(OutputCase):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def test_an_input_under_any_name(self):
        mine = self.write("mine.qc", "D0.b32 = S0.b32\n")
        (self.folder / "link").symlink_to(mine)
        os.link(mine, self.folder / "twin")
        for name in "mine.qc", "./mine.qc", mine, "link", "twin":
            self.kept(mine, INPUT, "prove", "core-rdna4:V_MOV_B32", "mine.qc", "--smt2", name)

    def test_every_kind_of_input(self):
        rows, ids, isa = self.write("rows", ROW), self.write("ids", "# none\n"), self.write("toy.isa", ISA)
        helper = self.write("corpus/more/helper.qc", "@define\n@source none\nseven = 7\n")
        imported = self.write("home/isa/toy.isa", ISA)
        self.kept(rows, INPUT, *ERRATA, "--vectors", "rows", "--html", "rows")
        self.kept(ids, INPUT, *ERRATA, "--baseline", "ids", "--html", "ids")
        self.kept(helper, INPUT, *ERRATA, "--corpus", "corpus", "--html", helper)
        self.kept(isa, INPUT, "diff", "./toy.isa", "core-rdna4", "--html", "toy.isa")
        self.kept(isa, INPUT, "prove", "./toy.isa:V_COPY_B32", "core-rdna4:V_MOV_B32", "--smt2", "toy.isa")
        manifest = self.write("toy.json", ISA)
        self.kept(manifest, INPUT, "build", "./toy.json", "--name", "toy", "-o", ".")
        self.kept(imported, INPUT, "diff", "toy", "toy", "--html", imported)

    def test_a_read_only_file(self):
        self.write("toy.isa", ISA)
        page = self.read_only("page")
        self.kept(page, READ_ONLY, *ERRATA, "--html", "page")
        self.kept(page, READ_ONLY, "diff", "./toy.isa", "./toy.isa", "--html", "page")
        self.kept(page, READ_ONLY, "prove", "core-rdna4:V_MOV_B32", "core-rdna4:S_MOV_B32", "--smt2", "page")
        self.kept(self.read_only("man/man7/v_mov_b32.7"), READ_ONLY, "man", "core-rdna4:V_MOV_B32", "-o", "man")
        corpus = self.read_only("mine.qc", "@define\n@source none\nseven = 7\n")
        self.kept(corpus, READ_ONLY, "pin", "mine.qc", "--isa", "core-rdna4")
        self.write("manual", toy.as_text(toy.pages()))
        isa = self.read_only("home/isa/toy.isa", ISA)
        self.kept(isa, READ_ONLY, "import", "manual", "--isa", "toy", "--like", "rdna4", "--replace")

    def test_a_read_only_file_of_a_built_library(self):
        build = ("build", "core-rdna4", "--op", "V_MOV_B32", "-o", "library")
        (record,) = self.records(*build)
        last = self.folder / record["files"][-1]
        last.unlink()
        self.kept(self.read_only(last), READ_ONLY, *build)

    def test_an_earlier_report_is_replaced(self):
        page = self.write("page", "old")
        self.qcode(*ERRATA, "--html", "page")
        self.assertIn("<html", page.read_text())

    def test_a_stream_is_appended_to(self):
        log = self.write("log", "before\n")
        for name, redirection in ("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/3", "3>>"):
            script = f'"$0" prove core-rdna4:V_MOV_B32 core-rdna4:V_MOV_B32 --smt2 {name} {redirection} log'
            subprocess.run(["sh", "-c", script, QCODE], cwd=self.folder, env=self.environment, check=True,
                           capture_output=True)
        self.assertTrue(log.read_text().startswith("before\n"))
        self.assertEqual(log.read_text().count("(check-sat)"), 3)


class Buffers(OutputCase):
    def run_with(self, *specs):
        code = self.write("k.s", "s_endpgm\n")
        return ("run", code, "--isa", "gfx1100", "--groups", 1, "--threads", 1, *(f"--arg={spec}" for spec in specs))

    def test_an_input_in_either_order(self):
        data = self.write("data", "12345678")
        for specs in ("in:data", "out:data:4"), ("out:./data:4", "in:data"), ("value:data", "inout:data"):
            self.kept(data, INPUT, *self.run_with(*specs))

    def test_nothing_is_written_if_one_output_is_read_only(self):
        other, data = self.write("other", "old"), self.read_only("data")
        self.kept(other, READ_ONLY, *self.run_with("out:other:4", "out:data:4"))
        self.kept(data, READ_ONLY, *self.run_with("inout:data"))


if __name__ == "__main__":
    unittest.main()
