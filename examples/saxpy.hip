// A first HIP program: see docs/hip.md.
#include <hip/hip_runtime.h>
#include <cstdio>

__global__ void saxpy(float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += a * x[i];
    if (i == 255)
        printf("y[%d] = %g\n", i, y[i]);
}

int main() {
    float *x, *y;
    if (hipMallocManaged(&x, 256 * sizeof *x) || hipMallocManaged(&y, 256 * sizeof *y))
        return 1;
    for (int i = 0; i < 256; i++)
        x[i] = y[i] = i;
    saxpy<<<4, 64>>>(3, x, y);
    return hipDeviceSynchronize();
}
