// For gfx950: 100,000 rounds of a fused multiply-add, an add and an exclusive or, in 64 lanes.
// The one argument points to 512 bytes, which get the floats and then the mixed words.
  s_load_dwordx2 s[6:7], s[0:1], 0
  s_movk_i32 s8, 0
  v_mov_b32 v10, 0x3f7fff00
  v_mov_b32 v11, 1.0
  v_cvt_f32_u32 v7, v0
  v_mov_b32 v8, 0
  v_mov_b32 v9, 0
round:
  v_fma_f32 v7, v7, v10, v11
  v_add_u32 v8, v8, v0
  v_xor_b32 v9, v9, v8
  s_add_u32 s8, s8, 1
  s_cmp_lt_u32 s8, 100000
  s_cbranch_scc1 round
  v_mul_u32_u24 v1, 4, v0
  s_waitcnt lgkmcnt(0)
  global_store_dword v1, v7, s[6:7]
  global_store_dword v1, v9, s[6:7] offset:256
  s_endpgm
