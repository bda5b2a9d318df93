// What `qcode probe` asks a card: the inputs that would settle what qcode assumes. docs/probe.md explains the lines.

@define
@isa cdna
@source LLVM's assembler
PROBE_WAITS = "s_waitcnt 0"

@define
@isa gfx10 gfx11
@source LLVM's assembler
PROBE_WAITS = "s_waitcnt 0;s_waitcnt_vscnt null, 0;s_waitcnt_depctr 0"

@define
@isa gfx12
@source LLVM's assembler
PROBE_WAITS = "s_wait_loadcnt_dscnt 0;s_wait_storecnt 0;s_wait_kmcnt 0;s_wait_alu 0"

// ---- Arithmetic ----

@question arithmetic
@format VOP[123C] VOP3[ABP] VOP3SD SOP[12C]
@except V_*MFMA* V_*WMMA* V_*SWMMAC* V_*PERMLANE* V_*INTERP* V_MOVREL* V_SWAP* V_READ* V_WRITELANE* V_CLREXCP *[AM]K_F*
@except S_ALLOC_VGPR S_*BARRIER* S_*MOVREL* S_*PC_* S_RFE_* S_SET* S_SENDMSG* S_CBRANCH* S_SLEEP*
@doubtful
@asks Do the rules for rounding, denormals and NaNs hold on this card?
@code {op} {operands}
6 SOURCES=? VCC=?
3 SOURCES=?one
3 SOURCES=?nan
2 SOURCES=?nan MODE=0x0f0
1 SOURCES=?one S1=?nan
2 SOURCES=?denormal
1 SOURCES=?denormal MODE=0x300
1 SOURCES=?one S0=?denormal MODE=0x350
1 SOURCES=?one MODE=0x3f5
1 SOURCES=?one MODE=0x3fa
2 SOURCES=? MODE=0x8003ff

@question literal-forms
@op *[AM]K_F*
@except V_DUAL_*
@doubtful
@asks The same, for the multiply-adds with a literal.
@code {op} {D0}, {S0}, {S1}, 0x3e01
@code {op} {D0}, {S0}, 0x3e01, {S1}
6 SOURCES=?
3 SOURCES=?nan
3 SOURCES=?denormal

// LLVM has other names for these than CDNA's manuals.
@question mixed-precision
@op V_MAD_MIX_F32
@doubtful
@asks The same, for the multiply-adds of mixed precision.
@code v_fma_mix_f32 {operands}
@code v_fma_mixlo_f16 {operands}
@code v_fma_mixhi_f16 {operands}
8 SOURCES=?
4 SOURCES=?one
3 SOURCES=?nan

@question transcendentals
@op V_?(S_)@(RCP|RCP_IFLAG|RSQ|SQRT|EXP|LOG|SIN|COS)?(_LEGACY)_F@(16|32|64)
@doubtful
@asks Does this card approximate as gfx1100 and gfx1201 do, in every form?
@code {op} {operands}
200 S0=?one
50 S0=?

@question always-flushes
@op V_@(EXP|LOG|RCP|RSQ|SQRT|COS)_F32 V_CUBE??_F32 V_FMA?(C)_DX9_ZERO_F32 V_MA[CD]_F16
@asks Which instructions flush denormals whatever MODE says?
@code {op} {operands}
2 SOURCES=?denormal
2 SOURCES=?one S0=?denormal S2=0 D0=0

@question subtracted-nan
@op V_SUB?(REV)_F@(16|32)
@asks Does a NaN that is subtracted keep its sign?
@code {op} {operands}
3 S0=?one S1=?nan
3 S0=?nan S1=?one

@question output-modifiers
@op V_@(MUL|FMA|RCP|LDEXP)_F@(16|32|64)
@doubtful
@asks When do OMOD and CLAMP act, and what do they make of zeros, denormals and NaNs?
@code {op} {operands} mul:4
@code {op} {operands} div:2
@code {op} {operands} clamp
6 SOURCES=? MODE=0
2 SOURCES=?one MODE=0x0f0
2 SOURCES=?one MODE=0x200
1 SOURCES=?nan MODE=0x100
1 SOURCES=?nan MODE=0

@question scalar-tie
@op S_M@(IN|AX)_[IU]32
@asks What is SCC after the minimum or the maximum of equal numbers?
@code {op} {operands}
1 S0=5 S1=5
1 S0=5 S1=5 SCC=1

@question normalised-tie
@op V_CVT_?(PK?(_))NORM_[IU]16_F32
@asks Do normalised integers round to nearest even?
@code {op} {operands}
1 S0=0.5 S1=-0.5
8 SOURCES=?one

@question half-interpolation
@op V_INTERP_P2_?(RTZ_)F16_F32
@asks Does an interpolation with an f16 result round twice?
@code {op} {operands}
1 EXEC=-1 S0[*]=0x3c00 S1[*]=0x2f800000 S2[*]=0x3f801000
2 EXEC=-1 SOURCES[*]=?one

// ---- Matrices ----

@question matrices
@op V_*MFMA* V_*WMMA* V_*SWMMAC*
@except V_MFMA_LD_SCALE*
@doubtful
@asks In what order, and with what rounding, are the products added?
@code {op} {operands}
2 EXEC=-1 SOURCES[*]=?one
1 EXEC=-1 SOURCES[*]=?denormal S1[*]=?one
1 EXEC=-1 SOURCES[*]=? MODE=0x8003f0

// ---- Across lanes ----

@question dpp-missing-source
@op V_CMP?(X)_EQ_U32
@asks Does a DPP comparison clear the bit of a lane whose source is missing, or keep it?
@code {op} {VCC}, {S0}, {S1} row_shr:1 row_mask:0xf bank_mask:0xf
@code {op} {S0}, {S1} row_shr:1 row_mask:0xf bank_mask:0xf
1 EXEC=-1 D0=-1
1 EXEC=-1 D0=0

@question dpp-row-broadcast
@isa cdna
@op V_MOV_B32
@asks What do the rows with no source read in a row broadcast?
@code {op} {operands} row_bcast:15 row_mask:0xf bank_mask:0xf
@code {op} {operands} row_bcast:31 row_mask:0xf bank_mask:0xf bound_ctrl:1
1 EXEC=-1 S0[*]=?step1 D0[*]=0xdead

@question dpp-fetch-inactive
@isa rdna
@op V_MOV_B32
@asks With FI set, does BOUND_CTRL still decide for a source outside the row?
@code {op} {operands} row_shr:2 row_mask:0xf bank_mask:0xf fi:1
@code {op} {operands} row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1 fi:1
1 EXEC=0xffff0ff3 S0[*]=?step3 D0[*]=0xdead

@question dpp-reversed
@op V_SUBREV?(_NC)_U32 V_SUBREV_F32 V_LSHLREV_B32
@asks Which source of a reversed operation does DPP permute?
@code {op} {operands} row_mirror row_mask:0xf bank_mask:0xf
1 EXEC=-1 S0[*]=?step1 S1[*]=?step256

@question sdwa-bytes
@op V_MOV_B32
@asks Are SDWA's selectors 0 to 3 bytes?
@code {op}_sdwa {operands} dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2
1 S0=0x44332211 D0=0xddccbbaa

@question lane-controls
@op V_PERMLANE*_@(VAR|SWAP)_B32
@asks Do the two bits of OPSEL mean what they mean in the other permutes?
@code {op} {operands}
@code {op} {operands} op_sel:[1,0]
@code {op} {operands} op_sel:[0,1]
@code {op} {operands} fi:1
@code {op} {operands} bound_ctrl:1
1 EXEC=0x7ff7f0fd SOURCES[*]=?one

@question permute-collision
@op DS_PERMUTE_B32
@asks Which lane wins where several send to one?
@code {op} {D0}, {VADDR}, {DATA}
1 EXEC=-1 VADDR[*]=8 DATA[*]=?step1

// ---- Memory ----

@question append-counter
@op DS_@(APPEND|CONSUME)
@asks Which half of M0, if any, is added to a counter's address?
@code {op} {D0} offset:4
1 EXEC=7 M0=0x00200010 LDS[0x4]=100 LDS[0x14]=200 LDS[0x24]=300 LDS[0x34]=400

@question lds-float-atomics
@op DS_*_@(F16|BF16|F32|F64)
@except DS_*SRC2*
@doubtful
@asks Of two NaNs, does an atomic in LDS give the one in memory? Does it keep denormals?
@code {op} {VADDR}, {DATA}
@code {op} {VADDR}, {DATA}, {DATA2}
@code {op} {D0}, {VADDR}, {DATA}
@code {op} {D0}, {VADDR}, {DATA}, {DATA2}
4 LDS[0]=?nan LDS[4]=0x7ff97ff1 DATA=?nan DATA2=?nan
1 LDS[0]=?one LDS[4]=?one DATA=?nan DATA2=?one
1 LDS[0]=?denormal LDS[4]=0 DATA=?denormal DATA2=?denormal
1 LDS[0]=?denormal LDS[4]=0 DATA=?denormal DATA2=?denormal MODE=0x300

@question global-float-atomics
@op GLOBAL_ATOMIC_*_@(F16|BF16|F32|F64) GLOBAL_ATOMIC_F*
@doubtful
@asks The same, in global memory.
@code {op} v96, {DATA}, s[52:53]
4 GLOBAL[0]=?nan GLOBAL[4]=0x7ff97ff1 DATA=?nan
1 GLOBAL[0]=?one GLOBAL[4]=?one DATA=?nan
1 GLOBAL[0]=?denormal GLOBAL[4]=0 DATA=?denormal
1 GLOBAL[0]=?denormal GLOBAL[4]=0 DATA=?denormal MODE=0x300

@question lds-transposition
@op DS_*_TR_*
@asks Where does a transposing load from LDS put each element?
@code {op} {D0}, {VADDR}
1 EXEC=-1 VADDR[*]=?step16 LDS[*]=?one

@question global-transposition
@op GLOBAL_LOAD_TR_*
@asks Where does a transposing load from global memory put each element?
@code {op} {D0}, v96, s[52:53]
1 EXEC=-1 VADDR[*]=?step16 GLOBAL[*]=?one

@question half-loads
@op DS_@(READ|LOAD)_U16_D16?(_HI)
@asks Does a D16 load keep the other half of its register?
@code {op} {D0}, {VADDR}
1 D0=0xaaaabbbb LDS[0]=0x1234

@question scalar-buffer-size
@op S_BUFFER_LOAD_@(DWORD|DWORDX2|B32|B64)
@asks What does a scalar load give where its buffer ends within it?
@code {op} {D0}, {SBASE}, {SOFFSET}
1 SBASE=0x30014fac000000060000000000000000 SOFFSET=0 GLOBAL[0]=?one GLOBAL[4]=?one GLOBAL[8]=?one
1 SBASE=0x30014fac000000060000000000000000 SOFFSET=4 GLOBAL[0]=?one GLOBAL[4]=?one GLOBAL[8]=?one
1 SBASE=0x30014fac000000100000000000000000 SOFFSET=2 GLOBAL[0]=?one GLOBAL[4]=?one GLOBAL[8]=?one

// The resources have four channels of 32-bit floats. Their selectors are Y Z W X, and then X X Y Y.
@question store-selectors
@isa gfx11 gfx12
@op BUFFER_STORE_FORMAT_XYZW
@asks Do a formatted store's selectors undo a load's, in any order?
@code {op} {DATA}, off, {SBASE}, {SOFFSET}
1 SBASE=0x3003f9f5000000400000000000000000 DATA=?one GLOBAL[0]=1 GLOBAL[4]=1 GLOBAL[8]=1 GLOBAL[12]=1
1 SBASE=0x3003fb64000000400000000000000000 DATA=?one GLOBAL[0]=1 GLOBAL[4]=1 GLOBAL[8]=1 GLOBAL[12]=1

@question store-selectors
@isa cdna
@op BUFFER_STORE_FORMAT_XYZW
@asks Do a formatted store's selectors undo a load's, in any order?
@code {op} {DATA}, off, {SBASE}, {SOFFSET}
1 SBASE=0x000779f5000000400000000000000000 DATA=?one GLOBAL[0]=1 GLOBAL[4]=1 GLOBAL[8]=1 GLOBAL[12]=1
1 SBASE=0x00077b64000000400000000000000000 DATA=?one GLOBAL[0]=1 GLOBAL[4]=1 GLOBAL[8]=1 GLOBAL[12]=1

@question buffer-bounds
@op BUFFER_LOAD_@(DWORD|DWORDX2|B32|B64)
@asks Must an access end within a raw buffer, and does SOFFSET count?
@code {op} {D0}, v96, {SBASE}, {SOFFSET} offen
1 SBASE=0x30014fac0000000e0000000000000000 VADDR=12 GLOBAL[12]=?one GLOBAL[16]=?one
1 SBASE=0x30014fac000000100000000000000000 VADDR=12 GLOBAL[12]=?one GLOBAL[16]=?one
1 SBASE=0x30014fac000000100000000000000000 SOFFSET=16 GLOBAL[16]=?one GLOBAL[20]=?one
