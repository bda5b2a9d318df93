// Corrections to the manuals' encoding tables. LLVM's disassembler is the witness for each.
// RDNA3's table of LDSDIR opcodes has its two rows swapped. The decoder takes opcodes from the entries, which are right.

@encoding
@isa cdna
@format VOP3A
@reason The manual numbers the VOP3 forms of VOP1 instructions from 384, but they start at 320.
@promotes VOP1 320

@encoding
@isa gfx12
@format VFLAT VGLOBAL VSCRATCH
@reason The table has the opcode one bit too low.
@field OP 21:14

@encoding
@isa gfx12
@format VOP1
@reason The table leaves out the opcode's top bit, which is clear in every instruction.
@field OP 16:9

@encoding
@isa gfx11
@format MIMG
@reason The table includes part of a third word, which is there only with NSA.
@drop ADDR1 ADDR2

@encoding
@isa gfx94
@format SCRATCH
@reason The table calls this bit LDS, but it says whether there is a VGPR address.
@field SVE 13:13

@encoding
@isa cdna
@format VOP3P
@reason The matrix instructions have a table of their own for these bits, with no opcodes.
@field CBSZ 10:8
@field ABID 14:11
@field ACC_CD 15:15
@field ACC 60:59
@field BLGP 63:61

@encoding
@format VOPDX
@reason One table serves both operations.
@field OP 25:22
@partner VOPDY

@encoding
@format VOPDY
@reason One table serves both operations.
@field OP 21:17

@encoding
@isa gfx12
@format VOP3 VOP3SD VOP3P VINTERP
@reason The other manuals' name for CM lets one rule serve all.
@field CLMP 15:15

@encoding
@isa gfx11
@format SMEM
@reason The table has both cache bits too high.
@field DLC 13:13
@field GLC 14:14
