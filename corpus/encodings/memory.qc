// The memory formats. How many registers an address takes depends on the fields, so the rules say it.

// ---- Scalar memory ----

@encoding
@format SMEM
D0 = DATA = SDATA;
SBASE = SBASE * 2

@encoding
@isa gfx10 gfx11
@format SMEM
SOFFSET = SOFFSET;
OFFSET = signext(OFFSET)

@encoding
@isa gfx12
@format SMEM
SOFFSET = SOFFSET;
OFFSET = signext(IOFFSET)

@encoding
@isa cdna
@format SMEM
SOFFSET = SOE ? SOFFSET : IMM ? NONE : OFFSET[6 : 0];
OFFSET = IMM ? signext(OFFSET) : 0

@encoding
@format SMEM
@op S_?(BUFFER_)@(LOAD|STORE|ATOMIC)_* S_SCRATCH_* S_DCACHE_DISCARD* S_PREFETCH_@(INST|DATA) S_BUFFER_PREFETCH_*
@op S_ATC_PROBE*
SBASE.WORDS = 2;
SOFFSET.WORDS = HAS_SBASE = 1

@encoding
@format SMEM
@op S_BUFFER_* S_ATC_PROBE_BUFFER
SBASE.WORDS = 4

@encoding
@isa cdna
@format SMEM
@op *_ATOMIC_*
RETURNS = GLC;
D0 = GLC ? SDATA : NONE

// ---- LDS ----

@encoding
@format DS VDS
VADDR = VGPR + ADDR;
DATA = VGPR + DATA0;
DATA2 = VGPR + DATA1;
D0 = VGPR + VDST;
OFFSET = { OFFSET1, OFFSET0 }

@encoding
@isa gfx10 gfx11
@format DS
GDS = GDS

@encoding
@isa cdna
@format DS
if ACC then
    DATA = ACCVGPR + DATA0;
    DATA2 = ACCVGPR + DATA1;
    D0 = ACCVGPR + VDST
endif

// The pseudocode of an atomic names a returned value also in the forms that return none.
@encoding
@format DS VDS
@op DS_?(PK_|COND_)@(ADD|SUB|RSUB|INC|DEC|MIN|MAX|AND|OR|XOR|MSKOR|CMPST|CMPSTORE)_*
@except *_RTN*
D0 = NONE

@encoding
@format DS VDS
@op DS_CONSUME DS_APPEND DS_*_ADDTID_*
VADDR = NONE

// The host carries these out, so there is no pseudocode to show their operands.
@encoding
@format DS VDS
@op DS_BVH_STACK_*
D0.WORDS = VADDR.WORDS = DATA.WORDS = 1;
DATA2.WORDS = 4

@encoding
@format VDS
@op DS_BVH_STACK_PUSH8_*
DATA2.WORDS = 8

@encoding
@format VDS
@op DS_BVH_STACK_*_B64
D0.WORDS = 2

// What these send is where other instructions have their address.
@encoding
@isa gfx10 gfx11 cdna2 cdna3
@format DS
@op DS_GWS_*
GDS = GDS;
DATA = VADDR.CODE

@encoding
@isa cdna
@format DS
@op DS_GWS_*
DATA = (ACC ? ACCVGPR : VGPR) + ADDR

@encoding
@format DS
@op DS_GWS_@(INIT|SEMA_BR|BARRIER)
DATA.WORDS = 1

@encoding
@format LDSDIR VDSDIR
D0 = VGPR + VDST;
ATTR = ATTR;
ATTR_CHAN = ATTR_CHAN

// ---- Buffers ----

@encoding
@format MUBUF MTBUF VBUFFER
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
D0 = DATA = VGPR + VDATA;
VADDR = VGPR + VADDR;
VADDR.WORDS = OFFEN + IDXEN;
OFFEN = OFFEN;
IDXEN = IDXEN;
SOFFSET = SOFFSET;
SOFFSET.WORDS = HAS_SBASE = 1;
SBASE.WORDS = 4

@encoding
@format MUBUF MTBUF
@op ?(T)BUFFER_@(LOAD|STORE|ATOMIC)_*
SBASE = SRSRC * 4;
OFFSET = OFFSET

@encoding
@format VBUFFER
SBASE = RSRC;
OFFSET = signext(IOFFSET)

@encoding
@isa rdna
@format MTBUF VBUFFER
@op TBUFFER_*
FORMAT = FORMAT

@encoding
@isa cdna
@format MTBUF
FORMAT = { NFMT, DFMT }

@encoding
@isa cdna
@format MUBUF MTBUF
if ACC then
    D0 = DATA = ACCVGPR + VDATA
endif

@encoding
@isa gfx10 cdna
@format MUBUF
@op BUFFER_LOAD_*
TO_LDS = LDS;
if LDS then
    D0 = NONE
endif

@encoding
@isa gfx90a
@format MUBUF
@op BUFFER_STORE_LDS_DWORD
TO_LDS = LDS

// ---- Flat, global and scratch ----

@encoding
@format FLAT GLOBAL SCRATCH
VADDR = VGPR + ADDR;
DATA = VGPR + DATA;
D0 = VGPR + VDST;
OFFSET = signext(OFFSET)

@encoding
@format FLAT
OFFSET = OFFSET[11 : 0]

@encoding
@format VFLAT VGLOBAL VSCRATCH
VADDR = VGPR + VADDR;
DATA = VGPR + VSRC;
D0 = VGPR + VDST;
OFFSET = signext(IOFFSET)

@encoding
@isa cdna
@format FLAT GLOBAL SCRATCH
if ACC then
    DATA = ACCVGPR + DATA;
    D0 = ACCVGPR + VDST
endif

@encoding
@isa gfx10 gfx90a
@format GLOBAL SCRATCH
@op *_LOAD_*
TO_LDS = LDS;
if LDS then
    D0 = NONE
endif

// Only some loads can go to LDS, and only CDNA4's can take more than a word there.
@encoding
@isa gfx10 gfx90a
@format MUBUF GLOBAL SCRATCH
@op *_LOAD_*
@except *_LOAD_@([SU]BYTE|[SU]SHORT|DWORD|FORMAT_X)
ILLEGAL = LDS

@encoding
@isa gfx94
@format MUBUF
@op *_LOAD_*
@except *_LOAD_@([SU]BYTE|[SU]SHORT|DWORD|DWORDX[34]|FORMAT_X)
ILLEGAL = LDS

@encoding
@isa cdna3
@format MUBUF
@op BUFFER_LOAD_DWORDX[34]
ILLEGAL = LDS

@encoding
@isa rdna
@format ?(V)GLOBAL ?(V)SCRATCH
@except GLOBAL_@(INV|WB|WBINV)
if SADDR != NULL_CODE && SADDR != 127 then
    SBASE = SADDR;
    HAS_SBASE = 1
endif

@encoding
@isa cdna
@format GLOBAL SCRATCH
if SADDR != 127 then
    SBASE = SADDR;
    HAS_SBASE = 1
endif

@encoding
@format ?(V)GLOBAL
SBASE.WORDS = 2;
if VADDR.WORDS then
    VADDR.WORDS = SBASE.CODE == NONE ? 2 : 1
endif

@encoding
@format ?(V)SCRATCH
SBASE.WORDS = 1

@encoding
@isa gfx11 gfx12 gfx94
@format ?(V)SCRATCH
VADDR.WORDS = SVE

// These have a scalar or a vector offset but not both. With the code 127, RDNA2 has neither.
@encoding
@isa gfx10
@format SCRATCH
VADDR.WORDS = SADDR == NULL_CODE

@encoding
@isa gfx90a
@format SCRATCH
VADDR.WORDS = SADDR == 127

// ---- Whether an atomic returns the old value ----

@encoding
@isa gfx10 gfx11 gfx90a
@format MUBUF FLAT GLOBAL
@op *_ATOMIC_*
RETURNS = GLC;
D0 = GLC ? D0.CODE : NONE

@encoding
@isa gfx12
@format VBUFFER VFLAT VGLOBAL
@op *_ATOMIC_*
RETURNS = TH[0];
D0 = TH[0] ? D0.CODE : NONE

@encoding
@isa gfx94
@format MUBUF FLAT GLOBAL
@op *_ATOMIC_*
RETURNS = SC0;
D0 = SC0 ? D0.CODE : NONE

// ---- Images and exports, of which qc_instruction holds only the first register of each kind ----

@encoding
@format MIMG VIMAGE VSAMPLE
D0 = DATA = VGPR + VDATA;
D0.WORDS = DATA.WORDS = VADDR.WORDS = 1;
SBASE.WORDS = 8;
HAS_SBASE = 1

@encoding
@format MIMG
VADDR = VGPR + VADDR;
SBASE = SRSRC * 4

@encoding
@isa rdna
@format MIMG VIMAGE VSAMPLE
SBASE.WORDS = R128 ? 4 : 8

@encoding
@isa rdna
@format MIMG
EXTRA_WORDS = NSA

@encoding
@isa cdna
@format MIMG
D0 = DATA = (ACC ? ACCVGPR : VGPR) + VDATA

@encoding
@format VIMAGE VSAMPLE
VADDR = VGPR + VADDR0;
SBASE = RSRC

@encoding
@format EXP VEXPORT
DATA = VGPR + VSRC0;
DATA.WORDS = 1
