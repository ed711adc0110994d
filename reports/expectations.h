/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The results that a target is known to give. docs/results.md describes the file. */

#include "exec/result.h"
#include "syntax/words.h"

#define EXPECTATIONS_FORMAT 1

struct expected_note {
	char name[WORD_SIZE], value[WORD_SIZE];
};

/* A line of the scenario at which a step may break the rule. */
struct expected_line {
	enum rule_id rule;
	size_t line;
};

struct expectation {
	char *id;
	size_t line;
	const char *comment; /* from its '#' on, or empty */
	enum verdict verdict;
	bool alone; /* for a crash: the steps that ran were met, and noted nothing */
	bool leak;  /* and it is no worse than that */
	bool rules[RULE_COUNT];
	struct expected_line *lines; /* a rule that has none may be broken at any */
	size_t line_count;
	struct expected_note *notes;
	size_t note_count;
};

/* A zeroed struct expects plain passes. */
struct expectations {
	struct source source;
	bool everywhere[RULE_COUNT]; /* rules that any scenario may break */
	struct expectation *entries;
	size_t count;
};

bool expectations_allow(const struct expectations *expectations, const struct result *result);

/* Adds lines that show what was expected beside what happened. */
void expectations_compare(struct text *out, const struct expectations *expectations,
			  const struct result *result);

/* The text of @old with the entries changed that must be to allow the results, and no others. */
void expectations_update(struct text *out, const struct expectations *old,
			 const struct result *results, size_t count);

/* In quotes, if it needs them. */
void expectations_print_id(struct text *out, const char *id);
