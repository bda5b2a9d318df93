// Instructions that move data between lanes.

@correction
@op V_PERMLANE16_B32
@reason The text reads disabled lanes always. OPSEL holds FI and BOUND_CTRL, which decide what such a lane gives.
@evidence prose
@witness S1=3 S0[3]=7 D0=9 => D0=9
@witness S1=3 S0[3]=7 D0=9 OPSEL=1 => D0=7
@witness S1=3 S0[3]=7 D0=9 OPSEL=2 => D0=0
@replaces 632988faaf 153bea9631
column = { S2.u32, S1.u32 }[laneId[3 : 0] * 4U +: 4];
D0.b32 = permuted(D0.b32, S0.b32, (32'U(laneId) & 48U) | column, OPSEL)

@correction
@op V_PERMLANE16_VAR_B32
@reason The text reads disabled lanes always. OPSEL holds FI and BOUND_CTRL, which decide what such a lane gives.
@evidence inferred: LLVM gives these the same two bits as the forms with scalar selectors
@witness S1=3 S0[3]=7 D0=9 => D0=9
@witness S1=3 S0[3]=7 D0=9 OPSEL=1 => D0=7
@replaces 1a0874237f
D0.b32 = permuted(D0.b32, S0.b32, (32'U(laneId) & 48U) | (S1.u32 & 15U), OPSEL)

@correction
@op V_PERMLANEX16_B32
@reason The text reads disabled lanes always. OPSEL holds FI and BOUND_CTRL, which decide what such a lane gives.
@evidence prose
@witness S1=3 S0[19]=7 D0=9 => D0=9
@witness S1=3 S0[19]=7 D0=9 OPSEL=1 => D0=7
@witness S1=3 S0[19]=7 D0=9 OPSEL=2 => D0=0
@replaces d330cd1539 b743ad01e3
column = { S2.u32, S1.u32 }[laneId[3 : 0] * 4U +: 4];
D0.b32 = permuted(D0.b32, S0.b32, ((32'U(laneId) & 48U) ^ 16U) | column, OPSEL)

@correction
@op V_PERMLANEX16_VAR_B32
@reason The text reads disabled lanes always. OPSEL holds FI and BOUND_CTRL, which decide what such a lane gives.
@evidence inferred: LLVM gives these the same two bits as the forms with scalar selectors
@witness S1=3 S0[19]=7 D0=9 => D0=9
@witness S1=3 S0[19]=7 D0=9 OPSEL=1 => D0=7
@replaces 382f702281
D0.b32 = permuted(D0.b32, S0.b32, ((32'U(laneId) & 48U) ^ 16U) | (S1.u32 & 15U), OPSEL)

@correction
@op V_PERMLANE16_SWAP_B32
@reason The text writes disabled lanes, and leaves out FI and BOUND_CTRL.
@evidence inferred: LLVM encodes those two bits in OPSEL, as for the permutes of RDNA
@witness S0=1 D0[16]=2 OPSEL=1 => S0=2 D0[16]=2
@witness S0=1 D0[16]=2 EXEC=0x10001 => S0=2 D0[16]=1
@replaces 93f864944d
partner = 32'U(laneId) ^ 16U;
source = S0.b32;
destination = D0.b32;
S0.b32 = laneId[4] ? source : permuted(source, destination, partner, OPSEL);
D0.b32 = laneId[4] ? permuted(destination, source, partner, OPSEL) : destination

@correction
@op V_PERMLANE32_SWAP_B32
@reason The text writes disabled lanes, and leaves out FI and BOUND_CTRL.
@evidence inferred: LLVM encodes those two bits in OPSEL, as for the permutes of RDNA
@witness S0=1 D0[32]=2 OPSEL=1 => S0=2 D0[32]=2
@witness S0=1 D0[32]=2 EXEC=0x100000001 => S0=2 D0[32]=1
@replaces e24bcc8390
partner = 32'U(laneId) ^ 32U;
source = S0.b32;
destination = D0.b32;
S0.b32 = laneId[5] ? source : permuted(source, destination, partner, OPSEL);
D0.b32 = laneId[5] ? permuted(destination, source, partner, OPSEL) : destination

@correction
@op DS_SWIZZLE_B32
@reason The entry has C in place of pseudocode, and its rotation can run out of the group of 32 lanes.
@evidence prose
@witness OFFSET=0x041f EXEC=3 VADDR[1]=7 => D0=7
@witness OFFSET=0xc420 EXEC=0x80000001 VADDR[31]=7 => D0=7
@witness OFFSET=0xe010 laneId=1 EXEC=0x102 VADDR[8]=7 => D0=7
@replaces none
// The data is encoded where other LDS instructions have their address.
D0.b32 = from_enabled_lane(VADDR.b32, swizzled_lane(OFFSET))

@correction
@isa rdna
@op DS_BPERMUTE_B32
@reason The text divides the address as a signed number, so one with its top bit set names no lane. Only its low
@reason bits count. On RDNA3 the text also sends the upper half of a wave64 to the lower, though each half permutes
@reason within itself.
@evidence prose
@witness VADDR=0xfffffffc EXEC=0x80000001 DATA[31]=7 => D0=7
@witness rdna3: laneId=32 VADDR=4 EXEC=0x300000002 DATA[1]=5 DATA[33]=7 => D0=7
@replaces 72e5ccad2f f3d684b68a c05b086b07
D0.b32 = from_enabled_lane(DATA.b32, addressed_lane())

@correction
@op DS_BPERMUTE_FI_B32
@reason The text divides the address as a signed number, so one with its top bit set names no lane. Only its low
@reason bits count.
@evidence prose
@witness VADDR=0xfffffffc DATA[31]=7 => D0=7
@replaces ab17c43bd4
D0.b32 = read_lane(DATA.b32, addressed_lane())

@correction
@isa rdna
@op DS_PERMUTE_B32
@reason The text divides the address as a signed number, so one with its top bit set names no lane. Only its low
@reason bits count. On RDNA3 the text also sends the upper half of a wave64 to the lower, though each half permutes
@reason within itself.
@evidence prose
@witness VADDR=0xfffffffc VADDR[31]=0 EXEC=0x80000001 DATA=7 => D0[31]=7
@witness rdna3: laneId=32 VADDR=4 EXEC=0x300000000 DATA=7 => D0[33]=7
@replaces 27e5ecccc4 90f22f331b 5d1a1e4af1
D0.b32 = sent_here(DATA.b32, addressed_lane())
