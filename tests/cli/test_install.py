"""qcode as installed and as packaged: used by an ordinary user away from the checkout, and linked by other projects."""

import os
import re
import shutil
import struct
import subprocess
import tarfile
import unittest
from pathlib import Path

from harness import BUILD, HAVE_MANUALS, MANUALS, SOURCE, Case
from hip import NAME_THE_GPU

NOBODY = 65534
KERNEL = """
    s_load_b64 s[2:3], s[0:1], 0
    v_mul_u32_u24 v1, v0, v0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[2:3]
    s_endpgm
"""
TWICE = "qcode-isa 1\nname {}\nlike rdna4\ninstruction V_TWICE_U32 VOP1 1\n  code D0.u32 = {}\nend\n"
PROGRAM = """
#include <qcode/qcode.h>
#include <stdio.h>
int main(void) {
    qc_gpu *gpu = qc_gpu_new();
    qc_gpu_set(gpu, "isa", "core-rdna4");
    qc_module_load(gpu, "k.s", "v_what", 6);
    puts(qc_gpu_error(gpu));
    qc_gpu_free(gpu);
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(qcode 0.1 REQUIRED)
add_executable(user user.c)
target_link_libraries(user qcode::qcode)
"""


@unittest.skipIf("QCODE_PRELOAD" in os.environ, "a build with sanitizers is not one to install")
class Installed(Case):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o755)

    def output(self, *command, status=0, **options):
        result = subprocess.run(command, capture_output=True, text=True, **{"cwd": self.folder, **options})
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
        return result.stdout

    def use(self, prefix):
        """Does each of the main jobs, with nothing of this test's environment."""
        home, drop = self.folder / "home", []
        home.mkdir()
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            drop = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]

        def qcode(*arguments, status=0):
            environment = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
            return self.output(*drop, prefix / "bin/qcode", *arguments, status=status, cwd=home, env=environment)

        self.write("home/a.isa", TWICE.format("a", "S0.u32 * 2U"))
        self.write("home/b.isa", TWICE.format("b", "S0.u32 + S0.u32"))
        self.assertIn('"equivalent"', qcode("diff", "a.isa", "b.isa", "--json"))
        self.assertTrue(list(home.glob(".cache/qcode/diff/*")))
        qcode("build", "a.isa", "-o", "out", "--name", "twice")
        self.assertIn(" twice_", self.output("nm", "-D", "--defined-only", home / "out/libtwice.so"))
        self.write("home/k.s", KERNEL)
        qcode("run", "k.s", "--isa", "gfx1100", "--groups", "1", "--threads", "4", "--arg", "out:squares:16")
        self.assertEqual((home / "squares").read_bytes(), struct.pack("<4I", 0, 1, 4, 9))
        self.assertEqual(qcode("exec", "--isa", "gfx1201", "--", "python3", "-c", NAME_THE_GPU), "gfx1201\n")
        if not HAVE_MANUALS:
            self.skipTest("AMD's manuals are absent, so none was imported")
        qcode("import", *(shutil.copy(MANUALS[name], home) for name in ("rdna3", "rdna4")))
        self.assertTrue((home / ".local/share/qcode/rdna4.isa").exists())
        self.assertIn("equivalent", qcode("prove", "rdna3:v_xor_b32", "rdna4:v_xor_b32"))

    def link(self, prefix):
        self.write("project/user.c", PROGRAM)
        self.write("project/CMakeLists.txt", PROJECT)
        self.output("cmake", "-GNinja", "-S", "project", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.output("cmake", "--build", "built")
        self.assertIn("invalid instruction", self.output("built/user"))
        library = next(prefix.rglob("libqcode.so")).parent
        environment = {**os.environ, "PKG_CONFIG_PATH": str(library / "pkgconfig"), "LD_LIBRARY_PATH": str(library)}
        flags = self.output("pkg-config", "--cflags", "--libs", "qcode", env=environment).split()
        self.output("cc", "project/user.c", *flags, "-o", "user")
        self.assertIn("invalid instruction", self.output("./user", env=environment))
        self.assertIn("[libqcode.so.0]", self.output("readelf", "-d", "user"))

    def test_a_prefix_that_is_moved_after_the_install(self):
        self.output("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "second")
        for name, start in [("man/man1/qcode.1", ".TH"), ("zsh/site-functions/_qcode", "#compdef qcode"),
                            ("bash-completion/completions/qcode", "complete "), ("doc/qcode/docs/install.md", "# "),
                            ("doc/qcode/examples/emulator.c", "#include")]:
            self.assertIn(start, (prefix / "share" / name).read_text())
        for program in (prefix / "bin/qcode", next(prefix.rglob("libqcode.so"))):
            for paths in re.findall(r"path: \[(.*)\]", self.output("readelf", "-d", program)):
                self.assertEqual([path for path in paths.split(":") if not path or Path(path).is_relative_to(BUILD)], [])
        self.link(prefix)
        self.use(prefix)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is not installed")
    def test_the_debian_package(self):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("qcode_*.deb")
        needs = {item.split()[0] for item in self.output("dpkg-deb", "-f", package, "Depends").split(",")}
        llvm = next(name.removeprefix("libllvm") for name in needs if name.startswith("libllvm"))
        self.assertLessEqual({"libz3-4", "libmpfr6", "libc6", f"clang-{llvm}", f"lld-{llvm}", f"llvm-{llvm}"}, needs)
        self.assertRegex(self.output("dpkg-deb", "-I", package, "shlibs"), r"\Alibqcode 0 qcode .*\n\Z")
        self.output("dpkg", "-x", package, "root")
        for name in ("zsh/vendor-completions/_qcode", "doc/qcode/copyright"):
            self.assertTrue((self.folder / "root/usr/share" / name).exists(), name)
        self.link(self.folder / "root/usr")
        self.use(self.folder / "root/usr")

    def test_the_source_archive(self):
        self.output("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", self.folder)
        (path,) = self.folder.glob("qcode-*.tar.gz")
        with tarfile.open(path) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        needed = {str(file.relative_to(SOURCE)) for top in ("src", "corpus", "include") for file in (SOURCE / top).rglob("*")}
        self.assertLessEqual(needed, names)
        self.assertEqual([name for name in names if re.search(r"^(build|shared|\.git/)|\.(pdf|o|pyc)$", name)], [])
        self.output("tar", "xf", path, "--strip-components=1")
        self.assertTrue(os.access(self.folder / "scripts/test", os.X_OK))
        self.output("cmake", "-GNinja", "-B", "build")


class Tools(Case):
    def test_a_missing_linker_is_named_before_any_work(self):
        self.environment["QCODE_LLVM_BIN"] = str(self.folder)
        for tool in ("llvm-ar", "clang"):
            self.write(tool, "").chmod(0o755)
        self.assertRegex(self.qcode("build", "core-rdna4", "-o", "out", status=2).stderr, r"needs .*ld\.lld.*package lld-\d\d")
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
