/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What the parts of the run command share. */

#include <pthread.h>

#include "cli/cli.h"
#include "reports/report.h"

struct run {
	const struct options *options;
	struct selection selection;
	struct expectations expected, to_update;
	struct must_pass *lists;
	size_t list_count;
	json_t *earlier;    /* the results that --resume goes on from, or null */
	struct target live; /* has no name for the model */

	pthread_mutex_t lock; /* over all below */
	struct report report;
	size_t next;
	bool stopping;
	nsec_t saved_at;
	struct error output_error;
};

/* run_setup.c. Those that return an int give an exit status. */
int run_read_input(struct run *run);
void run_describe_target(struct run *run, const struct lab *lab, const struct line *description);
int run_resume(struct run *run);
void run_free(struct run *run);
