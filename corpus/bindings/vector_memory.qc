// What the names stand for in the pseudocode of flat, global, scratch, buffer and image instructions.

@define
@format ?(V)FLAT ?(V)GLOBAL ?(V)SCRATCH MUBUF MTBUF VBUFFER MIMG VIMAGE
@source the manuals' chapters on vector memory
VDATA = RETURN_DATA = D0;
vgpr_a = v_addr = v_addr_off = VADDR;
SADDR = SRSRC = SGPR_ADDR = s_saddr = s_saddr_off = SBASE;
sgpr_o = SOFFSET;
INST_OFFSET = IOFFSET = OFFSET;
ADDR.input = VADDR;
SIGNED_OFFSET = 64'U(signext(OFFSET.i32));
MEM.read = lambda(address, width) (load("GLOBAL", address, width));
MEM.write = lambda(address, value) (store("GLOBAL", address, value));
// A text that reads the offset works out the address itself, from the register ADDR.
implied_address = lambda() (text_reads("OFFSET") ? VADDR.u32 : LANE_ADDRESS)

@define
@format ?(V)FLAT ?(V)GLOBAL ?(V)SCRATCH MUBUF MTBUF VBUFFER MIMG VIMAGE
@except *_COND_SUB_*
ADDR = implied_address()

@define
@op @(FLAT|GLOBAL|SCRATCH|BUFFER|TBUFFER)_@(STORE|ATOMIC)_*
VDATA = DATA

@define
@op @(FLAT|GLOBAL|BUFFER|IMAGE|S|S_BUFFER)_ATOMIC_*
finish_result = lambda(value, index, element, count, old) (RETURNS ? value : old)

// ---- Global ----

@define
@format ?(V)GLOBAL
// An absent SBASE reads 0.
global_address = lambda(lane, base, offset) (base.u64 + (HAS_SBASE ? 64'U(lane.u32) : lane.u64) + offset);
LANE_ADDRESS = global_address(VADDR.u64, SBASE.u64, SIGNED_OFFSET);
CalcGlobalAddr = lambda(lane, base) (global_address(lane, base, SIGNED_OFFSET))

// CDNA passes the first register of each pair.
@define
@isa cdna
@format GLOBAL
CalcGlobalAddr = lambda(lane, base, offset) (
    global_address({ VADDR[63 : 32], lane }, { SBASE[63 : 32], base }, 64'U(signext(offset.i32))))

@define
@op GLOBAL_ATOMIC_ORDERED_ADD_*
@source a register that the driver sets
@assumes ordered wave numbers wrap at 4096
VGT_GS_MAX_WAVE_ID = 0xfffU

// ---- Scratch: an address is the offset within the lane's own ----

@define
@format ?(V)SCRATCH
@operand VADDR SBASE b32
CalcScratchAddr = lambda(lane, base) (lane.u32 + base.u32 + OFFSET.u32);
LANE_ADDRESS = VADDR.u32 + SBASE.u32 + OFFSET.u32;
MEM.read = lambda(offset, width) (load("SCRATCH", scratch_address(offset, width, LANE_ADDRESS), width));
MEM.write = lambda(offset, value) (store("SCRATCH", scratch_address(offset, width(value), LANE_ADDRESS), value))

@define
@isa cdna
@format SCRATCH
CalcScratchAddr = lambda(lane, base, offset) (lane.u32 + base.u32 + offset.u32)

// ---- Flat ----

@define
@format ?(V)FLAT
// The host's windows place scratch, so its base plays no part.
flat_scratch = 0ULL;
CalcFlatAddr = lambda(lane, scratch_base) (lane.u64 + SIGNED_OFFSET);
LANE_ADDRESS = VADDR.u64 + SIGNED_OFFSET;
MEM.read = lambda(address, width) (flat_read(address, width));
MEM.write = lambda(address, value) (flat_write(address, value))

@define
@isa cdna
@format FLAT
CalcFlatAddr = lambda(lane, offset) (64'U({ VADDR[63 : 32], lane }) + 64'U(signext(offset.i32)))

// The text of a block access takes its operands by their numbers.
@define
@op @(GLOBAL|SCRATCH)_@(LOAD|STORE)_BLOCK
ADDR = VADDR_NUMBER;
VDATA = DATA_NUMBER

// ---- Buffers: an address is the offset within the lane's record ----

@define
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
@operand SBASE b32x4
@operand SOFFSET b32
// A resource that is no buffer turns the instruction off.
LANE_ENABLED = EXEC[laneId] && SBASE[127 : 126] == 0U;
LANE_ADDRESS = BUFFER_OFFSET;
CalcBufferAddr = lambda(lane, scalar) (record_offset(lane, OFFSET));
MEM.read = lambda(offset, width) (buffer_read(offset, width));
MEM.write = lambda(offset, value) (buffer_write(offset, value))

@define
@isa cdna
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
CalcBufferAddr = lambda(lane, resource, scalar, offset) (record_offset({ VADDR[63 : 32], lane }, offset))

// A kernel of these ISAs reaches its scratch through the resource that the launch gives it. It adds offsets of the whole
// wave to the base, and the swizzle takes those apart again into a lane's bytes, which flat addresses also reach.
@define
@isa scratch-resource
@op BUFFER_@(LOAD|STORE|ATOMIC)_*
@except *_FORMAT_*
@source LLVM's AMDGPU usage guide, on the private segment buffer
WAVE_SCRATCH_OFFSET = SBASE[31 : 0] + SOFFSET.u32;
IS_SCRATCH_RESOURCE = !IDXEN && SBASE[127 : 32] == (WAVE32 ? WAVE32_SCRATCH_RESOURCE : WAVE64_SCRATCH_RESOURCE)[127 : 32] &&
    WAVE_SCRATCH_OFFSET % 32'U(wave_size() * 4) == 0U;
resource_scratch_address = lambda(offset, width) (
    start = WAVE_SCRATCH_OFFSET / 32'U(wave_size());
    scratch_address(start + 32'U(offset), width, start + BUFFER_OFFSET));
MEM.read = lambda(offset, width) (
    IS_SCRATCH_RESOURCE ? load("SCRATCH", resource_scratch_address(offset, width), width) : buffer_read(offset, width));
MEM.write = lambda(offset, value) (
    if IS_SCRATCH_RESOURCE then
        store("SCRATCH", resource_scratch_address(offset, width(value)), value)
    else
        buffer_write(offset, value)
    endif)

// How a channel is converted depends on which it is, so the access does that, and addresses count channels.
@define
@op ?(T)BUFFER_*_FORMAT_*
ChannelOffsetX = lambda() (0U);
ChannelOffsetY = lambda() (1U);
ChannelOffsetZ = lambda() (2U);
ChannelOffsetW = lambda() (3U);
TADDR.X = BUFFER_OFFSET;
TADDR.Y = BUFFER_OFFSET + 1U;
TADDR.Z = BUFFER_OFFSET + 2U;
TADDR.W = BUFFER_OFFSET + 3U;
ConvertFromFormat = ConvertToFormat = lambda(value) (value);
MEM.read = lambda(address, width) (load_component(32'U(address) - BUFFER_OFFSET));
MEM.write = lambda(address, value) (store_channel(32'U(address) - BUFFER_OFFSET, value))

// ---- Loads that go to LDS ----

@define
@isa gfx10 cdna
@source the manuals' sections on loads to LDS
// Three words take the room of four.
deposit_in_lds = lambda(base, value) (
    land_at_wait();
    start = 32'U(base) + OFFSET.u32 + 32'U(laneId) * (width(value) > 32 ? 16U : 4U);
    for i in 0 : width(value) / 32 - 1 do
        lds_write(start + 32'U(i * 4), value[i * 32 +: 32])
    endfor)

@define
@isa cdna
@op BUFFER_LOAD_@([SU]BYTE|[SU]SHORT|DWORD|DWORDX[34]|FORMAT_X)
finish_result = lambda(value, index, element, count, old) (
    if TO_LDS then
        deposit_in_lds(M0[17 : 0], value)
    endif;
    TO_LDS ? old : value)

// These ISAs have 16 bits of base, and global and scratch loads take the same bit of the instruction.
@define
@isa gfx10 gfx90a
@op @(BUFFER|GLOBAL|SCRATCH)_LOAD_@([SU]BYTE|[SU]SHORT|DWORD|FORMAT_X)
finish_result = lambda(value, index, element, count, old) (
    if TO_LDS then
        deposit_in_lds(M0[15 : 0], value)
    endif;
    TO_LDS ? old : value)

// ---- Images ----

@define
@format MIMG VIMAGE
// To hold a text to a law, `errata` sets STANDS_IN_FOR_OPAQUE. Any one function then shows a mistake.
STANDS_IN_FOR_OPAQUE = 1'0U;
CalcImageAddr = lambda(coordinates) (
    STANDS_IN_FOR_OPAQUE ? coordinates[63 : 0] + SBASE[63 : 0] : opaque("CalcImageAddr", 64, coordinates, SBASE[255 : 0]));
LANE_ADDRESS = CalcImageAddr(VADDR[127 : 0])
