// A target has the type that it holds after the assignment.
declare bytes : 8'U[2];
bytes[1] = S0.u32;
grows = 4'1U;
grows[7 : 4] = bytes[1];
sum = 8'1U;
sum += grows;
D0 = sum
