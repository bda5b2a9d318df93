// Loads and stores, which are the same in every kind of memory but for how the bindings reach it. More than a word
// moves a word at a time, since each word is checked against the bounds by itself.

@family {mem_vector}_LOAD_{mem_word} {mem_scalar}_LOAD_{mem_word} {mem_lds}_{mem_load}_B32
@says Loads a word from ${place}.
D0.b32 = MEM[ADDR].b32

@family {mem_vector}_STORE_{mem_word} {mem_scalar}_STORE_{mem_word} {mem_lds}_{mem_store}_B32
@says Stores a word to ${place}.
MEM[ADDR].b32 = DATA.b32

@family {mem_vector}_LOAD_{mem_words} {mem_scalar}_LOAD_{mem_words} {mem_lds}_{mem_load}_{mem_words}
@says Loads ${count} words from ${place}.
for word in 0 : ${last} do
    D0[word * 32 +: 32] = MEM[ADDR + 32'U(word * 4)].b32
endfor

@family {mem_vector}_STORE_{mem_words} {mem_scalar}_STORE_{mem_words} {mem_lds}_{mem_store}_{mem_words}
@says Stores ${count} words to ${place}.
for word in 0 : ${last} do
    MEM[ADDR + 32'U(word * 4)].b32 = DATA[word * 32 +: 32]
endfor

@family DS_LOAD_{mem_words}
@isa gfx11
@says Loads ${count} words from LDS, or zeros if any of them is past its end.

@define
@op S_SCRATCH_*
ADDR = CalcScalarScratchAddr(SBASE.b32, SOFFSET.b32, OFFSET)

// ---- Less than a word ----

@family {mem_vector}_LOAD_{mem_part} {mem_scalar}_LOAD_{mem_part} {mem_lds}_{mem_load}_{mem_part}
@says Loads ${part} from ${place}, and extends it to a word.
D0.b32 = 32'${kind}(MEM[ADDR].${type})

@family {mem_vector}_STORE_{mem_part} {mem_lds}_{mem_store}_{mem_part}
@says Stores ${part} from the low end of a register to ${place}.
MEM[ADDR].${type} = DATA[31 : 0].${type}

@family {mem_vector}_LOAD_{mem_half}_{mem_part} {mem_vector}_LOAD_{mem_part}_{mem_half}
@also {mem_lds}_{mem_load}_{mem_part}_{mem_half}
@says Loads ${part} from ${place} into the ${half} half of a register.
D0[${bits}] = 16'${kind}(MEM[ADDR].${type})

@family {mem_vector}_STORE_D16_HI_{mem_part} {mem_vector}_STORE_{mem_part}_D16_HI
@also {mem_lds}_{mem_store}_{mem_part}_D16_HI
@says Stores ${part} from the high half of a register to ${place}.
MEM[ADDR].${type} = DATA[31 : 16].${type}

// ---- Addresses that come from the lane's number ----

@family GLOBAL_LOAD_ADDTID_B32 GLOBAL_LOAD_DWORD_ADDTID
@says Loads consecutive words of global memory into consecutive lanes.

@family GLOBAL_STORE_ADDTID_B32 GLOBAL_STORE_DWORD_ADDTID
@says Stores consecutive lanes to consecutive words of global memory.

// ---- Whole blocks, and rows of matrices ----

@family {mem_vector}_LOAD_BLOCK
@says Loads those of 32 words of ${place} whose bits are set in M0.

@family {mem_vector}_STORE_BLOCK
@says Stores those of 32 registers whose bits are set in M0 to ${place}.

@family GLOBAL_LOAD_TR_B{64,128}
@says Loads $1 bits of a matrix in each lane, and transposes the matrix.

// ---- Between memory and LDS ----

@family {mem_vector}_LOAD_LDS_{mem_part}
@says Copies ${part} from ${place} to a word of LDS, at M0 and the lane's number.

@family {mem_vector}_LOAD_LDS_DWORD{,X3,X4}
@says Copies words from ${place} to LDS, at M0 and the lane's number.

@family BUFFER_STORE_LDS_DWORD
@says Copies a word from LDS, at M0 and the lane's number, to a buffer.
@assumes a store from LDS reads the word that a load to LDS with the same fields would write
MEM[ADDR].b32 = lds_read(32'U(M0[15 : 0]) + OFFSET.u32 + 32'U(laneId) * 4U, 32)

// ---- Buffers with a data format ----

@words mem_formatted format
BUFFER ; its resource's format
TBUFFER ; the instruction's format

@words mem_components last components
X ; 0 ; one component
XY ; 1 ; two components
XYZ ; 2 ; three components
XYZW ; 3 ; four components

@words mem_component_size size
FORMAT ; 32
D16_FORMAT,FORMAT_D16 ; 16

@family {mem_formatted}_LOAD_{mem_component_size}_{mem_components}
@says Loads ${components} of ${size} bits from an element of a buffer, converted from ${format}.
for component in 0 : ${last} do
    D0[component * ${size} +: ${size}] = load_component(32'U(component))
endfor

@family BUFFER_LOAD_{D16_HI_FORMAT,FORMAT_D16_HI}_X
@says Loads one component of an element of a buffer into the high half of a register.
D0[31 : 16] = load_component(0U)

@family {mem_formatted}_STORE_{mem_component_size}_{mem_components}
@says Stores an element of a buffer from ${components} of ${size} bits, converted to ${format}.

@family BUFFER_STORE_{D16_HI_FORMAT,FORMAT_D16_HI}_X
@says Stores an element of a buffer from one component in the high half of a register.
