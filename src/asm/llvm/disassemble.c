/* LLVM 22's disassembler crashes on some invalid operands, so it runs in worker processes, a batch of
 * instructions at a time. A batch that is lost is done again one instruction at a time. */
#include "asm/llvm/disassemble.h"

#include <llvm-c/Disassembler.h>
#include <string.h>

#include "asm/llvm/start.h"
#include "base/pool.h"

enum { LONGEST_TEXT = 512, BATCH = 256 };

typedef struct {
    LLVMDisasmContextRef llvm;
    qc_disassembly *instructions;
    size_t count, batch;
} job;

static size_t batch_size(const job *j, size_t item) {
    size_t left = j->count - item * j->batch;
    return left < j->batch ? left : j->batch;
}

/* Writes each text with its NUL. */
static void disassemble_batch(void *context, size_t item, qc_text *out) {
    const job *j = context;
    for (size_t i = 0; i < batch_size(j, item); i++) {
        const qc_disassembly *instruction = &j->instructions[item * j->batch + i];
        char text[LONGEST_TEXT];
        if (!LLVMDisasmInstruction(j->llvm, (uint8_t *)instruction->bytes, instruction->size, 0, text,
                                   sizeof text))
            text[0] = '\0';
        const char *start = text + strspn(text, " \t");
        size_t length = strcspn(start, "\n");
        while (length && start[length - 1] == ' ')
            length--;
        qc_text_add_bytes(out, start, length);
        qc_text_add_char(out, '\0');
    }
}

static void run_job(qc_arena *arena, job j) {
    size_t items = (j.count + j.batch - 1) / j.batch;
    const qc_pool_result *results =
        qc_pool_run(arena, &(qc_pool){.jobs = 1, .work = disassemble_batch, .context = &j}, items);
    for (size_t item = 0; item < items; item++) {
        qc_disassembly *first = &j.instructions[item * j.batch];
        if (results[item].status != QC_POOL_DONE && j.batch > 1)
            run_job(arena, (job){j.llvm, first, batch_size(&j, item), 1});
        const char *text = results[item].bytes;
        for (size_t i = 0; results[item].status == QC_POOL_DONE && i < batch_size(&j, item); i++) {
            first[i].text = *text ? text : NULL;
            text += strlen(text) + 1;
        }
    }
}

void qc_disassemble(qc_arena *arena, const qc_target *target, unsigned lanes, qc_disassembly *instructions,
                    size_t count) {
    for (size_t i = 0; i < count; i++)
        instructions[i].text = NULL;
    if (qc_target_beyond_llvm(arena, target))
        return;
    qc_start_llvm(QC_LLVM_GPU);
    /* Without real-true16, the text would not show which half of a register a 16-bit operand is. */
    const char *features = qc_format(arena, "+wavefrontsize%u,+real-true16", lanes);
    LLVMDisasmContextRef llvm =
        LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", target->name, features, NULL, 0, NULL, NULL);
    if (!llvm)
        return;
    run_job(arena, (job){llvm, instructions, count, BATCH});
    LLVMDisasmDispose(llvm);
}
