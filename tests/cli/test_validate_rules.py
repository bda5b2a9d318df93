"""The rules of LLVM's language reference and of AMDGPU's calling conventions, one at a time.

Each row is a function, machine code that was written for it here, and the verdict that the rule gives. So no row
depends on what some llc does. Lines are separated by semicolons.
"""

import unittest

from harness import Case

OK, BAD, OPEN = "correct", "miscompiled", "unknown"
FLUSH = '"denormal-fp-math-f32"="preserve-sign"'
GLOBAL = "ptr addrspace(1)"
ADD = "%r = add i32 %a, %b; ret i32 %r"
TWO, FLOAT, FLOATS = "i32 (i32 %a, i32 %b)", "float (float %a)", "float (float %a, float %b, float %c)"
SATURATED_SUM = "v_add_nc_i32 v0, v0, v1 clamp"
ZERO_IF_FAR = "v_cmp_gt_u32 vcc_lo, 32, v1; v_lshlrev_b32 v0, v1, v0; v_cndmask_b32 v0, 0, v0, vcc_lo"
FROZEN_SHIFT = "%s = shl i32 %a, %b; %f = freeze i32 %s"
FUSED, SPLIT = "v_fma_f32 v0, v0, v1, v2", "v_mul_f32 v0, v0, v1; v_add_f32 v0, v0, v2"
FMULADD = "%r = call float @llvm.fmuladd.f32(float %a, float %b, float %c); ret float %r"
CANONICALIZE = "%r = call float @llvm.canonicalize.f32(float %a); ret float %r"
MINIMUM = "%r = call float @llvm.{}.f32(float %a, float %b); ret float %r"
DIAMOND = (
    "%c = icmp eq i32 %a, 0; br i1 %c, label %t, label %e; t:; {}; e:; %r = phi i32 [%a, %0], [%b, %t]; ret i32 %r"
)
IF_ZERO = "v_cmp_eq_u32 vcc_lo, 0, v0; s_and_saveexec_b32 s0, vcc_lo; v_mov_b32 v0, v1"
STORE_THEN_LOAD = f"store i32 1, {GLOBAL} %p{{}}; %r = load i32, {GLOBAL} %q{{}}; ret i32 %r"
LOAD_FIRST = "global_load_b32 v4, v[2:3], off; v_mov_b32 v5, 1; global_store_b32 v[0:1], v5, off; v_mov_b32 v0, v4"
TYPES = '!0 = !{!"root"}\n!1 = !{!"int", !0}\n!2 = !{!"long", !0}\n!3 = !{!1, !1, i64 0}\n!4 = !{!2, !2, i64 0}\n'
METADATA = TYPES + "!5 = !{float 2.5}\n!6 = !{i32 0, i32 256}\n"

POISON = [
    (TWO, ADD, SATURATED_SUM, BAD),
    (TWO, ADD.replace("add", "add nsw"), SATURATED_SUM, OK),
    (TWO, ADD.replace("add", "add nuw"), SATURATED_SUM, BAD),
    (TWO, ADD.replace("add", "or"), "v_add_nc_u32 v0, v0, v1", BAD),
    (TWO, ADD.replace("add", "or disjoint"), "v_add_nc_u32 v0, v0, v1", OK),
    (TWO, ADD.replace("add", "shl"), ZERO_IF_FAR, OK),
    (TWO, f"{FROZEN_SHIFT}; ret i32 %f", ZERO_IF_FAR, OK),
    (TWO, f"{FROZEN_SHIFT}; %r = xor i32 %f, %b; ret i32 %r", f"{ZERO_IF_FAR}; v_xor_b32 v0, v0, v1", OPEN),
    ("i32 ()", "%f = freeze i32 poison; %r = sub i32 %f, %f; ret i32 %r", "v_mov_b32 v0, 0", OK),
    ("i32 ()", "%r = and i32 undef, 1; ret i32 %r", "v_mov_b32 v0, 2", OPEN),
    ("i32 (i1 %c, i32 %a)", "%r = select i1 %c, i32 %a, i32 undef; ret i32 %r", "v_mov_b32 v0, v1", OK),
    ("i32 (i1 %c, i32 %a)", "%r = select i1 %c, i32 %a, i32 poison; ret i32 %r", "v_mov_b32 v0, 0", BAD),
    # Poison belongs to one element.
    (
        "<2 x i32> (i32 %a)",
        "%r = insertelement <2 x i32> poison, i32 %a, i32 1; ret <2 x i32> %r",
        "v_mov_b32 v1, v0",
        OK,
    ),
    ("<2 x i32> (i32 %a)", "%r = insertelement <2 x i32> poison, i32 %a, i32 1; ret <2 x i32> %r", "", BAD),
    ("i32 (i32 range(i32 0, 256) %a)", "%r = and i32 %a, 255; ret i32 %r", "", OK),
    ("i32 (i32 range(i32 -1, 256) %a)", "%r = and i32 %a, 255; ret i32 %r", "", BAD),
    ("i32 (i1 zeroext %b, i32 %a)", "%d = zext i1 %b to i32; %r = udiv i32 %a, %d; ret i32 %r", "v_mov_b32 v0, v1", OK),
    (TWO, DIAMOND.format("br label %e"), f"{IF_ZERO}; s_mov_b32 exec_lo, s0", OK),
    (TWO, DIAMOND.format("br label %e"), "", BAD),
    (TWO, DIAMOND.format("call void @llvm.assume(i1 false); br label %e"), "", OK),
]

FLOAT_RULES = [
    (FLOATS, "%r = fadd float %a, %b; ret float %r", "v_add_f32 v0, v1, v0", OK),
    (FLOATS, "%m = fmul float %a, %b; %r = fneg float %m; ret float %r", "v_mul_f32 v0, -v0, v1", OK),
    (FLOATS, "%m = fadd float %a, %b; %r = fneg float %m; ret float %r", "v_sub_f32 v0, -v0, v1", BAD),
    (FLOATS, "%m = fadd nsz float %a, %b; %r = fneg float %m; ret float %r", "v_sub_f32 v0, -v0, v1", OK),
    # The sign of a NaN is open after arithmetic, but not after fabs, and fneg keeps all other bits.
    (
        FLOAT,
        "%m = fmul float %a, %a; %r = call float @llvm.fabs.f32(float %m); ret float %r",
        "v_mul_f32 v0, v0, v0",
        BAD,
    ),
    (FLOAT, "%r = fneg float %a; ret float %r", "v_mul_f32 v0, -1.0, v0", BAD),
    (FLOAT, "%r = fneg nnan float %a; ret float %r", "v_mul_f32 v0, -1.0, v0", OK),
    (FLOAT, "%r = fmul float %a, 1.0; ret float %r", "", OK),
    (FLOAT, CANONICALIZE, "", BAD),
    (FLOAT, CANONICALIZE, "v_mul_f32 v0, 1.0, v0", OK),
    ("float (float nofpclass(snan) %a)", CANONICALIZE, "", OK),
    (f"float (float nofpclass(snan) %a) {FLUSH}", CANONICALIZE, "", BAD),
    (f"{FLOAT} {FLUSH}", "%r = fmul float %a, 1.0; ret float %r", "", OK),
    (f"{FLOATS} {FLUSH}", "%r = fmul float %a, %b; ret float %r", "v_mul_f32 v0, v0, v1", OK),
    # The first rounds up to the least normal, but is a denormal as a float.
    (f"bfloat () {FLUSH}", "%r = fptrunc double 0x380FE00000000000 to bfloat; ret bfloat %r", "v_mov_b32 v0, 0", OPEN),
    (f"bfloat () {FLUSH}", "%r = fptrunc double 0x3810200000000000 to bfloat; ret bfloat %r", "v_mov_b32 v0, 0", BAD),
    (FLOATS, FMULADD, FUSED, OK),
    (FLOATS, FMULADD, SPLIT, OK),
    (FLOATS, FMULADD, "v_fma_f32 v0, v0, v2, v1", BAD),
    (FLOATS, FMULADD.replace("fmuladd", "fma"), SPLIT, BAD),
    (FLOATS, "%m = fmul float %a, %b; %r = fadd float %m, %c; ret float %r", FUSED, BAD),
    (FLOATS, "%m = fmul contract float %a, %b; %r = fadd contract float %m, %c; ret float %r", FUSED, OK),
    (
        FLOATS,
        "%m = fadd reassoc float %a, %b; %r = fadd reassoc float %m, %c; ret float %r",
        "v_add_f32 v1, v1, v2; v_add_f32 v0, v0, v1",
        OPEN,
    ),
    (FLOATS, MINIMUM.format("minnum"), "v_min_num_f32 v0, v0, v1", OK),
    (FLOATS, MINIMUM.format("minimum"), "v_min_num_f32 v0, v0, v1", BAD),
    (FLOATS, MINIMUM.format("minimumnum"), "v_minimum_f32 v0, v0, v1", BAD),
    ("half (half %a)", "%r = fdiv half 1.0, %a, !fpmath !5; ret half %r", "v_rcp_f16 v0, v0", OK),
    ("half (half %a)", "%r = fdiv half 1.0, %a, !fpmath !5; ret half %r", "v_rsq_f16 v0, v0", BAD),
    ("bfloat (float %a)", "%r = fptrunc float %a to bfloat; ret bfloat %r", "v_lshrrev_b32 v0, 16, v0", BAD),
    ("i32 (float %a)", "%r = call i32 @llvm.fptosi.sat.i32.f32(float %a); ret i32 %r", "v_cvt_i32_f32 v0, v0", OK),
    ("i8 (float %a)", "%r = call i8 @llvm.fptosi.sat.i8.f32(float %a); ret i8 %r", "v_cvt_i32_f32 v0, v0", BAD),
    ("i8 (float %a)", "%r = fptosi float %a to i8; ret i8 %r", "v_cvt_i32_f32 v0, v0", OK),
    ("i8 (float %a)", "%r = fptosi float %a to i8; ret i8 %r", "v_cvt_u32_f32 v0, v0", BAD),
]

CONVENTIONS = [
    ("i32 (i8 zeroext %a)", "%r = zext i8 %a to i32; ret i32 %r", "", OK),
    ("i32 (i8 %a)", "%r = zext i8 %a to i32; ret i32 %r", "", BAD),
    ("i8 (i32 %a)", "%r = trunc i32 %a to i8; ret i8 %r", "", OK),
    ("signext i8 (i32 %a)", "%r = trunc i32 %a to i8; ret i8 %r", "", BAD),
    ("i16 (<3 x i16> %a)", "%r = extractelement <3 x i16> %a, i32 2; ret i16 %r", "v_mov_b32 v0, v1", OK),
    ("i32 (<4 x i32> inreg %a, i32 inreg %b)", "ret i32 %b", "v_mov_b32 v0, s16", OK),
    ("amdgpu_gfx i32 (i32 inreg %a)", "ret i32 %a", "v_mov_b32 v0, s4", OK),
    ("void ()", "ret void", "v_mov_b32 v39, 0; s_mov_b32 s40, 0; s_mov_b32 vcc_lo, 0", OK),
    ("void ()", "ret void", "v_mov_b32 v40, 0", BAD),
    ("void ()", "ret void", "s_mov_b32 s48, 0", BAD),
    ("void ()", "ret void", "scratch_store_b32 off, v40, s32; v_mov_b32 v40, 0; scratch_load_b32 v40, off, s32", OK),
    ("void ()", "ret void", "scratch_store_b32 off, v40, s32 offset:-4", BAD),
    ("void ()", "ret void", "v_writelane_b32 v1, s0, 3", BAD),
    ("void ()", "ret void", "s_round_mode 1", BAD),
    ("void ()", "ret void", "s_endpgm", BAD),
    (TWO, DIAMOND.format("br label %e"), IF_ZERO, BAD),
    ("amdgpu_cs i32 (i32 %a, i32 inreg %b)", "%r = add i32 %b, 1; ret i32 %r", "s_add_co_i32 s0, s0, 1", OK),
    ("amdgpu_ps float (float %unused, float %a)", "ret float %a", "", OK),
    ("amdgpu_ps float (float %dead, float %a)", "%x = fneg float %dead; ret float %a", "", OPEN),
    ("amdgpu_ps float (float %a, float %b)", "%r = fadd float %a, %b; ret float %r", "v_sub_f32 v0, v0, v1", BAD),
    ("amdgpu_vs float (float %unused, float %a)", "ret float %a", "", BAD),
    ("i32 ()", "%r = call i32 @llvm.amdgcn.workitem.id.y(); ret i32 %r", "v_bfe_u32 v0, v31, 10, 10", OK),
    ("i32 (i32 %a)", "%r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a); ret i32 %r", "", BAD),
    ("i32 (i1 %c)", "%r = call i32 @llvm.amdgcn.ballot.i32(i1 true); ret i32 %r", "v_mov_b32 v0, exec_lo", OK),
]

MEMORY = [
    (f"i32 ({GLOBAL} %p, {GLOBAL} %q)", STORE_THEN_LOAD.format("", ""), LOAD_FIRST, BAD),
    (f"i32 ({GLOBAL} noalias %p, {GLOBAL} %q)", STORE_THEN_LOAD.format("", ""), LOAD_FIRST, OK),
    (f"i32 ({GLOBAL} %p, {GLOBAL} %q)", STORE_THEN_LOAD.format(", !tbaa !3", ", !tbaa !4"), LOAD_FIRST, OK),
    (f"i32 ({GLOBAL} %p, {GLOBAL} %q)", STORE_THEN_LOAD.format(", !tbaa !3", ", !tbaa !3"), LOAD_FIRST, BAD),
    (f"i32 ({GLOBAL} %p, {GLOBAL} %q)", STORE_THEN_LOAD.format("", ", !invariant.load !{}"), LOAD_FIRST, OK),
    (f"void ({GLOBAL} %p, i16 %a)", f"store i16 %a, {GLOBAL} %p; ret void", "global_store_b16 v[0:1], v2, off", OK),
    (f"void ({GLOBAL} %p, i16 %a)", f"store i16 %a, {GLOBAL} %p; ret void", "global_store_b32 v[0:1], v2, off", BAD),
    (f"void ({GLOBAL} %p, i16 %a)", f"store i16 %a, {GLOBAL} %p; ret void", "global_store_b8 v[0:1], v2, off", BAD),
    (f"void ({GLOBAL} %p)", f"store i32 poison, {GLOBAL} %p; ret void", "", OK),
    (f"void ({GLOBAL} %p)", "ret void", "global_load_b32 v2, v[0:1], off; global_store_b32 v[0:1], v2, off", BAD),
    (f"i32 ({GLOBAL} %p)", f"%r = load i32, {GLOBAL} %p, !range !6; ret i32 %r", "global_load_u8 v0, v[0:1], off", OK),
    (f"i32 ({GLOBAL} %p)", f"%r = load i32, {GLOBAL} %p; ret i32 %r", "global_load_u8 v0, v[0:1], off", BAD),
    ("i32 (ptr %p)", "%r = load i32, ptr %p; ret i32 %r", "flat_load_b32 v0, v[0:1]", OK),
    ("i32 (ptr %p)", "%r = load i32, ptr %p; ret i32 %r", "global_load_b32 v0, v[0:1], off", BAD),
    ("void (ptr addrspace(3) %p, i32 %a)", "store i32 %a, ptr addrspace(3) %p; ret void", "ds_store_b32 v0, v1", OK),
    (
        "void (ptr addrspace(3) %p, i32 %a)",
        "store i32 %a, ptr addrspace(3) %p; ret void",
        "ds_store_b32 v0, v1 offset:4",
        BAD,
    ),
    (
        TWO,
        "%p = alloca i64, addrspace(5); store i32 %b, ptr addrspace(5) %p; "
        "%r = load i32, ptr addrspace(5) %p; ret i32 %r",
        "v_mov_b32 v0, v1",
        OK,
    ),
]


class Rules(Case):
    def check(self, rows):
        ir, assembly = [METADATA], []
        for number, (signature, body, code, _) in enumerate(rows):
            ir.append(f"define {signature.replace(' (', f' @f{number}(', 1)} {{\n{body}\n}}")
            is_shader = signature.startswith("amdgpu_") and "gfx" not in signature
            assembly += [f"f{number}:", code, "s_nop 0" if is_shader else "s_setpc_b64 s[30:31]"]
        self.write("rules.ll", "\n".join(ir).replace("; ", "\n"))
        self.write("rules.s", "\n".join(assembly).replace("; ", "\n") + "\n")
        records = self.records("validate", "rules.ll", "--isa=gfx1201", "--code=rules.s", "-j1", status=1)
        self.assertEqual(len(records), len(rows))
        for row, record in zip(rows, records):
            with self.subTest(row[:3]):
                self.assertEqual(record["verdict"], row[3], record)
                self.assertEqual("counterexample" in record, row[3] == BAD)

    def test_poison_and_undefined_behaviour(self):
        self.check(POISON)

    def test_floats(self):
        self.check(FLOAT_RULES)

    def test_calling_conventions(self):
        self.check(CONVENTIONS)

    def test_memory(self):
        self.check(MEMORY)


if __name__ == "__main__":
    unittest.main()
