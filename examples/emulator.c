/* An emulator of one wave, on a library from `qcode build`.
 *
 *   qcode build gfx1201 --name rdna4 -o out
 *   cc -O2 -Iout examples/emulator.c out/librdna4.a -o emulator
 *   ./emulator code.bin
 *   ./emulator add.hsaco add 32 in:x.bin out:y.bin:128 u32:32
 *
 * The first form runs machine code with each lane's number in v0, and prints v0. The second runs a kernel as
 * one workgroup of so many threads. For another library, add -include NAME.h -DLIBRARY=NAME_library. */
#ifndef LIBRARY
#include "rdna4.h"
#define LIBRARY rdna4_library
#endif

#include "emulator_loader.h"

enum { MOST_STEPS = 1000000000 };

static qc_status run(qc_wave *wave, unsigned lanes, const qc_window *code) {
    static qc_step_cache cache;
    while (wave->clock < MOST_STEPS) {
        qc_status status = LIBRARY.step(wave, lanes, code, &cache);
        /* A wave that is alone in its workgroup has nobody to wait for. */
        if (status != QC_DONE && status != QC_BARRIER && status != QC_BARRIER_SIGNAL &&
            status != QC_BARRIER_WAIT)
            return status;
    }
    return QC_HALT;
}

int main(int count, char **arguments) {
    static _Alignas(64) qc_wave wave;
    require(count == 2 || count >= 4, "usage", "emulator CODE [KERNEL THREADS ARGUMENT...]");
    require(LIBRARY.has_decoder, LIBRARY.isa, "its library has no decoder");
    qc_window code = read_file(arguments[1]);
    unsigned lanes = LIBRARY.opcodes->wave32 ? 32 : 64;
    if (count == 2)
        start_wave(&wave, lanes, code.base);
    else
        lanes = start_kernel(&wave, &code, arguments[2], arguments[3], arguments + 4);

    qc_status status = run(&wave, lanes, &code);
    if (status != QC_END_PROGRAM) {
        fprintf(stderr, "%s: stopped at byte %" PRIu64 " with status %d\n", arguments[1], wave.pc - code.base,
                status);
        return 1;
    }
    for (unsigned lane = 0; count == 2 && lane < lanes; lane++)
        printf("0x%08" PRIx32 "\n", wave.vgpr[0][lane]);
    write_outputs();
    return 0;
}
