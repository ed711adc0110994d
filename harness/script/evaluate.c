// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/evaluate.h"

#include <errno.h>

static int evaluate_field(const struct expression *expression, const struct scope *scope,
			  struct value *value, struct error *error)
{
	const struct record *record = &scope->labels[expression->name];
	struct text printed = { 0 };

	if (!record->msg && !record->line)
		return error_set(error, -EINVAL, "the step that sets the label '%s' has not run",
				 expression->label);
	if (record_get(record, expression->field, value) && value->kind == expression->kind)
		return 0;
	record_print(&printed, record);
	error_set(error, -ENOMSG, "$%s.%s is missing from %s", expression->label, expression->field,
		  text_str(&printed));
	text_free(&printed);
	return -ENOMSG;
}

static int evaluate_operation(const struct expression *expression, const struct scope *scope,
			      struct value *value, struct error *error)
{
	int err = evaluate(expression->left, scope, value, error);
	const char *problem;
	struct value right;

	if (!err && expression->right)
		err = evaluate(expression->right, scope, &right, error);
	if (err)
		return err;
	problem = expression->builtin->apply(value, expression->right ? &right : NULL);
	if (problem)
		return error_set(error, -EINVAL, "%s", problem);
	value->kind = expression->kind;
	value->symbols = NULL;
	value->padded = false;
	return 0;
}

int evaluate(const struct expression *expression, const struct scope *scope, struct value *value,
	     struct error *error)
{
	switch (expression->form) {
	case EXPR_CONSTANT:
		value_set_bytes(value, expression->kind, expression->bytes, expression->len);
		value->number = expression->number;
		return 0;
	case EXPR_VARIABLE:
		*value = scope->variables[expression->name];
		return 0;
	case EXPR_FIELD:
		return evaluate_field(expression, scope, value, error);
	default:
		return evaluate_operation(expression, scope, value, error);
	}
}
