// LLVM's assembly syntax, for `annotate` and for hover. A row starts with shell patterns for the format and the
// name, unless its table says otherwise. The first row that fits holds.

// The operands in order. One with "?" is there only if the pseudocode uses it. One with "!" may also be left out
// by a line that is short of operands, and then stands for what follows the "!". "D0=DATA" is both.
@table operands
SOPP * SIMM16!
SOPK S_SETREG_IMM32_* SIMM16 SIMM32
SOPK S_SETREG_* SIMM16 S0
SOPK S_VERSION SIMM16
SOPK S_CMPK_* S0 SIMM16

@table operands
@isa gfx10 gfx11
SOPK * D0=S0 SIMM16

@table operands
SOPK * D0 SIMM16
* *_@(FMA|MAD)MK_* D0 S0 SIMM32 S1
* *_@(FMA|MAD)AK_* D0 S0 S1 SIMM32
* [SV]_@(MOVREL*|SWAP*|PERMLANE64*) D0 S0
* V_PERMLANE@(16|32)_SWAP_* D0 S0
* V_PERMLANE*_VAR_* D0 S0 S1
* V_PERMLANE* D0 S0 S1 S2
* V_@(READ|WRITE)LANE_* D0 S0 S1
* V_READFIRSTLANE_* D0 S0
* V_MFMA_*_F8F6F4 D0 S0 S1 S2 SCALE_A! SCALE_B!
SOP1 S_SENDMSG_RTN_* D0 S0
SOP1 S_SLEEP_VAR S0
SOP[12C] * D0? S0? S1?

@table operands
@isa rdna
* V_CMPX_* S0 S1

@table operands
* V_CMP* D0!vcc S0 S1
* V_DIV_SCALE_* D0 VCC_OUT S0 S1 S2
@(VOP*|VINTERP) * D0 VCC_OUT?!vcc S0? S1? S2? VCC?!vcc
SMEM S_DCACHE_DISCARD* SBASE SOFFSET
SMEM * D0=DATA? SBASE? SOFFSET?!0
?(V)DS DS_?(B)PERMUTE_* D0 VADDR DATA
DS DS_GWS_* DATA!0
?(V)DS DS_SWIZZLE_* D0 VADDR
?(V)DS DS_@(APPEND|CONSUME|LOAD_ADDTID_*|READ_ADDTID_*) D0
?(V)DS *_ADDTID_* DATA
?(V)DS *_RTN* D0 VADDR? DATA? DATA2?
?(V)DS DS_@(LOAD|READ|ORDERED)* D0 VADDR?
?(V)DS * D0!null VADDR? DATA? DATA2?
@(MUBUF|MTBUF|VBUFFER) * D0=DATA!LDS VADDR SBASE SOFFSET
?(V)FLAT * D0?!null VADDR DATA?
?(V)@(GLOBAL|SCRATCH) *_ADDTID* D0=DATA SBASE
?(V)@(GLOBAL|SCRATCH) * D0?!null VADDR DATA? SBASE

// An address: the names that the manuals have for it, and the operands and fields whose sum it is.
@table addresses
SMEM S_@(LOAD|STORE|ATOMIC)_* ADDR,CalcGlobalAddr,CalcScalarGlobalAddr SBASE SOFFSET OFFSET
?(V)@(FLAT|GLOBAL|SCRATCH) !(*_ADDTID*) ADDR,CalcGlobalAddr,CalcFlatAddr,CalcScratchAddr SBASE VADDR OFFSET
?(V)DS DS_@(LOAD|STORE|READ|WRITE)_B[0-9]?([0-9])?([0-9]) - VADDR OFFSET

// A short text for instructions that move whole registers, whose pseudocode has a line for each word.
@table shorthands
* @(S|GLOBAL|FLAT|SCRATCH)_LOAD_@(B32|B64|B96|B128|B256|B512|DWORD|DWORDX*) D0 = MEM[ADDRESS]
* @(S|GLOBAL|FLAT|SCRATCH)_STORE_@(B32|B64|B96|B128|DWORD|DWORDX*) MEM[ADDRESS] = DATA
* DS_@(LOAD|READ)_@(B32|B64|B96|B128) D0 = LDS[ADDRESS]
* DS_@(STORE|WRITE)_@(B32|B64|B96|B128) LDS[ADDRESS] = DATA

// Names for one instruction, where LLVM and a manual differ. These rows have no patterns.
@table aliases
V_ACCVGPR_READ_B32 V_ACCVGPR_READ
V_ACCVGPR_WRITE_B32 V_ACCVGPR_WRITE
V_FMA_MIX_F32 V_MAD_MIX_F32
V_FMA_MIXLO_F16 V_MAD_MIXLO_F16
V_FMA_MIXHI_F16 V_MAD_MIXHI_F16
V_MFMA_SCALE_F32_16X16X128_F8F6F4 V_MFMA_F32_16X16X128_F8F6F4
V_MFMA_SCALE_F32_32X32X64_F8F6F4 V_MFMA_F32_32X32X64_F8F6F4

// Modifiers, for `annotate --port-to`. These rows have patterns for the format and for a word in lower case, and then
// the fields that the word sets. A field with no "=" is proved for every value. After the word's colon, "n" is the
// number, "listN" packs the list in N bits each, and "halves" is a list of bits that may end with the destination's.
// A word that no row fits leaves the instruction undecided.
@table modifiers
* clamp CLAMP=1
* mul:2 OMOD=1
* mul:4 OMOD=2
* div:2 OMOD=3
* @(mul|div):1
VOP3P op_sel:* OPSEL=list1
* op_sel:* OPSEL=halves
* op_sel_hi:* OPSEL_HI=list1
* neg?(_lo):* NEG=list1
* neg_hi:* NEG_HI=list1
* @(byte_sel|index_key):* OPSEL
* bitop3:* ABS NEG OMOD
* cbsz:* CBSZ=0+n
* abid:* ABID=0+n
* blgp:* BLGP=0+n
* gds GDS=1
* lds TO_LDS=1
* quad_perm:* EXTENSION=1 DPP_CTRL=list2
* row_shl:* EXTENSION=1 DPP_CTRL=0x100+n
* row_shr:* EXTENSION=1 DPP_CTRL=0x110+n
* row_ror:* EXTENSION=1 DPP_CTRL=0x120+n
* wave_shl:1 EXTENSION=1 DPP_CTRL=0x130
* wave_rol:1 EXTENSION=1 DPP_CTRL=0x134
* wave_shr:1 EXTENSION=1 DPP_CTRL=0x138
* wave_ror:1 EXTENSION=1 DPP_CTRL=0x13c
* row_mirror EXTENSION=1 DPP_CTRL=0x140
* row_half_mirror EXTENSION=1 DPP_CTRL=0x141
* row_bcast:15 EXTENSION=1 DPP_CTRL=0x142
* row_bcast:31 EXTENSION=1 DPP_CTRL=0x143
* row_@(share|newbcast):* EXTENSION=1 DPP_CTRL=0x150+n
* row_xmask:* EXTENSION=1 DPP_CTRL=0x160+n
* dpp8:* EXTENSION=2 DPP_CTRL=list3
* row_mask:* ROW_MASK=0+n
* bank_mask:* BANK_MASK=0+n
* bound_ctrl:* BOUND_CTRL=1
* fi:* FI=0+n
* src0_sel:* EXTENSION=3 SRC0_SEL=part
* src1_sel:* EXTENSION=3 SRC1_SEL=part
* dst_sel:* EXTENSION=3 DST_SEL=part DST_UNUSED=2
* dst_unused:unused_pad DST_UNUSED=0
* dst_unused:unused_sext DST_UNUSED=1
* dst_unused:unused_preserve DST_UNUSED=2
// Every proof covers all values of these fields. The rest say only how to cache or when to wait.
* @(offset?([01]):*|offen|idxen|?([dn])f@(ormat|mt):*)
* @(glc|slc|dlc|sc[01]|nt|nv|th:*|scope:*|wait_*:*)
SOP[PK] *

// The names of SDWA's parts, which "part" above numbers from 0.
@table parts
byte_0
byte_1
byte_2
byte_3
word_0
word_1
dword

// Modifiers that are written on an operand, which sets its own bit of the field. The patterns are for the format and
// the operand. Of the rows with one pattern for the operand, the first whose format fits holds.
@table operand-modifiers
* -[!0-9.]* NEG
* neg(* NEG
VOP3P *|*|* NEG_HI
VOP3P *abs(* NEG_HI
* *|*|* ABS
* *abs(* ABS
* sext(* SEXT
V* *v[0-9]?([0-9])?([0-9]).h* OPSEL
