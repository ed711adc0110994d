/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Runs one input after another on the same device, and gives its signatures and its feedback. */

#include "exec/exec.h"
#include "exec/signature.h"
#include "search/feedback.h"

struct executor {
	struct exec exec;
	uint64_t random;
	json_t *known_hangs;
	/* The caller may set these two, so that a hang which is known is not waited out. */
	bool (*is_known)(void *owner, const char *signature);
	void *owner;
	const struct input *input; /* that is running, or null for a scenario */

	bool has_heard_device; /* in any call: a message on the wire, or a fault */

	/* What the last call has come to. */
	struct signatures signatures;
	struct fault fault;
	struct feedback feedback;
	bool lost_device;
	struct error error; /* of the harness or the link, which says nothing of the device */
};

struct executor *executor_new(const struct target *target, enum feedback_source source,
			      uint64_t seed);
/* These return the code of `error`. */
int executor_run(struct executor *executor, const struct scenario *scenario);
int executor_run_input(struct executor *executor, const struct input *input);
/* Waits, and then looks for leaks and damaged memory, where the target can. */
int executor_check_leaks(struct executor *executor, nsec_t wait);
/* The next input gets a fresh device. */
void executor_release(struct executor *executor);
void executor_free(struct executor *executor);
