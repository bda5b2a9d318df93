if S0.u32 = 0 then
    D0.u32 = 1
endif
