"""`run --check` on small kernels with one known bug each, and on their correct twins. All tiers must say the same."""

import re
import struct
import unittest
import warnings

import kernel_suite
from harness import SHARED, Case
from kernel_suite import Gpu, build_for_gpu

ENGINES = "interp", "opcodes", "regions"
# The buffer's address is in s[2:3], v1 is four times the work-item's number, and s4 is the group's.
START = {
    "gfx1100": "s_mov_b32 s4, s2\n s_load_b64 s[2:3], s[0:1], 0\n v_lshlrev_b32 v1, 2, v0\n s_waitcnt 0\n",
    "gfx1201": "s_mov_b32 s4, ttmp9\n s_load_b64 s[2:3], s[0:1], 0\n v_lshlrev_b32 v1, 2, v0\n s_wait_kmcnt 0\n",
}
START |= dict.fromkeys(("gfx1030", "gfx90a", "gfx942", "gfx950"), START["gfx1100"].replace("b64", "dwordx2"))
STORE = "global_store_b32 v1, v2, s[2:3]\n"


class Assembly(Case):
    gpus = {}

    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", "no manual is imported")

    def launch(self, text, isa="gfx1100", threads=32, groups=1, check=True, **options):
        """The bugs and the buffer's words, which start as their own numbers."""
        if (isa, check) not in self.gpus:
            self.gpus[isa, check] = Gpu(isa=isa, check=check)
        gpu, words, outcomes = self.gpus[isa, check], bytearray(1024), []
        for engine in ENGINES:
            words[:] = struct.pack("<256I", *range(256))
            gpu.set(engine=engine)
            before = len(gpu.bugs())
            module = gpu.load(f"{before}/k.s", START[isa] + text + "\n s_endpgm")
            module.launch(words, groups=groups, threads=threads, **options)
            outcomes.append((gpu.bugs()[before:], struct.unpack("<256I", words)))
        self.assertEqual(outcomes[1:], outcomes[:1] * 2)
        return outcomes[0]

    def expect(self, wanted, text, **options):
        """`wanted` has the kind, and the instructions of its places, for each bug."""
        bugs, _ = self.launch(text, **options)
        found = [" ".join([bug.kind, *(place.instruction for place in (bug.at, bug.other) if place)]) for bug in bugs]
        self.assertEqual(found, wanted, [bug.message for bug in bugs])
        return bugs


class Waits(Assembly):
    def test_loads_return_in_order(self):
        loads = "global_load_b32 v2, v1, s[2:3]\n global_load_b32 v3, v1, s[2:3]\n"
        for isa, wait in ("gfx1100", "s_waitcnt vmcnt(1)"), ("gfx1201", "s_wait_loadcnt_dscnt 0x100"):
            self.expect([], f"{loads} {wait}\n v_mov_b32 v4, v2", isa=isa)
            bug, = self.expect(["wait V_MOV_B32 GLOBAL_LOAD_B32"], f"{loads} {wait}\n v_mov_b32 v4, v3", isa=isa)
            self.assertIn("reads v3", bug.message)

    def test_scalar_loads_do_not(self):
        text = "s_load_b32 s6, s[2:3], 0\n s_load_b32 s7, s[2:3], 4\n s_waitcnt lgkmcnt({})\n s_mov_b32 s8, s6"
        self.expect([], text.format(0))
        self.expect(["wait S_MOV_B32 S_LOAD_B32"], text.format(1))

    def test_a_scalar_load_does_not_stand_for_a_later_lds_access(self):
        text = "ds_load_b32 v2, v1\n {}\n s_waitcnt lgkmcnt(1)\n v_mov_b32 v3, v2"
        self.expect([], text.format("ds_load_b32 v4, v1"))
        self.expect(["wait V_MOV_B32 DS_LOAD_B32"], text.format("s_load_b32 s6, s[2:3], 0"))

    def test_only_cdna_counts_stores_with_loads(self):
        text = """global_load_dword v2, v1, s[2:3]\n global_store_dword v1, v0, s[2:3]
                  s_waitcnt vmcnt(1)\n v_mov_b32 v3, v2"""
        for isa in "gfx90a", "gfx942", "gfx950":
            self.expect([], text, isa=isa)
        self.expect(["wait V_MOV_B32 GLOBAL_LOAD_DWORD"], text, isa="gfx1030")

    def test_the_high_bits_of_vmcnt(self):
        text = "global_load_dword v2, v1, s[2:3]\n .rept {}\n global_load_dword v3, v1, s[2:3]\n .endr\n"
        use = "s_waitcnt vmcnt(17)\n v_mov_b32 v4, v2"
        self.expect([], text.format(17) + use, isa="gfx942")
        self.expect(["wait V_MOV_B32 GLOBAL_LOAD_DWORD"], text.format(16) + use, isa="gfx942")

    def test_a_count_in_a_register(self):
        text = "s_mov_b32 s6, {}\n global_load_dword v2, v1, s[2:3]\n s_waitcnt_vmcnt s6, 0\n v_mov_b32 v3, v2"
        self.expect([], text.format(0), isa="gfx1030")
        self.expect(["wait V_MOV_B32 GLOBAL_LOAD_DWORD"], text.format(1), isa="gfx1030")

    def test_a_flat_load_needs_the_counter_of_what_it_reaches(self):
        text = "{}\n flat_load_b32 v2, v[4:5]\n s_waitcnt {}(0)\n v_mov_b32 v3, v2"
        in_lds = "s_mov_b64 s[6:7], src_shared_base\n v_mov_b32 v4, 0\n v_mov_b32 v5, s7"
        in_buffer = "v_mov_b32 v4, s2\n v_mov_b32 v5, s3"
        for address, right, wrong in (in_lds, "lgkmcnt", "vmcnt"), (in_buffer, "vmcnt", "lgkmcnt"):
            self.expect([], text.format(address, right))
            self.expect(["wait V_MOV_B32 FLAT_LOAD_B32"], text.format(address, wrong))

    def test_overwriting(self):
        load = "global_load_b32 v2, v1, s[2:3]\n"
        self.expect([], load + load + "global_load_d16_hi_b16 v2, v1, s[2:3]")
        self.expect(["wait V_MOV_B32 GLOBAL_LOAD_B32"], load + "v_mov_b32 v2, 0")
        self.expect(["wait DS_LOAD_B32 GLOBAL_LOAD_B32"], load + "ds_load_b32 v2, v1")

    def test_other_lanes_and_the_other_half_are_free(self):
        self.expect([], """v_mov_b32 v2, 0\n s_mov_b32 exec_lo, 1\n global_load_b32 v2, v1, s[2:3]
                           s_mov_b32 exec_lo, 2\n v_mov_b32 v3, v2""")
        self.expect([], "v_mov_b32 v2, 0\n global_load_d16_hi_b16 v2, v1, s[2:3]\n ds_store_b16 v1, v2")

    def test_one_missing_wait_is_one_bug(self):
        self.expect(["wait V_ADD_NC_U32 GLOBAL_LOAD_B32"], """
            s_mov_b32 s6, 5
            again: global_load_b32 v2, v1, s[2:3]\n global_load_b32 v3, v1, s[2:3]
            v_add_nc_u32 v4, v2, v0\n v_add_nc_u32 v4, v3, v4
            s_sub_u32 s6, s6, 1\n s_cbranch_scc0 again""", threads=128, groups=3)


class LoadsIntoLds(Assembly):
    """The load copies the buffer's words 100 and up over sevens."""

    LOADS = {"gfx950": "global_load_lds_dword v5, s[2:3]", "gfx90a": "global_load_dword v5, s[2:3] lds",
             "gfx1030": "global_load_dword v5, s[2:3] lds"}
    READ = "ds_read_b32 v2, v1\n s_waitcnt lgkmcnt(0)\n global_store_dword v1, v2, s[2:3]\n"

    def start(self, isa):
        return f"""v_mov_b32 v2, 7\n ds_write_b32 v1, v2\n s_waitcnt lgkmcnt(0)\n s_mov_b32 m0, 0
                   v_mad_u32_u24 v5, 10, 40, v1\n {self.LOADS[isa]}\n"""

    def test_it_lands_at_the_wait_that_covers_it(self):
        later = "global_load_dword v6, v1, s[2:3]\n"
        for isa in self.LOADS:
            for between, word in (("", 7), ("s_waitcnt lgkmcnt(0)\n", 7), ("s_waitcnt vmcnt(0)\n", 103),
                                  ("s_waitcnt vmcnt(1)\n", 7), (later + "s_waitcnt vmcnt(1)\n", 103)):
                with self.subTest(isa=isa, between=between):
                    _, words = self.launch(self.start(isa) + between + self.READ, isa=isa, check=False)
                    self.assertEqual(words[3], word)

    def test_it_lands_at_the_end_of_its_wave(self):
        text = f"""v_readfirstlane_b32 s6, v0\n s_cmp_eq_u32 s6, 0\n s_cbranch_scc0 reader
                   {self.start("gfx950")} s_endpgm
                   reader: s_barrier\n v_and_b32 v1, 255, v1\n {self.READ}"""
        self.assertEqual(self.launch(text, isa="gfx950", threads=128, check=False)[1][3], 103)

    def test_a_load_that_is_first_reached_in_hot_code(self):
        """A region that keeps no counters has been compiled by then, and holds the wait."""
        text = f"""s_mov_b32 s6, 300000\n s_getpc_b64 s[8:9]
                   top: s_waitcnt vmcnt(0)\n {self.READ} s_sub_u32 s6, s6, 1\n s_cbranch_scc1 end
                   s_cmp_lg_u32 s6, 0\n s_cbranch_scc1 top
                   s_getpc_b64 s[10:11]\n s_add_u32 s10, s10, 12\n s_addc_u32 s11, s11, 0\n s_setpc_b64 s[10:11]
                   {self.start("gfx950")} s_setpc_b64 s[8:9]\n end: s_endpgm"""
        words = bytearray(struct.pack("<256I", *range(256)))
        with Gpu(isa="gfx950", background=False) as gpu:
            gpu.load("hot.s", START["gfx950"] + text).launch(words, threads=4)
            self.assertGreater(gpu.statistics()["in_regions"], 0)
        self.assertEqual(struct.unpack_from("<4I", words), (100, 101, 102, 103))

    def test_reading_too_soon_is_a_bug(self):
        start = self.start("gfx950")
        self.expect([], start + "s_waitcnt vmcnt(0)\n" + self.READ, isa="gfx950")
        self.expect(["wait DS_READ_B32 GLOBAL_LOAD_LDS_DWORD"], start + self.READ, isa="gfx950")

    def test_the_prover_does_not_guess(self):
        load = "global_load_lds_dword v5, s[2:3]\n"
        early = self.write("early.s", load + "ds_read_b32 v2, v1\n s_waitcnt 0\n")
        late = self.write("late.s", load + "s_waitcnt 0\n ds_read_b32 v2, v1\n s_waitcnt 0\n")
        self.assertIn("lands only at a wait", self.qcode("prove", early, late, "--isa", "gfx950", status=3).stdout)


class LdsRaces(Assembly):
    WRITE, WAIT = "ds_store_b32 v1, v0\n", "s_waitcnt lgkmcnt(0)\n"
    READ = "v_xor_b32 v3, 128, v1\n ds_load_b32 v2, v3\n"

    def test_a_write_needs_its_wait_and_then_a_barrier(self):
        end = self.READ + self.WAIT + STORE
        self.expect([], self.WRITE + self.WAIT + "s_barrier\n" + end, threads=64)
        bug, = self.expect(["race DS_STORE_B32 DS_LOAD_B32"], self.WRITE + self.WAIT + end, threads=64)
        self.assertEqual((bug.space, bug.address, bug.at.wave, bug.other.wave), ("lds", 128, 1, 0))
        self.expect(["race DS_LOAD_B32 DS_STORE_B32"], self.WRITE + "s_barrier\n" + self.WAIT + end, threads=64)

    def test_a_write_after_a_read(self):
        text = self.WRITE + self.WAIT + "s_barrier\n" + self.READ + self.WAIT + "{}\n ds_store_b32 v1, v1"
        self.expect([], text.format("s_barrier"), threads=64)
        self.expect(["race DS_LOAD_B32 DS_STORE_B32"], text.format(""), threads=64)

    def test_a_split_barrier(self):
        write, signal, wait = self.WRITE + "s_wait_dscnt 0\n", "s_barrier_signal -1\n", "s_barrier_wait -1\n"
        self.expect([], write + signal + wait + self.READ, isa="gfx1201", threads=64)
        for text in signal + write + wait + self.READ, write + signal + self.READ + wait:
            self.assertEqual([bug.kind for bug in self.launch(text, isa="gfx1201", threads=64)[0]], ["race"])

    def test_two_writes_race_only_if_they_differ(self):
        text = "v_and_b32 v3, 127, v1\n ds_store_b32 v3, {}"
        self.expect([], text.format("v3"), threads=64)
        self.expect(["race DS_STORE_B32 DS_STORE_B32"], text.format("v0"), threads=64)

    def test_neighbouring_bytes_do_not(self):
        self.expect([], "v_lshrrev_b32 v3, 5, v0\n v_and_or_b32 v3, v1, 127, v3\n ds_store_b8 v3, v0", threads=128)

    def test_atomics(self):
        add = "v_mov_b32 v3, 0\n ds_add_u32 v3, v0\n" + self.WAIT
        self.expect([], add + "s_barrier\n ds_load_b32 v2, v3", threads=64)
        self.expect(["race DS_ADD_U32 DS_LOAD_B32"], add + "ds_load_b32 v2, v3", threads=64)
        self.expect([], f"v_mov_b32 v3, 0\n ds_load_b32 v2, v3\n {self.WAIT} ds_cmpstore_b32 v3, v0, v2", threads=64)

    def test_a_counter_needs_a_barrier_after_its_first_value(self):
        text = """v_mov_b32 v3, 0\n v_cmpx_eq_u32 0, v0\n ds_store_b32 v3, v3\n s_mov_b32 exec_lo, -1
                  s_waitcnt 0\n {}\n ds_add_rtn_u32 v2, v3, v0"""
        self.expect([], text.format("s_barrier"), threads=64)
        self.expect(["race DS_ADD_RTN_U32 DS_STORE_B32"], text.format(""), threads=64)


class GlobalRaces(Assembly):
    def test_groups_that_share_a_word(self):
        text = "v_mov_b32 v2, {}\n" + STORE
        self.expect([], text.format(5), groups=3)
        bug, = self.expect(["race GLOBAL_STORE_B32 GLOBAL_STORE_B32"], text.format("s4"), groups=3)
        self.assertEqual((bug.space, bug.at.group, bug.other.group), ("global", (1, 0, 0), (0, 0, 0)))

    def test_a_read_of_another_groups_output(self):
        text = """v_lshl_add_u32 v1, s4, 7, v1\n global_load_b32 v2, v1, s[2:3] offset:{}\n s_waitcnt 0\n""" + STORE
        self.expect([], text.format(0), groups=4)
        self.expect(["race GLOBAL_STORE_B32 GLOBAL_LOAD_B32"], text.format(4), groups=4)

    def test_one_group_cannot_give_a_counter_its_first_value(self):
        self.expect(["race GLOBAL_ATOMIC_ADD_U32 GLOBAL_STORE_B32"], """
            s_cmp_eq_u32 s4, 0\n s_cbranch_scc0 count\n global_store_b32 v1, v0, s[2:3]
            count: global_atomic_add_u32 v2, v1, v0, s[2:3] glc""", groups=2)

    def test_the_last_group_may_read_what_the_others_released(self):
        text = """v_lshlrev_b32 v3, 2, s4\n v_mov_b32 v2, 1\n {}
                  global_atomic_add_u32 v4, v1, v2, s[2:3] offset:1020 glc\n s_waitcnt 0\n {}
                  v_cmpx_eq_u32 258, v4\n global_load_b32 v5, v1, s[2:3]"""
        store = "global_store_b32 v3, v2, s[2:3]\n s_waitcnt_vscnt null, 0"
        self.expect([], text.format(store, ""), groups=4, threads=1)
        self.expect(["race GLOBAL_LOAD_B32 GLOBAL_STORE_B32"], text.format("", store), groups=4, threads=1)


class UnwrittenValues(Assembly):
    def test_each_use_of_a_register(self):
        bug, = self.expect(["uninitialised GLOBAL_STORE_B32 V_ADD_F32"], "v_add_f32 v2, v9, v0\n" + STORE)
        self.assertIn("v9", bug.message)
        self.expect(["uninitialised S_CBRANCH_SCC1 S_CMP_EQ_U32"], "s_cmp_eq_u32 s20, 1\n s_cbranch_scc1 0")
        self.expect(["uninitialised GLOBAL_LOAD_B32"], "global_load_b32 v2, v9, s[2:3]")
        self.expect(["uninitialised S_AND_SAVEEXEC_B32 V_CMP_LT_U32"],
                    "v_cmp_lt_u32 vcc_lo, v9, v0\n s_and_saveexec_b32 s6, vcc_lo")

    def test_lanes(self):
        text = "s_mov_b32 exec_lo, 3\n v_mov_b32 v2, 1\n s_mov_b32 exec_lo, {}\n" + STORE
        self.expect([], text.format(2))
        self.expect(["uninitialised GLOBAL_STORE_B32"], text.format(6))

    def test_what_is_discarded_is_no_bug(self):
        self.expect([], "v_mov_b32 v8, v0\n v_mad_u64_u32 v[2:3], s6, v0, v0, v[8:9]\n" + STORE)
        self.expect([], "v_lshlrev_b32 v2, 16, v9\n global_store_b16 v1, v2, s[2:3]")
        choice = "s_mov_b32 vcc_lo, {}\n v_cndmask_b32 v2, v0, v9, vcc_lo\n" + STORE
        self.expect([], choice.format(0))
        self.expect(["uninitialised GLOBAL_STORE_B32 V_CNDMASK_B32"], choice.format(4))

    def test_lds_and_scratch(self):
        for write, read in (("ds_store_b32 v1, v0", "ds_load_b32 v2, v1"),
                            ("scratch_store_b32 v1, v0, off", "scratch_load_b32 v2, v1, off")):
            text = f"{write}\n {read} offset:{{}}\n s_waitcnt 0\n" + STORE
            self.expect([], text.format(0))
            self.expect([f"uninitialised GLOBAL_STORE_B32 {read.split()[0].upper()}"], text.format(4))

    def test_a_structures_padding_is_no_bug(self):
        for space, off in ("ds", ""), ("scratch", ", off"):
            for written, size, target in ("b32", "b64", "v[2:3]"), ("b8", "b32", "v2"):
                self.expect([], f"""v_lshlrev_b32 v4, 3, v0\n {space}_store_{written} v4, v0{off}
                                    {space}_load_{size} {target}, v4{off}\n s_waitcnt 0
                                    global_store_{size} v4, {target}, s[2:3]""")
        self.expect(["uninitialised GLOBAL_STORE_B32 DS_LOAD_U8"], "ds_load_u8 v2, v1\n s_waitcnt 0\n" + STORE)

    def test_the_source_is_that_of_an_active_lane(self):
        text = "s_mov_b32 exec_lo, 3\n v_mov_b32 v3, v1\n ds_load_b32 v2, v3\n s_waitcnt 0\n" + STORE
        bug, = self.expect(["uninitialised GLOBAL_STORE_B32 DS_LOAD_B32"], text)
        self.assertIn("comes from LDS", bug.message)

    def test_it_passes_through_memory_and_atomics(self):
        end = "ds_load_b32 v2, v1\n s_waitcnt 0\n" + STORE
        self.expect(["uninitialised GLOBAL_STORE_B32 V_MOV_B32"], "v_mov_b32 v3, v9\n ds_store_b32 v1, v3\n" + end)
        self.expect(["uninitialised GLOBAL_STORE_B32 DS_ADD_U32"], "ds_add_u32 v1, v0\n" + end)
        self.expect([], "ds_storexchg_rtn_b32 v3, v1, v0\n" + end)

    def test_a_group_does_not_inherit_from_the_last(self):
        self.expect(["uninitialised GLOBAL_STORE_B32 DS_LOAD_B32"], """
            s_cmp_eq_u32 s4, 0\n s_cbranch_scc0 read\n ds_store_b32 v1, v0\n s_endpgm
            read: ds_load_b32 v2, v1\n s_waitcnt 0\n""" + STORE, groups=2)


class Bounds(Assembly):
    def test_the_size_that_was_asked_for_counts(self):
        self.expect([], "ds_store_b32 v1, v0", lds=128)
        bug, = self.expect(["bounds DS_STORE_B32"], "ds_store_b32 v1, v0", lds=124)
        self.assertEqual(bug.address, 124)

    def test_far_and_negative_addresses(self):
        self.expect(["bounds DS_LOAD_B128"], "ds_load_b128 v[4:7], v1 offset:5000", lds=128)
        self.expect(["bounds DS_LOAD_B32"], "v_add_nc_u32 v3, -4, v1\n ds_load_b32 v2, v3", lds=128)


SOURCE = """KERNEL(race, u32, u32) {
    SHARED u32 shared[128];
    shared[local_id(0)] = in[local_id(0)];
    u32 sum = 0;
    for (u32 i = 1; i < 4; i++) sum += shared[(local_id(0) + 32 * i) % 128];
    out[global_id(0)] = sum;
}
KERNEL(some_waves, u32, u32) {
    if (local_id(0) < 64)
        barrier();
    out[global_id(0)] = 1;
}
KERNEL(some_lanes, u32, u32) {
    if (local_id(0) % 2)
        barrier();
    out[global_id(0)] = 1;
}
KERNEL(leavers, u32, u32) {
    if (local_id(0) > 70)
        return;
    barrier();
    out[global_id(0)] = 1;
}
KERNEL(total, u32, u32) {
    if (local_id(0) == 0)
        out[0] += in[group_id(0)] + 1;
}
KERNEL(flag_in_lds, u32, u32) {
    SHARED u32 flag, value;
    if (local_id(0) == 0)
        flag = 0;
    barrier();
    if (local_id(0) == n) {
        value = in[0];
        __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
    } else if (local_id(0) == 64 - n) {
        while (!__atomic_load_n(&flag, __ATOMIC_ACQUIRE))
            continue;
        out[group_id(0)] = value;
    }
}
KERNEL(lock_in_lds, u32, u32) {
    SHARED u32 lock, count;
    if (local_id(0) == 0)
        lock = count = 0;
    barrier();
    for (u32 done = local_id(0) % 64; !done;)
        if (!__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
            done = ++count;
            __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
        }
    barrier();
    out[group_id(0)] = count;
}
KERNEL(chain, u32, u32) {
    u32 own = group_id(0);
    if (local_id(0))
        return;
    while (own && !__atomic_load_n(&out[2 * own - 2], __ATOMIC_ACQUIRE))
        continue;
    out[2 * own + 1] = own ? out[2 * own - 1] + 1 : 0;
    __atomic_store_n(&out[2 * own], 1, __ATOMIC_RELEASE);
}
"""


class Command(Case):
    def bugs(self, code, kernel, *options, n=0, status=1):
        arguments = ["--arg", f"in:{self.write('in', bytes(512))}", "--arg", "out:out:32768", "--arg", f"u32:{n}"]
        return self.records("run", code, "--kernel", kernel, "--check", "--groups", 64, "--threads", 128, *arguments,
                            *options, status=status)

    def build(self, gpu="gfx1100", wave=32):
        return build_for_gpu(self.write("k.cl", SOURCE), self.folder / "k.hsaco", gpu, wave, "-O2", "-g")

    def test_reports_have_both_lines_and_do_not_vary(self):
        code = self.build()
        for kernel, kind, lines in (("race", "race", {3, 5}), ("some_waves", "barrier", {10, 12}),
                                    ("some_lanes", "barrier", {15, 16}), ("total", "race", {26})):
            with self.subTest(kernel):
                bug, = self.bugs(code, kernel, "-j", 1)
                self.assertEqual((bug["problem"], bug["kernel"]), (kind, kernel))
                self.assertEqual(list(bug)[:6], ["problem", "kernel", "offset", "op", "file", "line"])
                self.assertLessEqual(lines, {int(line) for line in re.findall(r"k\.cl:(\d+)", bug["message"])})
                self.assertEqual(self.bugs(code, kernel, "-j", 8, "--engine", "regions"), [bug])
        self.assertFalse((self.folder / "out").exists())

    def test_correct_kernels_pass(self):
        for gpu, wave in ("gfx1100", 32), ("gfx1201", 32), ("gfx90a", 64), ("gfx942", 64):
            code = self.build(gpu, wave)
            for kernel, n in ("leavers", 0), ("chain", 0), ("lock_in_lds", 0), ("flag_in_lds", 0), ("flag_in_lds", 64):
                with self.subTest(gpu=gpu, kernel=kernel, n=n):
                    self.assertEqual(self.bugs(code, kernel, n=n, status=0), [])
        self.assertTrue((self.folder / "out").exists())

    def test_a_bug_before_a_fault_is_reported_too(self):
        text = "s_load_b64 s[2:3], s[0:1], 0\n s_mov_b32 s4, s2\n s_trap 2\n"
        records = self.records("run", self.write("k.s", text), "--isa", "gfx1100", "--check", "--groups", 1,
                               "--threads", 1, "--arg", "u64:0", status=1)
        self.assertEqual([record.get("problem") or record["fault"] for record in records], ["wait", "trap"])

    @unittest.skipUnless((SHARED / "cases/programs").exists(), f"{SHARED}/cases/programs is absent")
    def test_the_shared_kernels(self):
        """The builtins stand in for the device library, and `ids` needs more of that."""
        folder = SHARED / "cases/programs"
        text = (folder / "bugs.cl").read_text().partition("kernel void ids")[0].replace("CLK_LOCAL_MEM_FENCE", "")
        code = build_for_gpu(self.write("bugs.cl", text), self.folder / "bugs.hsaco", "gfx1100", 32, "-O2",
                             "-Dget_local_id=(int)local_id", "-Dget_global_id=global_id")
        for kernel, groups, kind in (("lds_race", 1, "race"), ("lds_uninit", 1, "uninitialised"),
                                     ("lds_overrun", 1, "bounds"), ("global_race", 4, "race"),
                                     ("divergent_barrier", 1, "barrier"), ("overrun", 1, "memory")):
            records = self.records("run", code, "--kernel", kernel, "--check", "--groups", groups, "--threads", 128,
                                   "--arg", "out:o:512", status=1)
            self.assertEqual({record.get("problem") or record["fault"] for record in records}, {kind})
        buffers = ["--groups", 1, "--arg", f"in:{self.write('two', struct.pack('<I', 2))}", "--arg", "out:o:4"]
        records = self.records("run", folder / "no_waitcnt.s", "--isa", "gfx1100", "--threads", 1, "--check", *buffers,
                               status=1)
        self.assertEqual([record["problem"] for record in records], ["wait", "wait"])
        self.qcode("run", folder / "lds_dma_early.s", "--isa", "gfx950", "--threads", 128, *buffers)
        self.assertEqual((self.folder / "o").read_bytes(), struct.pack("<I", 1))


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
