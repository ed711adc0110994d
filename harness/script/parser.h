/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What the parts of the scenario parser share. A mistake leaves through cursor_fail(). */

#include "script/scenario.h"
#include "syntax/cursor.h"

/* What has fields: messages of some types, or else a line with these keys. */
struct subject {
	uint32_t messages;
	const struct key *keys;
};

struct parser {
	struct cursor cursor;
	struct scenario *scenario;
	struct text scratch;

	struct words labels, variables;
	struct subject label_subjects[SCENARIO_MAX_NAMES];
	enum value_kind variable_kinds[SCENARIO_MAX_NAMES];
	const struct call *background[SCENARIO_MAX_NAMES]; /* by connection */

	/* These last to the end of the block. */
	enum rule_id rule;
	int conn;

	size_t depth, step_count, operation_count;
};

/* parse.c */
void *parser_alloc(struct parser *parser, size_t size);
const char *parser_keep(struct parser *parser, const char *chars, size_t len);
void parser_need_protocol(struct parser *parser, const char *at, enum wire_protocol protocol);
struct word parse_new_name(struct parser *parser, const char *what, size_t names_so_far);

/* parse_value.c. Bare words are looked up in @symbols. */
struct expression *parse_value(struct parser *parser, const struct wire_symbol *symbols);
struct expression *parse_value_for(struct parser *parser, const struct key *key);
struct expression *parse_time(struct parser *parser);
struct expression *parse_count(struct parser *parser, const char *name, int64_t most);
void subject_list_fields(const struct subject *subject, struct words *words);
bool subject_find_field(const struct subject *subject, const char *name, struct key *key);

/* parse_literal.c. Returns null if no literal starts here. */
struct expression *parse_literal(struct parser *parser);

/* parse_step.c */
struct term *parse_condition(struct parser *parser);
typedef void step_parser(struct parser *parser, struct step *step);
step_parser parse_send, parse_flush, parse_recv, parse_call, parse_await, parse_event, parse_quiet,
	parse_outcome, parse_wait, parse_tolerate, parse_tcp, parse_vlan, parse_check, parse_note,
	parse_skip, parse_resources, parse_crowd, parse_tally;
