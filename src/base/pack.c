/* Numbers are their bytes in memory. A string is its size and then its bytes, with the NUL. */
#include "base/pack.h"

#include <assert.h>
#include <string.h>

qc_packer qc_packer_to(qc_text *out) {
    return (qc_packer){.out = out};
}

qc_packer qc_packer_from(qc_arena *arena, const char *bytes, size_t size) {
    return (qc_packer){.arena = arena, .next = bytes, .end = bytes + size};
}

static const char *take(qc_packer *packer, size_t size) {
    assert(size <= (size_t)(packer->end - packer->next));
    const char *taken = packer->next;
    packer->next += size;
    return taken;
}

void qc_pack_bytes(qc_packer *packer, void *bytes, size_t size) {
    if (size == 0)
        return;
    if (packer->out)
        qc_text_add_bytes(packer->out, bytes, size);
    else
        memcpy(bytes, take(packer, size), size);
}

bool qc_pack_flag(qc_packer *packer, bool flag) {
    QC_PACK(packer, flag);
    return flag;
}

void qc_pack_string(qc_packer *packer, const char **string) {
    uint32_t size = *string ? (uint32_t)strlen(*string) + 1 : 0;
    QC_PACK(packer, size);
    if (size == 0)
        return;
    if (packer->out)
        qc_text_add_bytes(packer->out, *string, size);
    else
        *string = take(packer, size);
}

void qc_pack_strings(qc_packer *packer, qc_strings *strings) {
    QC_PACK_LIST(packer, strings, qc_pack_string);
}

void *qc_pack_room(qc_packer *packer, void *pointer, size_t count, size_t size) {
    void *items;
    if (!packer->out && count > 0) {
        items = qc_allocate(packer->arena, count, size);
        memcpy(pointer, (const void *)&items, sizeof items);
    }
    memcpy((void *)&items, pointer, sizeof items);
    return items;
}
