/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What running one scenario came to. */

#include "rules/trace.h"
#include "script/scenario.h"
#include "syntax/json.h"

/* A note's value is made of letters, digits and these. */
#define NOTE_SIGNS "_-+.:"
#define NOTE_MAX_WORD 32
#define NOTE_MAX_SIZE 90

enum verdict {
	VERDICT_PASS,
	VERDICT_WARN,
	VERDICT_FAIL,
	VERDICT_CRASH,
	VERDICT_SKIP,
	VERDICT_ERROR,
	VERDICT_COUNT,
};

/* The first time that a rule was broken: at one line of the scenario, or by the monitor's word. */
struct finding {
	enum rule_id rule;
	size_t unmet_line; /* of the scenario's own file; 0 for the monitor */
	char *detail;
	json_t *place; /* the running step and the rung of the ladder, or null */
};

struct note {
	char *name, *value;
};

struct result {
	const struct scenario *scenario;
	enum verdict verdict;
	char *message;
	double seconds;
	double device_seconds; /* of the steps alone, on the device's clock */
	bool completed;	       /* its last step was reached */
	struct finding *findings;
	size_t finding_count;
	struct note *notes;
	size_t note_count;
	json_t *ladder;	      /* one rung for each entry of the trace */
	json_t *observations; /* further keys of results.json, on which no gate depends */
	struct text kernel_log, tape;
};

const char *verdict_name(enum verdict verdict);
/* VERDICT_COUNT if there is no such name. */
enum verdict verdict_named(const char *name);
enum verdict verdict_of_breaking(enum rule_id rule);
bool result_breaks(const struct result *result, enum rule_id rule);
bool result_is_leak(const struct result *result);

/* Null if there is no such note. */
const char *result_note(const struct result *result, const char *name);

/* Returns null if it is no news. */
struct finding *result_add_finding(struct result *result, enum rule_id rule, size_t unmet_line,
				   const char *detail);
void result_drop_findings(struct result *result);

/* A note that is made again with another value lists both, with a comma between. */
void result_add_note(struct result *result, const char *name, const char *value);
void result_free(struct result *result);

/* ladder.c. A rung is for @msg, or else for @chars. Printing takes those before @end. */
json_t *ladder_rung(enum trace_kind kind, const struct wire_msg *msg, const char *chars);
void ladder_print(struct text *out, const json_t *ladder, size_t first, size_t end);
