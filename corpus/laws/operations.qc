// What the words in instructions' names mean, for the laws to pick by name: law_$1.

@define
@source IEEE 754, and the usual meaning of each word
law_f = lambda(a, b) (1'0U);
law_t = law_tru = lambda(a, b) (1'1U);
law_lt = lambda(a, b) (a < b);
law_le = lambda(a, b) (a <= b);
law_gt = lambda(a, b) (a > b);
law_ge = lambda(a, b) (a >= b);
law_eq = lambda(a, b) (a == b);
law_lg = lambda(a, b) (is_float(a) ? a <> b : a != b);
law_ne = law_neq = lambda(a, b) (a != b);
law_u = lambda(a, b) (isNAN(a) || isNAN(b));
law_o = lambda(a, b) (!isNAN(a) && !isNAN(b));
law_nlt = lambda(a, b) (!(a < b));
law_nle = lambda(a, b) (!(a <= b));
law_ngt = lambda(a, b) (!(a > b));
law_nge = lambda(a, b) (!(a >= b));
law_nlg = lambda(a, b) (!(a <> b));
law_class = lambda(x, classes) (classes[float_class(x)]);

law_and = lambda(a, b) (a & b);
law_or = lambda(a, b) (a | b);
law_xor = lambda(a, b) (a ^ b);
law_nand = lambda(a, b) (~(a & b));
law_nor = lambda(a, b) (~(a | b));
law_xnor = lambda(a, b) (~(a ^ b));
law_and_not0 = law_andn1 = lambda(a, b) (~a & b);
law_or_not0 = law_orn1 = lambda(a, b) (~a | b);
law_and_not1 = law_andn2 = lambda(a, b) (a & ~b);
law_or_not1 = law_orn2 = lambda(a, b) (a | ~b);
law_lshl = lambda(a, count) (a << count);
law_lshr = law_ashr = lambda(a, count) (a >> count);

law_add = lambda(a, b) (a + b);
law_sub = lambda(a, b) (a - b);
law_rsub = lambda(a, b) (b - a);
law_mul = law_mul_lo = lambda(a, b) (a * b);
law_min = law_umin = lambda(a, b) (b < a ? b : a);
law_max = law_umax = lambda(a, b) (b >= a ? b : a);
law_signed = lambda(x) (width(x) == 32 ? x.i32 : x.i64);
law_smin = lambda(a, b) (law_min(law_signed(a), law_signed(b)));
law_smax = lambda(a, b) (law_max(law_signed(a), law_signed(b)));
law_min3 = lambda(a, b, c) (law_min(law_min(a, b), c));
law_max3 = lambda(a, b, c) (law_max(law_max(a, b), c));
law_med3 = lambda(a, b, c) (law_max(law_min(a, b), law_min(law_max(a, b), c)));
law_minmax = lambda(a, b, c) (law_max(law_min(a, b), c));
law_maxmin = lambda(a, b, c) (law_min(law_max(a, b), c));
law_swap = law_storexchg = law_wrxchg = lambda(old, new) (new);
law_inc = lambda(old, limit) (old >= limit ? as(old, 0) : old + 1U);
law_dec = lambda(old, limit) (old == 0U || old > limit ? limit : old - 1U);

law_rndne = lambda(x) (ieee_integral(x, NEAREST));
law_ceil = lambda(x) (ieee_integral(x, UPWARD));
law_floor = lambda(x) (ieee_integral(x, DOWNWARD));
law_trunc = lambda(x) (ieee_integral(x, TOWARD_ZERO))
