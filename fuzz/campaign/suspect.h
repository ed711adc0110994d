/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The file of a signature that waits for triage, with the inputs that may have caused it. */

#include "campaign/minimise.h"

struct suspect {
	struct signature signature;
	bool late; /* as in struct repro */
	struct history history;
	struct text log;
	json_t *stack; /* as a result has it, or null */
	/* Of the campaign, when it was first seen. */
	double seconds;
	uint64_t executions;
};

int suspect_write(const char *directory, const struct suspect *suspect, struct error *error);
/* Free it even after a failure. */
int suspect_read(const char *directory, const char *name, struct suspect *suspect,
		 struct error *error);
void suspect_free(struct suspect *suspect);
void suspect_remove(const char *directory, const char *name);

int suspects_list(const char *directory, void (*visit)(void *owner, const struct suspect *suspect),
		  void *owner, struct error *error);
