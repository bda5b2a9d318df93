#include "report/sequences.h"

#include <inttypes.h>
#include <string.h>

#include "report/verdict.h"

enum { MOST_DIFFERENCES = 4 };

static void add_lane(const qc_wave_value *value, unsigned lane, qc_text *out) {
    const char *floats = qc_wave_value_floats(out->arena, value, lane);
    qc_text_add(out, qc_wave_value_text(out->arena, value, lane));
    if (floats)
        qc_text_format(out, " (%s)", floats);
}

/* Whether each lane has a constant more than the one below. */
static bool has_stride(const qc_wave_value *value) {
    for (unsigned lane = 2; lane < value->count; lane++)
        if (value->lanes[lane] - value->lanes[lane - 1] != value->lanes[1] - value->lanes[0])
            return false;
    return value->count == value->wave_lanes && value->lanes[1] > value->lanes[0];
}

static void add_input(const qc_wave_value *value, qc_text *out) {
    if (has_stride(value)) {
        qc_text_format(out, " %s=0x%" PRIx64 "+0x%" PRIx64 "*lane", value->name, value->lanes[0],
                       value->lanes[1] - value->lanes[0]);
        return;
    }
    for (unsigned lane = 0; lane < value->count; lane++) {
        if (!value->wave_lanes)
            qc_text_format(out, " %s=", value->name);
        else if (value->lanes[lane])
            qc_text_format(out, " %s[%u]=", value->name, lane);
        else
            continue;
        add_lane(value, lane, out);
    }
}

static void add_parting(const char *name, qc_code_place place, qc_text *out) {
    if (!place.text)
        qc_text_format(out, "    %s has no instruction that leads to it\n", name);
    else if (place.line)
        qc_text_format(out, "    %s:%u: %s\n", name, place.line, place.text);
    else
        qc_text_format(out, "    %s, offset 0x%" PRIx64 ": %s\n", name, place.offset, place.text);
}

static void describe_example(const qc_sequence_example *example, const char *const *names, qc_text *out) {
    qc_text_add(out, "  on");
    for (size_t i = 0; i < example->inputs.count; i++)
        add_input(&example->inputs.items[i], out);
    qc_text_add(out, ", and 0 in all else\n");
    int width = (int)(strlen(names[0]) > strlen(names[1]) ? strlen(names[0]) : strlen(names[1]));
    for (size_t i = 0; i < example->differences.count && i < MOST_DIFFERENCES; i++)
        for (unsigned side = 0; side < 2; side++) {
            const qc_wave_difference *difference = &example->differences.items[i];
            const qc_wave_value *value = &difference->values[side];
            qc_text_format(out, "  %-*s  %s", width, names[side], value->name);
            if (difference->has_lane)
                qc_text_format(out, "[%u]", difference->lane);
            qc_text_add(out, value->text ? " " : " = ");
            add_lane(value, difference->lane, out);
            qc_text_add_char(out, '\n');
        }
    if (example->differences.count > MOST_DIFFERENCES)
        qc_text_format(out, "  and %zu more outputs\n", example->differences.count - MOST_DIFFERENCES);
    if (!example->parts_at[0].text && !example->parts_at[1].text)
        return;
    qc_text_add(out, "  they part at\n");
    for (unsigned side = 0; side < 2; side++)
        add_parting(names[side], example->parts_at[side], out);
}

void qc_describe_sequences(const qc_sequence_verdict *verdict, qc_text *out) {
    qc_describe_headline(&verdict->verdict, out);
    if (verdict->example)
        describe_example(verdict->example, verdict->names, out);
    qc_describe_assumptions(&verdict->verdict, out);
}
