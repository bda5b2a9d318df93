// The ISAs that qcode knows, their features and their GPUs. docs/corpus.md explains the words.
// The sizes are from the manuals' chapters on wave state, and the machine numbers from LLVM's AMDGPU usage guide.

// What whole families share. A declaration wins over these.
@define
@source the manuals' chapters on instruction encodings
FILE_FORMAT = "VOP3"

// A call of such a name is a call of an instruction, so a law that makes one does not apply where it is missing.
@define
@source the manuals' names
CALLED_INSTRUCTIONS = "[sv]_*"

// For trying instructions on inputs. The sample is a buffer of 64 KiB at address 256.
@define
@source the manuals' tables of buffer resource descriptors
SAMPLE_BUFFER = 128'0x30014fac000100000000000000000100;
BUFFER_SIZE_WORD = 2;
BUFFER_TYPE_BITS = 2

@define
@isa gfx11 gfx12
@source the manuals' tables of scalar operands
M0_CODE = 125;
NULL_CODE = 124

@define
@isa gfx10
@source the RDNA2 manual's table of scalar operands
M0_CODE = 124;
NULL_CODE = 125

@define
@isa cdna
@source the manuals' tables of scalar operands
M0_CODE = 124

@define
@source LLVM's AMDGPU usage guide, on GRANULATED_LDS_SIZE; the RDNA4 manual, on S_GET_BARRIER_STATE
RSRC2_LDS_UNIT = 512;
BARRIER_VALID_BIT = 0;
BARRIER_MEMBERS_BIT = 4;
BARRIER_SIGNALS_BIT = 16

@declare rdna2
@has rdna gfx10 ieee-mode unpacked-ids scratch-resource
@gpu gfx1030 0x36
@gpu gfx1031 0x37
@gpu gfx1032 0x38
@gpu gfx1033 0x39
@gpu gfx1034 0x3e
@gpu gfx1035 0x3d
@gpu gfx1036 0x45
@gpu gfx10-3-generic 0x53
NARROWEST_WAVE = 32;
MOST_LDS = 65536;
LDS_UNIT = 1024

@declare rdna3
@has rdna gfx11 ieee-mode
@gpu gfx1100 0x41
@gpu gfx1101 0x46
@gpu gfx1102 0x47
@gpu gfx1103 0x44
@gpu gfx11-generic 0x54
NARROWEST_WAVE = 32;
MOST_LDS = 65536;
LDS_UNIT = 1024

@declare rdna3.5
@has rdna gfx11 ieee-mode debug-ttmps
@gpu gfx1150 0x43
@gpu gfx1151 0x4a
@gpu gfx1152 0x55
@gpu gfx1153 0x58 20
@has gfx11-generic
NARROWEST_WAVE = 32;
MOST_LDS = 65536;
LDS_UNIT = 1024

@declare rdna4
@has rdna gfx12 ids-in-ttmps dynamic-vgprs
@gpu gfx1201 0x4e
@gpu gfx1200 0x48
@gpu gfx12-generic 0x59
NARROWEST_WAVE = 32;
MOST_LDS = 65536;
LDS_UNIT = 1024

@declare cdna2
@has cdna gfx90a sram-ecc ieee-mode vector-modes accumulators counted-sgprs scratch-resource
@gpu gfx90a 0x3f
NARROWEST_WAVE = 64;
MOST_LDS = 65536;
LDS_UNIT = 512

@declare cdna3
@has cdna gfx94 sram-ecc dot2-denormals fnuz-fp8 debug-ttmps ieee-mode vector-modes accumulators counted-sgprs
@gpu gfx942 0x4c
@has gfx9-4-generic
NARROWEST_WAVE = 64;
MOST_LDS = 65536;
LDS_UNIT = 512

// Code for the generic target uses only what gfx950 shares with gfx942.
@declare cdna4
@has cdna gfx94 debug-ttmps ieee-mode vector-modes accumulators counted-sgprs
@has sram-ecc dot2-denormals cdna4-sums first-nan-wins
@gpu gfx950 0x4f 20
@gpu gfx9-4-generic 0x5f 20
NARROWEST_WAVE = 64;
MOST_LDS = 163840;
LDS_UNIT = 1280;
RSRC2_LDS_UNIT = 1280

// Intel's virtual ISA. An instruction has up to 32 channels, which are the lanes.
@declare visa
@has extra-precision unmodelled
NARROWEST_WAVE = 32;
FILE_FORMAT = "ALU";
CALLED_INSTRUCTIONS = ""

// These GPUs have other ISAs, and are listed so that their code is refused by name.
@declare
@gpu gfx600 0x20
@gpu gfx601 0x21
@gpu gfx602 0x3a
@gpu gfx700 0x22
@gpu gfx701 0x23
@gpu gfx702 0x24
@gpu gfx703 0x25
@gpu gfx704 0x26
@gpu gfx705 0x3b
@gpu gfx801 0x28
@gpu gfx802 0x29
@gpu gfx803 0x2a
@gpu gfx805 0x3c
@gpu gfx810 0x2b
@gpu gfx900 0x2c
@gpu gfx902 0x2d
@gpu gfx904 0x2e
@gpu gfx906 0x2f
@gpu gfx908 0x30
@gpu gfx909 0x31
@gpu gfx90c 0x32
@gpu gfx9-generic 0x51
@gpu gfx1010 0x33
@gpu gfx1011 0x34
@gpu gfx1012 0x35
@gpu gfx1013 0x42
@gpu gfx10-1-generic 0x52
@gpu gfx1250 0x49
@gpu gfx1251 0x5a
