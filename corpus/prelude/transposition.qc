// Loads that transpose. Each lane loads a row of elements. The rows of a group of lanes, laid end to end, are then
// dealt out to those lanes an element at a time.

@define
load_row = lambda(total) (
    row = zero_bits(total);
    for i in 0 : total / 32 - 1 do
        row[i * 32 +: 32] = LANE_ENABLED ? MEM[ADDR + 32'U(i * 4)].b32 : 32'B(0)
    endfor;
    row)

@define
@source the register layouts of the matrix instructions that these loads feed
@assumes a transposing load deals its elements round groups of 8 lanes on RDNA and of 16 on CDNA
// The element that a lane gets in one round.
dealt_element = lambda(row, size, group, lane, round) (
    count = 32'U(width(row) / size);
    place = 32'U(round) * group + lane % group;
    owner = lane - lane % group + place / count;
    fetched = row;
    for i in 0 : width(row) / 32 - 1 do
        fetched[i * 32 +: 32] = read_lane(row[i * 32 +: 32], owner)
    endfor;
    fetched[place % count * 32'U(size) +: size]);

// D0 takes `total` bits, from round `first` on.
deal_elements = lambda(row, size, group, lane, first, total) (
    for i in 0 : total / size - 1 do
        D0[i * size +: size] = dealt_element(row, size, group, lane, first + 32'U(i))
    endfor);

transpose_from_lds = lambda(size, total) (deal_elements(load_row(total), size, 16U, 32'U(laneId), 0U, total));

// In wave64 only the low lanes load, and the high lanes take the later half of the rounds.
transpose_from_global = lambda(size) (
    lane = 32'U(laneId);
    row = lane < 32U ? load_row(size * 8) : zero_bits(size * 8);
    deal_elements(row, size, 8U, lane % 32U, lane / 32U * 4U, WAVE32 ? size * 8 : size * 4))
