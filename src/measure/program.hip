// Written by `qcode probe`. It runs single instructions on a card, and prints what they give as a vector file:
//
//     hipcc --offload-arch=GPU probe.hip -o probe && ./probe > card.jsonl
//     qcode test card.jsonl
//
// GPU is the one defined below. Each row runs in a wave of its own, from a state that the host fills in.

#ifndef __HIP_DEVICE_COMPILE__
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#endif

struct Trial {
    int base;         // the place of an address to which that of the state's memory is added, or -1
    const char *head; // members of its rows' JSON
};

struct Row {
    unsigned trial;
    const char *inputs;   // as JSON members
    const char *settings; // "PLACE=HEX ...": the words of the state that are not 0
    const char *outputs;  // "NAME PLACE WORDS ..."
};

// The tables go here.

// A state's first 32 words are s40 to s71. The instruction may use the first 16 of those.
enum { TRIAL_PLACE = 16, LDS_ADDRESS_PLACE = 31, LDS_PLACE = 32, MEMORY_PLACE = 288, VGPR_PLACE = 544 };
enum { LDS_WORDS = 256, VGPR_SETS = 7, STATE_WORDS = VGPR_PLACE + VGPR_SETS * 16 * 64 };

// No compiler sees the instruction, so none guards it against hazards. This outwaits them all.
#define PAUSE WAITS "s_nop 7\ns_nop 7\ns_nop 7\ns_nop 7\ns_nop 7\n"

// Comparing s64 sets SCC.
#define TRIAL(number, words) \
    "s_cmp_eq_u32 s56, " #number "\ns_cbranch_scc0 1f\ns_cmp_lg_u32 s64, 0\n.long " words "\ns_branch 2f\n1:\n"

typedef unsigned Words __attribute__((ext_vector_type(16)));

#ifdef __HIP_DEVICE_COMPILE__
#define ONE_WAVE __attribute__((amdgpu_flat_work_group_size(1, 64)))
#else
#define ONE_WAVE
#endif

extern "C" ONE_WAVE __attribute__((global)) void run_rows(unsigned *states) {
#ifdef __HIP_DEVICE_COMPILE__
    static volatile __attribute__((shared)) unsigned lds[LDS_WORDS];
    unsigned *state = states + __builtin_amdgcn_workgroup_id_x() * STATE_WORDS;
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    Words s[2], v[VGPR_SETS];
    for (unsigned i = lane; i < LDS_WORDS; i += LANES)
        lds[i] = state[LDS_PLACE + i];
#pragma unroll
    for (unsigned i = 0; i < 32; i++)
        s[i / 16][i % 16] = __builtin_amdgcn_readfirstlane(state[i]);
#pragma unroll
    for (unsigned i = 0; i < VGPR_SETS * 16; i++)
        v[i / 16][i % 16] = state[VGPR_PLACE + i * 64 + lane];
    __asm__ volatile(
        PAUSE
        "s_getreg_b32 s68, hwreg(1, 0, " MODE_BITS ")\n"
        "s_getreg_b32 s69, hwreg(1, 23, 1)\n"
        "s_mov_b32 s70, m0\n"
        "s_mov_b64 s[66:67], exec\n"
        "s_lshr_b32 s58, s57, 23\n"
        PAUSE "s_setreg_b32 hwreg(1, 0, " MODE_BITS "), s57\n"
        PAUSE "s_setreg_b32 hwreg(1, 23, 1), s58\n"
        "s_mov_b32 m0, s59\n"
        "s_mov_b64 exec, s[60:61]\n"
        "s_mov_b64 vcc, s[62:63]\n"
        PAUSE TRIALS "2:\n" PAUSE
        "s_cselect_b32 s64, 1, 0\n"
        "s_mov_b64 s[62:63], vcc\n"
        "s_mov_b64 s[60:61], exec\n"
        "s_mov_b64 exec, s[66:67]\n"
        "s_mov_b32 m0, s70\n"
        "s_setreg_b32 hwreg(1, 0, " MODE_BITS "), s68\n"
        PAUSE "s_setreg_b32 hwreg(1, 23, 1), s69\n" PAUSE
        : "+{s[40:55]}"(s[0]), "+{s[56:71]}"(s[1]), "+{v[0:15]}"(v[0]), "+{v[16:31]}"(v[1]), "+{v[32:47]}"(v[2]),
          "+{v[48:63]}"(v[3]), "+{v[64:79]}"(v[4]), "+{v[80:95]}"(v[5]), "+{v[96:111]}"(v[6])
        :
        : "vcc", "scc", "memory");
#pragma unroll
    for (unsigned i = 0; i < VGPR_SETS * 16; i++)
        state[VGPR_PLACE + i * 64 + lane] = v[i / 16][i % 16];
#pragma unroll
    for (unsigned i = 0; i < LDS_ADDRESS_PLACE; i++)
        state[i] = s[i / 16][i % 16];
    state[LDS_ADDRESS_PLACE] = (unsigned)(unsigned long long)(volatile __attribute__((address_space(3))) unsigned *)lds;
    for (unsigned i = lane; i < LDS_WORDS; i += LANES)
        state[LDS_PLACE + i] = lds[i];
#endif
}

#ifndef __HIP_DEVICE_COMPILE__
enum { ROWS_IN_LAUNCH = 256 };

static void require(bool condition, const char *problem) {
    if (condition)
        return;
    fprintf(stderr, "probe: %s\n", problem);
    exit(2);
}

static void check(hipError_t status) {
    require(status == hipSuccess, hipGetErrorString(status));
}

// Machine code for one GPU means something else to another.
static void choose_card() {
    int count = 0;
    check(hipGetDeviceCount(&count));
    for (int i = 0; i < count; i++) {
        hipDeviceProp_t card;
        check(hipGetDeviceProperties(&card, i));
        if (strcspn(card.gcnArchName, ":") == strlen(GPU) && strncmp(card.gcnArchName, GPU, strlen(GPU)) == 0)
            return check(hipSetDevice(i));
    }
    require(false, "this program is for " GPU ", and finds no such card");
}

static void fill(const Row &row, unsigned *state, const unsigned *on_card) {
    memset(state, 0, STATE_WORDS * sizeof *state);
    state[TRIAL_PLACE] = row.trial;
    for (char *at = const_cast<char *>(row.settings); *at;) {
        unsigned long place = strtoul(at, &at, 10);
        state[place] = (unsigned)strtoul(at + 1, &at, 16);
    }
    if (trials[row.trial].base < 0)
        return;
    unsigned long long base;
    memcpy(&base, state + trials[row.trial].base, sizeof base);
    base += (unsigned long long)(on_card + MEMORY_PLACE);
    memcpy(state + trials[row.trial].base, &base, sizeof base);
}

static void print(const Row &row, const unsigned *state) {
    require(state[LDS_ADDRESS_PLACE] == 0, "the compiler has not put the kernel's LDS at address 0");
    printf("{%s,\"in\":{%s},\"want\":{", trials[row.trial].head, row.inputs);
    for (char *at = const_cast<char *>(row.outputs); *at;) {
        int length = (int)strcspn(at, " ");
        printf("%s\"%.*s\":\"0x", at == row.outputs ? "" : ",", length, at);
        unsigned long place = strtoul(at + length, &at, 10), words = strtoul(at, &at, 10);
        while (words--)
            printf("%08x", state[place + words * (place >= VGPR_PLACE ? 64 : 1)]);
        putchar('"');
        at += *at == ' ';
    }
    puts("}}");
}

int main() {
    static unsigned states[ROWS_IN_LAUNCH * STATE_WORDS];
    unsigned *on_card = nullptr;
    choose_card();
    check(hipMalloc((void **)&on_card, sizeof states));
    const unsigned total = sizeof rows / sizeof *rows;
    for (unsigned first = 0; first < total; first += ROWS_IN_LAUNCH) {
        unsigned count = total - first < ROWS_IN_LAUNCH ? total - first : ROWS_IN_LAUNCH;
        size_t size = sizeof *states * STATE_WORDS * count;
        for (unsigned i = 0; i < count; i++)
            fill(rows[first + i], states + i * STATE_WORDS, on_card + i * STATE_WORDS);
        check(hipMemcpy(on_card, states, size, hipMemcpyHostToDevice));
        hipLaunchKernelGGL(run_rows, dim3(count), dim3(LANES), 0, 0, on_card);
        check(hipGetLastError());
        check(hipMemcpy(states, on_card, size, hipMemcpyDeviceToHost));
        for (unsigned i = 0; i < count; i++)
            print(rows[first + i], states + i * STATE_WORDS);
    }
    check(hipFree(on_card));
    require(fflush(stdout) == 0 && !ferror(stdout), "cannot write the rows");
}
#endif
