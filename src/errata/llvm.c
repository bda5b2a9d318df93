/* The encoding tables against LLVM's disassembler. Instructions are built from the manual's own fields: every
 * opcode number, to see which name LLVM gives it, and then a few with each bit flipped in turn, to see which
 * bits LLVM reads and what it calls them. */
#include <string.h>

#include "asm/llvm/disassemble.h"
#include "asm/table.h"
#include "errata/audit.h"

enum { SAMPLES = 8, FARTHEST_SLIP = 2, SGPR_FIELD_BITS = 7 };

typedef struct {
    uint8_t bytes[QC_LONGEST_INSTRUCTION];
} code;

typedef struct {
    qc_audit *audit;
    const qc_target *target;
    const qc_encoding *encoding;
    QC_LIST(const qc_entry *) entries;
    qc_field opcode;
    unsigned bits;
    bool null_sgprs;    /* some formats have a field for an SGPR that must name none */
    code *codes;        /* by opcode */
    const char **texts; /* likewise */
    qc_map numbers;     /* LLVM's name to its place in `texts` */
} probe;

static void flip(code *instruction, unsigned bit) {
    instruction->bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
}

static void put(code *instruction, const qc_field *field, unsigned value) {
    for (unsigned bit = field->low; bit <= field->high && value; bit++, value >>= 1)
        if (value & 1)
            flip(instruction, bit);
}

static const char **disassemble(const probe *format, const code *codes, size_t count) {
    qc_arena *arena = format->audit->arena;
    qc_disassembly *all = QC_NEW_ARRAY(arena, qc_disassembly, count);
    const char **texts = QC_NEW_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        all[i] = (qc_disassembly){codes[i].bytes, sizeof codes[i].bytes, NULL};
    qc_disassemble(arena, format->target, format->audit->plan->isa->features.narrowest_wave, all, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = all[i].text;
    return texts;
}

static const char *mnemonic(qc_arena *arena, const char *text) {
    return qc_bare_mnemonic(arena, qc_substring(arena, text, strcspn(text, " ")));
}

static const qc_witness *witness_for(const probe *format, const code *instruction, const char *text) {
    qc_text command = {.arena = format->audit->arena};
    qc_text_add(&command, "echo");
    for (unsigned i = 0; i < format->bits / 8; i++)
        qc_text_format(&command, " 0x%02x", instruction->bytes[i]);
    qc_text_format(&command, " | llvm-mc --disassemble -triple=amdgcn -mcpu=%s", format->target->name);
    const qc_witness witness = {.command = command.bytes, .llvm = text};
    return qc_copy(command.arena, &witness, sizeof witness);
}

/* ---- Opcodes ---- */

/* Disassembles every opcode, and returns how many entries LLVM has at their own numbers. */
static size_t try_opcodes(probe *format) {
    qc_arena *arena = format->audit->arena;
    size_t count = (size_t)1 << (format->opcode.high - format->opcode.low + 1), agreeing = 0;
    format->codes = QC_NEW_ARRAY(arena, code, count);
    for (unsigned number = 0; number < count; number++) {
        for (size_t i = 0; i < format->encoding->fields.count; i++) {
            const qc_field *field = &format->encoding->fields.items[i];
            if (field->fixed)
                put(&format->codes[number], field, field->value);
            else if (format->null_sgprs && !qc_equal(field->name, "OP") &&
                     field->high - field->low + 1 == SGPR_FIELD_BITS)
                put(&format->codes[number], field, format->audit->plan->isa->features.null_code);
        }
        put(&format->codes[number], &format->opcode, number);
    }
    format->texts = disassemble(format, format->codes, count);
    format->numbers = (qc_map){.arena = arena};
    for (size_t number = count; number-- > 0;)
        if (format->texts[number])
            qc_map_put(&format->numbers, mnemonic(arena, format->texts[number]),
                       (const void *)&format->texts[number]);
    for (size_t i = 0; i < format->entries.count; i++) {
        const qc_entry *entry = format->entries.items[i];
        const char *text = entry->opcode < count ? format->texts[entry->opcode] : NULL;
        if (text && qc_equal(mnemonic(arena, text), entry->name)) {
            qc_map_put(&format->numbers, entry->name, (const void *)&format->texts[entry->opcode]);
            agreeing++;
        }
    }
    return agreeing;
}

/* LLVM's number for an entry less the manual's; 0 also if LLVM does not have the name. */
static long slip_of(const probe *format, const qc_entry *entry) {
    const char **text = qc_map_get(&format->numbers, entry->name);
    return text ? text - format->texts - (long)entry->opcode : 0;
}

/* Entries that are all off by the same amount are one finding. */
static void check_numbers(const probe *format) {
    qc_arena *arena = format->audit->arena;
    for (size_t i = 0; i < format->entries.count; i++) {
        const qc_entry *entry = format->entries.items[i];
        long slip = slip_of(format, entry), number = entry->opcode + slip;
        qc_strings alike = {0};
        for (size_t j = 0; slip && j < format->entries.count; j++)
            if (slip_of(format, format->entries.items[j]) == slip)
                QC_PUSH(arena, &alike, format->entries.items[j]->name);
        if (alike.count == 0 || alike.items[0] != entry->name)
            continue;
        const char *others = alike.count > 1 ? qc_format(arena, "; %zu instructions have this offset of %+ld",
                                                         alike.count, -slip)
                                             : "";
        qc_report_erratum(
            format->audit,
            (qc_erratum){QC_CHECK_LLVM_OPCODE, QC_CONFIDENCE_HIGH, entry->format,
                         qc_format(arena, "its %s opcode is %u in the manual, but %ld in LLVM%s",
                                   entry->format, entry->opcode, number, others),
                         .witness = witness_for(format, &format->codes[number], format->texts[number]),
                         .entry = entry, .ops = alike});
    }
}

static void report_field(const probe *format, qc_confidence confidence, const char *message,
                         const code *instruction, const char *text) {
    qc_report_erratum(format->audit, (qc_erratum){QC_CHECK_LLVM_FIELD, confidence, message, message,
                                                  .witness = witness_for(format, instruction, text),
                                                  .encoding = format->encoding, .convention = message});
}

/* Where most opcodes disagree, it is their field that is misplaced. Moves it to where they agree. */
static bool find_opcode_field(probe *format) {
    const qc_field printed = format->opcode;
    if (try_opcodes(format) * 2 > format->entries.count)
        return true;
    for (int slip = -FARTHEST_SLIP; slip <= FARTHEST_SLIP; slip++) {
        format->opcode.low = printed.low + (unsigned)slip;
        format->opcode.high = printed.high + (unsigned)slip;
        if (slip == 0 || (int)printed.low + slip < 0 || format->opcode.high >= format->bits ||
            try_opcodes(format) * 2 <= format->entries.count)
            continue;
        size_t shown = qc_mask(printed.high - printed.low + 1);
        while (!format->texts[shown])
            shown--;
        report_field(format, QC_CONFIDENCE_HIGH,
                     qc_format(format->audit->arena,
                               "the field OP is [%u:%u] in the manual, but [%u:%u] in LLVM", printed.high,
                               printed.low, format->opcode.high, format->opcode.low),
                     &format->codes[shown], format->texts[shown]);
        return true;
    }
    return false;
}

/* ---- The other fields ---- */

static bool is_in_a_field(const probe *format, unsigned bit) {
    for (size_t i = 0; i < format->encoding->fields.count; i++)
        if (bit >= format->encoding->fields.items[i].low && bit <= format->encoding->fields.items[i].high)
            return true;
    return bit >= format->opcode.low && bit <= format->opcode.high;
}

/* The one-bit field that LLVM names in `after` and not in `before`, or NULL. */
static const qc_field *flag_gained(const probe *format, const char *before, const char *after) {
    qc_arena *arena = format->audit->arena;
    qc_strings old = qc_split(arena, before, " ,"), words = qc_split(arena, after, " ,");
    for (size_t i = 0; i < words.count; i++) {
        const qc_field *field = qc_encoding_field(format->encoding, qc_upper_case(arena, words.items[i]));
        if (field && field->high == field->low && !qc_contains(&old, words.items[i]) && i + 1 == words.count)
            return field;
    }
    return NULL;
}

static void check_bits(const probe *format, const qc_entry *sample) {
    qc_arena *arena = format->audit->arena;
    const char **found = qc_map_get(&format->numbers, sample->name);
    code *codes = QC_NEW_ARRAY(arena, code, format->bits);
    for (unsigned bit = 0; found && bit < format->bits; bit++) {
        codes[bit] = format->codes[found - format->texts];
        flip(&codes[bit], bit);
    }
    const char **texts = found ? disassemble(format, codes, format->bits) : NULL;
    for (unsigned bit = 0; found && bit < format->bits; bit++) {
        if (!texts[bit] || qc_equal(texts[bit], *found) ||
            !qc_equal(mnemonic(arena, texts[bit]), sample->name))
            continue;
        const qc_field *flag = flag_gained(format, *found, texts[bit]);
        if (flag && flag->low != bit)
            report_field(format, QC_CONFIDENCE_HIGH,
                         qc_format(arena, "the field %s is bit %u in the manual, but bit %u in LLVM",
                                   flag->name, flag->low, bit),
                         &codes[bit], texts[bit]);
        else if (!is_in_a_field(format, bit))
            report_field(format, QC_CONFIDENCE_LOW,
                         qc_format(arena, "LLVM reads bit %u, which is in no field of the manual", bit),
                         &codes[bit], texts[bit]);
    }
}

static void check_format(qc_audit *audit, const qc_target *target, const qc_manual *manual,
                         const qc_encoding *encoding) {
    const qc_field *opcode = qc_encoding_field(encoding, "OP");
    probe format = {audit, target, encoding, .bits = 0};
    for (size_t i = 0; i < manual->entries.count; i++)
        if (qc_equal(manual->entries.items[i].format, encoding->name))
            QC_PUSH(audit->arena, &format.entries, &manual->entries.items[i]);
    for (size_t i = 0; i < encoding->fields.count; i++)
        if (encoding->fields.items[i].high >= format.bits)
            format.bits = (encoding->fields.items[i].high / 32 + 1) * 32;
    if (!opcode || opcode->high - opcode->low >= QC_WIDEST_OPCODE ||
        format.bits > QC_LONGEST_INSTRUCTION * 8 || format.entries.count == 0)
        return;
    format.opcode = *opcode;
    probe second = format;
    second.null_sgprs = true;
    bool found = find_opcode_field(&format);
    if (!found && find_opcode_field(&second)) {
        format = second;
    } else if (!found) {
        qc_report_erratum(
            audit,
            (qc_erratum){QC_CHECK_LLVM_FIELD, QC_CONFIDENCE_LOW, NULL,
                         qc_format(audit->arena,
                                   "with this encoding, LLVM's %s knows fewer than half of its instructions",
                                   target->name),
                         .encoding = encoding});
        return;
    }
    check_numbers(&format);
    for (size_t i = 0; i < format.entries.count; i += (format.entries.count + SAMPLES - 1) / SAMPLES)
        check_bits(&format, format.entries.items[i]);
}

void qc_audit_llvm(qc_audit *audit) {
    const qc_manual *manual = qc_audited_tables(audit);
    const qc_target *target = audit->plan->isa->target;
    for (size_t i = 0; target && i < manual->encodings.count; i++)
        check_format(audit, target, manual, &manual->encodings.items[i]);
}
