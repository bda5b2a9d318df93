// The words that the names of loads, stores and atomics are made of. RDNA3 renamed most of them, so a row has each
// spelling. In every family of memory instructions, ADDR is the lane's whole address, which the bindings work out.

@words mem_vector place
FLAT ; flat memory
GLOBAL ; global memory
SCRATCH ; scratch
BUFFER ; a buffer

@words mem_scalar place
S ; global memory, for the whole wave
S_BUFFER ; a buffer, for the whole wave
S_SCRATCH ; scratch, for the whole wave

@words mem_lds place
DS ; LDS

@words mem_load
LOAD,READ

@words mem_store
STORE,WRITE

@words mem_word
B32,DWORD

@words mem_words count last
B64,DWORDX2 ; 2 ; 1
B96,DWORDX3 ; 3 ; 2
B128,DWORDX4 ; 4 ; 3
B256,DWORDX8 ; 8 ; 7
B512,DWORDX16 ; 16 ; 15

// Less than a word. `kind` is the letter of the cast that extends it.
@words mem_part type kind part
U8,UBYTE ; u8 ; U ; an unsigned byte
I8,SBYTE ; i8 ; I ; a signed byte
U16,USHORT ; u16 ; U ; an unsigned half-word
I16,SSHORT ; i16 ; I ; a signed half-word
B8,BYTE ; b8 ; B ; a byte
B16,SHORT ; b16 ; B ; a half-word

@words mem_half bits half
D16 ; 15 : 0 ; low
D16_HI ; 31 : 16 ; high
