/* libFuzzer's way in to the target that FUZZ_TARGET names. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_run(FUZZ_TARGET, bytes, size);
    return 0;
}
