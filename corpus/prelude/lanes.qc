// Helpers that move data between lanes.

@define
@source the manuals' prose on cross-lane instructions
// Another lane's value, or 0 if that lane is disabled.
from_enabled_lane = lambda(value, lane) (EXEC[lane] ? read_lane(value, lane) : as(value, 0));
from_quad = lambda(value, member) (read_lane(value, (32'U(laneId) & ~3U) + member));
QUAD_ENABLED = EXEC[(32'U(laneId) & 60U) +: 4] != 0U;

// The steps of an interpolation of f16 parameters, which lanes 0, 1 and 2 of each quad hold.
first_half_step = lambda(slopes, i, bases) (fma(32'F(from_quad(slopes, 1U).f16), i, 32'F(from_quad(bases, 0U).f16)));
second_half_step = lambda(slopes, j, sum) (16'F(fma(32'F(from_quad(slopes, 2U).f16), j, sum)));

// P0, P10 or P20 of this lane's primitive, as `member` is 0, 1 or 2. An attribute has 12 words for each primitive.
parameter_word = lambda(member) (
    // Bit n says that quad n + 1 starts a new primitive.
    starts = 32'U(M0[16 +: wave_size() / 4 - 1]);
    primitive = count_ones(starts & ~(0xffffffffU << laneId[5 : 2]));
    word = (ATTR * (count_ones(starts) + 1U) + primitive) * 12U + member * 4U + ATTR_CHAN;
    lds_read(M0[15 : 0] + word * 4U, 32));

// What a PERMLANE leaves in a register. Bit 0 of `options` is FI: disabled lanes can be read. Bit 1 is BOUND_CTRL:
// a lane that cannot be read gives 0, where otherwise nothing is written.
permuted = lambda(old, value, lane, options) (
    options[0] || EXEC[lane] ? read_lane(value, lane) : options[1] ? as(old, 0) : old);

// The lane that the byte address of a DS permute names, within this lane's group of PERMUTE_LANES.
addressed_lane = lambda() (
    within = PERMUTE_LANES - 1U;
    (32'U(laneId) & ~within) | (((VADDR.u32 + OFFSET[15 : 0]) >> 2U) & within));
PERMUTE_LANES = 32'U(wave_size());

// What this lane is sent when every enabled lane sends `value` to its `target`. The highest sender wins.
sent_here = lambda(value, target) (
    received = as(value, 0);
    for i in 0U : 32'U(wave_size()) - 1U do
        if EXEC[i] then
            received = read_lane(target, i)[5 : 0] == laneId[5 : 0] ? read_lane(value, i) : received
        endif
    endfor;
    received);

// The lane that DS_SWIZZLE_B32 reads. No pattern leaves a group of 32.
swizzled_lane = lambda(pattern) (
    own = 32'U(laneId) & 31U;
    low = 32'U(pattern[4 : 0]);
    middle = 32'U(pattern[9 : 5]);
    if !pattern[15] then
        from = ((own & low) | middle) ^ pattern[14 : 10]
    elsif !pattern[14] then
        from = (own & 28U) | pattern[(own & 3U) * 2U +: 2]
    elsif !pattern[13] then
        from = (own & low) | ((pattern[10] ? own - middle : own + middle) & ~low & 31U)
    else
        from = (own & low) | (own[0 : 4] >> count_ones(low))
    endif;
    (32'U(laneId) & 32U) | from)

@define
@isa gfx10 gfx11
@source the manuals' chapter on LDS: a wave64 permutes as two waves of 32
PERMUTE_LANES = 32U
