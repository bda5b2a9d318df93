/* Finds the bugs in a kernel that a card forgives on most runs: missing waits, races, values that were never
 * written, accesses past a group's LDS, and barriers that only part of a group reaches.
 *
 *     const char *text = "ds_store_b32 v0, v0\n ds_load_b32 v1, v0\n v_mov_b32 v2, v1\n s_endpgm";
 *     qc_gpu *gpu = qc_gpu_new();
 *     qc_gpu_set(gpu, "isa", "gfx1100");
 *     qc_gpu_set(gpu, "check", "1");
 *     qc_module *module = qc_module_load(gpu, "early.s", text, strlen(text));
 *     qc_launch launch = {.groups = {1, 1, 1}, .threads = {1, 1, 1}};
 *     qc_module_launch(module, &launch);
 *     for (uint32_t i = 0; qc_gpu_bug(gpu, i); i++)
 *         printf("%s at %s\n", qc_gpu_bug(gpu, i)->kind, qc_gpu_bug(gpu, i)->at.instruction);
 *     qc_gpu_free(gpu);
 *
 * It prints:
 *
 *     wait at V_MOV_B32
 *
 * Modules that are loaded with the option "check" at "1" are checked. A bug neither stops its launch nor
 * changes the result of the call, so ask for the bugs afterwards. */
#ifndef QCODE_CHECK_H
#define QCODE_CHECK_H

#include "qcode/emulate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An instruction, and the wave that ran it. */
typedef struct {
    const char *instruction; /* the opcode's name */
    uint64_t offset;         /* from the start of the module's code */
    const char *file;        /* of its source, or NULL if that is not known */
    uint32_t line;           /* or 0 */
    uint32_t group[3];
    int32_t wave; /* -1 if it is not known */
} qc_bug_place;

typedef struct {
    const char *kind; /* wait, race, uninitialised, bounds or barrier */
    const char *kernel;
    const char *message; /* the whole report */
    const char *space;   /* global, lds or scratch; NULL if the bug is not in memory */
    uint64_t address;    /* in global memory or LDS; otherwise 0 */
    qc_bug_place at;     /* where the bug showed */
    /* The load that was not waited for, the earlier access of a race, the read of what was never written, or
     * where what missed a barrier went on to. Its `instruction` is NULL if there is no second place. */
    qc_bug_place other;
} qc_bug;

/* The bugs that the GPU's launches have found, by their number from 0; NULL after the last. Each is listed
 * once, however many waves and launches meet it, and lasts as long as the GPU. */
QC_PUBLIC const qc_bug *qc_gpu_bug(const qc_gpu *gpu, uint32_t number);

#ifdef __cplusplus
}
#endif

#endif
