/* The public API's view of a module's memory. */
#include "api/gpu.h"

static bool holds(qc_extent extent, uint64_t offset) {
    return offset - extent.offset < extent.size;
}

static bool is_writable(const qc_image *image, uint64_t offset) {
    for (size_t i = 0; i < image->writable.count; i++)
        if (holds(image->writable.items[i], offset))
            return true;
    return false;
}

static void *make_layout(qc_session *session, const void *request, qc_diagnostics *diagnostics) {
    const qc_images *units = request;
    const qc_image *image = units->items[0];
    if (units->count > 1) {
        qc_error_in(diagnostics, image->path, 0, "it has %zu code objects, each with a layout of its own",
                    units->count);
        return NULL;
    }
    qc_layout *layout = qc_result_new(session, sizeof *layout);
    QC_LIST(qc_data_symbol) symbols = {0};
    qc_map seen = {.arena = diagnostics->arena}; /* a linked file lists a global symbol in two tables */
    for (size_t i = 0; i < image->symbols.count; i++) {
        const qc_symbol *symbol = &image->symbols.items[i];
        if (holds(image->code, symbol->offset) || qc_map_get(&seen, symbol->name))
            continue;
        if (symbol->offset > image->size || symbol->size > image->size - symbol->offset)
            continue;
        qc_map_put(&seen, symbol->name, symbol);
        QC_PUSH(qc_result_arena(layout), &symbols,
                (qc_data_symbol){symbol->name, image->address + symbol->offset, symbol->size,
                                 is_writable(image, symbol->offset)});
    }
    *layout = (qc_layout){image->bytes, image->size, symbols.items, (uint32_t)symbols.count};
    return layout;
}

const qc_layout *qc_module_layout(qc_module *module) {
    if (!module)
        return NULL;
    const qc_layout *layout = qc_session_make_result(&module->gpu->session, make_layout, &module->units);
    if (layout)
        qc_arena_adopt(module->arena, qc_result_arena(layout));
    return layout;
}
