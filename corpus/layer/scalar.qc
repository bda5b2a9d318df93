// The layer around the pseudocode, as it is for a scalar instruction: almost nothing. The other files of
// this folder define these names again for their formats.
//
// A source goes through fetch_source and then modify_source, and a result through finish_result and then
// place_result. They see S0, S1, S2 and D0, as `index` 0 to 3. `element` is a zero of the operand's element
// type, and `count` is the number of elements.

@define
IS_VECTOR = 1'0U;
LANE_ENABLED = 1'1U;
SATURATES = 1'0U;
DEFAULT_OPSEL_HI = 7;
omod_is_active = lambda(x) (1'0U);
is_half = lambda(element, count) (width(element) == 16 && count == 1);
fetch_source = lambda(value, index) (value);
place_result = lambda(value, index, old) (value);
modify_source = lambda(value, index, element, count) (value);
finish_result = lambda(value, index, element, count, old) (is_half(element, count) ? 32'B(value[15 : 0]) : value)

@define
@format V* DS LDS* MUBUF MTBUF MIMG FLAT GLOBAL SCRATCH EXP*
IS_VECTOR = 1'1U;
LANE_ENABLED = EXEC[laneId] && dpp_lets_write()

// The vector ALU's formats have their own.
@define
@format V!(OP*|INTERP) DS LDS* MUBUF MTBUF MIMG FLAT GLOBAL SCRATCH EXP*
finish_result = lambda(value, index, element, count, old) (value)
