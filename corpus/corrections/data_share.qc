// DS instructions whose text is missing, is prose, or leaves out a rule.

@define
@isa gfx10 gfx11
@source these manuals put a counter at the base that M0 holds, in LDS as in GDS
@assumes an append counter's address ignores the low half of M0, where LLVM puts a pointer
COUNTER_ADDRESS = (USES_GDS ? 0U : 32'U(M0[31 : 16])) + OFFSET.u16

@define
@isa gfx12 cdna
@assumes an append counter's address ignores M0, where LLVM puts a pointer
COUNTER_ADDRESS = 32'U(OFFSET.u16)

@define
// One atomic for the whole wave, whose old value every active lane gets.
count_active_lanes = lambda(step) (
    before = 0U;
    if laneId == FIRST_ACTIVE_LANE then
        before = MEM[COUNTER_ADDRESS].u32;
        MEM[COUNTER_ADDRESS].u32 = before + 32'U(step * bitCount(ballot(EXEC[laneId])))
    endif;
    D0.u32 = read_lane(before, FIRST_ACTIVE_LANE))

@correction
@op DS_APPEND
@reason There is no pseudocode, or only a sketch. The manuals and LLVM disagree on what M0 adds to the address.
@evidence assumed
@witness EXEC=0xd OFFSET=8 MEM[8]=10 => MEM[8]=13 D0=10 D0[3]=10 D0[1]=0
@replaces none
count_active_lanes(1)

@correction
@op DS_CONSUME
@reason There is no pseudocode, or only a sketch. The manuals and LLVM disagree on what M0 adds to the address.
@evidence assumed
@witness EXEC=0xd OFFSET=8 MEM[8]=10 => MEM[8]=7 D0=10 D0[3]=10 D0[1]=0
@replaces none
count_active_lanes(-1)

@correction
@isa gfx11
@op DS_LOAD_B@(64|96|128)
@reason A load that runs past the end of LDS gives zero in all its words. RDNA4 checks each word by itself.
@evidence prose: the section on LDS addresses out of range
@witness DS_LOAD_B64 LDS_SIZE=0x400 ADDR=0x3fc MEM[0x3fc]=7 => D0=0
@witness DS_LOAD_B64 LDS_SIZE=0x400 ADDR=0x3f8 MEM[0x3fc]=7 => D0=0x700000000
@replaces 847a895b28 ca6cb51c46 0e73f6cc63 ae8146ee82 f955debfbe 7335d51b46
total = ACCESS_SPAN * 8U;
D0[0 +: total] = USES_GDS ? gds_read(ADDR, total) : whole_lds_read(ADDR, total)

@define
whole_lds_read = lambda(address, total) (
    words = zero_bits(total);
    if fits_in(address, total / 8U, LDS_SIZE) then
        for i in 0 : total / 32U - 1U do
            words[i * 32 +: 32] = load("LDS", 64'U(address) + 64'U(i * 4), 32)
        endfor
    endif;
    words)

@correction
@isa gfx10 cdna
@op DS_WRITE2?(ST64)_B@(32|64)
@reason With equal offsets there is one write, of the first data. The text lets the second overwrite it.
@evidence prose: the section on instructions with two addresses
@witness DS_WRITE2_B32 OFFSET0=1 OFFSET1=1 DATA=5 DATA2=6 => MEM[4]=5
@witness DS_WRITE2ST64_B64 OFFSET0=1 OFFSET1=2 DATA=0x400000005 DATA2=6 => MEM[0x204]=4 MEM[0x400]=6
@replaces 4e0662e44e df45e883d9 bd8c9ceea1 c5254fcb5c
for i in 0 : PAIR_WORDS - 1 do
    MEM[VADDR.u32 + OFFSET0 * PAIR_STRIDE + 32'U(i * 4)].b32 = DATA[i * 32 +: 32]
endfor;
for i in 0 : PAIR_WORDS - 1 do
    MEM[VADDR.u32 + OFFSET1 * PAIR_STRIDE + 32'U(i * 4)].b32 = OFFSET0 == OFFSET1 ? DATA[i * 32 +: 32] : DATA2[i * 32 +: 32]
endfor

@define
@op DS_WRITE2*
PAIR_WORDS = 1;
PAIR_STRIDE = 32'U(PAIR_WORDS * 4)

@define
@op DS_WRITE2*_B64
PAIR_WORDS = 2

@define
@op DS_WRITE2ST64_*
PAIR_STRIDE = 32'U(PAIR_WORDS * 256)

// ---- Transposing loads ----

@correction
@op DS_READ_B64_TR_B16
@reason There is no pseudocode.
@evidence inferred: from the register layouts of the matrix instructions
@witness EXEC=0xffffffffffffffff ADDR[4]=8 MEM[8]=0x22221111 => D0[0]=0x11110000 D0[1]=0x22220000 D0[4]=0
@replaces none
transpose_from_lds(16, 64)

@correction
@op DS_READ_B64_TR_B8
@reason There is no pseudocode.
@evidence inferred: from the register layouts of the matrix instructions
@witness EXEC=0xffffffffffffffff ADDR[3]=8 MEM[8]=0x2211 => D0[8]=0x1100 D0[9]=0x2200 D0[0]=0
@replaces none
transpose_from_lds(8, 64)

@correction
@op DS_READ_B96_TR_B6
@reason There is no pseudocode.
@evidence assumed: the pattern of the other element sizes
@witness EXEC=0xffffffffffffffff ADDR[2]=16 MEM[16]=0x81 => D0[0]=0x1000 D0[1]=0x2000 D0[2]=0
@replaces none
transpose_from_lds(6, 96)

@correction
@op DS_READ_B64_TR_B4
@reason There is no pseudocode.
@evidence inferred: from the register layouts of the matrix instructions
@witness EXEC=0xffffffffffffffff ADDR[2]=8 MEM[8]=0x21 => D0[0]=0x100 D0[1]=0x200 D0[2]=0
@replaces none
transpose_from_lds(4, 64)

// ---- The counters of GDS ----

@define
@isa gfx10 gfx11
@source the manuals' section on streamout
@assumes the 16 streamout counters are 8 bytes apart from GDS address 0x20000, and waves reach them in the order they run
// Counters 0 to 7 have 32 bits and the rest have 64. The first active lane alone takes part.
update_gs_counter = lambda(change) (
    address = 0x20000U + OFFSET[5 : 2] * 8U;
    is_wide = OFFSET[5];
    if laneId == FIRST_ACTIVE_LANE then
        before = load("GDS", address, 64).u64;
        after = change(before);
        store("GDS", address, is_wide ? after : { before[63 : 32], after[31 : 0] });
        D0[31 : 0] = before[31 : 0];
        if is_wide then
            D0[63 : 32] = before[63 : 32]
        endif
    endif)

@correction
@op DS_ADD_GS_REG_RTN
@reason The text is a sketch in another notation.
@evidence prose
@witness OFFSET=0x20 GDS[0x20040]=0xffffffff DATA=2 => D0=0xffffffff GDS[0x20040]=1 GDS[0x20044]=1
@witness OFFSET=4 GDS[0x20008]=0xffffffff DATA=2 D0=0x900000000 => D0=0x9ffffffff GDS[0x20008]=1 GDS[0x2000c]=0
@replaces none
amount = 64'U(DATA.u32);
update_gs_counter(lambda(count) (count + amount))

@correction
@op DS_SUB_GS_REG_RTN
@reason The text is a sketch in another notation.
@evidence prose
@witness OFFSET=0x20 GDS[0x20044]=1 DATA=2 => D0=0x100000000 GDS[0x20040]=0xfffffffe GDS[0x20044]=0
@replaces none
amount = 64'U(DATA.u32);
update_gs_counter(lambda(count) (count - amount))

@correction
@op DS_ORDERED_COUNT
@reason There is no pseudocode. The wrapping form needs a limit that only the driver knows, and is left to the host.
@evidence prose
@witness OFFSET=0x10 GDS[0x20020]=5 ADDR=2 => D0=5 GDS[0x20020]=7
@witness OFFSET=0x1010 GDS[0x20020]=5 ADDR=2 => D0=5 GDS[0x20020]=2
@witness OFFSET=0x3010 => EVENT=7
@replaces none
amount = 64'U(VADDR.u32);
if OFFSET1[5] then
    EVENT = OFFSET1[4] ? EVENT_NEEDS_HOST : EVENT_ILLEGAL_INSTRUCTION
else
    update_gs_counter(lambda(count) (OFFSET1[4] ? amount : count + amount))
endif
