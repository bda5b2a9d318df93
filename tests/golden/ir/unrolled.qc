// The loop and the lambda leave no trace, and constants are folded.
step = lambda(x, n) (x + n);
sum = 0U;
for i in 1 : 4 do
    sum = step(sum, i)
endfor;
D0.u32 = S0.u32 ^ sum
