/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Which files of an output directory are ours. Their names and contents tell, so a directory needs
 * no marker, and the user's files may lie among them.
 */

#include "syntax/json.h"

/* Commands take turns in one directory, and each leaves the others' files alone. */
enum outdir_use {
	OUTDIR_NONE,
	OUTDIR_RUN,
	OUTDIR_BUNDLE,
	OUTDIR_REPORTS, /* of the run that is there */
	OUTDIR_CHECK,
	OUTDIR_CAMPAIGN,
	OUTDIR_PEER,
	OUTDIR_SEEDS,
};

/*
 * Adds to @found what an earlier command has left and this one replaces, in the order in which to
 * remove it: each name, and whether a run could go on from it. The keys of @ids, which may be null,
 * are the scenarios that are to be written. Returns -EEXIST if a bundle or a file of the user's is
 * in the way, and -ELOOP if a link, a FIFO or a device is.
 */
int own_files_find(const char *directory, enum outdir_use use, const json_t *ids, json_t *found,
		   struct error *error);

/* For a reader. Returns -ELOOP in the same way. */
int own_files_inspect(const char *directory, enum outdir_use use, struct error *error);
