// Uses each service of the runtime, and compares what it gives with the host's own arithmetic. The arguments
// name the cases to run. Each prints its name once it has passed.
#include <hip/hip_runtime.h>

#include <atomic>
#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

extern "C" __device__ void __ockl_grid_sync(); // what grid.sync() calls

#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            printf("line %d: %s\n", __LINE__, #condition);                                                   \
            exit(3);                                                                                         \
        }                                                                                                    \
    } while (0)
#define OK(call) REQUIRE((call) == hipSuccess)

using numbers = std::vector<int>;

static numbers counting(size_t count) {
    numbers made(count);
    std::iota(made.begin(), made.end(), 0);
    return made;
}

static int *zeros(size_t count) {
    int *buffer;
    OK(hipMalloc(&buffer, count * sizeof(int)));
    OK(hipMemset(buffer, 0, count * sizeof(int)));
    OK(hipDeviceSynchronize());
    return buffer;
}

static numbers fetch(const int *buffer, size_t count) {
    numbers got(count);
    OK(hipMemcpy(got.data(), buffer, count * sizeof(int), hipMemcpyDeviceToHost));
    return got;
}

static volatile int *host_flags() {
    int *flags;
    OK(hipHostMalloc(&flags, 64, hipHostMallocCoherent));
    return static_cast<int *>(memset(flags, 0, 64));
}

static int attribute(hipDeviceAttribute_t which) {
    int value;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

__global__ void nothing() {
}

__global__ void scale_and_add(int *values, int factor, int addend) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * factor + addend;
}

// ---- The device and its memory ----

__global__ void read_wave_size(int *size) {
    *size = warpSize;
}

static void device() {
    int count, *size = zeros(1);
    hipDeviceProp_t properties;
    OK(hipGetDeviceCount(&count));
    OK(hipGetDeviceProperties(&properties, 0));
    read_wave_size<<<1, 1>>>(size);
    REQUIRE(count == 1 && fetch(size, 1)[0] == properties.warpSize);
    printf("%s %d %zu\n", properties.gcnArchName, properties.warpSize, properties.sharedMemPerBlock);
    size_t before, after, total;
    void *large;
    OK(hipMemGetInfo(&before, &total));
    OK(hipMalloc(&large, 64 << 20));
    OK(hipMemGetInfo(&after, &total));
    REQUIRE(before - after == 64 << 20 && hipMalloc(&large, 2 * total) == hipErrorOutOfMemory);
    (void)hipGetLastError();
}

static void pitched() {
    int *rows;
    size_t pitch;
    numbers source = counting(5 * 3), got(5 * 3);
    OK(hipMallocPitch(&rows, &pitch, 5 * 4, 3));
    REQUIRE(pitch >= 5 * 4);
    OK(hipMemcpy2D(rows, pitch, source.data(), 5 * 4, 5 * 4, 3, hipMemcpyHostToDevice));
    OK(hipMemcpy2D(got.data(), 5 * 4, rows, pitch, 5 * 4, 3, hipMemcpyDeviceToHost));
    REQUIRE(got == source);
    hipPitchedPtr volume;
    OK(hipMalloc3D(&volume, make_hipExtent(20, 3, 2)));
    int has_images;
    OK(hipDeviceGetAttribute(&has_images, hipDeviceAttributeImageSupport, 0));
    REQUIRE(!has_images);
}

// HIP copies small, staged and pinned sizes in different ways.
static void copies() {
    for (size_t count : {3, 70001, 40 << 20}) {
        numbers source = counting(count);
        int *first, *second;
        OK(hipMalloc(&first, count * 4));
        OK(hipMalloc(&second, count * 4));
        OK(hipMemcpy(first, source.data(), count * 4, hipMemcpyHostToDevice));
        if (count < 1 << 20)
            OK(hipMemcpy(second, first, count * 4, hipMemcpyDeviceToDevice));
        REQUIRE(fetch(count < 1 << 20 ? second : first, count) == source);
        OK(hipFree(first));
        OK(hipFree(second));
    }
    int *grid = zeros(64 * 8), *rows;
    OK(hipHostMalloc(&rows, 16 * 4 * 4));
    std::iota(rows, rows + 16 * 4, 1);
    OK(hipMemcpy2D(grid + 65, 64 * 4, rows, 16 * 4, 5 * 4, 4, hipMemcpyHostToDevice));
    OK(hipMemsetD32(grid + 500, 77, 3));
    numbers got = fetch(grid, 64 * 8);
    for (int i = 0; i < 64 * 8; i++) {
        int x = i % 64 - 1, y = i / 64 - 1;
        REQUIRE(got[i] == (x >= 0 && x < 5 && y >= 0 && y < 4 ? y * 16 + x + 1
                           : i >= 500 && i < 503              ? 77
                                                              : 0));
    }
}

static void host_memory() {
    numbers own = counting(256);
    int *managed, *mapped;
    OK(hipMallocManaged(&managed, 64 * 4));
    std::iota(managed, managed + 64, 0);
    OK(hipHostRegister(own.data() + 64, 64 * 4, hipHostRegisterMapped));
    OK(hipHostGetDevicePointer(reinterpret_cast<void **>(&mapped), own.data() + 64, 0));
    scale_and_add<<<1, 64>>>(managed, 2, 1);
    scale_and_add<<<1, 64>>>(mapped, -1, 0);
    OK(hipDeviceSynchronize());
    OK(hipHostUnregister(own.data() + 64));
    REQUIRE(managed[63] == 127 && own[63] == 63 && own[64] == -64 && own[127] == -127 && own[128] == 128);
}

// One piece of memory at two addresses.
static void virtual_memory() {
    hipMemAllocationProp properties = {};
    properties.type = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
    hipMemGenericAllocationHandle_t memory;
    size_t size;
    int *base;
    OK(hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum));
    size *= 16;
    OK(hipMemCreate(&memory, size, &properties, 0));
    OK(hipMemAddressReserve(reinterpret_cast<void **>(&base), 2 * size, 0, nullptr, 0));
    for (int *place : {base, base + size / 4}) {
        OK(hipMemMap(place, size, 0, memory, 0));
        OK(hipMemSetAccess(place, size, &access, 1));
        scale_and_add<<<1, 64>>>(place, 10, 7);
        OK(hipDeviceSynchronize());
    }
    REQUIRE(fetch(base, 64) == numbers(64, 77));
    numbers whole = counting(size / 4);
    OK(hipMemcpyHtoD(base, whole.data(), size));
    REQUIRE(fetch(base + size / 4, size / 4) == whole);
    OK(hipMemUnmap(base, size));
    OK(hipMemUnmap(base + size / 4, size));
    OK(hipMemRelease(memory));
    OK(hipMemAddressFree(base, 2 * size));
}

// ---- Code ----

__device__ int table[4] = {1, 2, 3, 4};
__device__ int *table_end = table + 4;
__constant__ int factor;

__global__ void use_symbols(int *result) {
    *result = table_end[-2] * factor;
    table[0] = 9;
}

static void symbols() {
    int five = 5, first = 0, *result = zeros(1), *address;
    OK(hipMemcpyToSymbol(factor, &five, 4));
    use_symbols<<<1, 1>>>(result);
    OK(hipMemcpyFromSymbol(&first, table, 4));
    OK(hipGetSymbolAddress(reinterpret_cast<void **>(&address), table));
    REQUIRE(fetch(result, 1)[0] == 15 && first == 9 && fetch(address, 4) == (numbers{9, 2, 3, 4}));
}

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void reverse_fibonacci(int *values) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = fibonacci(threadIdx.x);
    __syncthreads();
    values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

static void stack_and_lds() {
    int *values = zeros(8);
    reverse_fibonacci<<<1, 8, 8 * sizeof(int)>>>(values);
    REQUIRE(fetch(values, 8) == (numbers{13, 8, 5, 3, 2, 1, 1, 0}));
}

// ---- What kernels ask of the host ----

__global__ void greet() {
    if (threadIdx.x == 33)
        printf("group %d of %s, %.2f\n", blockIdx.x, "three", 1.5);
}

static void print() {
    greet<<<3, 64>>>();
    OK(hipDeviceSynchronize());
}

// Each large block is a new allocation of the host's, which is mapped while the kernel runs.
__global__ void allocate(int *sum, size_t size) {
    volatile int *block = static_cast<int *>(malloc(size));
    block[size / 4 - 1] = threadIdx.x + 1;
    atomicAdd(sum, block[size / 4 - 1]);
    free(const_cast<int *>(block));
}

static void heap() {
    int *sum = zeros(1);
    allocate<<<2, 64>>>(sum, 48);
    allocate<<<1, 2>>>(sum, 20 << 20);
    REQUIRE(fetch(sum, 1)[0] == 64 * 65 + 3);
}

// ---- Order and concurrency ----

__global__ void answer(volatile int *flags, int **buffer) {
    flags[0] = 1;
    while (!flags[1])
        continue;
    __threadfence_system();
    **static_cast<int *volatile *>(buffer) = 42;
}

// The kernel ends only if the host goes on, and then writes to memory that did not exist at its launch.
static void overlap() {
    volatile int *flags = host_flags();
    int **slot = reinterpret_cast<int **>(const_cast<int *>(flags) + 2);
    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    answer<<<1, 1, 0, stream>>>(flags, slot);
    while (!flags[0])
        std::this_thread::yield();
    REQUIRE(hipStreamQuery(stream) == hipErrorNotReady);
    OK(hipMalloc(slot, 4));
    std::atomic_thread_fence(std::memory_order_seq_cst);
    flags[1] = 1;
    OK(hipStreamSynchronize(stream));
    REQUIRE(fetch(*slot, 1)[0] == 42);
}

__global__ void take_turns(int *ball, int side) {
    for (int turn = side; turn < 6; turn += 2)
        while (atomicCAS(ball, turn, turn + 1) != turn)
            continue;
}

static void note_call(hipStream_t, hipError_t, void *values) {
    static_cast<int *>(values)[0] += 1000;
}

static void streams() {
    hipStream_t first, second;
    hipEvent_t start, done;
    OK(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
    OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&done));
    int *ball = zeros(1), *values = const_cast<int *>(host_flags()), expected = 0;
    take_turns<<<1, 1, 0, first>>>(ball, 0);
    take_turns<<<1, 1, 0, second>>>(ball, 1);
    OK(hipEventRecord(start, first));
    for (int i = 0; i < 10; i++) {
        hipStream_t stream = i % 2 ? second : first;
        scale_and_add<<<1, 1, 0, stream>>>(values, 3, i);
        OK(hipStreamAddCallback(stream, note_call, values, 0));
        OK(hipEventRecord(done, stream));
        OK(hipStreamWaitEvent(i % 2 ? first : second, done, 0));
        expected = expected * 3 + i + 1000;
    }
    float milliseconds;
    OK(hipEventSynchronize(done));
    OK(hipEventElapsedTime(&milliseconds, start, done));
    REQUIRE(values[0] == expected && milliseconds > 0 && fetch(ball, 1)[0] == 6);
}

static void graph() {
    int *values = zeros(64);
    hipStream_t stream;
    hipGraph_t captured;
    hipGraphExec_t runnable;
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    scale_and_add<<<1, 64, 0, stream>>>(values, 2, 1);
    scale_and_add<<<1, 64, 0, stream>>>(values, 3, 0);
    OK(hipStreamEndCapture(stream, &captured));
    OK(hipGraphInstantiate(&runnable, captured, nullptr, nullptr, 0));
    OK(hipGraphLaunch(runnable, stream));
    OK(hipGraphLaunch(runnable, stream));
    OK(hipStreamSynchronize(stream));
    REQUIRE(fetch(values, 64) == numbers(64, 21));
}

__global__ void rotate(int *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = i;
    for (int round = 0; round < 3; round++) {
        __ockl_grid_sync();
        int next = values[(i + blockDim.x) % (gridDim.x * blockDim.x)];
        __ockl_grid_sync();
        values[i] = next;
    }
}

// As many groups as HIP says the device holds.
static void cooperative() {
    int groups, threads = 256;
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&groups, rotate, threads, 0));
    groups *= attribute(hipDeviceAttributeMultiprocessorCount);
    int *values = zeros(groups * threads);
    void *arguments[] = {&values};
    OK(hipLaunchCooperativeKernel(reinterpret_cast<void *>(rotate), groups, threads, arguments, 0, nullptr));
    numbers got = fetch(values, groups * threads);
    REQUIRE(groups >= 64);
    for (int i = 0; i < groups * threads; i++)
        REQUIRE(got[i] == (i + 3 * threads) % (groups * threads));
}

__global__ void wait_for_next(int *counts) {
    int next = 0;
    while (blockIdx.x + 1 < gridDim.x && !(next = atomicAdd(&counts[blockIdx.x + 1], 0)))
        continue;
    atomicExch(&counts[blockIdx.x], next + 1);
}

// An ordinary launch, which works on a card because all its groups are resident.
static void backwards() {
    int *counts = zeros(12);
    wait_for_next<<<12, 1>>>(counts);
    REQUIRE(fetch(counts, 12)[0] == 12);
}

__global__ void delay(long ticks) {
    for (long start = wall_clock64(); wall_clock64() - start < ticks;)
        continue;
}

static void wall_clock() {
    auto start = std::chrono::steady_clock::now();
    delay<<<1, 1>>>(50L * attribute(hipDeviceAttributeWallClockRate));
    OK(hipDeviceSynchronize());
    REQUIRE(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(50));
}

// ---- The process ----

static long resident_pages() {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(fscanf(file, "%ld %ld", &size, &resident) == 2);
    fclose(file);
    return resident;
}

static void launch_many(int count) {
    for (int i = 0; i < count; i++) {
        nothing<<<1, 1>>>();
        if (i % 100 == 99)
            OK(hipDeviceSynchronize());
    }
}

// The first launches fill HIP's own pools, and have the kernel compiled.
static void flat() {
    launch_many(100000);
    long before = resident_pages();
    launch_many(100000);
    REQUIRE((resident_pages() - before) * getpagesize() < 1 << 20);
}

static long switches_of_threads() {
    FILE *lines = popen("cat /proc/$PPID/task/*/status", "r");
    long sum = 0, count;
    for (char line[4096]; fgets(line, sizeof line, lines);)
        if (sscanf(line, "voluntary_ctxt_switches: %ld", &count) == 1)
            sum += count;
    pclose(lines);
    return sum;
}

// A thread that polled would either spin, or wake often.
static void idle() {
    launch_many(100);
    long switches = switches_of_threads();
    clock_t start = clock();
    usleep(500000);
    REQUIRE(clock() - start < CLOCKS_PER_SEC / 100 && switches_of_threads() - switches < 20);
}

__global__ void churn(unsigned *result) {
    unsigned value = threadIdx.x;
    for (int i = 0; i < 200000; i++)
        value = value * value + i;
    result[threadIdx.x] = value;
}

static void compute_late() {
    unsigned expected = 5, *result = reinterpret_cast<unsigned *>(zeros(32));
    churn<<<1, 32>>>(result);
    for (int i = 0; i < 200000; i++)
        expected = expected * expected + i;
    REQUIRE(fetch(reinterpret_cast<int *>(result), 32)[5] == int(expected));
    puts("computed after main");
}

// The handler is older than the runtime, so it runs after those of all that the runtime has loaded.
static void after_main() {
    atexit(compute_late);
    launch_many(1000);
}

static int status_of_child(void (*work)()) {
    int status;
    if (fork() == 0) {
        work();
        exit(0);
    }
    wait(&status);
    return status;
}

static void fork_first() {
    REQUIRE(status_of_child(symbols) == 0);
    symbols();
}

static void fork_late() {
    symbols();
    REQUIRE(status_of_child([] {}) == 0);
    REQUIRE(WIFSIGNALED(status_of_child(symbols)));
}

// ---- Errors ----

static void lacking() {
    hipIpcMemHandle_t handle;
    REQUIRE(hipIpcGetMemHandle(&handle, zeros(1024)) != hipSuccess);
    (void)hipGetLastError();
}

static void underrun() {
    zeros(14);
    scale_and_add<<<1, 1>>>(zeros(100) - 1, 1, 1);
    OK(hipDeviceSynchronize());
}

static void overrun() {
    scale_and_add<<<2, 64>>>(zeros(100), 1, 1);
    OK(hipDeviceSynchronize());
}

static void freed() {
    int *values = zeros(64);
    OK(hipFree(values));
    zeros(64);
    scale_and_add<<<1, 64>>>(values, 1, 1);
    OK(hipDeviceSynchronize());
}

__global__ void doubt() {
    assert(threadIdx.x != 5);
}

static void assertion() {
    doubt<<<1, 8>>>();
    OK(hipDeviceSynchronize());
}

__global__ void unsynchronised(int *values) {
    __shared__ int staged[256];
    staged[threadIdx.x] = threadIdx.x;
    values[threadIdx.x] = staged[255 - threadIdx.x];
}

static void race() {
    unsynchronised<<<1, 256>>>(zeros(256));
    OK(hipDeviceSynchronize());
}

int main(int count, char **names) {
#define CASE(name)                                                                                           \
    {                                                                                                        \
        #name, name                                                                                          \
    }
    const struct {
        std::string name;
        void (*run)();
    } cases[] = {CASE(device),         CASE(copies),     CASE(pitched),       CASE(host_memory),
                 CASE(virtual_memory), CASE(symbols),    CASE(stack_and_lds), CASE(print),
                 CASE(heap),           CASE(overlap),    CASE(streams),       CASE(graph),
                 CASE(cooperative),    CASE(backwards),  CASE(wall_clock),    CASE(flat),
                 CASE(idle),           CASE(after_main), CASE(fork_first),    CASE(fork_late),
                 CASE(lacking),        CASE(underrun),   CASE(overrun),       CASE(freed),
                 CASE(assertion),      CASE(race)};
    setlinebuf(stdout);
    for (int i = 1; i < count; i++)
        for (const auto &each : cases)
            if (each.name == names[i]) {
                each.run();
                puts(names[i]);
            }
}
