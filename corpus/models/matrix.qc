// Matrix products. The texts are those of corrections/matrix.qc, and the shapes are in bindings/matrix.qc.

@family V_WMMA_{F32,F16,BF16,I32}_*
@isa gfx11 gfx12
@says Multiplies two matrices that the wave's lanes hold, and adds a third of $1.

@family V_{SWMMAC,SMFMAC}_*
@says Multiplies a matrix with two of every four elements left out by a whole one, and adds the product to a third.

@family V_MFMA_{F32,F64,I32}_*
@isa gfx94
@says Multiplies matrices that the wave's lanes hold, and adds others of $1.

@family V_MFMA_LD_SCALE_B32
@says Gives its block scales to the matrix product that follows.
