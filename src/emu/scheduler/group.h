/* One workgroup at a time, on one thread: its waves, LDS, scratch and barrier. */
#ifndef QC_EMU_SCHEDULER_GROUP_H
#define QC_EMU_SCHEDULER_GROUP_H

#include "emu/scheduler/dispatch.h"

typedef struct qc_group qc_group;

typedef struct qc_member {
    _Alignas(64) qc_wave wave;
    qc_group *group;
    struct qc_member *next_spare; /* in the first of a block that is not in use */
    uint8_t *scratch;             /* NULL until it is touched, as is the group's LDS */
    bool scratch_cleared;
    bool ended;
    bool arrived;  /* it has signalled the barrier */
    bool released; /* the barrier has completed, and the wave has not yet waited for it */
    bool waiting;  /* with PC at the instruction that waits */
    /* What is the same at the start of every workgroup of one size: the ids, and the wave from its SGPRs up
     * to its host. */
    _Alignas(64) uint32_t first_ids[QC_MOST_ID_VGPRS][QC_MAX_LANES];
    uint32_t first_scalars[(offsetof(qc_wave, host) - offsetof(qc_wave, sgpr)) / sizeof(uint32_t)];
} qc_member;

typedef enum { QC_GROUP_RUNS, QC_GROUP_ENDED, QC_GROUP_FAULTED } qc_group_state;

struct qc_group {
    const qc_dispatch *dispatch;
    qc_worker worker;
    uint64_t number;
    uint32_t id[3];
    uint32_t id_bits[QC_SGPR_COUNT]; /* what the id adds to each SGPR that holds some of it */
    uint32_t threads[3];             /* fewer than the dispatch's in a partial group */
    unsigned wave_count;             /* likewise. The members after these count as ended */
    qc_member *members;
    unsigned live, arrivals;
    uint32_t barrier_valid, barrier_members_bit, barrier_signals_bit; /* the layout of a wave's `barriers` */
    uint8_t *lds;
    bool started, uses_lds;
    bool takes_short_turns;     /* since it shares its thread with groups that it may wait for */
    size_t scalars_size;        /* a variable, so that the C library's wide moves copy them */
    const uint64_t *read_cells; /* `cleared` and `set` were chosen for this and the next */
    bool indexes_vgprs;
    uint16_t cleared[QC_VGPR_COUNT];
    unsigned cleared_count;
    uint8_t set[QC_SGPR_COUNT];
    unsigned set_count;
    bool copies_scalars;
    qc_fault fault; /* its text is in the worker's arena */
};

qc_group *qc_group_new(qc_arena *arena, const qc_dispatch *dispatch);
/* Makes a group whose waves come from earlier launches on the machine. A wave has over 128 KiB, so zeroing
 * new ones would cost a small launch more than all else. Only the kernel may write their registers. */
qc_group *qc_group_borrow(qc_arena *arena, const qc_dispatch *dispatch);
/* Zeroes what the kernel can have written to a borrowed group's waves, and leaves them to later launches. */
void qc_group_give_back(const qc_group *group);
/* Gives every wave its first state, as the workgroup of that number. x runs fastest. */
void qc_group_start(qc_group *group, uint64_t number);
/* Runs one instruction of a wave that neither waits nor has ended. Returns false on a fault. */
bool qc_group_step_wave(qc_group *group, unsigned wave);
/* Gives each wave a turn, but for `resting`, which may be a number that none has. */
qc_group_state qc_group_turn(qc_group *group, unsigned resting);

#endif
