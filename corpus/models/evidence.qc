// The models that tests/semantics/models.c proves against their manuals. The others stay `inferred`.

@define
@isa gfx11 gfx12 gfx94
MODEL_EVIDENCE = "printed"
