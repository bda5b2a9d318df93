// What the names in the scalar memory instructions' pseudocode stand for.

@define
@format SMEM
@source the manuals' chapters on scalar memory
SDATA = RETURN_DATA = D0;
sgpr_base = SBASE;
IOFFSET = OFFSET;
ADDR.input = SBASE;
// Each part of an address is aligned by itself.
SCALAR_ALIGNMENT = 4ULL;
scalar_aligned = lambda(part) (64'U(part) & ~(SCALAR_ALIGNMENT - 1ULL));
scalar_offset = lambda(variable, fixed) (scalar_aligned(variable) + scalar_aligned(signext(fixed.i32)));
offset = scalar_offset(SOFFSET.u32, OFFSET);
ADDR = CalcGlobalAddr(SBASE.u64, offset);
CalcGlobalAddr = lambda(base, offset) (scalar_aligned(base) + offset.u64);
CalcScalarGlobalAddr = lambda(low, variable, fixed) (CalcGlobalAddr({ SBASE[63 : 32], low }, scalar_offset(variable, fixed)));
CalcScalarScratchAddr = lambda(low, variable, fixed) (CalcScalarGlobalAddr(low, 64'U(variable) * 64ULL, fixed));
MEM.read = lambda(address, width) (load("GLOBAL", address, width));
MEM.write = lambda(address, value) (store("GLOBAL", address, value))

@define
@op S_*LOAD_[IU]8
SCALAR_ALIGNMENT = 1ULL

@define
@op S_*LOAD_[IU]16
SCALAR_ALIGNMENT = 2ULL

@define
@op S_*STORE_* S_*ATOMIC_*
SDATA = DATA

// An address is the offset within the buffer.
@define
@op S_BUFFER_@(LOAD|STORE|ATOMIC)_*
@source the manuals' chapters on scalar memory
@assumes the size of a scalar buffer, and each of its two offsets, is a multiple of the size of an access
@operand SBASE b32x4
ADDR = offset;
ADDR.input = SOFFSET;
CalcBufferAddr = lambda(resource, offset) (offset.u64);
CalcScalarBufferAddr = lambda(resource, variable, fixed) (scalar_offset(variable, fixed));
scalar_buffer_holds = lambda(offset) (
    64'U(offset) < (SBASE[61 : 48] == 0U ? 1ULL : 64'U(SBASE[61 : 48])) * 64'U(SBASE[95 : 64]));
MEM.read = lambda(offset, width) (
    scalar_buffer_holds(offset) ? load("GLOBAL", scalar_aligned(SBASE[47 : 0]) + offset, width) : zero_bits(width));
MEM.write = lambda(offset, value) (
    if scalar_buffer_holds(offset) then
        store("GLOBAL", scalar_aligned(SBASE[47 : 0]) + offset, value)
    endif)

// There is no cache, so nothing shows what a prefetch fetches, and its count is not decoded.
@define
@op S_*PREFETCH_*
MODE.SCALAR_PREFETCH_EN = MODE[24];
S0 = SBASE;
S1 = S2 = SOFFSET;
SDATA = 0U;
PrefetchScalarInst = PrefetchScalarData = lambda(address, bytes) (;)
