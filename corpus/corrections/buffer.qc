// Where the cards address a buffer, or check its bounds, otherwise than the manuals' prose says.

@amendment buffer-index
@isa rdna
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
@reason The manual adds the lane's number to the index from a VGPR. The card takes the VGPR alone, swizzles only where it
@reason has an index, and leaves a resource without a format unbound even if that adds the lane.
@evidence measured: gfx1100 and gfx1201
@witness BUFFER_LOAD_B32 SBASE=0x20814000000000400010000000000100 IDXEN=1 VADDR=2 laneId=3 MEM[0x120]=7 => D0=7
@witness BUFFER_LOAD_B32 SBASE=0x20014000000000404010000000000100 OFFSET=8 MEM[0x108]=7 => D0=7
@witness BUFFER_LOAD_B32 SBASE=0x30800000000000400000000000000200 MEM[0x200]=7 => D0=0
BUFFER_INDEX = IDXEN ? VADDR.u32 : BUFFER_ADDS_LANE ? 32'U(laneId) : 0U;
BUFFER_SWIZZLES = ASKS_FOR_SWIZZLE && (IDXEN || BUFFER_ADDS_LANE);
BUFFER_IS_BOUND = RESOURCE_HAS_FORMAT

@amendment buffer-index
@isa cdna
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
@reason The manual has the resource's two bits act apart. The card swizzles only where it adds the lane's number, and adds
@reason that to an index from a VGPR only where it swizzles.
@evidence inferred: from the rules that rocm-systems pull 10928 gives for gfx950
@witness BUFFER_STORE_DWORD SBASE=0x00800000000000400010000000000100 IDXEN=1 VADDR=2 laneId=3 DATA=7 => MEM[0x120]=7
@witness BUFFER_STORE_DWORD SBASE=0x00020000000000408010000000000100 IDXEN=1 VADDR=2 DATA=7 => MEM[0x120]=7
COUNTS_LANES = BUFFER_ADDS_LANE && (ASKS_FOR_SWIZZLE || !IDXEN);
BUFFER_INDEX = (IDXEN ? VADDR.u32 : 0U) + (COUNTS_LANES ? 32'U(laneId) : 0U);
BUFFER_SWIZZLES = ASKS_FOR_SWIZZLE && BUFFER_ADDS_LANE;
BUFFER_STRIDE = 32'U({ COUNTS_LANES && !IS_FORMATTED ? SBASE[114 : 111] : 4'0U, SBASE[61 : 48] })

@amendment buffer-bounds
@isa cdna
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
@reason The manual checks where an access starts, without SOFFSET. The card checks where it ends, with SOFFSET.
@evidence inferred: from the rules that rocm-systems pull 10928 gives for gfx950
@witness BUFFER_LOAD_DWORD SBASE=0x00020000000000080000000000000100 SOFFSET=8 MEM[0x108]=7 => D0=0
@witness BUFFER_LOAD_DWORD SBASE=0x000200000000000a0000000000000100 OFFSET=8 MEM[0x108]=7 => D0=0
is_in_bounds = lambda(offset, bytes) (
    if IDXEN && SBASE[61 : 48] != 0U then
        return VADDR.u32 < BUFFER_RECORDS
    endif;
    (BUFFER_ADDS_LANE && !IDXEN) || ends_within(offset, bytes, BYTES_PAST_SOFFSET))
