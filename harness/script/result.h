/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What running one scenario came to. */

#include "script/scenario.h"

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

/* The first time that a rule was broken. */
struct finding {
	enum rule_id rule;
	const struct step *step; /* the one that was running, or null */
	char *detail;
};

struct note {
	const char *name;
	char *value;
};

struct result {
	const struct scenario *scenario;
	enum verdict verdict;
	char *message;
	double seconds;
	double device_seconds; /* of the steps alone, on the device's clock */
	unsigned int runs;
	bool completed; /* its last step was reached */
	struct finding *findings;
	size_t finding_count;
	struct note *notes;
	size_t note_count;
	struct text ladder; /* one line for each entry of the trace */
	struct text kernel_log;
};

const char *verdict_name(enum verdict verdict);
enum verdict verdict_of_breaking(enum rule_id rule);
bool result_breaks(const struct result *result, enum rule_id rule);
bool result_is_leak(const struct result *result);

/* Null if there is no such note. */
const char *result_note(const struct result *result, const char *name);
void result_add_finding(struct result *result, enum rule_id rule, const struct step *step,
			const char *detail);

/* A note that is made again with another value lists both, with a comma between. */
void result_add_note(struct result *result, const char *name, const char *value);
void result_free(struct result *result);
