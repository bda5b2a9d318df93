#include "eval/examples.h"

#include <string.h>

static bool read_example(qc_arena *arena, const char *line, qc_vector *vector) {
    static const char *const sources[] = {"S0", "S1", "S2"};
    const char *arrow = strstr(line, "=>"), *open = strchr(line, '(');
    if (!arrow || !open || open > arrow)
        return false;
    qc_strings call = qc_split(arena, qc_substring(arena, line, (size_t)(arrow - line)), " \t(),");
    qc_strings result = qc_split(arena, arrow + 2, " \t;");
    if (call.count < 1 || call.count > 1 + QC_COUNT(sources) || result.count != 1)
        return false;
    vector->op = call.items[0];
    for (size_t i = 1; i < call.count; i++)
        QC_PUSH(arena, &vector->inputs, (qc_named_value){sources[i - 1], call.items[i]});
    QC_PUSH(arena, &vector->wanted, (qc_named_value){"D0", result.items[0]});
    return true;
}

static void read_block(qc_arena *arena, const qc_source *block, qc_examples *examples) {
    const char *text = block->text;
    for (unsigned number = block->first_line; *text; number++) {
        size_t length = strcspn(text, "\n");
        char *line = qc_substring(arena, text, length), *remark = strstr(line, "//");
        if (remark)
            *remark = '\0';
        qc_example example = {{.line = number},
                              {block, (uint32_t)(text - block->text), (uint32_t)strlen(line)}};
        if (read_example(arena, line, &example.vector))
            QC_PUSH(arena, examples, example);
        text += length + (text[length] != '\0');
    }
}

qc_examples qc_examples_of(qc_arena *arena, const qc_entry *entry) {
    qc_examples examples = {0};
    for (size_t i = 0; i < entry->blocks.count; i++)
        if (entry->blocks.items[i].role == QC_BLOCK_EXAMPLE)
            read_block(arena, &entry->blocks.items[i].source, &examples);
    return examples;
}
