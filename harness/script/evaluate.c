// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/evaluate.h"

#include <errno.h>

static int evaluate_field(const struct expression *expression, const struct scope *scope,
			  struct value *value, struct text *why)
{
	const struct record *record = &scope->labels[expression->name];

	if (!record->msg && !record->line) {
		text_add(why, "the step that sets the label '%s' has not run", expression->label);
		return -EINVAL;
	}
	if (record_get(record, expression->field, value) && value->kind == expression->kind)
		return 0;
	text_add(why, "$%s.%s is missing from ", expression->label, expression->field);
	record_print(why, record);
	return -ENOMSG;
}

static int evaluate_operation(const struct expression *expression, const struct scope *scope,
			      struct value *value, struct text *why)
{
	int err = evaluate(expression->left, scope, value, why);
	const char *problem;
	struct value right;

	if (!err && expression->right)
		err = evaluate(expression->right, scope, &right, why);
	if (err)
		return err;
	problem = expression->builtin->apply(value, expression->right ? &right : NULL);
	if (problem) {
		text_add(why, "%s", problem);
		return -EINVAL;
	}
	value->kind = expression->kind;
	value->symbols = NULL;
	value->padded = false;
	return 0;
}

int evaluate(const struct expression *expression, const struct scope *scope, struct value *value,
	     struct text *why)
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
		return evaluate_field(expression, scope, value, why);
	default:
		return evaluate_operation(expression, scope, value, why);
	}
}
