// The address and the bounds of a buffer access. The resource is SBASE. A lane names a record by its index, and
// a byte by its offset within that record.

@define
@source the manuals' sections on buffer addressing
@given buffers take any alignment
BUFFER_BASE = 64'U(SBASE[47 : 0]) + 64'U(SOFFSET.u32);
BUFFER_RECORDS = SBASE[95 : 64].u32;
BUFFER_ADDS_LANE = rarely(SBASE[119]);
BUFFER_INDEX = (IDXEN ? VADDR.u32 : 0U) + (BUFFER_ADDS_LANE ? 32'U(laneId) : 0U);
record_offset = lambda(lane, fixed) ((!OFFEN ? 0U : IDXEN ? lane[63 : 32].u32 : lane.u32) + fixed.u32);
BUFFER_OFFSET = record_offset(VADDR.u64, OFFSET);
IS_TYPED = IS_FORMATTED = 1'0U;

// Most accesses have no index, and then need no arithmetic on 64 bits in each lane.
linear_address = lambda(offset) (
    far = 64'U(BUFFER_INDEX) * 64'U(BUFFER_STRIDE) + 64'U(offset);
    has_index = rarely(IDXEN || SBASE[119]);
    BUFFER_BASE + { has_index ? far[63 : 32] : 0U, has_index ? far[31 : 0] : offset });

// Records are taken in groups, and a group holds one element of each of its records before the next element.
swizzled_address = lambda(offset) (
    group_bits = 3U + SBASE[118 : 117];
    member = BUFFER_INDEX & ((1U << group_bits) - 1U);
    byte = offset & ((1U << BUFFER_ELEMENT_BITS) - 1U);
    group = 64'U(BUFFER_INDEX - member) * 64'U(BUFFER_STRIDE);
    BUFFER_BASE + group + (64'U(offset - byte) << group_bits) + 64'U((member << BUFFER_ELEMENT_BITS) + byte));

buffer_address = lambda(offset) (rarely(BUFFER_SWIZZLES) ? swizzled_address(32'U(offset)) : linear_address(32'U(offset)));

// A resource without a data format is unbound.
BUFFER_IS_BOUND = RESOURCE_HAS_FORMAT || (BUFFER_ADDS_LANE && !IS_TYPED);
buffer_holds = lambda(offset, bytes) (!rarely(!BUFFER_IS_BOUND) && is_in_bounds(32'U(offset), bytes));
// The later words of an access do not wrap round into the buffer.
ends_within = lambda(offset, bytes, size) (offset >= BUFFER_OFFSET && fits_in(offset, bytes, size));
BYTES_PAST_SOFFSET = BUFFER_RECORDS < SOFFSET.u32 ? 0U : BUFFER_RECORDS - SOFFSET.u32;

// Whether the words of a wide access are neighbours, and are all held or all not.
is_in_buffer_span = lambda(distance, width) (
    if !is_in_span(distance, width) then
        return 1'0U
    endif;
    last = BUFFER_OFFSET + (ACCESS_SPAN - 4U);
    !rarely(BUFFER_SWIZZLES || last < BUFFER_OFFSET || buffer_holds(last, 4) != buffer_holds(BUFFER_OFFSET, 4)));

buffer_read = lambda(offset, width) (
    distance = 32'U(offset) - BUFFER_OFFSET;
    if is_in_buffer_span(distance, width) then
        start = linear_address(BUFFER_OFFSET);
        return buffer_holds(BUFFER_OFFSET, 4) ? load("GLOBAL", start + 64'U(distance), width) : zero_bits(width)
    endif;
    buffer_holds(offset, width / 8) ? load("GLOBAL", buffer_address(offset), width) : zero_bits(width));

buffer_write = lambda(offset, value) (
    distance = 32'U(offset) - BUFFER_OFFSET;
    if is_in_buffer_span(distance, width(value)) then
        if buffer_holds(BUFFER_OFFSET, 4) then
            store("GLOBAL", linear_address(BUFFER_OFFSET) + 64'U(distance), value)
        endif
    elsif buffer_holds(offset, width(value) / 8) then
        store("GLOBAL", buffer_address(offset), value)
    endif)

@define
@op ?(T)BUFFER_*_FORMAT_*
IS_FORMATTED = 1'1U

@define
@op TBUFFER_*
IS_TYPED = 1'1U

@define
@isa rdna
@source the manuals' tables of the buffer resource and of its bounds modes
@given bits 115:114 of a buffer resource, which scale RDNA4's stride, are zero on RDNA3
RESOURCE_HAS_FORMAT = SBASE[113 : 108] != 0U;
BUFFER_STRIDE = 32'U(SBASE[61 : 48]) << array(0U, 2U, 3U, 5U)[SBASE[115 : 114]];
BUFFER_SWIZZLES = ASKS_FOR_SWIZZLE;
ASKS_FOR_SWIZZLE = SBASE[63 : 62] != 0U;
BUFFER_ELEMENT_BITS = SBASE[63 : 62] == 3U ? 4U : 2U;

is_in_bounds = lambda(offset, bytes) (
    mode = SBASE[125 : 124];
    is_raw = mode == 3U && !(BUFFER_SWIZZLES && BUFFER_STRIDE != 0U);
    if IDXEN ? is_raw : !rarely(!is_raw) then
        return ends_within(offset, bytes, BYTES_PAST_SOFFSET)
    elsif mode == 2U then
        return BUFFER_RECORDS != 0U
    endif;
    BUFFER_INDEX < BUFFER_RECORDS && (mode == 1U || ends_within(offset, bytes, BUFFER_STRIDE)))

@define
@isa gfx10
@source the manual's table of the buffer resource
RESOURCE_HAS_FORMAT = SBASE[114 : 108] != 0U;
BUFFER_STRIDE = 32'U(SBASE[61 : 48]);
ASKS_FOR_SWIZZLE = SBASE[63];
BUFFER_ELEMENT_BITS = 2U

@define
@isa cdna
@source the manual's table of the buffer resource, and its section on range checking
RESOURCE_HAS_FORMAT = SBASE[114 : 111] != 0U;
BUFFER_STRIDE = 32'U({ BUFFER_ADDS_LANE && !IS_FORMATTED ? SBASE[114 : 111] : 4'0U, SBASE[61 : 48] });
BUFFER_SWIZZLES = ASKS_FOR_SWIZZLE;
ASKS_FOR_SWIZZLE = SBASE[63];
BUFFER_ELEMENT_BITS = 2U;

is_in_bounds = lambda(offset, bytes) (
    IDXEN && BUFFER_STRIDE != 0U ? BUFFER_INDEX < BUFFER_RECORDS : (BUFFER_ADDS_LANE && !IDXEN) || offset < BUFFER_RECORDS)
