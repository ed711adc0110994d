/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What running one scenario came to. */

#include "instruments/fault.h"
#include "script/scenario.h"
#include "syntax/json.h"

enum verdict {
	VERDICT_PASS,
	VERDICT_WARN,
	VERDICT_FAIL,
	VERDICT_CRASH,
	VERDICT_SKIP,
	VERDICT_ERROR,
	VERDICT_COUNT,
};

/* The first time that a rule was broken: at one line of the scenario, or as the monitor saw it. */
struct finding {
	enum rule_id rule;
	size_t unmet_line; /* of the scenario's own file; 0 for the monitor */
	char *detail;
	json_t *place; /* the running step and the entry of the ladder, or null */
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
	bool on_other_device;  /* than the target's identity, which is then its error */
	struct finding *findings;
	size_t finding_count;
	struct note *notes;
	size_t note_count;
	json_t *ladder;	      /* the trace */
	json_t *observations; /* further keys of results.json, on which no gate depends */
	struct text kernel_log, tape;
	struct fault fault; /* of the verdict `crash` */
	json_t *hang; /* where a call was blocked, for the `known_hangs` of later ones; or null */
};

const char *verdict_name(enum verdict verdict);
/* VERDICT_COUNT if there is no such name. */
enum verdict verdict_named(const char *name);
enum verdict verdict_of_breaking(enum rule_id rule);
bool result_breaks(const struct result *result, enum rule_id rule);

/* Null if there is no such note. */
const char *result_note(const struct result *result, const char *name);

/* Returns null if the result has it already. */
struct finding *result_add_finding(struct result *result, enum rule_id rule, size_t unmet_line,
				   const char *detail);

/* Takes over @value, in place of any earlier one. */
void result_set_note(struct result *result, const char *name, char *value);

void result_drop_findings_and_notes(struct result *result);

/* Each of these sets the verdict and the message. The first takes over @fault. */
void result_set_fault(struct result *result, struct fault *fault);
void result_set_error(struct result *result, const char *format, ...) PRINTF_LIKE(2, 3);
/* The worst finding decides. With none, the scenario has passed, unless @skip gives a reason. */
void result_conclude(struct result *result, const char *skip);
void result_free(struct result *result);
