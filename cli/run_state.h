/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What the parts of the run command share. */

#include <pthread.h>

#include "cli/selection.h"
#include "exec/run.h"
#include "reports/changes.h"
#include "reports/report.h"

struct run {
	const struct options *options;
	struct selection selection;
	struct expectations expected, to_update; /* a baseline changes the first, under the lock */
	struct must_pass *lists;
	size_t list_count;
	json_t *earlier;	   /* the results that --resume goes on from, or null */
	struct target live;	   /* has no name for the model */
	struct changes changes;	   /* of --source */
	struct baseline *baseline; /* null without --baseline */
	/* Then this learns what to expect of a result. It returns as run_scenario() does. */
	int (*compare)(struct run *run, size_t index, const struct run_setup *setup,
		       struct result *result);

	pthread_mutex_t lock; /* protects all below */
	struct report report;
	json_t *known_hangs; /* that have been waited out */
	size_t next;
	bool stopping;
	nsec_t saved_at;
	struct error output_error; /* the first failure to write a file, which stops the run */
};
