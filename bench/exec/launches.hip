// Prints, in this order: the microseconds of a round trip between two threads, of an empty kernel's launch and wait,
// and of such a launch among many; the processor's microseconds in an idle second; and the KiB that 100,000 launches add.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

enum { ROUNDS = 2000, TRIALS = 10 };

__global__ void nothing() {}

template <typename Work> static double microseconds_each(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / ROUNDS;
}

static void round_trips() {
    sem_t there, back;
    sem_init(&there, 0, 0);
    sem_init(&back, 0, 0);
    std::thread other([&] {
        for (int i = 0; i < ROUNDS; i++) {
            sem_wait(&there);
            sem_post(&back);
        }
    });
    for (int i = 0; i < ROUNDS; i++) {
        sem_post(&there);
        sem_wait(&back);
    }
    other.join();
}

static void launch(int count, int between_waits) {
    for (int i = 1; i <= count; i++) {
        nothing<<<1, 1>>>();
        if (i % between_waits == 0 && (hipGetLastError() || hipDeviceSynchronize()))
            exit(1);
    }
}

static long resident_kib() {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%ld %ld", &size, &resident) != 2)
        exit(1);
    fclose(file);
    return resident * getpagesize() / 1024;
}

int main() {
    launch(100000, 100);
    long before = resident_kib();
    launch(100000, 100);
    long growth = resident_kib() - before;
    double trip = 1e9, waited = 1e9, queued = 1e9;
    for (int i = 0; i < TRIALS; i++) {
        trip = std::min(trip, microseconds_each(round_trips));
        waited = std::min(waited, microseconds_each([] { launch(ROUNDS, 1); }));
        queued = std::min(queued, microseconds_each([] { launch(ROUNDS, ROUNDS); }));
    }
    clock_t start = clock();
    sleep(1);
    printf("%f %f %f %ld %ld\n", trip, waited, queued, long(clock() - start), growth);
}
