#include "emu/jit/runtime.h"

uint32_t qc_region_transfer(qc_wave *wave, qc_region_context *context, qc_transfer_shape transfer,
                            uint64_t mask, uint64_t base, uint64_t limit) {
    qc_access_shape one = transfer.shape;
    uint8_t *row = (uint8_t *)context->values;
    uint64_t addresses[QC_MAX_LANES];
    one.count = 1;
    for (unsigned i = 0; mask && i < transfer.shape.count; i++, row += one.lanes * (one.size == 8 ? 8 : 4)) {
        uint64_t inside = 0;
        uint32_t step = i * one.size;
        for (uint64_t rest = mask; rest; rest &= rest - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(rest);
            uint32_t low = context->low[lane] + (transfer.wraps ? step : 0);
            addresses[lane] =
                base + (transfer.wraps ? 0 : step) + ((uint64_t)context->high[lane] << 32 | low);
            inside |= (uint64_t)(low < limit) << lane;
        }
        if (transfer.speculative && inside != mask)
            return 0;
        if ((transfer.writing ? qc_runtime_store(wave, one, inside, addresses, row)
                              : qc_runtime_load(wave, one, inside, addresses, row)) != QC_DONE)
            return 0;
    }
    const qc_window *last = &wave->windows[QC_SPACE_GLOBAL];
    if (mask && one.space == QC_SPACE_GLOBAL && (!transfer.writing || last->writable))
        context->windows[transfer.writing][transfer.slot] = *last;
    return 1;
}
