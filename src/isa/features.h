/* What an ISA declares of itself in the corpus's @declare sections. Nothing is guessed from its name. */
#ifndef QC_ISA_FEATURES_H
#define QC_ISA_FEATURES_H

#include "isa/corpus.h"
#include "isa/manual.h"

/* The words of @has that C code asks for, with their members. Other words only choose sections. */
#define QC_FEATURE_FLAGS(X)                                                                                  \
    X("dynamic-vgprs", dynamic_vgprs)     /* a descriptor can let waves ask for VGPRs as they run */         \
    X("counted-sgprs", counted_sgprs)     /* a wave has only the SGPRs that its descriptor counts */         \
    X("accumulators", accumulators)       /* a kernel's VGPRs are split into v and a registers */            \
    X("extra-precision", extra_precision) /* integer sums and products keep their exact values */            \
    X("unmodelled", unmodelled)           /* the families of the core models are not for it */

/* The definitions that C code reads, with their members. One that is not defined is 0. */
#define QC_FEATURE_NUMBERS(X)                                                                                \
    X(NARROWEST_WAVE, narrowest_wave)           /* 32 or 64 lanes */                                         \
    X(M0_CODE, m0_code)                         /* how an operand names M0 */                                \
    X(NULL_CODE, null_code)                     /* how an operand names the null register */                 \
    X(BUFFER_SIZE_WORD, buffer_size_word)       /* the word of a buffer descriptor that has the size */      \
    X(BUFFER_TYPE_BITS, buffer_type_bits)       /* how many top bits of the next word are 0 in a buffer */   \
    X(MOST_LDS, most_lds)                       /* the bytes of LDS that a workgroup can have */             \
    X(LDS_UNIT, lds_unit)                       /* LDS is given out in blocks of so many bytes */            \
    X(RSRC2_LDS_UNIT, rsrc2_lds_unit)           /* RSRC2 counts LDS in so many bytes */                      \
    X(BARRIER_VALID_BIT, barrier_valid_bit)     /* where BARRIERS says that the barrier exists */            \
    X(BARRIER_MEMBERS_BIT, barrier_members_bit) /* where it counts the waves of the group */                 \
    X(BARRIER_SIGNALS_BIT, barrier_signals_bit) /* where it counts those that have signalled */

/* The bindings to one bit of MODE that C code reads. A member is the bit's mask, or 0 if the ISA lacks it. */
#define QC_FEATURE_MODE_BITS(X)                                                                              \
    X("WAVE_MODE.DX10_CLAMP", mode_dx10_clamp)                                                               \
    X("WAVE_MODE.IEEE", mode_ieee)                                                                           \
    X("WAVE_MODE.GPR_IDX_EN", mode_gpr_index)                                                                \
    X("VSKIP", mode_vskip)

#define QC_FEATURE_FLAG(word, member) bool member;
#define QC_FEATURE_NUMBER(name, member) uint32_t member;
typedef struct {
    qc_strings words; /* of @has */
    QC_FEATURE_FLAGS(QC_FEATURE_FLAG)
    QC_FEATURE_NUMBERS(QC_FEATURE_NUMBER)
    QC_FEATURE_MODE_BITS(QC_FEATURE_NUMBER)
} qc_features;

/* Fills in the words and the flags. */
bool qc_features_read(qc_arena *arena, const qc_sections *corpus, const qc_manual *manual,
                      qc_features *features, qc_diagnostics *diagnostics);
/* Whether a section holds for a manual with these features. A built-in section goes by the manual's `like`
 * name, and one of the user's also by its own. */
bool qc_section_is_for(const qc_section *section, const qc_manual *manual, const qc_features *features);
/* The names of the declared ISAs, for a message: "rdna3, rdna3.5, ...". */
const char *qc_declared_names(qc_arena *arena, const qc_sections *corpus);

#endif
