"""vISA assembly with each form of statement and operand, in the standard layout. It is no whole program."""

SAMPLE = r""".version 4.1
.kernel "a \"name\" // with no comment"
.funcdecl "other"
/* A comment
   of two lines. */

.decl A v_type=G type=d num_elts=2*(8+8) align=2GRF
.decl B v_type=G type=UD num_elts=%sizeof A / 4 align=hword alias=<%r0, 0>
.decl F v_type=G type=f num_elts=%DispatchSimd > 8 ? 32 : 16 attrs={Input, Scope=1}
.decl A0 v_type=A num_elts=1
.decl P1 v_type=P num_elts=32
.decl T6 v_type=T num_elts=1 v_name=T006
.input A offset=32 size=1 << 6
.implicit_LOCAL_ID B offset=96
.kernel_attr Target="3d"
.kernel_attr NoBarrier
.kernel_attr Empty=
.function main

??$odd-label@@Z:
    // An indented comment.
    .file "k.cl"
    LOC 12
    (!P1.any) add.sat (M5_NM, 16) A(1,2)<2> (-)A(0,0)<8;8,1> (-abs)B(0,0)<0;1,0> /// $1
    and (8) r[A0(0),-4]<1>:ud (~)r[A0(0)]<1,0>:ud -(1+2):d
    mad (M1, 8) F<1> 1.5:f -2.5e+3:f 0x3c00:hf
    addr_add (M1_NM, 1) A0(0)<1> &A[64] -1:w
    addr_add (M1_NM, 1) A0(0)<1> &A+64 0x76543210:uv
    movs (M1_NM, 1) T6(0) 0x1:ud
    gather4_scaled.RGBA (M1, 16) T6 0x0:ud B.0 F.(4*8)
    lsc_load.ugm.ca.ca (M1, 32) A:d32x4t bti(0x1)[0x4*B.0-0x10]:a32
    lsc_store_block2d.ugm (M1_NM, 1) flat[A,0x3f,B(0,1),B] F:d16.2x8x16nn
    lsc_fence.slm.none.group
    raw_sendg.ugm (M1, 16) A.0/64 B.0/32 %null.0/0 0x0:uq 0x0:uq 0x10
    media_ld.nomod (16, 4) T6 0 0:ud 0:ud A.0
    sample_unorm.RG.16-full S0 T6 0:f 0:f 1:f 1:f A.0
    rt_write_3d.<LRTW><A> (M1, 8) T6 F.0
    switchjmp (M1, 1) B(0,0)<0;1,0> (L1, L2)
    fence_global.E
    {
        .decl A v_type=G type=f num_elts=8
        faddr "other" A(0,0)<1>
    }
    ret (M1, 1)
"""
