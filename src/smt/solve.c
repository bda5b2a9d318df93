/* A question is the condition as seen from a lane whose number is a variable. A model is checked against the
 * question before it is given out. */
#include "smt/solve.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "base/guard.h"
#include "smt/encode.h"

typedef struct {
    qc_encoder encoder;
    qc_term_list order;
    Z3_ast lane, formula;
    Z3_solver solver; /* or NULL */
    qc_cleanup cleanup;
} question;

static void release_question(void *resource) {
    const question *asked = resource;
    if (asked->solver)
        Z3_solver_dec_ref(asked->encoder.z3, asked->solver);
    qc_z3_close(asked->encoder.z3, asked->encoder.empty);
}

/* Marks the terms under a ballot or a read of a lane. */
static bool *find_crossings(qc_arena *arena, const qc_terms *terms, qc_term_list order) {
    bool *crosses = QC_NEW_ARRAY(arena, bool, terms->nodes.count);
    for (size_t i = order.count; i-- > 0;) {
        const qc_node *node = qc_node_of(terms, order.items[i]);
        crosses[node->operands[0]] |= qc_has_flag(node->operation, QC_CROSSES);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            crosses[node->operands[j]] |= crosses[order.items[i]];
    }
    return crosses;
}

static void pose(question *asked, const qc_terms *terms, qc_term condition, qc_solve_options options,
                 bool portable) {
    assert(qc_width(terms, condition) == 1);
    qc_encoder *encoder = &asked->encoder;
    *encoder =
        (qc_encoder){.arena = qc_arena_new(), .terms = terms, .options = options, .portable = portable};
    encoder->z3 = qc_z3_open(&encoder->empty);
    asked->solver = NULL;
    qc_cleanup_start(&asked->cleanup, release_question, asked);
    asked->order = qc_reachable(encoder->arena, terms, &condition, 1);
    encoder->crosses = find_crossings(encoder->arena, terms, asked->order);
    asked->lane = qc_z3_unknown(encoder, "lane", qc_lane_width(encoder), NULL, 0);
    asked->formula = qc_z3_truth(encoder->z3, qc_encode(encoder, condition, asked->lane));
}

static void drop(question *asked) {
    qc_cleanup_end(&asked->cleanup);
    qc_arena_free(asked->encoder.arena);
}

static void write_script(const question *asked, qc_text *out) {
    static const char *const logics[2][2] = {{"QF_BV", "QF_UFBV"}, {"QF_BVFP", "ALL"}};
    const qc_encoder *encoder = &asked->encoder;
    qc_text_add(out, Z3_benchmark_to_smtlib_string(
                         encoder->z3, "unsat: no input sets the condition in any lane",
                         logics[encoder->uses_floats][encoder->uses_functions], "unknown", "",
                         (unsigned)encoder->definitions.count, encoder->definitions.items, asked->formula));
}

void qc_solve_export(const qc_terms *terms, qc_term condition, qc_solve_options options, qc_text *out) {
    question asked;
    pose(&asked, terms, condition, options, true);
    write_script(&asked, out);
    drop(&asked);
}

void qc_solve_export_watching(const qc_terms *terms, qc_term condition, qc_term_list watched, qc_text *out) {
    question asked;
    pose(&asked, terms, condition, (qc_solve_options){0}, true);
    qc_encoder *encoder = &asked.encoder;
    qc_text names = {.arena = encoder->arena};
    for (size_t i = 0; i < watched.count; i++) {
        const char *name = qc_format(encoder->arena, "watched.%zu", i);
        Z3_ast value = qc_z3_bits(encoder->z3, qc_encode(encoder, watched.items[i], asked.lane));
        Z3_ast variable = qc_z3_unknown(encoder, name, qc_width(terms, watched.items[i]), NULL, 0);
        QC_PUSH(encoder->arena, &encoder->definitions, Z3_mk_eq(encoder->z3, variable, value));
        qc_text_format(&names, " %s", name);
    }
    qc_text_add(out, "(set-option :produce-models true)\n");
    write_script(&asked, out);
    if (watched.count)
        qc_text_format(out, "(get-value (%s))\n", names.bytes + 1);
    drop(&asked);
}

/* ---- The time limit ----
 * Z3's own timer keeps threads for later use, and a forked child would wait for them for ever. It also
 * goes by the clock on the wall, so that an answer would depend on the machine's load. */

typedef struct {
    Z3_context z3;
    unsigned milliseconds; /* 0 is no limit */
    qc_budget budget;
    clockid_t clock; /* of the solving thread's processor time */
    int64_t start;
    sem_t finished;
    bool rang;
} alarm_clock;

static bool finishes_within(alarm_clock *alarm, unsigned milliseconds) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long nanoseconds = end.tv_nsec + milliseconds % 1000 * 1000000L;
    end = (struct timespec){end.tv_sec + milliseconds / 1000 + nanoseconds / 1000000000,
                            nanoseconds % 1000000000};
    return TEMP_FAILURE_RETRY(sem_clockwait(&alarm->finished, CLOCK_MONOTONIC, &end)) == 0;
}

static int64_t milliseconds_used(const alarm_clock *alarm) {
    struct timespec now = {0};
    clock_gettime(alarm->clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000 - alarm->start;
}

static void *watch_clock(void *context) {
    alarm_clock *alarm = context;
    /* It keeps ringing, since Z3 forgets an interruption that comes before it has started. */
    enum { PERIOD = 10 /* milliseconds */ };
    while (!finishes_within(alarm, PERIOD)) {
        bool is_late = alarm->milliseconds && milliseconds_used(alarm) >= alarm->milliseconds;
        if (is_late || qc_is_spent(alarm->budget)) {
            alarm->rang = true;
            Z3_interrupt(alarm->z3);
        }
    }
    return NULL;
}

/* Sets `reason` if it cannot say. */
static Z3_lbool check(qc_arena *arena, const qc_encoder *encoder, Z3_solver solver, const char **reason) {
    Z3_context z3 = encoder->z3;
    alarm_clock alarm = {.z3 = z3,
                         .milliseconds = encoder->options.milliseconds,
                         .budget = {encoder->options.deadline, encoder->options.interrupt}};
    bool is_watched = alarm.milliseconds || alarm.budget.deadline || alarm.budget.interrupt;
    pthread_t watcher = {0};
    pthread_getcpuclockid(pthread_self(), &alarm.clock);
    alarm.start = milliseconds_used(&alarm);
    sem_init(&alarm.finished, 0, 0);
    if (is_watched && pthread_create(&watcher, NULL, watch_clock, &alarm) != 0) {
        *reason = "cannot start the solver's timer";
        return Z3_L_UNDEF;
    }
    /* From here on an error may be an interruption or a limit, which only leaves the question undecided. */
    Z3_set_error_handler(z3, NULL);
    Z3_lbool result = Z3_solver_check(z3, solver);
    Z3_error_code error = Z3_get_error_code(z3);
    sem_post(&alarm.finished);
    if (is_watched)
        pthread_join(watcher, NULL);
    sem_destroy(&alarm.finished);
    if (error == Z3_OK && (result == Z3_L_FALSE || (result == Z3_L_TRUE && !alarm.rang)))
        return result;
    if (alarm.rang && !alarm.milliseconds) {
        *reason = "the time ran out";
        return Z3_L_UNDEF;
    }
    *reason = alarm.rang
                  ? qc_format(arena, "timed out after %g s", alarm.milliseconds / 1000.0)
                  : qc_format(arena, "the solver gave up: %s",
                              error ? Z3_get_error_msg(z3, error) : Z3_solver_get_reason_unknown(z3, solver));
    return Z3_L_UNDEF;
}

/* ---- Answers ---- */

static bool read_value(question *asked, Z3_model found, qc_model_value *value) {
    qc_encoder *encoder = &asked->encoder;
    bool differs = qc_node_of(encoder->terms, value->term)->varying && encoder->crosses[value->term],
         read = true;
    for (unsigned lane = 0; lane < encoder->terms->lanes; lane++) {
        value->lanes[lane] = value->lanes[0];
        if (lane == 0 || differs) {
            Z3_ast formula =
                qc_encode(encoder, value->term, qc_z3_number(encoder->z3, qc_lane_width(encoder), lane));
            read &= qc_z3_value(encoder->z3, found, formula, true, &value->lanes[lane]);
        }
    }
    return read;
}

static bool read_model(qc_arena *arena, question *asked, Z3_model found, qc_model *model) {
    const qc_encoder *encoder = &asked->encoder;
    uint64_t holds = 0, lane = 0;
    bool read = qc_z3_value(encoder->z3, found, asked->formula, true, &holds) && holds &&
                qc_z3_value(encoder->z3, found, asked->lane, true, &lane);
    model->lane = (unsigned)lane;
    for (size_t i = 0; read && i < asked->order.count; i++) {
        qc_operation operation = qc_node_of(encoder->terms, asked->order.items[i])->operation;
        if (operation != QC_INPUT && operation != QC_UNDEFINED)
            continue;
        qc_model_value value = {.term = asked->order.items[i]};
        read = read_value(asked, found, &value);
        QC_PUSH(arena, &model->values, value);
    }
    for (size_t i = 0; read && i < encoder->reads.count; i++) {
        const qc_byte_read *byte = &encoder->reads.items[i];
        uint64_t address = 0, value = 0;
        read = qc_z3_value(encoder->z3, found, byte->address, true, &address) &&
               qc_z3_value(encoder->z3, found, byte->value, true, &value);
        QC_PUSH(arena, &model->bytes, (qc_model_byte){byte->space, address, (uint8_t)value});
    }
    return read;
}

static Z3_solver new_solver(const qc_encoder *encoder) {
    Z3_context z3 = encoder->z3;
    Z3_tactic tactic = Z3_mk_tactic(z3, encoder->uses_floats      ? "qffpbv"
                                        : encoder->uses_functions ? "qfufbv"
                                                                  : "qfbv");
    Z3_tactic_inc_ref(z3, tactic);
    Z3_solver solver = Z3_mk_solver_from_tactic(z3, tactic);
    Z3_solver_inc_ref(z3, solver);
    Z3_tactic_dec_ref(z3, tactic);
    Z3_params parameters = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, parameters);
    Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "rlimit"), encoder->options.effort);
    /* Otherwise Z3 takes Ctrl-C for itself, and the program goes on. */
    Z3_params_set_bool(z3, parameters, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, solver, parameters);
    Z3_params_dec_ref(z3, parameters);
    return solver;
}

qc_answer qc_solve(qc_arena *arena, const qc_terms *terms, qc_term condition, qc_solve_options options) {
    if (qc_is_cancelled(options.interrupt))
        return (qc_answer){.finding = QC_UNDECIDED, .reason = "the proof was cancelled"};
    question asked;
    pose(&asked, terms, condition, options, false);
    Z3_context z3 = asked.encoder.z3;
    Z3_solver solver = asked.solver = new_solver(&asked.encoder);
    for (size_t i = 0; i < asked.encoder.definitions.count; i++)
        asked.formula = qc_z3_and(z3, asked.formula, asked.encoder.definitions.items[i]);
    Z3_solver_assert(z3, solver, asked.formula);
    qc_answer answer = {QC_UNDECIDED, NULL, {0}};
    Z3_lbool result = check(arena, &asked.encoder, solver, &answer.reason);
    if (result == Z3_L_FALSE)
        answer.finding = QC_NEVER;
    if (result == Z3_L_TRUE) {
        Z3_model found = Z3_solver_get_model(z3, solver);
        Z3_model_inc_ref(z3, found);
        if (found && read_model(arena, &asked, found, &answer.model))
            answer.finding = asked.encoder.abstracted ? QC_PERHAPS : QC_SOMETIMES;
        else
            answer = (qc_answer){.reason = "the solver's model does not satisfy the question"};
        Z3_model_dec_ref(z3, found);
    }
    drop(&asked);
    return answer;
}
