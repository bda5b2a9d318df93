/* The program is program.hip, with the plan's tables in the place of its marked line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "eval/json.h"
#include "measure/plan.h"

/* The kernel branches over all trials at once, and a branch reaches 128 KiB. */
enum { MOST_TRIALS = 2500 };

static const char marker[] = "// The tables go here.\n";

static void add_literal(qc_text *out, const char *text) {
    qc_text_add_char(out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '?')
            qc_text_format(out, "\\%03o", *at);
        else
            qc_text_format(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    qc_text_add_char(out, '"');
}

/* Adds an object's members without its braces, and releases it. */
static void add_members(qc_text *out, json_t *object) {
    size_t flags = JSON_COMPACT | JSON_EMBED, size = json_dumpb(object, NULL, 0, flags);
    char *text = qc_allocate(out->arena, size + 1, 1);
    json_dumpb(object, text, size, flags);
    json_decref(object);
    add_literal(out, text);
}

/* The name by which `qcode test` finds the very encoding that ran. */
static const char *name_of(const qc_probe_plan *plan, const qc_entry *entry) {
    bool is_short = qc_isa_find(plan->options->isa, entry->name) != entry;
    return is_short ? qc_format(plan->arena, "%s_e32", entry->name) : entry->name;
}

static void add_code(const qc_probe_plan *plan, qc_text *out) {
    qc_text_add(out, "#define TRIALS");
    for (size_t i = 0; i < plan->trials.count; i++) {
        const qc_trial *trial = plan->trials.items[i];
        qc_text_format(out, " \\\n    TRIAL(%zu, \"", i);
        for (uint32_t word = 0; word < trial->decoded.size / 4; word++)
            qc_text_format(out, "%s0x%08" PRIx32, word ? ", " : "", trial->words[word]);
        qc_text_add(out, "\")");
    }
    qc_text_add(out, "\n\n");
}

static void add_trials(const qc_probe_plan *plan, qc_text *out) {
    const qc_isa *isa = plan->options->isa;
    qc_text_add(out, "static const Trial trials[] = {\n");
    for (size_t i = 0; i < plan->trials.count; i++) {
        const qc_trial *trial = plan->trials.items[i];
        qc_text_format(out, "    {%d, ", (int)trial->base_place - 1);
        add_members(out, json_pack("{so so so so so}", "isa", qc_json_text(isa->argument), "op",
                                   qc_json_text(name_of(plan, trial->entry)), "gpu",
                                   qc_json_text(plan->options->gpu->name), "question",
                                   qc_json_text(qc_question_name(trial->question)), "code",
                                   qc_json_text(trial->code)));
        qc_text_add(out, "},\n");
    }
    qc_text_add(out, "};\n\n");
}

static void add_row(size_t trial, const qc_probe_row *row, qc_text *out) {
    qc_text_format(out, "    {%zu, ", trial);
    add_members(out, qc_json_values(&row->inputs));
    qc_text_add(out, ", \"");
    for (size_t i = 0; i < row->settings.count; i++)
        qc_text_format(out, "%s%" PRIu32 "=%" PRIx32, i ? " " : "", row->settings.items[i].place,
                       row->settings.items[i].value);
    qc_text outputs = {.arena = out->arena};
    for (size_t i = 0; i < row->outputs.count; i++) {
        const qc_probe_output *output = &row->outputs.items[i];
        qc_text_format(&outputs, "%s%s %u %u", i ? " " : "", output->name, output->place, output->words);
    }
    qc_text_add(out, "\", ");
    add_literal(out, qc_text_string(&outputs));
    qc_text_add(out, "},\n");
}

static bool add_settings(const qc_probe_plan *plan, qc_text *out) {
    const qc_isa *isa = plan->options->isa;
    const qc_definition *wait = qc_map_get(&isa->definitions, "PROBE_WAITS");
    if (!wait || wait->value->kind != QC_EXPRESSION_STRING)
        return qc_error(plan->diagnostics,
                        "the corpus gives %s no PROBE_WAITS, the instructions that wait for all results",
                        isa->name);
    qc_text_add(out, "#define GPU ");
    add_literal(out, plan->options->gpu->name);
    qc_text_format(out, "\n#define LANES %u\n#define MODE_BITS \"%d\"\n#define WAITS", plan->lanes,
                   isa->features.mode_ieee ? 10 : 8);
    const qc_strings waits = qc_split(plan->arena, wait->value->string, ";");
    for (size_t i = 0; i < waits.count; i++) {
        qc_text_add_char(out, ' ');
        add_literal(out, qc_format(plan->arena, "%s\n", waits.items[i]));
    }
    qc_text_add(out, "\n\n");
    return true;
}

static const char *source_of(const qc_probe_plan *plan) {
    const char *frame = qc_embedded_text("src/measure/program.hip"), *gap = strstr(frame, marker);
    qc_text out = {.arena = plan->arena};
    qc_text_add_bytes(&out, frame, (size_t)(gap - frame));
    if (!add_settings(plan, &out))
        return NULL;
    add_code(plan, &out);
    qc_text_add(&out, "#ifndef __HIP_DEVICE_COMPILE__\n");
    add_trials(plan, &out);
    qc_text_add(&out, "static const Row rows[] = {\n");
    for (size_t i = 0; i < plan->trials.count; i++)
        for (size_t j = 0; j < plan->trials.items[i]->rows.count; j++)
            add_row(i, &plan->trials.items[i]->rows.items[j], &out);
    qc_text_format(&out, "};\n#endif\n%s", gap + strlen(marker));
    return qc_text_string(&out);
}

/* The trials of one question are next to each other. */
static void summarise(const qc_probe_plan *plan, qc_probe_program *program) {
    qc_map asked = {.arena = plan->arena};
    const qc_section *question = NULL;
    for (size_t i = 0; i < plan->trials.count; i++) {
        const qc_trial *trial = plan->trials.items[i];
        if (i == 0 || trial->question != question)
            QC_PUSH(plan->arena, &program->questions,
                    (qc_question_summary){.name = qc_question_name(trial->question),
                                          .asks = qc_section_value(plan->arena, trial->question, "asks")});
        question = trial->question;
        qc_question_summary *summary = &program->questions.items[program->questions.count - 1];
        summary->rows += trial->rows.count;
        qc_add_once(plan->arena, &summary->opcodes, trial->entry->name);
        qc_map_put(&asked, trial->entry->name, trial);
    }
    for (size_t i = 0; i < plan->doubtful.count; i++)
        if (!qc_map_get(&asked, plan->doubtful.items[i]))
            QC_PUSH(plan->arena, &program->unasked, plan->doubtful.items[i]);
}

bool qc_make_probe(qc_arena *arena, const qc_probe_options *options, qc_probe_program *program,
                   qc_diagnostics *diagnostics) {
    qc_probe_plan plan = {.arena = arena,
                          .options = options,
                          .diagnostics = diagnostics,
                          .lanes = options->isa->features.narrowest_wave};
    *program = (qc_probe_program){0};
    if (!qc_find_trials(&plan))
        return false;
    if (plan.trials.count > MOST_TRIALS)
        return qc_error(diagnostics,
                        "the questions come to %zu instructions, past the limit of %d: choose some with "
                        "--question or --op",
                        plan.trials.count, MOST_TRIALS);
    size_t kept = 0;
    for (size_t i = 0; i < plan.trials.count; i++) {
        if (!qc_add_rows(&plan, plan.trials.items[i]))
            return false;
        if (plan.trials.items[i]->rows.count)
            plan.trials.items[kept++] = plan.trials.items[i];
    }
    plan.trials.count = kept;
    summarise(&plan, program);
    if (program->questions.count == 0)
        return qc_error(diagnostics, "no question that was chosen has an instruction that %s can run",
                        options->gpu->name);
    program->source = source_of(&plan);
    return program->source != NULL;
}
