// Only what takes its type from an undefined name has none.
copy = MISSING << 1;
D0.u32 = 32'U(copy + 1) + (copy > 0) + TABLE[3] + STATE.FIELD + missing_helper(1)
