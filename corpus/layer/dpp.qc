// DPP: one source comes from another lane, and some lanes may not write. A disabled lane's bit of a mask is cleared.

@define
@source the manuals' prose and tables on DPP
EXTENSION_DPP16 = WITH_DPP16 = 1U;
EXTENSION_DPP8 = WITH_DPP8 = 2U;
EXTENSION_SDWA = WITH_SDWA = 3U;
NO_LANE = 64U;

// The lane that a DPP16 control word names, or NO_LANE. A row is 16 lanes.
dpp16_lane = lambda(control, lane) (
    row = lane & 48U;
    column = lane & 15U;
    count = control & 15U;
    kind = control >> 4U;
    if kind < 0x10U then
        return (lane & 60U) | control[(lane & 3U) * 2U +: 2]
    elsif kind == 0x10U then
        return column + count < 16U ? lane + count : NO_LANE
    elsif kind == 0x11U then
        return column >= count ? lane - count : NO_LANE
    elsif kind == 0x12U then
        return row | ((column - count) & 15U)
    elsif control == 0x140U || control == 0x141U then
        return lane ^ (15U >> count)
    elsif kind == 0x15U then
        return row | count
    endif;
    generation_dpp16_lane(control, lane));

// Gives { whether the lane writes, whether it gets data and not zero, the lane that it reads }.
dpp_route = lambda(is_dpp8, control, rows, banks, bound_control, readable, lane) (
    from = is_dpp8 ? (lane & 56U) | control[(lane & 7U) * 3U +: 3] : dpp16_lane(32'U(control[8 : 0]), lane);
    found = readable[from];
    writes = is_dpp8 || (rows[lane[5 : 4]] && banks[lane[3 : 2]] && (found || bound_control));
    { writes, found, from[5 : 0] });
outlined_dpp_route = outlined(dpp_route);

// A known control word leaves a fixed shuffle, which is best compiled in place.
own_dpp_route = lambda() (
    if is_constant(DPP_CTRL) && EXTENSION == EXTENSION_DPP16 then
        note_dpp_disputes()
    endif;
    route = is_constant(DPP_CTRL) ? dpp_route : outlined_dpp_route;
    readable = HAS_FI && FI ? ~0ULL : EXEC.u64;
    route(EXTENSION == EXTENSION_DPP8, DPP_CTRL, ROW_MASK, BANK_MASK, BOUND_CTRL, readable, 32'U(laneId)));

// The sources disagree on both of these.
IS_COMPARISON = 1'0U;
note_dpp_disputes = lambda() (
    if IS_COMPARISON && !BOUND_CTRL then
        assume("a DPP comparison clears the bit of a lane whose source is missing")
    endif;
    if (DPP_CTRL == 0x142U && ROW_MASK[0]) || (DPP_CTRL == 0x143U && ROW_MASK[1 : 0] != 0U) then
        assume("a row broadcast names no source for the rows that have none before them")
    endif);

USES_DPP = TAKES_DPP && rarely(EXTENSION == EXTENSION_DPP16 || EXTENSION == EXTENSION_DPP8);
dpp_lets_write = lambda() (USES_DPP ? own_dpp_route()[7] : 1'1U);
dpp_lane = lambda() (USES_DPP ? 32'U(own_dpp_route()[5 : 0]) : 32'U(laneId));
dpp_finds_data = lambda() (USES_DPP ? own_dpp_route()[6] : 1'1U);
dpp_source = lambda(value) (
    if width(value) <= WIDEST_DPP_SOURCE && USES_DPP then
        route = own_dpp_route();
        value = route[6] ? read_lane(value, 32'U(route[5 : 0])) : as(value, 0)
    endif;
    value)

@define
@isa rdna
@source the manuals' tables of DPP controls
HAS_FI = 1'1U;
WIDEST_DPP_SOURCE = 32;
generation_dpp16_lane = lambda(control, lane) (control >> 4U == 0x16U ? lane ^ (control & 15U) : NO_LANE)

// CDNA can also shift and rotate the whole wave by one, and hand the end of a row or a half to the next.
@define
@isa cdna
@source the manual's table of DPP controls
HAS_FI = 1'0U;
WIDEST_DPP_SOURCE = 64;
generation_dpp16_lane = lambda(control, lane) (
    if control == 0x130U then
        return lane + 1U
    elsif control == 0x134U then
        return (lane + 1U) & 63U
    elsif control == 0x138U then
        return lane > 0U ? lane - 1U : NO_LANE
    elsif control == 0x13cU then
        return (lane - 1U) & 63U
    elsif control == 0x142U then
        return lane >= 16U ? (lane & 48U) - 1U : NO_LANE
    endif;
    control == 0x143U && lane >= 32U ? 31U : NO_LANE)

@define
TAKES_DPP = 1'0U;
DPP_SOURCE = 0

@define
@op V_CMP*
IS_COMPARISON = 1'1U

// A reversed integer operation exchanges its sources before DPP acts. The float ones negate instead.
@amendment reversed-subtraction
@op V_SUBREV?(_NC|_CO|_CO_CI)_U@(16|32) V_SUBBREV_CO_U32
@reason The manual has DPP permute the first source. On a reversed integer subtraction it permutes the second.
@evidence inferred: from LLVM pull 216835, and the tests that a Mesa developer reports there
@witness V_SUBREV_CO_U32 EXEC=3 EXTENSION=1 DPP_CTRL=0xb1 S0=1 S0[1]=2 S1=16 S1[1]=64 => D0=63
DPP_SOURCE = 1

@amendment reversed-shift
@isa cdna gfx10
@op V_@(LSHL|LSHR|ASHR)REV_[BI]@(16|32)
@reason The manual has DPP permute the first source. Before gfx11, on a reversed shift it permutes the second.
@evidence inferred: from LLVM pull 216835, and the tests that a Mesa developer reports there
@witness V_LSHLREV_B32 EXEC=3 EXTENSION=1 DPP_CTRL=0xb1 S0=1 S0[1]=2 S1=16 S1[1]=64 => D0=128
DPP_SOURCE = 1

@define
@format VOP1 VOP2 VOPC VOP3 VOP3SD VOP3A VOP3B
@except V_READ*LANE_* V_WRITELANE_* V_PERMLANE* V_SWAP* V_S_* V_CVT_SCALE*
TAKES_DPP = 1'1U

@define
@isa rdna
@op V_FMA_MIX* V_DOT[24]_F32_*
TAKES_DPP = 1'1U

@define
@format VOP*
// Without DPP, the doubt about DPP_SOURCE must not reach the instruction's evidence.
fetch_source = lambda(value, index) (
    lacks_dpp = is_constant(USES_DPP) && !USES_DPP;
    sdwa_source(lacks_dpp ? value : index == DPP_SOURCE ? dpp_source(value) : value, index));
place_result = lambda(value, index, old) (index == 3 ? sdwa_result(value, old) : value)
