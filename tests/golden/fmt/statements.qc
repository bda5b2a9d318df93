declare  sum:32'U;sum=0;for i in 0:3 do if S0[i] then sum+=1 elsif S1[i] then break else ; endif endfor;



D0.u32=sum
