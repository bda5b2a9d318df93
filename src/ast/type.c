#include "ast/type.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

static const struct {
    const char *name;
    unsigned short width, fraction;
} float_formats[] = {
    {"f32", 32, 23}, {"f16", 16, 10}, {"f64", 64, 52}, {"bf16", 16, 7}, {"fp8", 8, 3},
    {"bf8", 8, 2},   {"fp6", 6, 3},   {"bf6", 6, 2},   {"fp4", 4, 1},   {"f", 32, 23},
};

bool qc_type_equal(qc_type a, qc_type b) {
    return a.kind == b.kind && a.width == b.width && a.fraction == b.fraction && a.count == b.count;
}

static bool integer_named(char letter, unsigned width, qc_type *type) {
    if (!letter || !strchr("bui", letter) || width < 1 || width > QC_WIDEST_TYPE)
        return false;
    qc_type_kind kind = letter == 'b' ? QC_TYPE_BITS : letter == 'u' ? QC_TYPE_UNSIGNED : QC_TYPE_SIGNED;
    *type = qc_integer_type(kind, width);
    return true;
}

bool qc_type_from_suffix(const char *suffix, qc_type *type) {
    if (!suffix[0])
        return false;
    const char *rest = suffix + 1;
    unsigned width = 32;
    if (*rest)
        qc_take_decimal(&rest, QC_WIDEST_TYPE, &width);
    if (suffix[0] != 'f' && !*rest)
        return integer_named(suffix[0], width, type);
    for (size_t i = 0; i < QC_COUNT(float_formats); i++)
        if (qc_equal(float_formats[i].name, suffix)) {
            *type = (qc_type){QC_TYPE_FLOAT, float_formats[i].width, float_formats[i].fraction, 0};
            return true;
        }
    return false;
}

bool qc_type_from_cast(unsigned width, const char *letters, qc_type *type) {
    if (qc_equal(letters, "BF"))
        return width == 16 && qc_type_from_suffix("bf16", type);
    if (qc_equal(letters, "F"))
        return qc_type_from_suffix(width == 16   ? "f16"
                                   : width == 32 ? "f32"
                                   : width == 64 ? "f64"
                                                 : "",
                                   type);
    return strlen(letters) == 1 && integer_named((char)(letters[0] - 'A' + 'a'), width, type);
}

const char *qc_type_name(qc_arena *arena, qc_type type) {
    const char *name = "nothing";
    switch (type.kind) {
    case QC_TYPE_NONE: break;
    case QC_TYPE_BITS: name = qc_format(arena, "b%u", type.width); break;
    case QC_TYPE_UNSIGNED: name = qc_format(arena, "u%u", type.width); break;
    case QC_TYPE_SIGNED: name = qc_format(arena, "i%u", type.width); break;
    case QC_TYPE_STRING: name = "string"; break;
    case QC_TYPE_FUNCTION: name = "function"; break;
    case QC_TYPE_STORAGE: name = "storage"; break;
    case QC_TYPE_RECORD: name = "record"; break;
    case QC_TYPE_UNDEFINED: name = "undefined"; break;
    case QC_TYPE_FLOAT:
        for (size_t i = QC_COUNT(float_formats); i-- > 0;)
            if (float_formats[i].width == type.width && float_formats[i].fraction == type.fraction)
                name = float_formats[i].name;
        break;
    }
    return type.count ? qc_format(arena, "%s[%u]", name, type.count) : name;
}

qc_type qc_type_common(qc_type a, qc_type b) {
    if ((a.kind == QC_TYPE_FLOAT) != (b.kind == QC_TYPE_FLOAT))
        return a.kind == QC_TYPE_FLOAT ? a : b;
    if (a.kind == QC_TYPE_FLOAT && a.width <= 16 && b.width <= 16 && !qc_type_equal(a, b))
        return (qc_type){QC_TYPE_FLOAT, 32, 23, 0}; /* neither short format holds the other */
    if (a.width != b.width)
        return a.width > b.width ? a : b;
    return a.kind == b.kind ? a : qc_integer_type(QC_TYPE_UNSIGNED, a.width);
}

qc_type qc_type_promoted(qc_type type) {
    return qc_type_is_integer(type) && type.width < 32 ? qc_integer_type(type.kind, 32) : type;
}
