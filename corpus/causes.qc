// The causes by which `qcode diff` groups differences: see docs/corpus.md. The prover finds which of them a pair has.
// These sections only put definitions that make one rule together, and give it words.

// ---- The layer ----

@cause other-half
@names KEEPS_OTHER_HALF normalised-high-half
@about the other half of a 16-bit result

@cause other-half
@isa rdna
@says keeps it

@cause other-half
@isa cdna
@says clears it

@cause d16-under-ecc
@about the other half of a D16 load
@says keeps it

@cause d16-under-ecc
@isa sram-ecc
@says clears it

// ---- Memory ----

@cause buffer-resource
@names RESOURCE_HAS_FORMAT BUFFER_@(STRIDE|SWIZZLES|ELEMENT_BITS|INDEX|IS_BOUND) ASKS_FOR_SWIZZLE is_in_bounds
@about how a buffer resource gives addresses and bounds

@cause buffer-format
@names BUFFER_FORMAT missing_component
@about a buffer's data formats

@cause lds-store-end
@names lds_write
@about a store across the end of LDS
@says drops it

@cause lds-store-end
@isa gfx12
@says writes a part

@cause flat-lds-address
@names flat_lds_address
@about a flat address in LDS
@says takes 32 bits

@cause flat-lds-address
@isa gfx12
@says takes 17 bits

@cause atomic-denormals
@names MODE_RULES_ATOMIC CACHE_@(FLUSHES_*|COMPARES_BY_MODE)
@about where float atomics flush denormals

@cause gds
@names USES_GDS
@about the GDS bit of an LDS instruction
@says has none

@cause gds
@isa gfx10 gfx11
@says reaches GDS

@cause gds
@format DS VDS
@names LANE_ENABLED

@cause counter-address
@names COUNTER_ADDRESS
@about the address of a counter in LDS

// ---- Lanes ----

@cause permute-lanes
@names PERMUTE_LANES
@about how many lanes of a wave64 a permutation reaches

// ---- Registers ----

@cause hardware-registers
@names TRAPSTS_ID SCC_REGISTER_ID SCC_BIT HALTED HAS_FATAL_HALT USER_PRIORITY @(status|other)_register writable_bits trap_id_bits
@about the numbers and fields of hardware registers

@cause missing-sgprs
@names missing_sgprs
@about reading an SGPR that is out of range
@says gives 0

@cause missing-sgprs
@isa cdna
@says gives s0

// ---- Floats ----

@cause quiet-nans
@names ?(ALWAYS_)QUIETS_NANS
@about when a signalling NaN is made quiet

@cause fp8-infinity
@names SATURATES_INFINITY
@about an infinity that is converted to 8 bits under FP16_OVFL

@cause fp8-format
@names FNUZ_FP8
@about the 8-bit float formats
@says has OCP's

@cause fp8-format
@isa fnuz-fp8
@says has FNUZ

@cause dot-product-rounding
@names float_dot_step FLOAT_STEP_WORDS narrow_products
@about how dot products and matrix steps round their sums

@cause dot-product-denormals
@about denormal factors of a dot product

@cause first-quiet-nan
@about which of two quiet NaNs a minimum or maximum gives

// ---- Matrices ----

@cause matrix-layout
@names wave_matrix_product
@about where a matrix's elements lie in the registers

// On RDNA, the steps of an integer sum go with the layout.
@cause matrix-layout
@isa rdna
@names integer_step_words saturated_run

@cause integer-sums
@isa cdna
@names integer_step_words saturated_run
@about how many integer products are added before a sum saturates
