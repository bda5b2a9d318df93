// options: --wave 64
// A bare operand has its full width, also where only a later line shows it.
first = S0;
{ SCC, D0.u64 } = 65'U(S0.u64) + first;
VCC[laneId] = EXEC[0 +: wave_size()] == 0
