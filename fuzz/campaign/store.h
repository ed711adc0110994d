/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * A campaign's directory. Each file is replaced whole, so a campaign may be killed at any time.
 * These functions take the campaign's locks themselves.
 */

#include "campaign/campaign.h"

/* Of a node: a line of hexadecimal digits for each input that it has found. It only grows. */
#define SHARED_INPUTS_NAME "shared.hex"

/* What a finding's directory holds. */
struct artifacts {
	struct text scenario, log;
	struct text record;  /* of a run that has shown it, or else only its stack */
	const char *capture; /* a path, or null */
};

/* Takes up the campaign in the claimed directory. Close it even after a failure. */
int store_open(struct campaign *campaign, struct error *error);
void store_close(struct campaign *campaign);

int store_merge(struct campaign *campaign, const char *directory, struct error *error);
/* Takes the findings and the coverage of a node that may be running. */
int store_take_from_node(struct campaign *campaign, const char *directory, const json_t *stats,
			 struct error *error);

/* Adds it to the corpus. A node also offers it to the others. */
int store_input(struct campaign *campaign, const struct text *input, struct error *error);
/* Gives @entry all of @found but its count and its place in triage, unless it is surer already. */
int store_finding(struct campaign *campaign, struct bucket *entry, const struct bucket *found,
		  const struct artifacts *artifacts, struct error *error);

int store_save(struct campaign *campaign, struct error *error);
/* Writes the statistics, the coverage and the page into any directory. */
int store_write_reports(struct campaign *campaign, const char *directory, json_t *stats,
			struct error *error);
