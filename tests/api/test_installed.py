"""The C API and the Python module away from the checkout: from a prefix, the Debian package, and a git URL."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import BUILD, EXHAUSTIVE, SOURCE, Case
from hip import NAME_THE_GPU

PRINTED = "D0.u32 : u32\nS1.u32 << S0[4 : 0] : u32\nS1.u32 : u32\nS0[4 : 0] : b5\nequivalent\n"
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(user C)
{}
add_executable(pipeline pipeline.c)
target_link_libraries(pipeline qcode::qcode)
"""
FETCH = """
include(FetchContent)
FetchContent_Declare(qcode GIT_REPOSITORY {} GIT_TAG main)
FetchContent_MakeAvailable(qcode)
if(CMAKE_BUILD_TYPE OR BUILD_TESTING OR TARGET bench)
  message(FATAL_ERROR "qcode has changed the project that uses it")
endif()
"""
from_git = unittest.skipUnless(EXHAUSTIVE, "it builds qcode: set QCODE_EXHAUSTIVE=1")


@unittest.skipIf("QCODE_PRELOAD" in os.environ, "a build with sanitizers is not one to install")
class Installed(Case):
    def setUp(self):
        super().setUp()
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), "QCODE_HOME": os.environ["QCODE_HOME"]}
        if ccache := shutil.which("ccache"):
            cache = subprocess.check_output([ccache, "--get-config", "cache_dir"], text=True).strip()
            self.environment.update(CMAKE_C_COMPILER_LAUNCHER=ccache, CCACHE_DIR=cache, CCACHE_NOHASHDIR="1",
                                    CCACHE_BASEDIR=str(self.folder), TMPDIR=str(self.folder))

    def output(self, *command, status=0, **variables):
        result = subprocess.run(command, cwd=self.folder, env={**self.environment, **variables}, capture_output=True,
                                text=True)
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
        return result.stdout

    def assert_does_all_four(self, *command, **variables):
        self.assertEqual(self.output(*command, **variables), PRINTED + "3 6 12 24\n")

    def use_from_c(self, finding, *options):
        self.write("project/CMakeLists.txt", PROJECT.format(finding))
        shutil.copy(SOURCE / "examples/pipeline.c", self.folder / "project")
        self.output("cmake", "-GNinja", "-S", "project", "-B", "built", *options)
        self.output("cmake", "--build", "built")
        self.assert_does_all_four("built/pipeline")

    def use_from_python(self, python, **variables):
        self.assert_does_all_four(python, shutil.copy(SOURCE / "examples/pipeline.py", self.folder), **variables)

    def test_a_users_own_prefix(self):
        """Python looks under ~/.local by itself."""
        self.output("cmake", "--install", BUILD, "--prefix", ".local")
        self.use_from_c("find_package(qcode REQUIRED)", f"-DCMAKE_PREFIX_PATH={self.folder}/.local")
        self.use_from_python(sys.executable)

    def assert_python_looks_there(self, root):
        (module,) = root.rglob("qcode/py.typed")
        folder = module.parent.parent
        searched = self.output(sys.executable, "-c", "import site; print(*site.getsitepackages())").split()
        self.assertIn(f"/{folder.relative_to(root)}", searched)
        self.use_from_python(sys.executable, PYTHONPATH=str(folder))

    @unittest.skipUnless(Path(sys.base_prefix) == Path("/usr"), "this is not the system's Python")
    def test_usr_local(self):
        self.output("cmake", "--install", BUILD, "--prefix", "/usr/local", DESTDIR=str(self.folder / "root"))
        self.assert_python_looks_there(self.folder / "root")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is not installed")
    def test_the_debian_package(self):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        self.output("dpkg", "-x", *self.folder.glob("qcode_*.deb"), "root")
        self.use_from_c("find_package(qcode REQUIRED)", f"-DCMAKE_PREFIX_PATH={self.folder}/root/usr")
        self.assert_python_looks_there(self.folder / "root")

    def git_url(self):
        """A repository of the sources as they are now, committed or not."""
        repository = self.folder / "repository"
        self.output("git", "init", "-b", "main", repository)
        self.output("git", "-C", repository, f"--work-tree={SOURCE}", "add", "--all")
        self.output("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "All")
        return repository.as_uri()

    @from_git
    def test_pip_from_a_git_url(self):
        self.output(sys.executable, "-m", "venv", "venv")
        url = f"git+{self.git_url()}"
        self.output("venv/bin/pip", "install", "--no-index", url)
        self.use_from_python("venv/bin/python")
        proof = self.output("venv/bin/qcode", "prove", "core-rdna3:v_xor_b32", "core-rdna4:v_xor_b32")
        self.assertIn("equivalent", proof)
        gpu = self.output("venv/bin/qcode", "exec", "--", "venv/bin/python", "-c", NAME_THE_GPU)
        self.assertEqual(gpu, "gfx1100\n")
        self.output("venv/bin/pip", "install", "--no-index", "--target", "target", url)
        self.use_from_python(sys.executable, PYTHONPATH="target")
        self.output("venv/bin/pip", "uninstall", "-y", "qcode")
        self.assertEqual([path for path in (self.folder / "venv").rglob("*qcode*") if path.is_file()], [])

    @from_git
    def test_fetch_content_from_a_git_url(self):
        self.use_from_c(FETCH.format(self.git_url()))


if __name__ == "__main__":
    unittest.main()
