/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What has gone wrong, named so that the same fault gets the same name in any campaign. */

#include "exec/result.h"

#define SIGNATURE_SIZE 120
#define MOST_SYMPTOMS 16

enum symptom_kind {
	SYMPTOM_REPORT, /* of the kernel */
	SYMPTOM_HANG,
	SYMPTOM_LEAK,
	SYMPTOM_VIOLATION,
	SYMPTOM_KIND_COUNT,
};

struct symptom {
	enum symptom_kind kind;
	enum rule_id rule;		/* of a violation */
	char signature[SIGNATURE_SIZE]; /* fit for a file's name */
	char title[256];
};

struct symptoms {
	struct symptom list[MOST_SYMPTOMS];
	size_t count;
	struct text log; /* the kernel's, after a crash */
};

const char *symptom_kind_name(enum symptom_kind kind);

/* @message is that of the verdict `crash`. A leak gives one symptom for each allocating function.
 */
void symptoms_add_crash(struct symptoms *symptoms, const char *message, const char *log);

/* Those of must-level rules. */
void symptoms_add_violations(struct symptoms *symptoms, const struct result *result);
const struct symptom *symptoms_find(const struct symptoms *symptoms, const char *signature);
void symptoms_clear(struct symptoms *symptoms);
