#include <hip/hip_runtime.h>

constexpr unsigned GROUP = 128;

// Adds the square roots of the input to *total, one work-group's share at a time.
extern "C" __global__ void sums(const float *in, float *total) {
    __shared__ float partial[GROUP];
    partial[threadIdx.x] = sqrtf(in[blockIdx.x * blockDim.x + threadIdx.x]);
    for (unsigned half = GROUP / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}
