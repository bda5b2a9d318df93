"""What pip calls (PEP 517) to make a wheel of the whole of qcode: it runs CMake, and packs what that installs.

It needs no Python package, so it works without an index. CMAKE_ARGS adds options for CMake.
"""

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = SOURCE / "build-wheel"
SUMMARY = "Compiler, verifier and emulator for the pseudocode in AMD's GPU ISA manuals"
# The library lies with its helper programs: beside the package with pip's --target, and otherwise under the prefix.
LIBRARY = """# Where the C library may be, from this folder.
PATHS = ["../libexec/qcode/{0}", "../../../../libexec/qcode/{0}"]
"""


def cmake(*arguments: str | Path) -> None:
    if not shutil.which("cmake"):
        raise RuntimeError("qcode is built with CMake. docs/install.md lists what it needs, and scripts/setup gets it")
    subprocess.run(["cmake", *arguments], check=True)


def configure() -> str:
    """Returns the version."""
    cmake("-S", SOURCE, "-B", BUILD, "-GNinja", "-DBUILD_TESTING=OFF", "-DCMAKE_INSTALL_LIBDIR=lib",
          "-DQCODE_PYTHON_DIR=lib/python3/site-packages", *shlex.split(os.environ.get("CMAKE_ARGS", "")))
    return str(re.findall(r"(?m)^CMAKE_PROJECT_VERSION:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[0])


def metadata(version: str) -> str:
    return f"Metadata-Version: 2.1\nName: qcode\nVersion: {version}\nSummary: {SUMMARY}\nLicense: MIT\n" \
           "Requires-Python: >=3.10\n"


def contents(prefix: Path, version: str) -> Iterator[tuple[str, bytes, int]]:
    """The name, bytes and mode of each file. A wheel has no links, so the library is there under its soname alone."""
    data, info = f"qcode-{version}.data/data", f"qcode-{version}.dist-info"
    soname = f"libqcode.so.{version.partition('.')[0]}"
    for path in sorted(prefix.glob("lib/python3/site-packages/qcode/*")):
        code = LIBRARY.format(soname).encode() if path.name == "_library.py" else path.read_bytes()
        yield f"qcode/{path.name}", code, 0o644
    yield f"{data}/libexec/qcode/{soname}", (prefix / "lib" / soname).read_bytes(), 0o755
    for path in [prefix / "bin/qcode", *sorted(prefix.glob("libexec/qcode/*"))]:
        yield f"{data}/{path.relative_to(prefix)}", path.read_bytes(), 0o755
    yield f"{info}/LICENSE", (SOURCE / "LICENSE").read_bytes(), 0o644
    yield f"{info}/METADATA", metadata(version).encode(), 0o644
    yield f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag()}\n".encode(), 0o644


def tag() -> str:
    return "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    version = configure()
    cmake("--build", BUILD)
    name, record_name = f"qcode-{version}-{tag()}.whl", f"qcode-{version}.dist-info/RECORD"
    with tempfile.TemporaryDirectory() as prefix, zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        cmake("--install", BUILD, "--prefix", prefix, "--strip")
        record = f"{record_name},,\n"
        for path, data, mode in contents(Path(prefix), version):
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100000 | mode) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            record += f"{path},sha256={digest},{len(data)}\n"
        wheel.writestr(record_name, record)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"qcode-{configure()}.tar.gz"
    cmake("--build", BUILD, "--target", "package_source")
    shutil.copy(BUILD / name, sdist_directory)
    return name
