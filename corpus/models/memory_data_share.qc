// What only LDS and GDS have. Their plain loads, stores and atomics are in the families of all memory.

// ---- Two addresses, each of which is VADDR plus so many elements ----

@words ds_pair apart steps
2,_2ADDR ; 1U ; elements
2ST64,_2ADDR_STRIDE64 ; 64U ; runs of 64 elements

@words ds_element size last
B32 ; 32 ; 0
B64 ; 64 ; 1

@define
paired_address = lambda(offset, bytes, word) (VADDR.u32 + offset.u32 * bytes + 32'U(word * 4))

@family DS_{mem_load}{ds_pair}_{ds_element}
@says Loads ${size} bits from each of two places in LDS, whose offsets count ${steps}.
step = ${apart} * ${size}U / 8U;
for word in 0 : ${last} do
    D0[word * 32 +: 32] = MEM[paired_address(OFFSET0, step, word)].b32;
    D0[${size} + word * 32 +: 32] = MEM[paired_address(OFFSET1, step, word)].b32
endfor

@family DS_STORE{ds_pair}_{ds_element}
@says Stores ${size} bits to each of two places in LDS, whose offsets count ${steps}.
step = ${apart} * ${size}U / 8U;
for word in 0 : ${last} do
    MEM[paired_address(OFFSET0, step, word)].b32 = DATA[word * 32 +: 32]
endfor;
for word in 0 : ${last} do
    MEM[paired_address(OFFSET1, step, word)].b32 = DATA2[word * 32 +: 32]
endfor

@family DS_WRITE{ds_pair}_{ds_element}
@says Stores ${size} bits to each of two places in LDS, whose offsets count ${steps}.

@family DS_{STOREXCHG,WRXCHG}{ds_pair}_RTN_{ds_element}
@says Exchanges ${size} bits with each of two places in LDS, whose offsets count ${steps}.
step = ${apart} * ${size}U / 8U;
first = paired_address(OFFSET0, step, 0);
second = paired_address(OFFSET1, step, 0);
D0[0 +: ${size}] = MEM[first].$3;
D0[${size} +: ${size}] = MEM[second].$3;
MEM[first].$3 = DATA.$3;
MEM[second].$3 = DATA2.$3

@family DS_CONDXCHG32_RTN_B64
@says Returns two words of LDS, and stores over each the word of DATA whose top bit is set, less that bit.
pair = DS_ADDRESS & 0xfff8U;
for word in 0 : 1 do
    place = pair + 32'U(word * 4);
    D0[word * 32 +: 32] = MEM[place].b32;
    if DATA[word * 32 + 31] then
        MEM[place].b32 = DATA[word * 32 +: 32] & 0x7fffffffU
    endif
endfor

// ---- Addresses that come from the lane's number ----

@define
DS_ADDTID_ADDRESS = 32'U(M0[15 : 0]) + OFFSET.u16 + 32'U(laneId) * 4U

@family DS_{mem_load}_ADDTID_B32
@says Loads consecutive words of LDS, from M0 on, into consecutive lanes.
D0.b32 = MEM[DS_ADDTID_ADDRESS].b32

@family DS_{mem_store}_ADDTID_B32
@says Stores consecutive lanes to consecutive words of LDS, from M0 on.
MEM[DS_ADDTID_ADDRESS].b32 = DATA.b32

// ---- Across lanes ----

@family DS_SWIZZLE_B32
@says Takes a word from another lane, by a pattern that is fixed in the instruction.

@family DS_PERMUTE_B32
@says Sends a word to the lane that a byte address names.

@family DS_PERMUTE_B32
@isa cdna
@says Sends a word to the lane that a byte address names.
D0.b32 = sent_here(DATA.b32, addressed_lane())

@family DS_BPERMUTE_B32
@says Takes a word from the lane that a byte address names, or 0 if that lane is disabled.

@family DS_BPERMUTE_B32
@isa cdna
@says Takes a word from the lane that a byte address names, or 0 if that lane is disabled.
D0.b32 = from_enabled_lane(DATA.b32, addressed_lane())

@family DS_BPERMUTE_FI_B32
@says Takes a word from the lane that a byte address names, enabled or not.

@family DS_READ_B{64,96}_TR_B{4,6,8,16}
@says Loads $1 bits of a matrix of $2-bit elements from LDS in each lane, and transposes the matrix.

// ---- Counters ----

@family DS_APPEND
@says Adds the number of enabled lanes to a counter, and gives each of them its old value.

@family DS_CONSUME
@says Subtracts the number of enabled lanes from a counter, and gives each of them its old value.

@family DS_ADD_GS_REG_RTN
@says Adds to one of the streamout counters, and returns its old value.

@family DS_SUB_GS_REG_RTN
@says Subtracts from one of the streamout counters, and returns its old value.

@family DS_ORDERED_COUNT
@says Changes a counter in GDS, in the order in which the waves were made, and returns its old value.
