/* Changed registers are found by comparing the wave with a copy. Stores are read back from the interpreter,
 * which still holds the values of its last run. */
#include "emu/observer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "ir/build.h"

enum { TTMP_COUNT = 16 };

/* Registers with names of their own. One of 0 bytes has a bit for each lane. */
static const struct {
    const char *name;
    size_t offset, size;
} specials[] = {
    {"vcc", offsetof(qc_wave, sgpr[QC_SGPR_VCC]), 0},
    {"exec", offsetof(qc_wave, sgpr[QC_SGPR_EXEC]), 0},
    {"m0", offsetof(qc_wave, sgpr[QC_SGPR_M0]), 4},
    {"scc", offsetof(qc_wave, scc), 4},
    {"mode", offsetof(qc_wave, mode), 4},
    {"status", offsetof(qc_wave, status), 4},
    {"trapsts", offsetof(qc_wave, trapsts), 4},
    {"vcc_hi", offsetof(qc_wave, sgpr[QC_SGPR_VCC + 1]), 4},
    {"pc", offsetof(qc_wave, pc), 8},
};

static const struct {
    const char *prefix;
    unsigned first, count;
    bool vector;
} files[] = {{"s", 0, QC_SGPR_VCC, false},
             {"ttmp", QC_SGPR_TTMP, TTMP_COUNT, false},
             {"v", 0, QC_FIRST_ACCVGPR, true},
             {"a", QC_FIRST_ACCVGPR, QC_VGPR_COUNT - QC_FIRST_ACCVGPR, true}};

static size_t special_size(size_t special, unsigned lanes) {
    return specials[special].size ? specials[special].size : lanes / 8;
}

static uint64_t special_value(const qc_wave *wave, size_t special, unsigned lanes) {
    uint64_t value = 0;
    memcpy(&value, (const char *)wave + specials[special].offset, special_size(special, lanes));
    return value;
}

bool qc_read_register(const qc_wave *wave, unsigned lanes, const char *name, unsigned lane, uint64_t *value) {
    for (size_t i = 0; i < QC_COUNT(specials); i++)
        if (strcasecmp(name, specials[i].name) == 0) {
            *value = special_value(wave, i, lanes);
            return true;
        }
    for (size_t i = 0; i < QC_COUNT(files); i++) {
        size_t length = strlen(files[i].prefix);
        if (strncasecmp(name, files[i].prefix, length) != 0 || !isdigit((unsigned char)name[length]))
            continue;
        char *end;
        unsigned long number = strtoul(name + length, &end, 10);
        if (*end || number >= files[i].count || (files[i].vector && lane >= lanes))
            return false;
        number += files[i].first;
        *value = files[i].vector ? wave->vgpr[number][lane] : wave->sgpr[number];
        return true;
    }
    return false;
}

static void add_change(qc_observation *seen, const char *name, uint64_t value, size_t size) {
    QC_PUSH(seen->arena, &seen->changes,
            (qc_change){name, qc_format(seen->arena, "0x%0*" PRIx64, (int)size * 2, value)});
}

static void compare_files(qc_observation *seen, const qc_wave *before, const qc_wave *after, unsigned lanes) {
    for (size_t i = 0; i < QC_COUNT(files); i++)
        for (unsigned number = 0, at = files[i].first; number < files[i].count; number++, at++) {
            if (!files[i].vector && before->sgpr[at] != after->sgpr[at])
                add_change(seen, qc_format(seen->arena, "%s%u", files[i].prefix, number), after->sgpr[at], 4);
            for (unsigned lane = 0; files[i].vector && lane < lanes; lane++)
                if (before->vgpr[at][lane] != after->vgpr[at][lane])
                    add_change(seen, qc_format(seen->arena, "%s%u[%u]", files[i].prefix, number, lane),
                               after->vgpr[at][lane], 4);
        }
}

static void list_stores(qc_observation *seen, qc_interpreter *interpreter) {
    const qc_program *program = qc_interpreter_program(interpreter);
    const qc_terms *terms = program->terms;
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        if (access->kind == QC_ACCESS_LOAD || !qc_is_memory(access->space))
            continue;
        bool varying = qc_node_of(terms, access->guard)->varying ||
                       qc_node_of(terms, access->address)->varying ||
                       qc_node_of(terms, access->value)->varying;
        const char *space = qc_lower_case(seen->arena, qc_space_name(access->space));
        for (unsigned lane = 0; lane < (varying ? terms->lanes : 1); lane++)
            if (qc_interpreter_value(interpreter, access->guard, lane))
                add_change(seen,
                           qc_format(seen->arena, "%s[0x%" PRIx64 "]", space,
                                     qc_interpreter_value(interpreter, access->address, lane)),
                           qc_interpreter_value(interpreter, access->value, lane),
                           qc_width(terms, access->value) / 8);
    }
}

static void find_changes(qc_observation *seen, const qc_worker *worker, qc_wave *before,
                         const qc_wave *after) {
    unsigned lanes = worker->code->machine->lanes;
    /* Going on to the next instruction is no change worth listing. */
    if (before->pc != after->pc || (seen->site->variants[0] && seen->site->variants[0]->writes_pc))
        before->pc += seen->site->decoded.size;
    compare_files(seen, before, after, lanes);
    for (size_t i = 0; i < QC_COUNT(specials); i++)
        if (special_value(before, i, lanes) != special_value(after, i, lanes))
            add_change(seen, specials[i].name, special_value(after, i, lanes), special_size(i, lanes));
    if (!seen->site->skipped)
        list_stores(seen, worker->interpreters.items[seen->site->variants[0]->number]);
}

qc_status qc_step_observed(qc_worker *worker, qc_wave *wave, const qc_site *site) {
    qc_observer *observer = worker->observer;
    qc_observation seen = {.code = worker->code, .site = site};
    qc_wave *before = NULL;
    if (observer->wants_changes) {
        seen.arena = qc_arena_new();
        before = qc_copy(seen.arena, wave, sizeof *wave);
    }
    qc_status status = qc_step(worker, wave, site, qc_perform_interpreted);
    if (status < QC_TRAP) {
        if (before)
            find_changes(&seen, worker, before, wave);
        observer->notice(observer, &seen);
    }
    if (seen.arena)
        qc_arena_free(seen.arena);
    return status;
}
