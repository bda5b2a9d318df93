/* There are two: the debug trap, from which HSA's handler returns at once when no debugger is attached; and a
 * scalar load that the compiler has widened past the end of a buffer. */
#include "emu/recover.h"

#include <string.h>

enum { DEBUG_TRAP = 3 };

/* Stands between a wave and its memory, and notes each byte that is read. A byte that is not there is 0. */
typedef struct {
    qc_host host;
    uint64_t start, end;             /* of all bytes */
    uint64_t first_missing, missing; /* the lowest of those that are not there, and their number */
    uint8_t zero;
} probe;

static int find_byte(void *context, qc_space space, uint64_t address, qc_window *window) {
    probe *seen = context;
    if (address < seen->start)
        seen->start = address;
    if (address >= seen->end)
        seen->end = address + 1;
    qc_window whole;
    if (seen->host.find(seen->host.context, space, address, &whole)) {
        *window = (qc_window){address, 1, whole.bytes + (address - whole.base), false};
        return true;
    }
    if (address < seen->first_missing)
        seen->first_missing = address;
    seen->missing++;
    *window = (qc_window){address, 1, &seen->zero, false};
    return true;
}

/* LLVM widens a load to a word, or to the next power of two, where the added bytes share an aligned block
 * with a byte that is needed, and so cannot lie in another page. Any other load past an end is an overrun. */
static bool was_widened(const probe *seen) {
    uint64_t size = seen->end - seen->start, block = seen->end & -seen->end;
    bool only_the_tail_is_missing = seen->first_missing + seen->missing == seen->end;
    bool most_is_needed = seen->missing < 4 || seen->missing < size / 2;
    return only_the_tail_is_missing && most_is_needed && seen->missing < size && seen->missing < block;
}

/* Runs the load again through a probe, and takes it back unless it turns out to have been widened. */
static bool finish_widened_load(qc_worker *worker, qc_wave *wave, const qc_site *site) {
    if (!site->plain || site->variants[0]->lowered->signature.vector || wave->fault.writing ||
        wave->fault.space != QC_SPACE_GLOBAL)
        return false;
    uint32_t sgprs[QC_SGPR_COUNT];
    memcpy(sgprs, wave->sgpr, sizeof sgprs);
    probe seen = {.host = wave->host, .start = UINT64_MAX, .first_missing = UINT64_MAX};
    wave->host = (qc_host){.find = find_byte, .context = &seen};
    wave->windows[QC_SPACE_GLOBAL] = (qc_window){0};
    qc_status status =
        qc_perform_interpreted(worker, site->variants[0], wave, &site->decoded.parts[0].instruction);
    wave->host = seen.host;
    wave->windows[QC_SPACE_GLOBAL] = (qc_window){0};
    if (status == QC_DONE && was_widened(&seen))
        return true;
    memcpy(wave->sgpr, sgprs, sizeof sgprs);
    return false;
}

bool qc_recover(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_status status) {
    if (status == QC_TRAP)
        return (site->decoded.parts[0].instruction.simm16 & 0xff) == DEBUG_TRAP;
    return status == QC_FAULT_MEMORY && finish_widened_load(worker, wave, site);
}
