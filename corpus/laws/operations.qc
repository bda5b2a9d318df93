// What the words in instructions' names mean, for the laws to pick by name: law_$1.

@define
@source IEEE 754, and the usual meaning of each word
law_min = lambda(a, b) (b < a ? b : a);
law_max = lambda(a, b) (b >= a ? b : a);
law_min3 = lambda(a, b, c) (law_min(law_min(a, b), c));
law_max3 = lambda(a, b, c) (law_max(law_max(a, b), c));
law_med3 = lambda(a, b, c) (law_max(law_min(a, b), law_min(law_max(a, b), c)));
law_minmax = lambda(a, b, c) (law_max(law_min(a, b), c));
law_maxmin = lambda(a, b, c) (law_min(law_max(a, b), c));

law_rndne = lambda(x) (ieee_integral(x, NEAREST));
law_ceil = lambda(x) (ieee_integral(x, UPWARD));
law_floor = lambda(x) (ieee_integral(x, DOWNWARD));
law_trunc = lambda(x) (ieee_integral(x, TOWARD_ZERO))
