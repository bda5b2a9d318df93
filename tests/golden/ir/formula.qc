eval "D0 = the square of S0"
