/* As much of HIP as the program of `qcode probe` calls, on qcode's emulator. The environment gives the card's
 * name as PROBE_CARD, and the path of its code object as PROBE_CODE. */
#include <qcode/emulate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef qc_result hipError_t;
static const hipError_t hipSuccess = QC_OK;
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };

struct hipDeviceProp_t {
    char gcnArchName[256];
};

static qc_gpu *const emulated = qc_gpu_new();
static qc_module *loaded;
static hipError_t last_error;

static const char *hipGetErrorString(hipError_t error) {
    return error == hipSuccess ? "no error" : qc_gpu_error(emulated);
}

static hipError_t hipGetLastError() {
    return last_error;
}

static hipError_t hipGetDeviceCount(int *count) {
    *count = 1;
    return hipSuccess;
}

static hipError_t hipGetDeviceProperties(hipDeviceProp_t *card, int) {
    snprintf(card->gcnArchName, sizeof card->gcnArchName, "%s", getenv("PROBE_CARD"));
    return hipSuccess;
}

static hipError_t hipSetDevice(int) {
    static char code[1 << 20];
    FILE *file = fopen(getenv("PROBE_CODE"), "rb");
    loaded = qc_module_load(emulated, "probe", code, fread(code, 1, sizeof code, file));
    fclose(file);
    return loaded ? hipSuccess : QC_REFUSED;
}

static hipError_t hipMalloc(void **memory, size_t size) {
    *memory = aligned_alloc(256, (size + 255) / 256 * 256);
    return qc_gpu_map(emulated, *memory, size, 1);
}

static hipError_t hipFree(void *memory) {
    qc_gpu_free(emulated);
    free(memory);
    return hipSuccess;
}

static hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind) {
    memcpy(to, from, size);
    return hipSuccess;
}

static hipError_t launch_on_emulator(const char *kernel, unsigned groups, unsigned threads, void *pointer) {
    const qc_argument argument = {&pointer, sizeof pointer};
    qc_launch launch = {kernel, {groups, 1, 1}, {threads, 1, 1}};
    launch.arguments = &argument;
    launch.argument_count = 1;
    return qc_module_launch(loaded, &launch);
}

#define dim3(x) (x)
#define hipLaunchKernelGGL(kernel, groups, threads, lds, stream, pointer)                                    \
    (last_error = launch_on_emulator(#kernel, groups, threads, pointer))
