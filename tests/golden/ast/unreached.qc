pick = lambda(x) (return x; x + 1);
unused = lambda(y) (y);
for i in 1 : 0 do
    D0.u32 = i
endfor;
D0.u32 = pick(S0.u32)
