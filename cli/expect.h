/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The expectations that --expect names: a file, or those that ship for Debian's kernel. */

#include "cli/options.h"
#include "cli/selection.h"
#include "reports/report.h"

bool expects_stock(const struct options *options);

/* Free @expectations even if one of these fails. The first reads a file, and leaves out stock. */
enum exit_status read_expected(struct expectations *expectations, const struct options *options);

/* Only an open lab knows its series. @lab is null for the model. Adds keys to @head. */
enum exit_status read_stock(struct expectations *expectations, const struct options *options,
			    const struct lab *lab, json_t *head);

/* For write_expected(), which keeps a file of differences as one. */
int read_to_update(struct expectations *expectations, const char *path, struct error *error);

/* Writes @old to @path, brought up to date with the report's results. */
int write_expected(const char *path, const struct expectations *old, const struct report *report,
		   struct error *error);

/*
 * Names the entries whose scenario is nowhere to be found. Unless the @whole_suite has run, only
 * those that look like a misspelling of one that has.
 */
void warn_of_unknown_ids(const struct expectations *expectations, const struct selection *selection,
			 bool whole_suite);
