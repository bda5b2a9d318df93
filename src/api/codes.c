#include "api/codes.h"

#include <string.h>

#include "emu/jit/code_cache.h"

/* Limits on the codes that no module uses. */
enum { MOST_IDLE_CODES = 64, MOST_IDLE_BYTES = 4 << 20 /* of machine code */ };

/* Raw code runs at its host address. Sites and regions hold none, so a code that nothing uses can move. */
static bool can_serve(const qc_shared_code *shared, const qc_machine *machine, const qc_image *image,
                      qc_register_counts registers) {
    const qc_code *code = shared->code;
    bool can_move = shared->users == 0 && !qc_is_compiling(code->code_cache);
    return code->machine == machine && code->size == image->code.size &&
           (can_move || code->address == image->address + image->code.offset) &&
           memcmp(&code->registers, &registers, sizeof registers) == 0 &&
           memcmp(code->bytes, image->bytes + image->code.offset, code->size) == 0;
}

qc_shared_code *qc_take_code(qc_codes *codes, qc_machine *machine, const qc_image *image,
                             qc_register_counts registers, const qc_wave_engine *engine) {
    qc_shared_code **link = &codes->newest;
    while (*link && ((*link)->engine != engine || !can_serve(*link, machine, image, registers)))
        link = &(*link)->older;
    qc_shared_code *shared = *link;
    if (shared) {
        *link = shared->older;
    } else {
        qc_code *code = qc_code_new(machine, image, registers);
        shared = qc_copy(code->arena, &(qc_shared_code){.code = code, .engine = engine}, sizeof *shared);
    }
    uint64_t address = image->address + image->code.offset;
    if (shared->code->address != address) /* otherwise the compiler may be reading it */
        shared->code->address = address;
    shared->users++;
    shared->older = codes->newest;
    return codes->newest = shared;
}

void qc_release_code(qc_codes *codes, qc_shared_code *shared) {
    shared->users--;
    size_t count = 0, bytes = 0;
    for (qc_shared_code **link = &codes->newest; *link;) {
        qc_shared_code *next = *link;
        if (next->users == 0) {
            count++;
            bytes += next->code->size;
        }
        bool is_over = next->users == 0 && (count > MOST_IDLE_CODES || bytes > MOST_IDLE_BYTES);
        if (is_over && !qc_is_compiling(next->code->code_cache)) {
            *link = next->older;
            qc_code_free(next->code);
        } else {
            link = &next->older;
        }
    }
}

void qc_forget_codes(qc_codes *codes) {
    for (const qc_shared_code *shared = codes->newest; shared; shared = shared->older)
        qc_wait_for_compiler(shared->code->code_cache);
    codes->newest = NULL;
}
