/* The named places that an instruction reads and writes: the operands, fields and state of qcode/wave.h.
 * A location is read and written in words of 32 bits, or fewer where it is narrower. */
#ifndef QC_IR_LOCATION_H
#define QC_IR_LOCATION_H

#include <stdbool.h>
#include <stddef.h>

#include "qcode/wave.h"

#define QC_OPERAND_LOCATION(name, member) QC_AT_##name,
#define QC_NUMBER_LOCATION(name, member) QC_AT_##name##_NUMBER,
#define QC_MEMBER_LOCATION(name, member, type, bits, initial) QC_AT_##name,
typedef enum {
    QC_OPERANDS(QC_OPERAND_LOCATION)
        QC_OPERANDS(QC_NUMBER_LOCATION) /* an operand's register number: its `index` */
    QC_FIELDS(QC_MEMBER_LOCATION) QC_STATES(QC_MEMBER_LOCATION) QC_AT_EXEC,
    QC_AT_M0,
    QC_AT_TTMP,
    QC_AT_EVENT,       /* the qc_status that the kernel returns; QC_DONE beforehand */
    QC_LOCATION_COUNT, /* of those above, which are all that one instruction's program has */
    /* The wave's arrays, as a sequence reads and writes them. A register's number is the word. */
    QC_AT_SGPR = QC_LOCATION_COUNT,
    QC_AT_VGPR,
    QC_AT_HARDWARE,
    QC_ALL_LOCATIONS
} qc_location;

_Static_assert((unsigned)QC_AT_S0_NUMBER == QC_OPERAND_COUNT, "the operands are the first locations");

enum { QC_WIDEST_OPERAND = 1024 };
enum { QC_HARDWARE_COUNT = sizeof((qc_wave *)0)->hardware / sizeof(uint32_t) };

typedef enum {
    QC_LOCATION_OPERAND, /* at the qc_operand at `offset` in the instruction */
    QC_LOCATION_FIELD,   /* `size` bytes at `offset` in the instruction; bits above `width` are ignored */
    QC_LOCATION_STATE,   /* likewise in the wave */
    QC_LOCATION_EVENT,
} qc_location_kind;

typedef struct {
    const char *name;
    qc_location_kind kind;
    unsigned width; /* in bits; of an operand, the most */
    size_t offset, size;
    uint32_t initial;
} qc_location_info;

extern const qc_location_info qc_locations[QC_ALL_LOCATIONS];

static inline bool qc_is_operand(qc_location location) {
    return (int)location < QC_OPERAND_COUNT;
}

/* Where a word of a field is in the instruction, or a word of state in the wave. Of a VGPR, it is lane 0's.
 */
static inline size_t qc_word_offset(qc_location location, unsigned word) {
    size_t stride = location == QC_AT_VGPR ? sizeof(uint32_t[QC_MAX_LANES]) : sizeof(uint32_t);
    return qc_locations[location].offset + word * stride;
}

bool qc_location_named(const char *name, qc_location *location);
unsigned qc_location_word_width(qc_location location);

qc_operand *qc_instruction_operand(const qc_instruction *instruction, qc_location operand);
/* Whether an operand's register file has such a word. */
bool qc_operand_has_word(const qc_operand *operand, unsigned word);
/* An operand's word must exist. `lane` matters only in a VGPR. */
uint32_t qc_location_read(const qc_wave *wave, const qc_instruction *instruction, qc_location location,
                          unsigned word, unsigned lane);
void qc_location_write(qc_wave *wave, const qc_instruction *instruction, qc_location location, unsigned word,
                       unsigned lane, uint32_t value);
uint32_t qc_field_read(const qc_instruction *instruction, qc_location field);
void qc_field_write(qc_instruction *instruction, qc_location field, uint32_t value);

#endif
