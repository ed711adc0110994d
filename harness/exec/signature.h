/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Crash signatures: names under which the same bug is known in any campaign. */

#include "exec/result.h"

#define SIGNATURE_SIZE 120
#define MOST_SIGNATURES 16

struct signature {
	enum fault_kind kind;	   /* FAULT_NONE for a violation */
	enum rule_id rule;	   /* of a violation */
	char name[SIGNATURE_SIZE]; /* fit for a file's name */
	char title[256];
};

/* A zeroed struct is an empty list. */
struct signatures {
	struct signature list[MOST_SIGNATURES];
	size_t count;
	struct text log; /* the kernel's, after a crash */
};

/* The first word of a signature's name. */
const char *signature_kind_name(enum fault_kind kind);
enum fault_kind signature_kind_of(const char *name);
/* Whether a name that was read from a file can become part of a path. */
bool signature_is_proper(const char *name);
/* A leak has one signature for each function that has allocated. */
void signatures_add_fault(struct signatures *signatures, const struct fault *fault);
/* Adds those of the result's fault, and of each must-level rule that it breaks. */
void signatures_add_result(struct signatures *signatures, const struct result *result);
const struct signature *signatures_find(const struct signatures *signatures, const char *name);
void signatures_clear(struct signatures *signatures);
