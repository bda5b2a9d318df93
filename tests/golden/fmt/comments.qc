// above
D0.u32=S0.u32+ // within
  S1.u32; // behind

   // last
