// The counters of a wave's unfinished accesses: which one each instruction counts on, and how they are waited for.
// docs/corpus.md explains count_on and wait_until.

@define
@isa gfx10 gfx11 cdna
@source the manuals' sections on data dependencies
LOAD_COUNTER = STORE_COUNTER = SAMPLE_COUNTER = RAY_COUNTER = "vmcnt";
DATA_SHARE_COUNTER = SCALAR_COUNTER = "lgkmcnt"

@define
@isa gfx10 gfx11
@source the manuals' sections on data dependencies
STORE_COUNTER = "vscnt"

@define
@isa gfx12
@source the manual's section on memory dependency counters
LOAD_COUNTER = "loadcnt";
STORE_COUNTER = "storecnt";
SAMPLE_COUNTER = "samplecnt";
RAY_COUNTER = "bvhcnt";
DATA_SHARE_COUNTER = "dscnt";
SCALAR_COUNTER = "kmcnt"

@define
@source the manuals' sections on data dependencies
EXPORT_COUNTER = "expcnt";
MOST_VECTOR_COUNT = MOST_DATA_SHARE_COUNT = 63;
IN_ORDER = EVERY_LANE = 1'1U;
ANY_ORDER = NO_LANE = 1'0U;
wait_for_all_but_stores = lambda() (
    wait_until(LOAD_COUNTER, 0U);
    wait_until(SAMPLE_COUNTER, 0U);
    wait_until(RAY_COUNTER, 0U);
    wait_until(DATA_SHARE_COUNTER, 0U);
    wait_until(SCALAR_COUNTER, 0U);
    wait_until(EXPORT_COUNTER, 0U))

@define
@isa cdna
@source the manuals' entries for S_WAITCNT
MOST_DATA_SHARE_COUNT = 15

// ---- What counts ----

@define
count_instruction = lambda() (;)

@define
@format SMEM
@source the manuals' sections on data dependencies
count_instruction = lambda() (count_on(SCALAR_COUNTER, 0, ANY_ORDER, EVERY_LANE))

@define
@op S_SENDMSG* S_GET_BARRIER_STATE
@source the manuals' sections on data dependencies
count_instruction = lambda() (count_on(SCALAR_COUNTER, 0, ANY_ORDER, EVERY_LANE))

// GDS keeps no order with LDS.
@define
@format DS VDS
@source the manuals' sections on data dependencies
count_instruction = lambda() (
    if USES_GDS then
        count_on(DATA_SHARE_COUNTER, 0, ANY_ORDER, EVERY_LANE)
    else
        count_on(DATA_SHARE_COUNTER, MOST_DATA_SHARE_COUNT, IN_ORDER, EVERY_LANE)
    endif)

@define
@format ?(V)FLAT ?(V)GLOBAL ?(V)SCRATCH MUBUF MTBUF VBUFFER MIMG VIMAGE VSAMPLE
@source the manuals' sections on data dependencies
COUNTS_AS_LOAD = 1'1U;
count_vector_access = lambda(lanes) (
    if COUNTS_AS_LOAD then
        count_on(LOAD_COUNTER, MOST_VECTOR_COUNT, IN_ORDER, lanes)
    else
        count_on(STORE_COUNTER, MOST_VECTOR_COUNT, IN_ORDER, lanes)
    endif);
count_instruction = lambda() (count_vector_access(EVERY_LANE))

@define
@op @(FLAT|GLOBAL|SCRATCH|BUFFER|TBUFFER|IMAGE)_STORE* GLOBAL_WB GLOBAL_WBINV
@source the manuals' sections on data dependencies
COUNTS_AS_LOAD = 1'0U

@define
@op @(FLAT|GLOBAL|BUFFER|IMAGE)_ATOMIC_*
@source the manuals' sections on data dependencies
COUNTS_AS_LOAD = RETURNS

// A flat access counts on both counters. Each lane's part is over with the counter of the memory that it reaches.
@define
@format ?(V)FLAT
@source the manuals' chapters on flat addresses; LLVM's SIInsertWaitcnts
count_instruction = lambda() (
    count_vector_access(!FLAT_IS_LDS);
    count_on(DATA_SHARE_COUNTER, MOST_DATA_SHARE_COUNT, IN_ORDER, FLAT_IS_LDS))

@define
@op IMAGE_@(SAMPLE|GATHER|GET_LOD|MSAA_LOAD)*
@source the manuals' sections on data dependencies
count_instruction = lambda() (count_on(SAMPLE_COUNTER, MOST_VECTOR_COUNT, IN_ORDER, EVERY_LANE))

@define
@isa gfx12
@op IMAGE_BVH*
@source the manual's section on memory dependency counters
count_instruction = lambda() (count_on(RAY_COUNTER, 7, IN_ORDER, EVERY_LANE))

// A vector instruction can wait for these by a field of its own, so no result is said to depend on the counter.
@define
@format EXP VEXPORT LDSDIR VDSDIR
@source the manuals' sections on data dependencies
count_instruction = lambda() (count_on(EXPORT_COUNTER, 0, ANY_ORDER, NO_LANE))

@define
@op BUFFER_GL[01]_INV
@source LLVM's SIInsertWaitcnts
count_instruction = lambda() (;)

// ---- The fields of the waits ----

@define
@isa cdna gfx10
@op S_WAITCNT
@source the manuals' entries for S_WAITCNT
wait_for_counts = lambda() (
    wait_until(LOAD_COUNTER, { SIMM16[15 : 14], SIMM16[3 : 0] });
    wait_until(EXPORT_COUNTER, SIMM16[6 : 4]);
    wait_until(DATA_SHARE_COUNTER, SIMM16[13 : 8] & MOST_DATA_SHARE_COUNT))

@define
@isa gfx11
@op S_WAITCNT
@source the manuals' entries for S_WAITCNT
wait_for_counts = lambda() (
    wait_until(LOAD_COUNTER, SIMM16[15 : 10]);
    wait_until(EXPORT_COUNTER, SIMM16[2 : 0]);
    wait_until(DATA_SHARE_COUNTER, SIMM16[9 : 4]))

@define
@op S_WAIT_IDLE
@source the manuals' entries for S_WAIT_IDLE
wait_for_counts = wait_for_all

@define
@isa gfx12
@op S_WAITCNT
@source the manual's entry for S_WAITCNT
wait_for_counts = wait_for_all

@define
@source the manuals' entries for S_WAIT_IDLE
wait_for_all = lambda() (
    wait_for_all_but_stores();
    wait_until(STORE_COUNTER, 0U))

// A wait for one counter, or for that and the data share's. Before RDNA4, a register is added to the constant.
@define
@op S_WAIT?(CNT)_*CNT
@source the manuals' entries for these waits
WAITED_COUNT = SIMM16[5 : 0];
wait_for_counts = lambda() (wait_until(WAITED_COUNTER, WAITED_COUNT))

@define
@op S_WAITCNT_*CNT
@source the manuals' entries for these waits
WAITED_COUNT = (S0.u32 + SIMM16.u16) & 63U

@define
@op S_WAIT_*CNT_DSCNT
@source the manual's entries for these waits
wait_for_counts = lambda() (
    wait_until(WAITED_COUNTER, SIMM16[13 : 8]);
    wait_until(DATA_SHARE_COUNTER, SIMM16[5 : 0]))

@define
@op S_WAITCNT_VMCNT S_WAIT_LOADCNT*
WAITED_COUNTER = LOAD_COUNTER

@define
@op S_WAITCNT_VSCNT S_WAIT_STORECNT*
WAITED_COUNTER = STORE_COUNTER

@define
@op S_WAITCNT_LGKMCNT S_WAIT_DSCNT
WAITED_COUNTER = DATA_SHARE_COUNTER

@define
@op S_WAIT_SAMPLECNT
WAITED_COUNTER = SAMPLE_COUNTER

@define
@op S_WAIT_KMCNT
WAITED_COUNTER = SCALAR_COUNTER;
WAITED_COUNT = SIMM16[4 : 0]

@define
@op S_WAIT_BVHCNT
WAITED_COUNTER = RAY_COUNTER;
WAITED_COUNT = SIMM16[2 : 0]

@define
@op S_WAITCNT_EXPCNT
WAITED_COUNTER = EXPORT_COUNTER;
WAITED_COUNT = (S0.u32 + SIMM16.u16) & 7U

@define
@op S_WAIT_EXPCNT
WAITED_COUNTER = EXPORT_COUNTER;
WAITED_COUNT = SIMM16[2 : 0]

// ---- Accesses that every workgroup sees at once ----

// Compilers set one of these bits of an instruction's first two words for a volatile or atomic load or store.
@define
@isa gfx10 gfx90a
@format FLAT GLOBAL SMEM
@source LLVM's AMDGPU usage guide, on the memory model: GLC
COHERENT_BITS = 0x10000ULL

@define
@isa gfx11
@format FLAT GLOBAL SMEM
@source LLVM's AMDGPU usage guide, on the memory model: GLC
COHERENT_BITS = 0x4000ULL

@define
@isa gfx10 gfx11 gfx90a
@format MUBUF MTBUF
@source LLVM's AMDGPU usage guide, on the memory model: GLC
COHERENT_BITS = 0x4000ULL

@define
@isa gfx94
@format FLAT GLOBAL
@source LLVM's AMDGPU usage guide, on the memory model: SC1
COHERENT_BITS = 0x2000000ULL

@define
@isa gfx94
@format MUBUF
@source LLVM's AMDGPU usage guide, on the memory model: SC1
COHERENT_BITS = 0x8000ULL

@define
@isa gfx12
@format VFLAT VGLOBAL VBUFFER
@source LLVM's AMDGPU usage guide, on the memory model: a SCOPE of the device or the system
COHERENT_BITS = 0x8000000000000ULL
