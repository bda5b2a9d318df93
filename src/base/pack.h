/* Records as bytes, for a worker's pipe and the disk cache. One function for each record both packs and
 * unpacks it, so the two directions cannot disagree:
 *
 *     static void pack_point(qc_packer *packer, point *it) {
 *         QC_PACK(packer, it->x);
 *         qc_pack_string(packer, &it->label);
 *     }
 *
 * The bytes are only for the build that made them, and the caller has checked that they are whole. Packing
 * changes nothing. Unpacking fills a zeroed record, whose strings then point into the bytes. */
#ifndef QC_BASE_PACK_H
#define QC_BASE_PACK_H

#include "base/text.h"

typedef struct {
    qc_text *out;    /* NULL when unpacking */
    qc_arena *arena; /* for what is unpacked */
    const char *next, *end;
} qc_packer;

qc_packer qc_packer_to(qc_text *out);
qc_packer qc_packer_from(qc_arena *arena, const char *bytes, size_t size);

void qc_pack_bytes(qc_packer *packer, void *bytes, size_t size);
/* A number, or a struct that holds no pointer. */
#define QC_PACK(packer, value) qc_pack_bytes(packer, &(value), sizeof(value))
/* It may be NULL. */
void qc_pack_string(qc_packer *packer, const char **string);
void qc_pack_strings(qc_packer *packer, qc_strings *strings);

/* For the macros below. `pointer` is the address of a pointer. Unpacking makes it point to `count` zeroed
 * items. Returns the pointer. */
void *qc_pack_room(qc_packer *packer, void *pointer, size_t count, size_t size);
bool qc_pack_flag(qc_packer *packer, bool flag);

/* A pointer that may be NULL, and with `pack` what it points to. */
#define QC_PACK_OPTIONAL(packer, pointer, pack)                                                              \
    do {                                                                                                     \
        if (qc_pack_flag(packer, (pointer) != NULL))                                                         \
            pack(packer, qc_pack_room(packer, (void *)&(pointer), 1, sizeof *(pointer)));                    \
    } while (0)

/* A QC_LIST, and with `pack` each of its items. */
#define QC_PACK_LIST(packer, list, pack)                                                                     \
    do {                                                                                                     \
        QC_PACK(packer, (list)->count);                                                                      \
        qc_pack_room(packer, (void *)&(list)->items, (list)->count, sizeof *(list)->items);                  \
        if (!(packer)->out)                                                                                  \
            (list)->capacity = (list)->count;                                                                \
        for (size_t packed = 0; packed < (list)->count; packed++)                                            \
            pack(packer, &(list)->items[packed]);                                                            \
    } while (0)

#endif
