"""Runs every command that the README, the docs and the help show, and follows the docs' links.

A block marked `sh` is commands. In one marked `console` they start with "$ ", and the lines below each must start
its output, up to a line of "...". A block marked with a language and a file name becomes that file.
"""

import os
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

import toy_manual
from harness import HAVE_MANUALS, LLVM_BIN, QCODE, SOURCE, VISA_PAGES, Case

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
# What needs the network, the package manager or a whole build, and what runs it instead.
ELSEWHERE = {
    "qcode fetch": "test_fetch.py, against a server of its own",
    "qcode browse": "test_browse.py, in tmux",
    "qcode lsp": "test_lsp.py",
    "qcode exec": "test_hip.py, with the packages of HIP",
    "scripts/": ".ci/run",
    "cmake ": "scripts/test and test_install.py",
    "pip install": "test_installed.py",
    "python3 bench/": "nothing: benchmarks are not tests",
}
# The exit status of each command that does not end with 0.
STATUSES = {
    "qcode prove core-rdna3:S_MAX_I32 core-rdna4:S_MAX_I32": 1,
    "qcode prove core-rdna3:v_max_f32 core-rdna4:v_max_num_f32": 1,
    "qcode prove shift.qc core-rdna4:V_LSHLREV_B32": 1,
    "qcode prove shift.qc core-rdna4:V_LSHLREV_B32 --smt2 shift.smt2": 1,
    "qcode prove shift.s field.s --isa gfx1201 --outputs v2 --assume 'v1.u32 < 32U'": 1,
    "qcode prove old.s new.s --isa gfx1100 --isa-b gfx1201": 1,
    "qcode diff core-rdna3 core-rdna4 --op 's_m??_*'": 1,
    "qcode diff rdna3.5 rdna4 --html report.html": 1,
    "qcode diff rdna3.5 rdna4 --cause text-nan": 1,
    "qcode diff rdna3.5 rdna4 --html diff.html": 1,
    "qcode validate average.ll --isa core-rdna4 --code average.s": 1,
    "qcode diff visa core-rdna4 --op 'BFE.*,LZD.*'": 1,
    "qcode prove visa:CBIT.ud count.qc --isa core-rdna4": 1,
    "qcode errata rdna4": 1,
    "qcode errata rdna4 --json > baseline.jsonl": 1,
    "qcode errata rdna4 --html errata.html": 1,
    "qcode errata rdna4 --vectors card.jsonl --html errata.html": 1,
    "qcode annotate kernel.s --port-to rdna4": 3,
    "llvm-objdump -d kernel.o | qcode annotate - --isa gfx1100 --port-to rdna4": 3,
}
NEEDS_MANUALS = re.compile(r"(?<![-\w])(?<!--name )[rc]dna\d")
NEEDS_VISA = re.compile(r"\bvisa\b")
# Whole manuals would make these commands slow, so the library has these instructions and all the encodings.
KEPT = re.compile(r"V_(FMA|ADD|FMAC|DIV_FIXUP|CLZ_I32|MOV|LSHLREV|AND)_[FUB](32|64)$|S_(MAX_I32|CBRANCH_SCC0|MOV_B32|CLAUSE)$"
                  r"|S_(LOAD|WAIT|ENDPGM|DELAY|NOP|SENDMSG$)|GLOBAL_(LOAD|STORE)_B32|V_CVT_F32_FP8|V_(LSHRREV_B32|SUB_NC_U32|BFE_U32|MAX_(NUM_)?F32)$"
                  r"|V_(LSHL_|MAD_U64|ADD_CO|ADD_NC|DUAL_MOV)")  # fmt: skip
SAXPY = """kernel void saxpy(float a, global const float *x, global float *y) {
    unsigned i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    y[i] = __builtin_fmaf(a, x[i], y[i]);
}"""
LOOP = "s_load_b64 s[2:3], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt 0\nglobal_store_b32 v1, v0, s[2:3]\ns_endpgm\n"


def blocks(page):
    return re.findall(r"^```(\w*) ?(\S*)\n((?:.*\n)*?)```$", page.read_text(), re.MULTILINE)


def commands(kind, text):
    """Each command of a block, with the start of its output."""
    if kind == "sh":
        return [(line, "") for line in text.splitlines()]
    steps = [step.partition("\n") for step in re.split(r"(?m)^\$ ", text)[1:]] if kind == "console" else []
    return [(command, output.split("...\n")[0]) for command, _, output in steps]


class Docs(Case):
    def prepare_library(self):
        whole = Path(self.environment["QCODE_HOME"]) / "isa"
        self.use_empty_home()
        for path in whole.glob("*.isa") if HAVE_MANUALS else ():
            parts = re.split(r"(?m)^(?=instruction |encoding |end$)", path.read_text())
            kept = [part for part in parts if not part.startswith("instruction ") or KEPT.match(part.split()[1])]
            self.write(f"home/isa/{path.name}", "".join(kept))

    def prepare_files(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/qcode").symlink_to(QCODE)
        (self.folder / "examples").symlink_to(SOURCE / "examples")
        self.environment.update(PATH=f"{self.folder}/bin:{LLVM_BIN}:{os.environ['PATH']}", HOME=str(self.folder))
        header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (256,), }".ljust(117) + b"\n"
        array = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + struct.pack("<256f", *range(256))
        row = '{"isa":"core-rdna4","op":"V_ADD_F32","in":{"S0":"1.0"},"want":{"D0":"1.0"}}\n'
        files = {"saxpy.cl": SAXPY, "x.npy": array, "y.npy": array, "loop.s": LOOP, "mine.qc": "D0.u32 = S0.u32\n"}
        files["kernel.s"] = '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\n' + LOOP
        files.update({"measured.jsonl": row, "card.jsonl": row.replace("core-", ""), "code.bin": struct.pack("<I", 0xBFB00000)})
        files["my-corpus/corrections.qc"] = "@define\nunused = 1\n"
        for name in ("Downloads/rdna3.pdf", "draft.pdf", "rdna3.pdf", "rdna3.5.pdf"):
            files[name] = toy_manual.as_pdf(toy_manual.pages())
        for name, content in files.items():
            self.write(name, content)
        self.shell("llvm-mc -triple amdgcn-amd-amdhsa -mcpu gfx1100 -filetype obj kernel.s -o kernel.o")

    def shell(self, command):
        environment = dict(self.environment)
        if command.startswith("qcode import"):  # invented manuals must not replace those that other commands read
            environment["QCODE_HOME"] = str(self.folder / "imports")
            command = command.replace("rdna3.pdf rdna3.5.pdf", "rdna3.pdf")
        if NEEDS_VISA.search(command):
            environment["QCODE_HOME"] = str(self.folder / "visa-home")
            command = command.replace("intel-graphics-compiler/documentation/visa", str(VISA_PAGES))
        if not HAVE_MANUALS:  # the seven models would take 21 whole diffs
            command = command.replace("qcode site -o reference  ", "qcode site -o reference --quick")
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, STATUSES.get(command.partition("#")[0].strip(), 0), result.stderr)
        self.assertNotIn("error:", result.stderr)
        return result.stdout

    def run_all(self, steps):
        for command, output in steps:
            if command.startswith(tuple(ELSEWHERE)):
                continue
            with self.subTest(command):
                if not HAVE_MANUALS and NEEDS_MANUALS.search(command.partition("#")[0]):
                    self.skipTest("it needs AMD's manuals")
                if NEEDS_VISA.search(command) and not VISA_PAGES.exists():
                    self.skipTest("it needs Intel's vISA pages")
                printed = self.shell(command)
                self.assertEqual(printed[: len(output)], output)

    def test_commands(self):
        self.prepare_library()
        self.prepare_files()
        for page in PAGES:
            for kind, name, text in blocks(page):
                self.assertFalse(not kind and re.match(r"(\$ )?(qcode|clang|cc|cmake) ", text), f"{page}: mark this block: {text}")
                if name:
                    self.write(name, text)
                self.run_all(commands(kind, text))
        shutil.rmtree(self.folder / "reference", ignore_errors=True)
        names = re.findall(r"(?m)^  ([a-z]+) ", self.qcode("--help").stdout)
        self.assertGreater(len(names), 15)
        self.run_all((self.qcode(name, "--help").stdout.splitlines()[-1].strip(), "") for name in names)

    def test_links(self):
        for page in PAGES:
            for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]*)\)", page.read_text())):
                linked = page.parent / target if target else page
                self.assertTrue(linked.exists(), f"{page}: {target}")
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text()) if anchor else [""]
                self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], page)
        listed = re.findall(r"docs/(\w+\.md)", PAGES[0].read_text())
        self.assertEqual({page.name for page in PAGES[1:]}, set(listed))


if __name__ == "__main__":
    unittest.main()
