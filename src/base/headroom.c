/* Room is worked out from the limits and /proc. A trial allocation would, for a moment, take the very memory
 * that another thread has reserved. */
#include "base/headroom.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "base/guard.h"

enum {
    SMALL_ALLOCATIONS = 4 << 20, /* left for the C library, GMP and the like, which do not reserve */
    THREAD_HEAP = 128 << 20,     /* the addresses that glibc maps to start or extend a thread's heap */
};

/* The columns of /proc/self/statm. */
enum { STATM_SIZE = 0, STATM_DATA = 5 };

/* The limits are the whole process's, so this is too. */
static atomic_size_t reserved;

static size_t bytes_in_use(unsigned column) {
    char line[256] = "", *next = line;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, line, sizeof line - 1);
    close(file);
    size_t pages = 0;
    for (unsigned i = 0; length > 0 && i <= column; i++)
        pages = strtoul(next, &next, 10);
    return pages * (size_t)getpagesize();
}

size_t qc_mapped_size(void) {
    return bytes_in_use(STATM_SIZE);
}

static size_t left_of(size_t whole, size_t taken) {
    return whole > taken ? whole - taken : 0;
}

static size_t room_under(int resource, unsigned column, size_t margin) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return SIZE_MAX;
    return left_of(limit.rlim_cur, bytes_in_use(column) + margin);
}

static size_t room(void) {
    size_t heap = __libc_single_threaded ? 0 : THREAD_HEAP;
    size_t addresses = room_under(RLIMIT_AS, STATM_SIZE, SMALL_ALLOCATIONS + heap);
    size_t data = room_under(RLIMIT_DATA, STATM_DATA, SMALL_ALLOCATIONS);
    return addresses < data ? addresses : data;
}

size_t qc_headroom(void) {
    return left_of(room(), reserved);
}

void qc_reserve_headroom(size_t bytes) {
    size_t total = atomic_fetch_add(&reserved, bytes) + bytes;
    if (total > room()) {
        qc_release_headroom(bytes);
        qc_out_of_memory();
    }
}

void qc_release_headroom(size_t bytes) {
    atomic_fetch_sub(&reserved, bytes);
}
