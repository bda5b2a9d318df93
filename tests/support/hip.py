"""Where `scripts/setup hip` puts HIP and Triton, and compiling with them."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import SOURCE

HIP = Path(os.environ.get("QCODE_HIP", SOURCE / "build/hip")).resolve()
HIP_LIBRARY = HIP / "rocm/lib/libamdhip64.so"
TRITON_PYTHON = HIP / "triton/bin/python"
needs_hip = unittest.skipUnless(HIP_LIBRARY.exists() and TRITON_PYTHON.exists(),
                                f"HIP and Triton are not in {HIP}: run scripts/setup hip")
needs_plain_build = unittest.skipIf("QCODE_PRELOAD" in os.environ, "a runtime with sanitizers cannot be preloaded")
# A Python program that starts the HSA runtime, and prints the name of its last agent.
NAME_THE_GPU = """
import ctypes
hsa, name = ctypes.CDLL("libhsa-runtime64.so.1"), ctypes.create_string_buffer(64)
visit = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint64, ctypes.c_void_p)
assert hsa.hsa_init() == 0
read_name = visit(lambda agent, _: hsa.hsa_agent_get_info(ctypes.c_uint64(agent), 0, name))
assert hsa.hsa_iterate_agents(read_name, None) == 0
print(name.value.decode())
"""


def hipcc(source, program, gpus, *options):
    subprocess.run([SOURCE / "scripts/hipcc", *(f"--offload-arch={gpu}" for gpu in gpus), "-O1", "-w",
                    "-gline-tables-only", *options, source, "-o", program], check=True)
    return program
