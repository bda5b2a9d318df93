// Memory instructions that leave nothing for pseudocode to say: those for caches, of which there are none here, and
// those that the host carries out.

@family S_{DCACHE,GL1}_INV S_DCACHE_INV_VOL BUFFER_{GL0_INV,GL1_INV,INV,INVL2} GLOBAL_INV
@says Drops what a cache holds, so that later loads see memory.

@family S_DCACHE_WB{,_VOL} BUFFER_WBL2 GLOBAL_WB
@says Writes what a cache holds back to memory.

@family BUFFER_WBINVL1{,_VOL} GLOBAL_WBINV
@says Writes what a cache holds back to memory, and then drops it.

@family S_DCACHE_DISCARD{,_X2}
@says Drops lines of the scalar cache without writing them back.

@family S_PREFETCH_{INST,DATA}{,_PC_REL} S_BUFFER_PREFETCH_DATA
@says Asks a cache to fetch ahead, which changes no result.
nop()

@family S_ATC_PROBE{,_BUFFER}
@says Asks for an address to be translated ahead of its use, which changes no result.
nop()

@family DS_NOP
@says Does nothing, by way of LDS.

@family S_MEMTIME
@says Reads the 64-bit count of cycles.

@family S_MEMREALTIME
@says Reads the 64-bit clock that ticks at a fixed rate.

// ---- For the host ----

@words gws_operation does
INIT ; Sets the count of a semaphore or a barrier
SEMA_V ; Adds one to a semaphore
SEMA_BR ; Adds a number to a semaphore
SEMA_P ; Waits until it can take one from a semaphore
SEMA_RELEASE_ALL ; Frees all that wait for a semaphore
BARRIER ; Waits at a barrier

@family DS_GWS_{gws_operation}
@says ${does} that all workgroups share.

@family DS_BVH_STACK_*
@says Pushes and pops nodes of a ray's walk through a scene, on a stack in LDS.

@words image_operation does
LOAD,MSAA_LOAD ; Loads texels of an image
STORE ; Stores texels of an image
ATOMIC ; Changes a texel of an image in one step
SAMPLE ; Samples an image through a filter
GATHER4 ; Gathers one component of four neighbouring texels
GET_RESINFO ; Gives the sizes of an image
GET_LOD ; Gives the level of detail that a sample would use
BVH ; Tests a ray against a node of a scene

@family IMAGE_{image_operation}*
@isa rdna gfx90a
@says ${does}.

@family EXP EXPORT
@says Sends a vertex's or a pixel's values on to the next stage of the graphics pipeline.
