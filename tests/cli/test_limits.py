"""The limits of docs/limits.md, each refused under a cap on memory and time; and writes that fail, die or race."""

import fcntl
import os
import resource
import signal
import struct
import subprocess
import time
import unittest

import toy_manual as toy
from harness import LLVM_BIN, QCODE, Case

SANITIZED = "QCODE_PRELOAD" in os.environ
ISA = "qcode-isa 1\nname {}\nlike rdna4\ninstruction {} VOP1 1\n  code D0.u32 = {}\nend\n"
MANUAL = toy.as_text(toy.pages())
IMPORT = ("import", "toy.txt", "--like", "rdna4")


class Capped(Case):
    def start(self, *arguments, memory=1 << 30, file_size=None, **options):
        """The libraries take 300 MiB of the address space, and a sanitizer takes terabytes."""

        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (120 if SANITIZED else 10,) * 2)
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
            if file_size is not None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

        return subprocess.Popen([QCODE, *map(str, arguments)], cwd=self.folder, env=self.environment, preexec_fn=cap,
                                text=True, stderr=subprocess.PIPE, **{"stdout": subprocess.DEVNULL, **options})

    def ends(self, process, status, message=""):
        said = process.communicate()[1]
        self.assertEqual(process.returncode, status, said[-2000:])
        self.assertIn(message, said)
        return said

    def refused(self, message, *arguments, status=2, **options):
        return self.ends(self.start(*arguments, **options), status, message)


class Limits(Capped):
    def test_files(self):
        os.truncate(self.write("big", ""), (256 << 20) + 1)
        for command in ("import", "check", "fmt", "test"):
            self.refused("over the limit of 256 MiB", command, "big")
        self.refused("longer than 2 MiB", "fmt", self.write("a.qc", " " * (2 << 20) + "x"))
        self.refused("a.isa:4: error: a name is over the limit of 100", "list",
                     self.write("a.isa", ISA.format("a", "V" * 101, "0")))

    def test_isa_files(self):
        def padded(lines):
            return self.write("a.isa", ISA.format("a", "V_A", "0U").replace("end\n", lines + "end\n"))

        self.refused("limit of 1000 encodings", "list", padded("encoding E\n" * 1001))
        self.refused("limit of 64 fields", "list", padded("encoding E\n" + "field F 1:0\n" * 65))
        self.refused("", "check", padded("  code D0.u32 = 1U\n" * 50000), status=0)

    def test_pseudocode(self):
        loop = "for i in 0 : 4000 do for j in 0 : 4000 do {} endfor endfor"
        for message, text in [
            ("500", "x = " + "(" * 100000),
            ("500", "x = 1" + " + 1" * 100000),
            ("500", "if SCC then " * 100000),
            ("4096", "x = 4097'0"),
            ("1024", "declare x : 32'U[1025]"),
            ("2048", "x = " + "9" * 2049),
            ("limit of 4096 times", "for i in 0 : 4096 do x = i endfor"),
            ("limit of 64", "f = lambda(x) (f(x) + f(x)); D0.u32 = f(1)"),
            ("limit of 2000000 steps", loop.format("x = 0")),
            ("limit of 10000000 operations", "x = 4096'U(S0.u32); " + loop.format("y = x * x")),
            ("limit of 100000 terms", loop.format("D0.u32 = D0.u32 * S0.u32 + S1.u32")),
            ("limit of 1024 accesses", "for i in 0 : 4000 do D0.u32 ^= SGPR[S0.u32 + i].u32 endfor"),
            ("limit of 256 MiB", "declare a : 32'U[1024]; " + loop.format("a[1] = 1U")),
            ("more variables than the limit of 1000", "".join(f"x{i} = 0; " for i in range(100000))),
        ]:
            with self.subTest(text=text[:70]):
                self.refused(message, "eval", self.write("a.qc", text))

    def test_warnings(self):
        said = self.refused("limit of 100 warnings", "check", self.write("a.qc", "x = s0.u32; " * 2000), status=0)
        self.assertLess(len(said), 20000)

    def test_corpus(self):
        for message, text in [
            ("limit of 10000 sections", "@define\n" * 1000000),
            ("a.qc:2: error: the pattern", "@define\n@op *(*(?))*(*(?))!\n"),
            ("a.qc:2: error: the pattern", "@define\n@op " + "?(?)" * 40 + "!\n"),
            ("a.qc:2: error: the pattern", "@define\n@except " + "@(" * 100000 + "\n"),
        ]:
            with self.subTest(text=text[:40]):
                self.refused(message, "check", "core-rdna4", "--corpus", self.write("corpus/a.qc", text).parent)
        self.write("corpus/a.qc", "@define\n" + "@assumes this and that\n" * 50000 + "five = 5U\n")
        self.refused("", "eval", self.write("a.qc", "D0.u32 = five"), "--corpus", "corpus", status=0)

    def test_patterns_as_people_type_them(self):
        isa = self.write("a.isa", ISA.format("a", "V_FIVE", "five"))
        for patterns, status in [("V_A, V_FIVE, V_B", 0), ("V_A\u00a0V_FIVE", 0), ("V_FIVE// mine", 0), ("V_A // not V_FIVE", 3)]:
            corpus = self.write("c.qc", f"@define\n@op {patterns}\nfive = 5U\n")
            self.qcode("eval", f"{isa}:V_FIVE", "--engine", "interp", "--corpus", corpus, status=status)

    def test_code_objects(self):
        launch = ("--groups", 1, "--threads", 1)
        self.refused("over the limit of 1024 MiB", "run", self.write("k.s", "s_endpgm\n.bss\n.zero 0x40000001\n"),
                     "--isa", "gfx1201", *launch)
        subprocess.run([LLVM_BIN / "clang", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1201", "-nogpulib", "-c", "-o", "k.o",
                        self.write("k.cl", "__kernel void k() {}")], cwd=self.folder, check=True)
        whole = (self.folder / "k.o").read_bytes()
        at = whole.index(b"amdhsa.kernels") + len(b"amdhsa.kernels")
        self.environment["ASAN_OPTIONS"] = "allocator_may_return_null=1:max_allocation_size_mb=1500"
        endless_array = self.write("k.o", whole[:at] + b"\xdd\xff\xff\xff\xff" + whole[at + 5 :])
        self.refused("its metadata is damaged", "run", endless_array, *launch)

    def test_symbols_that_share_one_long_name(self):
        names, symbols = b"x" * (1 << 20) + b"\0", struct.pack("<IHHQQ", 0, 0, 1, 0, 0) * 100000
        sections = struct.pack("<IIQQQQIIQQ", 0, 2, 0, 0, 256, len(symbols), 2, 0, 0, 24)
        sections += struct.pack("<IIQQQQIIQQ", 0, 3, 0, 0, 256 + len(symbols), len(names), 0, 0, 0, 0)
        header = struct.pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 1, 224, 1, 0, 0, 64, 0x4E, 64, 0, 0, 64, 3, 0)
        code = self.write("k.o", header + bytes(64) + sections + symbols + names)
        self.refused("symbols are over the limit of 256 MiB", "run", code, "--groups", 1, "--threads", 1)

    @unittest.skipIf(SANITIZED, "a sanitizer cannot start under a cap on memory")
    def test_running_out_of_memory(self):
        os.truncate(self.write("big", ""), 256 << 20)
        self.refused("qcode: error: out of memory\n", "import", "big", memory=450 << 20)


class Writes(Capped):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.write("toy.txt", MANUAL)
        self.write("a.isa", ISA.format("a", "V_TWICE", "S0.u32 * 2U"))
        self.write("b.isa", ISA.format("b", "V_TWICE", "S0.u32 * 3U"))

    def files(self, top="home"):
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in (self.folder / top).rglob("*") if path.is_file()}

    def kill_when(self, happened, *arguments):
        process = self.start(*arguments)
        while process.poll() is None and not happened():
            pass
        process.kill()
        process.communicate()
        return process.returncode == -signal.SIGKILL

    def test_a_full_disk_keeps_the_library(self):
        self.qcode(*IMPORT)
        before = self.files()
        self.write("toy.txt", MANUAL.replace("Doubles", "Triples"))
        self.refused("rdna9.isa: error: cannot write: File too large", *IMPORT, file_size=500)
        self.assertEqual(self.files(), before)

    def test_a_full_disk_costs_only_the_cache(self):
        self.refused("", "diff", "a.isa", "b.isa", status=1, file_size=10)
        self.assertEqual(self.files(), {})

    def test_a_full_disk_keeps_a_built_library(self):
        self.qcode("build", "a.isa", "-o", "out", "--name", "x")
        before = self.files("out")
        self.refused("File too large", "build", "b.isa", "-o", "out", "--name", "x", file_size=500)
        self.assertEqual(self.files("out"), before)

    def test_full_outputs(self):
        with open("/dev/full", "w") as full:
            self.refused("cannot write to standard output: No space left", "list", "a.isa", stdout=full)
        self.refused("cannot write: No space left", "diff", "a.isa", "b.isa", "--html", "/dev/full")

    def test_a_kill_in_mid_write_keeps_the_library(self):
        self.qcode(*IMPORT)
        old, partial = self.files(), self.folder / "home/isa/rdna9.isa.qcode-tmp"
        self.write("toy.txt", MANUAL.replace("Has no code.", ("word " * 20 + "\n") * 20000))
        for _ in range(50):
            if self.kill_when(partial.exists, *IMPORT) and partial.exists():
                break
            self.write("home/isa/rdna9.isa", old["home/isa/rdna9.isa"])
        else:
            self.skipTest("every import was over before the kill")
        self.assertEqual((self.folder / "home/isa/rdna9.isa").read_bytes(), old["home/isa/rdna9.isa"])
        self.assertNotIn("tmp", self.qcode("list").stdout)
        self.qcode(*IMPORT)
        self.assertEqual(self.files().keys(), old.keys())
        self.assertIn("word word", self.qcode("show", "rdna9:v_carry_u32").stdout)

    def test_a_damaged_cache_is_made_again(self):
        first = self.records("diff", "a.isa", "b.isa", status=1)
        ((name, content),) = self.files().items()
        self.write(name, content[: len(content) // 2])
        self.write(name + ".qcode-tmp", content[:5])
        self.assertEqual(self.records("diff", "a.isa", "b.isa", status=1)[0]["verdict"], first[0]["verdict"])
        self.assertEqual(list(self.files()), [name])
        self.assertGreater(len(self.files()[name]), len(content) // 2)

    def test_a_killed_build_is_cleared_by_the_next(self):
        staging = self.folder / "out/.qcode-build"
        self.assertTrue(self.kill_when(staging.exists, "build", "core-rdna4", "-o", "out", "--name", "x"))
        self.qcode("build", "a.isa", "-o", "out", "--name", "x")
        self.assertEqual(sorted(os.listdir(staging.parent)), ["libx.a", "libx.so", "x.h", "x.json"])

    def test_a_writer_waits_for_another(self):
        with self.write("home/isa/rdna9.isa.qcode-tmp", "mine").open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            waiting = self.start(*IMPORT)
            time.sleep(0.5)
            self.assertEqual((waiting.poll(), self.files()), (None, {"home/isa/rdna9.isa.qcode-tmp": b"mine"}))
        self.ends(waiting, 0)
        self.assertEqual(list(self.files()), ["home/isa/rdna9.isa"])

    def test_runs_at_once(self):
        self.qcode(*IMPORT)
        alone = self.files()
        runs = [(IMPORT, 0), (("list", "rdna9"), 0), (("diff", "a.isa", "b.isa"), 1)] * 4
        runs += [(("build", "a.isa", "-o", "out", "--name", "x"), 0)] * 2
        for process, status in [(self.start(*arguments), status) for arguments, status in runs]:
            self.ends(process, status)
        self.assertEqual((self.files("home/isa"), len(self.files("home/cache")), len(self.files("out"))), (alone, 1, 4))


if __name__ == "__main__":
    unittest.main()
