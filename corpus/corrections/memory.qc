// Scalar, global, scratch, buffer and image instructions whose text is missing or wrong.

@correction
@op DS_NOP S_DCACHE_* S_GL1_INV BUFFER_GL[01]_INV BUFFER_@(WBL2|INV|INVL2|WBINVL1*) GLOBAL_@(INV|WB|WBINV)
@reason There is no pseudocode. Memory has no caches here, so there is nothing to do.
@evidence prose
@witness DS_NOP MEM[0]=5 => MEM[0]=5 EVENT=0
@replaces none
nop()

@correction
@op S_MEMTIME S_MEMREALTIME
@reason There is no pseudocode.
@evidence prose
@witness S_MEMTIME CLOCK=0x100000002 => D0=0x100000002
@replaces none
D0.u64 = CLOCK

@correction
@op IMAGE_* DS_BVH_STACK_*
@reason Images and ray tracing depend on units and memory layouts that the manuals do not describe.
@evidence prose
@witness rdna4:IMAGE_LOAD EXEC=1 => EVENT=7
@replaces none 9a7f85378b 6b42953498 cb55b8ce35 6f48b61aa5 5de042cf2f 32ff652c58 85e2d76626 2364abbe4c
@replaces d0e19cf8fd b7cd3b4d6d e158f733c6 8ad8dafcca a4069793a0 e6cd37b195 17a99e1918 22018572bf c9e1886938
@replaces 6f09648d44 d4166d568f 745cbb43a3 445f548ea9 e93cf4bb6a 5bd4832050 bc4b37a09b 19b39eb4dd 4899e76cf3
@replaces 79af63f22a 745db17256 cba79e8b62 30d0d4161f 42ead06122 72741c9c8a 0548f92b95 c4838c3d5d 6d60b19dc9
@replaces 8b9175db85 55ff996320 98d2fef9d8 4222f1dd8f 67c044f07f e3b0c8a736 817b95a292 bd7ce061fa b3d4938f9b
@replaces 91e183a1e9 f1e5a6d9e2 bc20611e46
needs_host()

@correction
@op DS_GWS_*
@reason The text is a sketch in another notation. Semaphores and barriers between workgroups belong to a unit outside
@reason the shader core.
@evidence prose
@witness cdna3:DS_GWS_BARRIER EXEC=1 => EVENT=7
@replaces 4687228436 9830df8cc3 0fed504121 f1bf5e3243 c82322cd58 89bde758b8 none
needs_host()

@correction
@op *_COND_SUB_?(RTN_)U32
@reason The text works out an address and then stores to a name that it never defines.
@evidence edition: every other atomic stores where it loads
@witness rdna4:GLOBAL_ATOMIC_COND_SUB_U32 ADDR=0x100 OFFSET=4 MEM[0x104]=7 DATA=5 => MEM[0x104]=2 D0=7
@witness rdna4:DS_COND_SUB_RTN_U32 ADDR=0x100 MEM[0x100]=4 DATA=5 => MEM[0x100]=4 D0=4
@replaces dc27454611 4bf33f81ff f9c88ec85a fec26caf0d
before = MEM[LANE_ADDRESS].u32;
MEM[LANE_ADDRESS].u32 = before - (before < DATA.u32 ? 0U : DATA.u32);
D0.u32 = before

@correction
@op GLOBAL_LOAD_@(ADDTID_B32|DWORD_ADDTID)
@reason The offset is signed and as wide as in any global access, but the text keeps 12 bits of it. RDNA3 has no text.
@evidence prose: the table of addressing modes
@witness laneId=3 SBASE=0x2000 OFFSET=0xfffffff0 MEM[0x1ffc]=7 => D0=7
@replaces none d9af21b03a
D0.b32 = MEM[ADDTID_ADDRESS].b32

@correction
@op GLOBAL_STORE_@(ADDTID_B32|DWORD_ADDTID)
@reason The offset is signed and as wide as in any global access, but the text keeps 12 bits of it. RDNA3 has no text.
@evidence prose: the table of addressing modes
@witness laneId=3 SBASE=0x2000 OFFSET=0xfffffff0 DATA=7 => MEM[0x1ffc]=7
@replaces none b5d3e11a0b
MEM[ADDTID_ADDRESS].b32 = DATA.b32

@define
ADDTID_ADDRESS = SBASE.u64 + SIGNED_OFFSET + 64'U(laneId * 4)

@correction
@op @(GLOBAL|SCRATCH)_LOAD_BLOCK
@reason The text takes 32 bits of one VGPR for the address, without the scalar base and the offset.
@evidence prose: the section on block loads and stores
@witness GLOBAL_LOAD_BLOCK M0=2 ADDR=0x100000000 OFFSET=8 MEM[0x10000000c]=7 D0=9 => D0=0x700000009
@replaces 4c2596e959
for word in 0 : 31 do
    D0[word * 32 +: 32] = M0[word] ? MEM[LANE_ADDRESS + 32'U(word * 4)].b32 : D0[word * 32 +: 32]
endfor

@correction
@op @(GLOBAL|SCRATCH)_STORE_BLOCK
@reason The text takes 32 bits of one VGPR for the address, without the scalar base and the offset.
@evidence prose: the section on block loads and stores
@witness SCRATCH_STORE_BLOCK M0=2 ADDR=4 SBASE=16 OFFSET=8 DATA=0x700000009 => MEM[28]=0 MEM[32]=7
@replaces ddbfd27e44
for word in 0 : 31 do
    if M0[word] then
        MEM[LANE_ADDRESS + 32'U(word * 4)].b32 = DATA[word * 32 +: 32]
    endif
endfor

@correction
@op GLOBAL_LOAD_TR_B128
@reason There is no pseudocode.
@evidence inferred: from the description, and the register layouts of the matrix instructions
@witness EXEC=0xffffffff ADDR[9]=16 MEM[16]=0x22221111 => D0[8]=0x11110000 D0[9]=0x22220000 D0[0]=0
@witness WAVE=64 EXEC=0xffffffffffffffff ADDR[5]=16 MEM[16]=0x22221111 => D0[33]=0x22220000 D0[1]=0
@replaces none
transpose_from_global(16)

@correction
@op GLOBAL_LOAD_TR_B64
@reason There is no pseudocode.
@evidence inferred: from the description, and the register layouts of the matrix instructions
@witness EXEC=0xffffffff ADDR[9]=16 MEM[16]=0x2211 => D0[8]=0x1100 D0[9]=0x2200 D0[0]=0
@replaces none
transpose_from_global(8)

// ---- Loads to LDS ----

@correction
@op @(GLOBAL|SCRATCH)_LOAD_LDS_*
@reason There is no pseudocode.
@evidence prose: the section on flat addressing
@witness GLOBAL_LOAD_LDS_SBYTE laneId=2 M0=0x41 ADDR=0x100 OFFSET=4 GLOBAL[0x104]=0x180 => LDS[0x4c]=0xffffff80
@witness GLOBAL_LOAD_LDS_DWORDX3 laneId=2 ADDR=0x100 GLOBAL[0x108]=7 GLOBAL[0x10c]=8 => LDS[0x28]=7 LDS[0x2c]=0
@witness SCRATCH_LOAD_LDS_USHORT ADDR=8 SCRATCH[8]=0x18000 => LDS[0]=0x8000
@replaces none
deposit_in_lds({ M0[17 : 2], 2'0U }, LOADED_FOR_LDS)

@define
@op *_LOAD_LDS_*
LOADED_FOR_LDS = load_row(ACCESS_SPAN == 0U ? 32 : 32'I(ACCESS_SPAN) * 8)

@define
@op *_LOAD_LDS_UBYTE
LOADED_FOR_LDS = 32'U(MEM[ADDR].u8)

@define
@op *_LOAD_LDS_SBYTE
LOADED_FOR_LDS = 32'I(MEM[ADDR].i8)

@define
@op *_LOAD_LDS_USHORT
LOADED_FOR_LDS = 32'U(MEM[ADDR].u16)

@define
@op *_LOAD_LDS_SSHORT
LOADED_FOR_LDS = 32'I(MEM[ADDR].i16)

// ---- 16-bit loads ----

// SRAM_ECC is 0 for code that says sramecc-.
@amendment d16-under-ecc
@isa sram-ecc
@op *_@(LOAD|READ)_*_D16*
@except *_XY *_XYZW
@reason The text keeps the other half of the register. With ECC on its SRAM, as is usual, the card clears it.
@evidence prose: the section on 16-bit buffer loads; LLVM and rocjitsu apply it to all such loads
@witness GLOBAL_LOAD_SHORT_D16_HI ADDR=0x100 MEM[0x100]=0x1234 D0=0x55556666 => D0=0x12340000
finish_result = lambda(value, index, element, count, old) (
    if SRAM_ECC then
        value[LOADS_HIGH_HALF ? 0 : width(value) - 16 +: 16] = 16'0U
    endif;
    value)

@define
SRAM_ECC = 1'1U;
LOADS_HIGH_HALF = 1'0U

@define
@op *_@(LOAD|READ)_*_D16_HI*
LOADS_HIGH_HALF = 1'1U

// ---- Formatted stores ----

@correction
@op ?(T)BUFFER_STORE_*FORMAT_*
@reason A store writes the whole element, through the resource's selectors. The text writes only as many channels as
@reason the instruction has components. RDNA4 fills the others from X, and the earlier cards with 0.
@evidence inferred: from gfx1100, and the sections on buffer data in the RDNA manuals
@measured gfx1100 gfx1201
@witness rdna3:BUFFER_STORE_FORMAT_XY SBASE=0x3002e3ac000000100000000000000100 DATA=0x200000003 => MEM[0x100]=0x01000203
@witness rdna4:BUFFER_STORE_FORMAT_XY SBASE=0x3002efac000000100000000000000100 DATA=0x200000001 => MEM[0x100]=0x01010201
@replaces ebae6ffb50 c2e4d16f38 166c30babb da046dd356 d3df93f52a 5bdeb41cbc 5989fdc193 a2405ecc1f 172e94ebbe
@replaces a1d66fc028 69808bfb79 eb58f0e893 cd8294754d 61bd683449 9f0e088797 3c0753b491 be1f95255a c47ba8ba11
@replaces 40ec106edb 7cceeac2a7 6285fbc6fb b00b6126c1 6fe0e40bb4 ea1b78089e 659ba52d0a b612d62f51 afae45b298
@replaces 8c11355b60 e282700ac4 1bb7eb6a6e c3bc49f096
store_element(STORED_COMPONENTS)

@define
@op ?(T)BUFFER_STORE_*FORMAT_*
COMPONENT_COUNT = 1;
STORED_COMPONENTS = DATA[0 +: COMPONENT_COUNT * COMPONENT_BITS]

@define
@op BUFFER_STORE_*D16_HI_*X
STORED_COMPONENTS = DATA[31 : 16]

@define
@op *BUFFER_STORE_*_XY
COMPONENT_COUNT = 2

@define
@op *BUFFER_STORE_*_XYZ
COMPONENT_COUNT = 3

@define
@op *BUFFER_STORE_*_XYZW
COMPONENT_COUNT = 4
