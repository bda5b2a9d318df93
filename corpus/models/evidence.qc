// The models that tests/semantics/models.c proves against their manuals. The others stay `inferred`.

@define
@isa gfx11 gfx12 gfx94
MODEL_EVIDENCE = "printed"

// LLVM has these, and the manual of the model has no entry for them.
@define
@op S_ATC_PROBE* S_SUBVECTOR_LOOP_* S_WAITCNT_DEPCTR S_WAIT_ALU S_RFE_RESTORE_B64 V_MFMA_LD_SCALE_B32 EXP EXPORT
MODEL_EVIDENCE = "inferred"

@define
@isa rdna
@op S_TTRACEDATA* DS_GWS_*
MODEL_EVIDENCE = "inferred"

@define
@isa cdna
@op S_ENDPGM_ORDERED_PS_DONE
MODEL_EVIDENCE = "inferred"
