#include "errata/draft.h"

#include <string.h>

qc_draft *qc_draft_of(qc_arena *arena, const qc_subject *subject) {
    qc_draft *draft = QC_NEW(arena, qc_draft);
    qc_manual *manual = qc_copy(arena, subject->isa->manual, sizeof *manual);
    const qc_entry *originals = manual->entries.items;
    manual->entries.items = qc_copy(arena, originals, manual->entries.count * sizeof *originals);
    draft->isa = *subject->isa;
    draft->isa.manual = manual;
    qc_map *by_name = &draft->isa.entries;
    by_name->arena = arena;
    by_name->slots = qc_copy(arena, by_name->slots, by_name->capacity * sizeof *by_name->slots);

    QC_PUSH(arena, &draft->originals, subject);
    QC_PUSH(arena, &draft->entries, &manual->entries.items[subject->entry - originals]);
    for (size_t i = 0; i < manual->entries.count; i++) {
        qc_entry *entry = &manual->entries.items[i];
        if (!qc_equal(qc_printed_name(entry), qc_printed_name(subject->entry)))
            continue;
        if (qc_map_get(by_name, entry->name) == &originals[i])
            qc_map_put(by_name, entry->name, entry);
        const qc_subject *other = qc_subject_of(arena, subject->isa, &originals[i]);
        if (other->entry != subject->entry &&
            qc_equal(qc_subject_hash(arena, other), qc_subject_hash(arena, subject))) {
            QC_PUSH(arena, &draft->originals, other);
            QC_PUSH(arena, &draft->entries, entry);
        }
    }
    return draft;
}

/* Gives the entry the edited blocks, and the subject those that are pseudocode. */
static void edit_blocks(qc_arena *arena, const qc_subject *original, const qc_edit *edit, qc_entry *entry,
                        qc_subject *subject) {
    *entry = *original->entry;
    entry->blocks.items = qc_copy(arena, entry->blocks.items, entry->blocks.count * sizeof(qc_block));
    subject->printed.count = subject->printed.capacity = 0;
    size_t offset = 0;
    for (size_t i = 0; i < entry->blocks.count && subject->printed.count < original->printed.count; i++) {
        const qc_source *printed = original->printed.items[subject->printed.count];
        if (printed != &original->entry->blocks.items[i].source)
            continue;
        entry->blocks.items[i].source.text = qc_edited(arena, edit, printed->text, offset);
        offset += strlen(printed->text) + 1;
        QC_PUSH(arena, &subject->printed, &entry->blocks.items[i].source);
    }
}

qc_subjects qc_edit_draft(qc_arena *arena, qc_draft *draft, const qc_edit *edit) {
    qc_subjects edited = {0};
    for (size_t i = 0; i < draft->originals.count; i++) {
        qc_subject *subject = qc_copy(arena, draft->originals.items[i], sizeof *subject);
        subject->isa = &draft->isa;
        subject->entry = draft->entries.items[i];
        subject->stale = NULL;
        if (i == 0) {
            edit_blocks(arena, draft->originals.items[0], edit, draft->entries.items[0], subject);
        } else {
            /* The same tokens may be laid out otherwise, so the edit's offsets hold only for the first. */
            draft->entries.items[i]->blocks = draft->entries.items[0]->blocks;
            subject->printed = edited.items[0]->printed;
        }
        /* The edited text takes a correction's place, and keeps what that says of the operands' types. */
        if (subject->correction) {
            qc_section *correction = qc_copy(arena, subject->correction, sizeof *correction);
            correction->source.text = qc_subject_text(arena, subject, QC_READING_PRINTED);
            subject->correction = correction;
        }
        QC_PUSH(arena, &edited, subject);
    }
    return edited;
}
