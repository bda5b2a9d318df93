// The wave's state as the program-control instructions name it.

@define
@source the manuals' tables of STATUS and MODE
VCCZ = VCC[0 +: wave_size()] == 0U;
EXECZ = EXEC[0 +: wave_size()] == 0U;
WAVE_STATUS.PRIV = STATUS[5];
WAVE_STATUS.TRAP_EN = STATUS[6];
WAVE_STATUS.COND_DBG_USER = STATUS[20];
WAVE_STATUS.COND_DBG_SYS = STATUS[21]

@define
@isa vector-modes
@source the manual's table of MODE
WAVE_MODE.GPR_IDX_EN = MODE[27];
VSKIP = MODE[28];
WAVE_MODE.CSP = MODE[31 : 29];
SKIPPED_BY_VSKIP = 1'1U

@define
@isa vector-modes
@format SOP* SMEM
@source the manual's table of MODE
SKIPPED_BY_VSKIP = 1'0U

@define
@isa vector-modes
@format VOP*
@source the manual's section on VGPR indexing
TAKES_GPR_INDEX = 1'1U

// The second source field is no register: it holds the four enable bits.
@define
@op S_SET_GPR_IDX_ON
SRC1 = S1.u32

// The program itself raises this trap: the host did not, and nothing is to be replayed.
@define
@op S_TRAP
@source the manuals' prose on traps
HT = 1'0U;
PCRewind = 4'0U

// A work-group's barrier belongs to whoever runs its waves. A wave reports through EVENT that it signals or
// waits, and finds the counts in BARRIERS, laid out as S_GET_BARRIER_STATE returns them.
@define
@op S_BARRIER_* S_GET_BARRIER_STATE
@source the manual's prose on barriers
@given the wave is in a work-group, and only the work-group's barrier exists
SRC0 = S0.i32;
IsM0 = lambda(source) (S0_NUMBER == 125U);
InWorkgroup = lambda() (1'1U);
is_group_barrier = lambda(number) (number[5 : 0] == 63U);
group_barrier = lambda(number) (is_group_barrier(number) ? BARRIERS : 0U);
BARRIER_STATE.valid.read = lambda(number, width) (group_barrier(number)[BARRIER_VALID_BIT]);
BARRIER_STATE.memberCnt.read = lambda(number, width) (group_barrier(number)[BARRIER_MEMBERS_BIT +: 7]);
BARRIER_STATE.signalCnt.read = lambda(number, width) (group_barrier(number)[BARRIER_SIGNALS_BIT +: 7]);
BARRIER_STATE.signalCnt.write = lambda(number, count) (
    if is_group_barrier(number) then
        EVENT = EVENT_BARRIER_SIGNAL
    endif);
CheckBarrierComplete = lambda(number) (;);
// Bit 1 is the work-group's barrier, which a wave never knows to be complete.
WAVE_BARRIER_COMPLETE.read = lambda(bit, width) (bit != 1);
WAVE_BARRIER_COMPLETE.write = lambda(bit, value) (;)

// Every wave has all of its VGPRs from the start, so their count needs no keeping.
@define
@op S_ALLOC_VGPR
@source the manual's prose on dynamic VGPRs
@assumes a wave with dynamic VGPRs is given any number up to 256
WaitIdleExceptStoreCnt = wait_for_all_but_stores;
ReallocVgprs = lambda(count) (STATUS[30] && count <= 256 ? count : -1);
NUM_VGPRS = DISCARDED[0];
DISCARDED.read = lambda(index, width) (0);
DISCARDED.write = lambda(index, value) (;)
