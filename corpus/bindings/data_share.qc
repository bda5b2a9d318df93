// What the names in the DS instructions' pseudocode stand for.

@define
@format DS VDS
@source the manuals' chapters on data shares
vgpr_a = ADDR_BASE = VADDR;
OFFSET = offset = OFFSET[15 : 0];
OFFSET0 = OFFSET[7 : 0];
OFFSET1 = OFFSET[15 : 8];
DATA0 = DATA;
DATA1 = DATA2;
RETURN_DATA = D0;
ADDR.input = VADDR;
LANE_ADDRESS = DS_ADDRESS;
CalcDsAddr = lambda(base, offset) (base.u32 + offset.u32);
MEM.read = lambda(address, width) (data_share_read(address, width));
MEM.write = lambda(address, value) (data_share_write(address, value));
// A text that adds no offset itself has it in ADDR.
implied_ds_address = lambda() (text_reads("OFFSET") ? VADDR.u32 : DS_ADDRESS)

@define
@format DS VDS
@except *_COND_SUB_*
ADDR = implied_ds_address()

@define
@isa cdna
@format DS
CalcDsAddr = lambda(base, low, high) (base.u32 + 32'U({ high[7 : 0], low[7 : 0] }))

// GDS serves the first active lane alone.
@define
@isa gfx10 gfx11
@format DS
@except DS_APPEND DS_CONSUME DS_*PERMUTE_* DS_SWIZZLE_*
LANE_ENABLED = EXEC[laneId] && (!GDS || laneId == FIRST_ACTIVE_LANE)

// The text of an atomic is the same with and without RTN.
@define
@op DS_@(ADD|SUB|RSUB|INC|DEC|MIN|MAX|AND|OR|XOR|MSKOR|CMPST|CMPSTORE|COND|PK)_*
@except *_RTN*
finish_result = lambda(value, index, element, count, old) (old)

// RDNA3 names two words at once, where the other manuals take them in turn.
@define
@isa gfx11
@op DS_@(LOAD|STORE)_*B64
MEM.read = lambda(address, width) (
    low = data_share_read(address, 32);
    width == 64 ? { data_share_read(address + 4U, 32), low } : low);
MEM.write = lambda(address, value) (
    for i in 0 : width(value) / 32 - 1 do
        data_share_write(address + 32'U(i * 4), value[i * 32 +: 32])
    endfor)

@define
@op DS_@(LOAD|STORE)_B64 DS_STORE_2ADDR*_B64 DS_@(READ|WRITE|WRITE2|WRITE2ST64)_B64
@operand D0 DATA DATA2 b32x2

// RDNA3 slices a byte or a half out of MEM[ADDR], which touches nothing beyond that slice.
@define
@isa gfx11
@op DS_LOAD_[IU]8*
MEM.read = lambda(address, width) (cast(zero_bits(width), data_share_read(address, 8)))

@define
@isa gfx11
@op DS_LOAD_[IU]16*
MEM.read = lambda(address, width) (cast(zero_bits(width), data_share_read(address, 16)))

@define
@op DS_CONDXCHG32_*
S0 = VADDR;
S1 = DATA;
RETURN_DATA.write = lambda(word, value) (D0[word * 32 +: 32] = value);
LDS.read = lambda(address, width) (data_share_read(address, width));
LDS.write = lambda(address, value) (data_share_write(address, value))
