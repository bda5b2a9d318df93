// How an address reaches LDS, GDS and scratch, with the bounds of each. A width is in bits.

// ACCESS_SPAN is the number of consecutive bytes that an instruction moves a word at a time, or 0. Checking
// them together gives all its words one guard and one base address, so that a kernel can move them at once.
@define
ACCESS_SPAN = 0U;
is_in_span = lambda(distance, width) (ACCESS_SPAN != 0U && fits_in(distance, width / 8, ACCESS_SPAN));
fits_in = lambda(offset, bytes, size) (32'U(offset) < (size < 32'U(bytes) ? 0U : size - 32'U(bytes - 1)));
zero_bits = lambda(width) (1024'B(0)[0 +: width]);
FIRST_ACTIVE_LANE = lowest_set_bit(ballot(EXEC[laneId]))

@define
@op *_@(LOAD|STORE|READ|WRITE)_@(B64|DWORDX2)
ACCESS_SPAN = 8U

@define
@op *_@(LOAD|STORE|READ|WRITE)?(_LDS)_@(B96|DWORDX3)
ACCESS_SPAN = 12U

@define
@op *_@(LOAD|STORE|READ|WRITE)?(_LDS)_@(B128|DWORDX4)
ACCESS_SPAN = 16U

@define
@source the manuals' rules for addresses out of range
@given LDS takes any alignment, each word is checked against LDS_SIZE by itself, and no violation is reported
lds_read = lambda(address, width) (
    inside = fits_in(address, width / 8, LDS_SIZE);
    // The choice keeps this load apart from the one of the whole span, which has another guard.
    inside ? load("LDS", ACCESS_SPAN == 0U || inside ? 32'U(address) : 0U, width) : zero_bits(width));
lds_write = lambda(address, value) (
    if fits_in(address, width(value) / 8, LDS_SIZE) then
        store("LDS", 32'U(address), value)
    endif)

// A store that runs past the end writes those of its bytes that are in range.
@define
@isa gfx12
@op @(DS|FLAT)_STORE_*
@source the manual's section on LDS addresses out of range
lds_write = lambda(address, value) (
    address = 32'U(address);
    bytes = width(value) / 8;
    if !rarely(!fits_in(address, bytes, LDS_SIZE)) then
        store("LDS", address, value)
    elsif address < LDS_SIZE then
        room = LDS_SIZE - address;
        for step in 0 : 2 do
            size = 4 >> step;
            start = room & (bytes - 1) & -2 * size;
            if size < bytes && (room & size) != 0U then
                store("LDS", address + start, value[start * 8U +: size * 8])
            endif
        endfor
    endif)

@define
@source the RDNA3 manuals' chapter on data shares
// M0 holds the base of the wave's part of GDS above its size.
gds_holds = lambda(address, width) (fits_in(address, width / 8, 32'U(M0[15 : 0])));
gds_address = lambda(address) (32'U(M0[31 : 16]) + 32'U(address));
gds_read = lambda(address, width) (gds_holds(address, width) ? load("GDS", gds_address(address), width) : zero_bits(width));
gds_write = lambda(address, value) (
    if gds_holds(address, width(value)) then
        store("GDS", gds_address(address), value)
    endif);

USES_GDS = 1'0U;
DS_ADDRESS = VADDR.u32 + OFFSET.u16;
is_in_lds_span = lambda(distance, width) (
    is_in_span(distance, width) && !rarely(!fits_in(DS_ADDRESS, ACCESS_SPAN, LDS_SIZE)));

data_share_read = lambda(address, width) (
    distance = 32'U(address) - DS_ADDRESS;
    if USES_GDS then
        return gds_read(address, width)
    elsif is_in_lds_span(distance, width) then
        return load("LDS", 64'U(DS_ADDRESS) + 64'U(distance), width)
    endif;
    lds_read(address, width));

data_share_write = lambda(address, value) (
    distance = 32'U(address) - DS_ADDRESS;
    if USES_GDS then
        gds_write(address, value)
    elsif is_in_lds_span(distance, width(value)) then
        store("LDS", 64'U(DS_ADDRESS) + 64'U(distance), value)
    else
        lds_write(address, value)
    endif)

@define
@isa gfx10 gfx11
USES_GDS = GDS

@define
@source the layout of include/qcode/wave.h
// Outside the lane's own scratch the address has bit 63 set, so that no window holds it.
checked_scratch = lambda(offset, bytes) (
    fits_in(offset, bytes, SCRATCH_SIZE) ? 64'U(32'U(laneId) * SCRATCH_SIZE + offset) : 64'U({ 0x80000000U, offset }));
// `start` is the offset of the instruction's first word.
scratch_address = lambda(offset, width, start) (
    distance = 32'U(offset) - start;
    is_in_span(distance, width) ? checked_scratch(start, ACCESS_SPAN) + 64'U(distance) : checked_scratch(32'U(offset), width / 8))

@define
@source the manuals' chapters on flat addresses, and the apertures of include/qcode/wave.h
// The aperture is chosen before the instruction's offset is added.
FLAT_IS_LDS = VADDR[63 : 32] == 0x10000U;
FLAT_IS_SCRATCH = VADDR[63 : 32] == 0x20000U;
flat_lds_address = lambda(address) (address);
flat_scratch_address = lambda(address, width) (scratch_address(address, width, VADDR.u32 + OFFSET.u32));

flat_read = lambda(address, width) (
    if FLAT_IS_LDS then
        return lds_read(flat_lds_address(address), width)
    endif;
    FLAT_IS_SCRATCH ? load("SCRATCH", flat_scratch_address(address, width), width) : load("GLOBAL", address, width));

flat_write = lambda(address, value) (
    if FLAT_IS_LDS then
        lds_write(flat_lds_address(address), value)
    elsif FLAT_IS_SCRATCH then
        store("SCRATCH", flat_scratch_address(address, width(value)), value)
    else
        store("GLOBAL", address, value)
    endif)

@define
@isa gfx12
@source the manual's section on flat addressing
flat_lds_address = lambda(address) (32'U(address[16 : 0]))
