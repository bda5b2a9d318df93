/* The public API's trees: a copy of ast/view.h's nodes, in the layout that the header promises. */
#include "qcode/tree.h"

#include <string.h>

#include "api/subject.h"
#include "ast/print.h"
#include "ast/view.h"

static void copy_node(qc_arena *arena, const qc_view *view, qc_tree_node *node) {
    qc_tree_node *children =
        view->children.count ? QC_NEW_ARRAY(arena, qc_tree_node, view->children.count) : NULL;
    for (size_t i = 0; i < view->children.count; i++)
        copy_node(arena, view->children.items[i], &children[i]);
    *node = (qc_tree_node){.kind = view->kind,
                           .role = view->role,
                           .text = view->text,
                           .type = view->type,
                           .read_as = view->respelt,
                           .bits = view->bits,
                           .line = view->line,
                           .column = view->column,
                           .child_count = (uint32_t)view->children.count,
                           .children = children,
                           .internal = view};
}

/* A tree points into its text, and may outlive the subject that the caller holds. */
static const qc_subject *copy_subject(qc_arena *arena, const qc_subject *subject) {
    if (subject->entry)
        return qc_subject_of(arena, subject->isa, subject->entry);
    qc_source *source = qc_copy(arena, subject->printed.items[0], sizeof *source);
    source->path = qc_string(arena, source->path);
    source->text = qc_string(arena, source->text);
    return qc_subject_of_source(arena, subject->isa, source);
}

typedef struct {
    const qc_subject *subject;
    uint32_t lanes, flags;
} tree_request;

static void *make_tree(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const tree_request *request = context;
    if (!qc_check_flags(request->flags, QC_AS_PRINTED | QC_DESPITE_ERRORS, diagnostics))
        return NULL;
    if (request->lanes && !qc_isa_require_wave(request->subject->isa, request->lanes, diagnostics))
        return NULL;
    qc_tree_node *root = qc_result_new(session, sizeof *root);
    qc_arena *arena = qc_result_arena(root);
    const qc_lower_options options = {
        .reading = qc_reading_of(request->flags), .lanes = request->lanes, .types = true};
    const qc_body *body = qc_check(arena, copy_subject(arena, request->subject), &options, diagnostics)->body;
    if (!body || (diagnostics->errors && !(request->flags & QC_DESPITE_ERRORS)))
        return NULL;
    copy_node(arena, qc_view_of(arena, body), root);
    return root;
}

const qc_tree_node *qc_tree_new(qc_session *session, const qc_subject *subject, uint32_t lanes,
                                uint32_t flags) {
    if (!subject)
        return qc_session_lacks(session);
    return qc_session_make_result(session, make_tree, &(tree_request){subject, lanes, flags});
}

/* ---- Printing ---- */

static bool print_pseudocode(const qc_view *view, qc_text *out, qc_diagnostics *diagnostics) {
    if (view->expression) {
        qc_print_expression(view->expression, out);
    } else if (view->body) {
        qc_print_body(view->body, out);
    } else if (view->statement) {
        qc_statement alone = *view->statement, *only = &alone;
        alone.comments = (qc_comments){0};
        alone.blank_before = false;
        qc_print_body(&(qc_body){.statements = {&only, 1, 1}}, out);
    } else {
        return qc_error(diagnostics, "a node of the kind '%s' is no pseudocode by itself", view->kind);
    }
    return true;
}

typedef struct {
    const qc_view *view;
    qc_tree_form form;
} print_request;

static void *print_node(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const print_request *request = context;
    qc_text text = {.arena = diagnostics->arena};
    if (request->form == QC_TREE_TYPES)
        qc_print_view(request->view, &text);
    else if (request->form == QC_TREE_PSEUDOCODE)
        print_pseudocode(request->view, &text, diagnostics);
    else
        qc_error(diagnostics, "a tree has no form %d", (int)request->form);
    if (diagnostics->errors)
        return NULL;
    return memcpy(qc_result_new(session, text.length + 1), qc_text_string(&text), text.length);
}

const char *qc_tree_print(qc_session *session, const qc_tree_node *node, qc_tree_form form) {
    if (!node)
        return qc_session_lacks(session);
    return qc_session_make_result(session, print_node, &(print_request){node->internal, form});
}
