"""Launches against LLVM's "User Guide for AMDGPU Backend" and the manuals' chapters on a wave's first state."""

import itertools
import struct
import subprocess
import unittest

from harness import LLVM_BIN, Case
from kernel_suite import build_for_gpu, clang

ENGINES = ("native", "interp", "opcodes", "regions")
ONE = ("--groups", 1, "--threads", 1)
GPUS = (("gfx1100", 32), ("gfx1150", 64), ("gfx1201", 32), ("gfx950", 64))

# With the address of the output in s[4:5], stores v1 at the byte offset in v2.
LOAD_OUTPUT = "s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
STORE = "\nglobal_store_dword v2, v1, s[4:5]\ns_endpgm\n"


def described(gpu, code, **fields):
    """Assembly for a kernel that takes one pointer. The fields are the descriptor's, less their prefix."""
    defaults = {"user_sgpr_kernarg_segment_ptr": 1, "next_free_vgpr": 8, "next_free_sgpr": 8}
    defaults |= {"accum_offset": 4} if gpu == "gfx950" else {"wavefront_size32": 1}
    lines = "".join(f".amdhsa_{key} {value}\n" for key, value in (defaults | fields).items())
    return (f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\n.text\n.globl k\n.p2align 8\nk:\n{code}\n'
            f".rodata\n.p2align 6\n.amdhsa_kernel k\n{lines}.end_amdhsa_kernel\n")


def with_words(gpu, code, resources2, properties=0x408):
    """The same with a descriptor in numbers, for what the assembler has no directive for or would not accept."""
    return (f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\n.text\n.p2align 8\nk:\n{code}\n.rodata\n.p2align 6\n'
            f"k.kd: .fill 4, 4, 0\n.quad k - k.kd\n.fill 7, 4, 0\n.long {resources2}, {properties}, 0\n")


class LaunchCase(Case):
    def build(self, text, target=GPUS[0], *flags, name="k.hsaco"):
        return build_for_gpu(self.write("k.cl", text), self.folder / name, *target, "-O2", *flags)

    def assembly(self, text):
        return self.write("k.s", text)

    def output(self, code, count, *options, engines=ENGINES[:1]):
        """The words of the kernel's first argument, on which the engines must agree."""
        results = []
        for engine in engines:
            self.qcode("run", code, "--arg", f"out:o:{4 * count}", *options, "--engine", engine)
            results.append(list(struct.unpack(f"<{count}I", (self.folder / "o").read_bytes())))
        self.assertEqual(results, results[:1] * len(results))
        return results[0]

    def fault(self, kind, message, code, *options, status=1, engines=ENGINES[:1]):
        for engine in engines:
            [record] = self.records("run", code, "--arg", "out:never:4096", *options, "--engine", engine, status=status)
            self.assertEqual(record["fault"], kind)
            self.assertIn(message, record["message"])
        self.assertFalse((self.folder / "never").exists())
        return record

    def refused(self, message, code, *options):
        self.assertIn(message, self.qcode("run", code, "--arg", "out:never:4", *options, status=2).stderr)


class FirstState(LaunchCase):
    def test_v0_has_only_the_ids_that_the_descriptor_asks_for(self):
        code = LOAD_OUTPUT + "v_mbcnt_lo_u32_b32 v2, -1, 0\nv_lshlrev_b32 v2, 2, v2\nv_mov_b32 v1, v0" + STORE
        ids = [x | y << 10 | z << 20 for z in range(2) for y in range(3) for x in range(2)]
        for gpu, wanted in itertools.product(("gfx1100", "gfx1201", "gfx950"), range(3)):
            file = self.assembly(described(gpu, code, system_vgpr_workitem_id=wanted))
            mask = (1 << 10 * (wanted + 1)) - 1
            self.assertEqual(self.output(file, 12, "--groups", 1, "--threads", "2,3,2"), [id & mask for id in ids])

    def test_a_compiled_kernel_may_ignore_axes(self):
        text = "__kernel void k(GLOBAL u32 *o) { ATOMIC(add, &o[3 * group_id(1) + local_id(0)], 1); }"
        for target in GPUS:
            got = self.output(self.build(text, target), 6, "--groups", "2,2,3", "--threads", "3,5,2")
            self.assertEqual(got, [2 * 3 * 5 * 2] * 6, target)

    def test_ttmps_hold_the_group_and_the_wave(self):
        code = LOAD_OUTPUT + """s_lshl_b32 s6, ttmp11, 2
            s_lshl3_add_u32 s6, ttmp9, s6
            s_lshl4_add_u32 s6, ttmp10, s6
            v_mov_b32 v2, s6
            s_load_dword s7, ttmp[6:7], 4
            s_waitcnt lgkmcnt(0)
            s_add_u32 s7, s7, ttmp8
            v_mov_b32 v1, s7""" + STORE
        for isa in "gfx1150", "gfx950":
            got = self.output(self.assembly(code), 8, "--isa", isa, "--wave", 64, "--groups", "1,2,2", "--threads", 70)
            self.assertEqual(got, [70 | 1 << 16] * 8)

    def test_a_kernel_cannot_write_ttmps(self):
        code = LOAD_OUTPUT + """s_cmp_eq_u32 0, 1
            s_add_u32 ttmp9, -1, 9
            v_readfirstlane_b32 ttmp9, v0
            s_addc_u32 s6, ttmp9, 40
            v_lshlrev_b32 v2, 2, ttmp9
            v_mov_b32 v1, s6""" + STORE
        got = self.output(self.assembly(code), 2, "--isa", "gfx1201", "--groups", 2, "--threads", 1, engines=ENGINES)
        self.assertEqual(got, [40, 41])

    def test_lds_comes_in_whole_blocks(self):
        for isa, block in ("gfx1100", 1024), ("gfx1150", 1024), ("gfx1201", 1024), ("gfx950", 1280):
            for offset, wanted in (block - 4, 9), (block, 0):
                code = f"v_mov_b32 v3, 9\nds_write_b32 v0, v3 offset:{offset}\nds_read_b32 v1, v0 offset:{offset}"
                file = self.assembly(LOAD_OUTPUT + code + STORE)
                self.assertEqual(self.output(file, 1, "--isa", isa, *ONE, "--lds", 1), [wanted])

    def test_dynamic_vgprs(self):
        code = LOAD_OUTPUT + "s_alloc_vgpr 48\ns_cselect_b32 s6, 5, 6\nv_mov_b32 v1, s6"
        more = "\nv_add_nc_u32 v47, v47, v1\nv_mov_b32 v1, v47"
        dynamic = self.assembly(with_words("gfx1200", code + more + STORE, 2 << 1 | 1 << 6))
        self.assertEqual(self.output(dynamic, 1, "--groups", 9, "--threads", 1, "-j", 1, engines=ENGINES), [5])
        self.assertEqual(self.output(self.assembly(with_words("gfx1200", code + STORE, 2 << 1)), 1, *ONE), [6])
        self.refused("only waves of 32", self.assembly(with_words("gfx1200", "s_endpgm", 0x44, properties=8)), *ONE)

    def test_descriptors_that_cannot_be_followed(self):
        self.refused("enables 2 user SGPRs, but counts 1", self.assembly(with_words("gfx1100", "s_endpgm", 2)), *ONE)
        trapping = described("gfx1100", "s_endpgm", exception_fp_ieee_div_zero=1)
        self.refused("traps on arithmetic exceptions", self.assembly(trapping), *ONE)

    def test_scratch_must_be_enabled(self):
        code = LOAD_OUTPUT + "v_mov_b32 v3, 3\nscratch_store_b32 v0, v3, off\nscratch_load_b32 v1, v0, off" + STORE
        enabled = described("gfx1100", code, private_segment_fixed_size=4, enable_private_segment=1)
        self.assertEqual(self.output(self.assembly(enabled), 1, *ONE), [3])
        disabled = described("gfx1100", code, private_segment_fixed_size=4)
        self.fault("memory", "the descriptor does not enable", self.assembly(disabled), *ONE)


class Registers(LaunchCase):
    def test_a_register_past_the_descriptor_is_a_fault(self):
        for gpu, fields, last, beyond, message in [
            ("gfx1100", {}, "v_mov_b32 v7, 0", "v_mov_b32 v1, v8", "v8, but the descriptor gives 8 VGPRs"),
            ("gfx1100", {}, "v_add_f64 v[6:7], 0, 0", "v_add_f64 v[7:8], 0, 0", "uses v8"),
            ("gfx1100", {}, "s_mov_b32 s105, 0", "v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v20, 0", "uses v20"),
            ("gfx1201", {"wavefront_size32": 0, "next_free_vgpr": 9}, "v_mov_b32 v11, 0", "v_mov_b32 v12, 0", "v12"),
            ("gfx950", {}, "v_mov_b32 v3, 0", "v_mov_b32 v4, 0", "v4, but the descriptor gives 4 VGPRs"),
            ("gfx950", {}, "v_accvgpr_write_b32 a3, 0", "v_accvgpr_write_b32 a4, 0", "gives 4 AccVGPRs"),
            ("gfx950", {}, "s_mov_b32 s15, vcc_lo", "s_mov_b32 s16, 0", "s16, but the descriptor gives 16 SGPRs"),
        ]:
            with self.subTest(beyond):
                code = self.assembly(described(gpu, f"{last}\nfaulty: {beyond}\ns_endpgm", **fields))
                self.assertIn("faulty+0x0", self.fault("operand", message, code, *ONE, engines=ENGINES)["message"])

    def test_an_index_past_the_descriptor_carries_nothing_between_groups(self):
        code = LOAD_OUTPUT + """s_mov_b32 m0, 90
            v_movrels_b32 v1, v3
            v_add_nc_u32 v1, 1, v1
            v_movreld_b32 v3, v1
            v_lshlrev_b32 v2, 2, s2""" + STORE
        file = self.assembly(described("gfx1100", code))
        got = self.output(file, 50, "--groups", 50, "--threads", 1, engines=ENGINES)
        self.assertEqual(got, [1] * 50)


class Arguments(LaunchCase):
    def test_arguments_that_nobody_gave(self):
        code = "s_load_b32 s6, s[0:1], 12\n" + LOAD_OUTPUT + "v_mov_b32 v1, s6" + STORE
        for text in code, described("gfx1100", code, kernarg_size=280):
            launch = (self.assembly(text), "--isa", "gfx1100", *ONE, "--arg", "u32:1")
            self.fault("memory", "byte 12 of the arguments, of which the launch gave 12", *launch, engines=ENGINES)
            self.assertEqual(self.output(launch[0], 1, *launch[1:], "--arg", "u8:7"), [7])

    def test_a_load_of_two_pointers_where_one_was_given(self):
        code = self.assembly("s_load_b128 s[4:7], s[0:1], 0\ns_endpgm")
        self.fault("memory", "byte 8 of the arguments", code, "--isa", "gfx1201", *ONE)

    def test_compiled_code_may_load_more_than_its_arguments(self):
        text = "__kernel void k(GLOBAL u32 *o, u32 a, u32 b, u8 c) { *o = a + b + c; }"
        for target in GPUS:
            listing = self.build(text, target, "-S", name="k.s").read_text()
            without_metadata = self.write("bare.s", listing[:listing.index(".amdgpu_metadata")])
            for code in "k.s", without_metadata:
                self.assertEqual(self.output(code, 1, *ONE, "--arg=u32:100", "--arg=u32:20", "--arg=u8:3"), [123])


class WidenedLoads(LaunchCase):
    def test_what_the_compiler_widens(self):
        for element, count, alignment in ("u32", 3, 16), ("u32", 7, 32), ("u8", 1, 4), ("u16", 3, 8):
            text = f"""__kernel void k(GLOBAL u32 *restrict o,
                                       GLOBAL const {element} *restrict __attribute__((align_value({alignment}))) p) {{
                o[group_id(0)] = {" + ".join(f"p[{i}]" for i in range(count))}; }}"""
            self.write("in", b"".join((i + 1).to_bytes(int(element[1:]) // 8, "little") for i in range(count)))
            for target in GPUS[0], GPUS[3]:
                got = self.output(self.build(text, target), 3, "--groups", 3, "--threads", 1, "--arg", "in:in")
                self.assertEqual(got, [count * (count + 1) // 2] * 3)

    def load(self, words, offset, size):
        """Sums the first and last words of a scalar load from a buffer of `size` bytes of ones."""
        self.write("in", b"\1" * size)
        last = 16 + words - 1
        code = self.assembly(LOAD_OUTPUT + f"""s_load_b64 s[6:7], s[0:1], 8
            s_mov_b32 s{last}, 77
            s_load_b{32 * words} s[16:{last}], s[6:7], {offset}
            s_add_u32 s6, s16, s{last}
            v_mov_b32 v1, s6""" + STORE)
        return code, "--isa", "gfx1100", *ONE, "--arg", "in:in"

    def test_the_added_bytes_are_zeros_in_every_engine(self):
        for words, offset, size, wanted in [(4, 0, 12, 0x01010101), (4, 8, 20, 0x01010101), (1, 4, 5, 2),
                                            (16, 0, 36, 0x01010101), (2, 0, 6, 0x01010202)]:
            code, *options = self.load(words, offset, size)
            self.assertEqual(self.output(code, 1, *options, engines=ENGINES), [wanted])

    def test_overruns_are_still_faults(self):
        for words, offset, size in (4, 4, 16), (4, 0, 8), (1, 12, 12), (8, 8, 28):
            self.fault("memory", f"of the {size}-byte buffer", *self.load(words, offset, size), engines=ENGINES)
        code = self.assembly("s_load_b64 s[6:7], s[0:1], 8\nglobal_load_b128 v[4:7], v0, s[6:7]\ns_endpgm")
        self.write("in", bytes(12))
        self.fault("memory", "byte 12 of the 12-byte buffer", code, "--isa", "gfx1100", *ONE, "--arg", "in:in")


class PartialGroups(LaunchCase):
    TEXT = """__kernel void k(GLOBAL u32 *o) {
        SHARED u32 members;
        u32 x = group_id(0) * 20 + local_id(0), y = group_id(1) * 4 + local_id(1), z = group_id(2) * 2 + local_id(2);
        if (local_id(0) + local_id(1) + local_id(2) == 0) members = 0;
        barrier();
        ATOMIC(add, &members, 1);
        barrier();
        o[(z * global_size(1) + y) * global_size(0) + x] += members << 8 | lane_id();
    }"""

    def test_the_last_groups_have_only_the_work_items_that_are_left(self):
        grid, threads = (47, 6, 3), (20, 4, 2)
        for gpu, wave in GPUS:
            wanted = []
            for z, y, x in itertools.product(*map(range, reversed(grid))):
                sizes = [min(size, whole - at // size * size) for at, size, whole in zip((x, y, z), threads, grid)]
                number = (z % 2 * sizes[1] + y % 4) * sizes[0] + x % 20
                wanted.append(sizes[0] * sizes[1] * sizes[2] << 8 | number % wave)
            got = self.output(self.build(self.TEXT, (gpu, wave)), len(wanted), "--grid", "47,6,3", "--threads",
                              "20,4,2", engines=ENGINES if gpu == "gfx1100" else ENGINES[:1])
            self.assertEqual(got, wanted, gpu)

    def test_hidden_arguments_count_whole_groups_and_the_rest(self):
        text = """__kernel void k(GLOBAL u32 *o) {
            CONSTANT u32 *hidden = (CONSTANT u32 *)__builtin_amdgcn_implicitarg_ptr();
            for (int i = 0; i < 3; i++) o[i] = hidden[i], o[3 + i] = ((CONSTANT u16 *)hidden)[9 + i];
        }"""
        self.assertEqual(self.output(self.build(text), 6, "--grid", "11,3,4", "--threads", "4,5,2"), [2, 0, 2, 3, 3, 0])

    def test_what_the_kernel_rules_out(self):
        uniform = self.build("__kernel void k(GLOBAL u32 *o) { o[local_id(0)] = 1; }", GPUS[0], "-cl-std=CL1.2")
        self.assertEqual(self.output(uniform, 4, "--grid", 8, "--threads", 4), [1] * 4)
        self.refused("compiled for whole groups, and 9 work-items along x", uniform, "--grid", 9, "--threads", 4)
        self.refused("either --groups or --grid", uniform, "--grid", 8, *ONE)
        few = self.build("__attribute__((amdgpu_max_num_work_groups(4, 2, 1))) __kernel void k(GLOBAL u32 *o) {}")
        self.refused("1 to 2 such groups along y, not 3", few, "--groups", "4,3", "--threads", 1)


class InitAndFini(LaunchCase):
    TEXT = """typedef __attribute__((address_space(1))) volatile unsigned *pointer;
    static volatile unsigned digits;
    static pointer volatile kept;
    __attribute__((constructor)) static void third(void) { digits = digits * 10 + 3; BEFORE; }
    __attribute__((constructor(1000))) static void second(void) { digits = digits * 10 + 2; }
    __attribute__((constructor(200))) static void first(void) { digits = digits * 10 + 1; }
    __attribute__((destructor(200))) static void fifth(void) { kept[1] = kept[1] * 10 + 5; AFTER; }
    __attribute__((destructor)) static void fourth(void) { kept[1] = kept[1] * 10 + 4; }
    __attribute__((amdgpu_kernel, visibility("protected"))) void k(pointer o) { o[0] = digits, kept = o; }"""

    def compile(self, name, *flags, gpu="gfx1100", before="", after=""):
        clang("-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-nostdlib", "-O2", "-w", *flags,
              f"-DBEFORE={before}", f"-DAFTER={after}", self.write("k.c", self.TEXT), "-o", self.folder / name)
        return name

    def test_they_run_once_each_by_priority(self):
        for code in self.compile("k.hsaco"), self.compile("k.o", "-c", gpu="gfx950"), self.compile("k.s", "-S"):
            self.assertEqual(self.output(code, 2, "--groups", 3, "--threads", 64), [123, 45], code)
        by_name = self.qcode("run", "k.hsaco", *ONE, "--kernel", "amdgcn.device.init", status=2)
        self.assertIn("runs by itself", by_name.stderr)

    def test_their_faults_are_reported(self):
        for when, kernel in ("before", "amdgcn.device.init"), ("after", "amdgcn.device.fini"):
            code = self.compile("k.hsaco", **{when: "__builtin_trap()"})
            self.assertEqual(self.fault("trap", "trap 2", code, *ONE)["kernel"], kernel)


class Services(LaunchCase):
    def test_the_debug_trap_does_nothing(self):
        text = "__kernel void k(GLOBAL u32 *o) { for (int i = 0; i < 3; i++) { __builtin_debugtrap(); o[i] = i + 5; } }"
        for target in GPUS:
            self.assertEqual(self.output(self.build(text, target), 3, *ONE, engines=ENGINES), [5, 6, 7])
        self.assertIn({"op": "S_TRAP", "count": 3}, self.records("run", "k.hsaco", *ONE, "--arg=out:o:12", "--count"))
        self.fault("trap", "trap 1", self.assembly("s_trap 1\ns_endpgm"), "--isa", "gfx1100", *ONE)

    def test_the_real_time_clock_counts_instructions(self):
        for isa, (width, first, second) in itertools.product(
                ("gfx1100", "gfx1150", "gfx1201"), [(32, "s6", "s8"), (64, "s[6:7]", "s[8:9]")]):
            read = f"s_sendmsg_rtn_b{width} {{}}, sendmsg(MSG_RTN_GET_REALTIME)\n"
            code = LOAD_OUTPUT + "s_mov_b32 s9, 100\n" + read.format(first) + "s_nop 0\n" * 4 + read.format(second)
            file = self.assembly(code + "s_sub_u32 s6, s8, s6\nv_add_nc_u32 v1, s6, s9" + STORE)
            got = self.output(file, 1, "--isa", isa, *ONE, engines=ENGINES if isa == "gfx1201" else ENGINES[:1])
            self.assertEqual(got, [5 if width == 64 else 105])
        doorbell = self.assembly("s_sendmsg_rtn_b32 s6, sendmsg(MSG_RTN_GET_DOORBELL)\ns_endpgm")
        self.fault("unsupported", "outside the shader core", doorbell, "--isa", "gfx1100", *ONE, status=3)


class Files(LaunchCase):
    def test_a_file_of_functions_has_nothing_to_launch(self):
        for name, *flags in ("k.hsaco",), ("k.s", "-S"):
            code = self.build("u32 next(u32 x) { return x + 1; }", GPUS[0], *flags, name=name)
            self.refused("no kernel to launch", code, *ONE)
            self.refused("no kernel to launch", code, *ONE, "--kernel", "next")

    def test_code_for_another_system_is_listed_but_not_launched(self):
        source = self.write("k.cl", "__kernel void k(__global int *o) { *o = 1; }")
        for triple, system in ("amdgcn-mesa-mesa3d", "Mesa"), ("amdgcn-amd-amdpal", "PAL"), ("amdgcn--", "a system"):
            clang("-target", triple, "-mcpu=gfx1100", "-nogpulib", "-O2", "-c", source, "-o", self.folder / "k.o")
            self.refused(f"it was compiled for {system}", "k.o", *ONE)
        self.assertIn("S_ENDPGM", self.qcode("decode", "gfx1100", "k.o").stdout)

    def test_a_later_version_of_the_format(self):
        code = bytearray(self.build("__kernel void k(GLOBAL u32 *o) {}").read_bytes())
        code[8] = 5
        self.refused("code object version 7 is not supported", self.write("new.hsaco", bytes(code)), *ONE)

    def test_halves_of_registers_in_assembly(self):
        code = self.assembly(LOAD_OUTPUT + "v_mov_b32 v3, 0x42003c00\nv_add_f16 v1.h, v3.l, v3.h" + STORE)
        for isa in "gfx1100", "gfx1150", "gfx1201":
            self.assertEqual(self.output(code, 1, "--isa", isa, *ONE), [0x44000000])
        code = self.assembly("v_mov_b16 v1.l, 0\nv_none\n")
        errors = self.qcode("run", code, "--isa", "gfx1201", *ONE, status=2).stderr
        self.assertIn("k.s:2: error", errors)
        self.assertNotIn("k.s:1:", errors)


class Listings(LaunchCase):
    def test_padding_between_functions_is_no_code(self):
        text = """CONSTANT u32 table[] = {~0U, 3, ~0U};
            __kernel void one(GLOBAL u32 *o) { *o = table[*o]; }
            __kernel void two(GLOBAL u32 *o) { *o = 2; }"""
        for target, (name, *flags) in itertools.product((GPUS[0], GPUS[3]), [("k.hsaco",), ("k.o", "-c")]):
            code = self.build(text, target, "-ffunction-sections", *flags, name=name)
            records = self.records("decode", target[0], code)
            self.assertEqual([record["label"] for record in records if record.get("label") in ("one", "two")],
                             ["one", "two"])
            self.assertNotIn("V_CNDMASK_B32", [record["op"] for record in records])

    def test_zeros_inside_a_function_are_still_listed(self):
        source = self.assembly(".type f,@function\nf: s_nop 0\n.long 0, 0\n.size f, 12\ng: s_endpgm\n")
        clang("-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-c", source, "-o", self.folder / "k.o")
        self.assertEqual(self.qcode("decode", "core-rdna3", "k.o").stdout.count("V_ILLEGAL"), 2)

    def test_dpp_controls_are_reserved_where_llvm_has_no_name_for_them(self):
        code = b"".join(struct.pack("<2I", 0x7E0202FA, 0xFF000000 | control << 8) for control in range(512))
        for gpu in "gfx1100", "gfx1201", "gfx950":
            listing = subprocess.run([LLVM_BIN / "llvm-mc", "-disassemble", "-triple=amdgcn", f"-mcpu={gpu}"],
                                     input=" ".join(map(hex, code)), text=True, capture_output=True, check=True).stdout
            nameless = ["/*" in line for line in listing.splitlines() if "v_mov_b32" in line]
            records = self.records("decode", gpu, "--raw", self.write("code", code), status=3)
            self.assertEqual(["unsupported" in record.get("error", "") for record in records], nameless)

    def test_a_reserved_control_never_runs(self):
        for isa, words in [
            ("gfx1201", "0x7e0202fa, 0xff013000"),
            ("gfx950", "0x7e0202fa, 0xff016100"),
            ("gfx1100", "0x7e0202fa, 0xff011000"),
            ("gfx950", "0x7e0202f9, 0x00070600"),
            ("gfx950", "0x7e0202f9, 0x00061c00"),
        ]:
            code = self.assembly(f".long {words}\ns_endpgm")
            self.fault("unsupported", "reserved", code, "--isa", isa, *ONE, status=3, engines=ENGINES)


if __name__ == "__main__":
    unittest.main()
