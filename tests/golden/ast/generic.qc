// A type that differs between calls or passes is generic. One that does not is kept.
twice = lambda(x) (x + x);
same = lambda(x) (x);
for i in 1 : 2 do
    D0.u32 += same(S0[0 +: i].u32)
endfor;
D0.u32 = twice(D0.u32) + twice(S1.f32).u32
