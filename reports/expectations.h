/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The results that a target is known to give. docs/results.md describes the file. */

#include "exec/result.h"
#include "syntax/words.h"

#define EXPECTATIONS_FORMAT 1

#define FIRST_SUITE "expectations/0.1.0.list" /* in the data directory */

/* A piece of a line of the file. */
struct span {
	const char *start, *end;
};

struct expected_note {
	char name[WORD_SIZE];
	struct span value; /* without any quotes */
	bool exact;	   /* it has them */
};

/* A place in the scenario's own file at which a step may break the rule. */
struct expected_step {
	enum rule_id rule;
	size_t number;
	bool is_line; /* the number counts lines, not steps */
	struct span text;
};

struct expectation {
	char *id;
	size_t line;
	char *place;	     /* the file and the line at which it was written */
	const char *comment; /* from its '#' on, or empty */
	enum verdict verdict;
	bool alone; /* for a crash: the steps that ran were met, and noted nothing */
	bool leak;  /* and it is no worse than that */
	bool rules[RULE_COUNT];
	struct expected_step *steps; /* a rule that has none may be broken at any */
	size_t step_count;
	struct expected_note *notes;
	size_t note_count;
};

/* A `*` line. */
struct general_line {
	size_t line;
	const char *comment;
	bool cancels; /* it is "* not", which takes the rules back from the files that are used */
	bool rules[RULE_COUNT];
};

/* Names a crash by its signatures, without giving away where it is. */
struct crash_digest {
	char hex[8 + 1];
};

struct use_line {
	size_t line;
	char *file;
};

/* A zeroed struct expects plain passes. */
struct expectations {
	struct source source;
	bool everywhere[RULE_COUNT]; /* rules that any scenario may break */
	struct general_line *general;
	struct use_line *uses;
	size_t general_count, use_count, format_line;
	struct crash_digest *crashes; /* that a failed allocation may cause in any scenario */
	size_t crash_count;
	/* Only for updating a file that has `use` lines: it, merged with those files. */
	struct expectations *merged;
	struct expectation *entries;
	size_t count;
	/* The keys are the scenarios that any file knows. Null if this one knows the whole suite.
	 */
	json_t *first_suite;
};

/* Whether the scenario has joined the suite without the file's knowledge. */
bool expectations_lack(const struct expectations *expectations, const struct scenario *scenario);
bool expectations_allow(const struct expectations *expectations, const struct result *result);

struct crash_digest crash_digest_of(const struct fault *fault);
bool expectations_allow_crash(const struct expectations *expectations, struct crash_digest digest);

/* Adds lines that show what was expected beside what happened. */
void expectations_compare(struct text *out, const struct expectations *expectations,
			  const struct result *result);

/*
 * The text of @old with the entries changed that must be to allow the results. The file learns of
 * each scenario outside @first_suite, and line numbers and cut notes get their lasting forms. A
 * file that uses others gets only what differs from them.
 */
void expectations_update(struct text *out, const struct expectations *old,
			 const json_t *first_suite, const struct result *results, size_t count);

/* The line that allows just this result, less the rules of the `*` lines and the newline. */
void expectations_print_entry(struct text *out, const struct expectations *all,
			      const struct result *result);

/* In quotes, if it needs them. */
void expectations_print_id(struct text *out, const char *id);
