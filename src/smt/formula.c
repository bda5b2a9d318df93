/* Small pieces of formula, and the integer operations. Single bits stay Booleans wherever they can. */

#include "base/guard.h"
#include "smt/encode.h"

/* Z3 calls its handler last, at the edge of its C interface, and allows it not to return. */
void qc_z3_fail(Z3_context z3, Z3_error_code error) {
    const char *message = Z3_get_error_msg(z3, error);
    /* Z3 gives a failed allocation the code of any other exception. */
    if (error == Z3_MEMOUT_FAIL || qc_equal(message, "out of memory"))
        qc_out_of_memory();
    qc_internal_error("Z3: %s", message);
}

Z3_context qc_z3_open(Z3_model *empty) {
    Z3_config config = Z3_mk_config();
    Z3_context z3 = Z3_mk_context(config);
    Z3_del_config(config);
    if (!z3)
        qc_out_of_memory();
    Z3_set_error_handler(z3, qc_z3_fail);
    *empty = Z3_mk_model(z3);
    Z3_model_inc_ref(z3, *empty);
    return z3;
}

void qc_z3_close(Z3_context z3, Z3_model empty) {
    Z3_model_dec_ref(z3, empty);
    Z3_del_context(z3);
}

Z3_ast qc_z3_number(Z3_context z3, unsigned width, uint64_t value) {
    return Z3_mk_unsigned_int64(z3, value, Z3_mk_bv_sort(z3, width));
}

static bool is_boolean(Z3_context z3, Z3_ast value) {
    return Z3_get_sort_kind(z3, Z3_get_sort(z3, value)) == Z3_BOOL_SORT;
}

static unsigned width_of(Z3_context z3, Z3_ast bits) {
    return Z3_get_bv_sort_size(z3, Z3_get_sort(z3, bits));
}

Z3_ast qc_z3_bits(Z3_context z3, Z3_ast value) {
    return is_boolean(z3, value) ? Z3_mk_ite(z3, value, qc_z3_number(z3, 1, 1), qc_z3_number(z3, 1, 0))
                                 : value;
}

Z3_ast qc_z3_truth(Z3_context z3, Z3_ast value) {
    return is_boolean(z3, value) ? value : Z3_mk_eq(z3, value, qc_z3_number(z3, 1, 1));
}

Z3_ast qc_z3_resize(Z3_context z3, Z3_ast value, unsigned width) {
    unsigned has = width_of(z3, value);
    if (has == width)
        return value;
    return has < width ? Z3_mk_zero_ext(z3, width - has, value) : Z3_mk_extract(z3, width - 1, 0, value);
}

Z3_ast qc_z3_and(Z3_context z3, Z3_ast a, Z3_ast b) {
    return Z3_mk_and(z3, 2, (Z3_ast[]){a, b});
}

Z3_ast qc_z3_or(Z3_context z3, Z3_ast a, Z3_ast b) {
    return Z3_mk_or(z3, 2, (Z3_ast[]){a, b});
}

bool qc_z3_value(Z3_context z3, Z3_model model, Z3_ast formula, bool complete, uint64_t *value) {
    Z3_ast result = qc_z3_bits(z3, formula);
    if (!Z3_is_numeral_ast(z3, result) && !Z3_model_eval(z3, model, result, complete, &result))
        return false;
    return Z3_is_numeral_ast(z3, result) && Z3_get_numeral_uint64(z3, result, value);
}

Z3_ast qc_z3_unknown(qc_encoder *encoder, const char *name, unsigned width, const Z3_ast *arguments,
                     unsigned count) {
    Z3_context z3 = encoder->z3;
    Z3_sort domain[QC_MOST_ARGUMENTS] = {0};
    /* SMT-LIB has no overloading, so a function's widths are part of its name. */
    for (unsigned i = 0; i < count; i++) {
        domain[i] = Z3_get_sort(z3, arguments[i]);
        name = qc_format(encoder->arena, "%s_%u", name, width_of(z3, arguments[i]));
    }
    if (count)
        name = qc_format(encoder->arena, "%s_to_%u", name, width);
    encoder->uses_functions |= count > 0;
    Z3_func_decl function =
        Z3_mk_func_decl(z3, Z3_mk_string_symbol(z3, name), count, domain, Z3_mk_bv_sort(z3, width));
    return Z3_mk_app(z3, function, count, arguments);
}

static Z3_ast count_ones(Z3_context z3, Z3_ast a, unsigned width) {
    unsigned narrow = width < 7 ? width : 7; /* enough to count to 64 */
    Z3_ast sum = qc_z3_number(z3, narrow, 0);
    for (unsigned i = 0; i < width; i++)
        sum = Z3_mk_bvadd(z3, sum, qc_z3_resize(z3, Z3_mk_extract(z3, i, i, a), narrow));
    return qc_z3_resize(z3, sum, width);
}

static Z3_ast leading_zeros(Z3_context z3, Z3_ast a, unsigned width) {
    Z3_ast count = qc_z3_number(z3, width, width);
    for (unsigned i = 0; i < width; i++)
        count = Z3_mk_ite(z3, qc_z3_truth(z3, Z3_mk_extract(z3, i, i, a)),
                          qc_z3_number(z3, width, width - 1 - i), count);
    return count;
}

static Z3_ast reverse(Z3_context z3, Z3_ast a, unsigned width) {
    Z3_ast result = Z3_mk_extract(z3, 0, 0, a);
    for (unsigned i = 1; i < width; i++)
        result = Z3_mk_concat(z3, result, Z3_mk_extract(z3, i, i, a));
    return result;
}

/* A tree of choices, by one bit of the index at each level. */
static Z3_ast look_up(const qc_encoder *encoder, const qc_node *node, Z3_ast index) {
    Z3_context z3 = encoder->z3;
    qc_term entries[QC_MOST_ARGUMENTS];
    Z3_ast choices[QC_MOST_ARGUMENTS] = {0};
    size_t count = qc_arguments_of(encoder->terms, (qc_term)node->value, entries);
    for (size_t i = 0; i < count; i++)
        choices[i] = qc_z3_number(z3, node->width, qc_node_of(encoder->terms, entries[i])->value);
    for (unsigned bit = 0; count > 1; bit++) {
        Z3_ast is_set = qc_z3_truth(z3, Z3_mk_extract(z3, bit, bit, index));
        count /= 2;
        for (size_t i = 0; i < count; i++)
            choices[i] = Z3_mk_ite(z3, is_set, choices[2 * i + 1], choices[2 * i]);
    }
    return choices[0];
}

/* A 1-bit operation that has a Boolean form, or NULL. */
static Z3_ast encode_logic(Z3_context z3, qc_operation operation, const Z3_ast *x) {
    switch (operation) {
    case QC_NOT: return Z3_mk_not(z3, qc_z3_truth(z3, x[0]));
    case QC_AND: return qc_z3_and(z3, qc_z3_truth(z3, x[0]), qc_z3_truth(z3, x[1]));
    case QC_OR: return qc_z3_or(z3, qc_z3_truth(z3, x[0]), qc_z3_truth(z3, x[1]));
    case QC_XOR: return Z3_mk_xor(z3, qc_z3_truth(z3, x[0]), qc_z3_truth(z3, x[1]));
    case QC_SELECT: return Z3_mk_ite(z3, qc_z3_truth(z3, x[0]), qc_z3_truth(z3, x[1]), qc_z3_truth(z3, x[2]));
    default: return NULL;
    }
}

Z3_ast qc_encode_integer(const qc_encoder *encoder, const qc_node *node, const Z3_ast *operands) {
    Z3_context z3 = encoder->z3;
    unsigned width = node->width;
    Z3_ast logic = width == 1 ? encode_logic(z3, node->operation, operands) : NULL;
    if (logic)
        return logic;
    Z3_ast a = qc_z3_bits(z3, operands[0]), b = node->operands[1] ? qc_z3_bits(z3, operands[1]) : NULL;
    switch (node->operation) {
    case QC_NOT: return Z3_mk_bvnot(z3, a);
    case QC_AND: return Z3_mk_bvand(z3, a, b);
    case QC_OR: return Z3_mk_bvor(z3, a, b);
    case QC_XOR: return Z3_mk_bvxor(z3, a, b);
    case QC_ADD: return Z3_mk_bvadd(z3, a, b);
    case QC_SUBTRACT: return Z3_mk_bvsub(z3, a, b);
    case QC_MULTIPLY: return Z3_mk_bvmul(z3, a, b);
    case QC_DIVIDE: return Z3_mk_bvudiv(z3, a, b); /* SMT-LIB 2.6 treats a zero divisor as the IR does */
    case QC_REMAINDER: return Z3_mk_bvurem(z3, a, b);
    case QC_SHIFT_LEFT: return Z3_mk_bvshl(z3, a, b);
    case QC_SHIFT_RIGHT: return Z3_mk_bvlshr(z3, a, b);
    case QC_SHIFT_SIGNED: return Z3_mk_bvashr(z3, a, b);
    case QC_COUNT_ONES: return count_ones(z3, a, width);
    case QC_LEADING_ZEROS: return leading_zeros(z3, a, width);
    case QC_REVERSE: return reverse(z3, a, width);
    case QC_EQUAL: return Z3_mk_eq(z3, a, b);
    case QC_BELOW: return Z3_mk_bvult(z3, a, b);
    case QC_LESS: return Z3_mk_bvslt(z3, a, b);
    case QC_SELECT: return Z3_mk_ite(z3, qc_z3_truth(z3, operands[0]), b, operands[2]);
    case QC_RARELY: return operands[0];
    case QC_EXTRACT: return Z3_mk_extract(z3, (unsigned)node->value + width - 1, (unsigned)node->value, a);
    case QC_CONCATENATE: return Z3_mk_concat(z3, a, b);
    case QC_ZERO_EXTEND: return qc_z3_resize(z3, a, width);
    case QC_SIGN_EXTEND: return Z3_mk_sign_ext(z3, width - width_of(z3, a), a);
    case QC_LOOKUP: return look_up(encoder, node, a);
    default: qc_internal_error("an operation was encoded as an integer one, which it is not");
    }
}
