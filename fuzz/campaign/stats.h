/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* A campaign as stats.json has it. docs/fuzzing.md describes the keys. */

#include "campaign/campaign.h"

#define STATS_NAME "stats.json"

/* These two want the campaign's lock held. */
json_t *stats_describe(struct campaign *campaign);
/* Goes on from the totals of an earlier start. */
void stats_resume(struct campaign *campaign, const json_t *stats);

/* Adds the totals of another node. */
void stats_add(json_t *total, const json_t *stats);

/*
 * Returns -ENOENT if there is no campaign, and -EBADMSG if it is not one for this kind of target.
 * The caller releases *@stats even after a failure.
 */
int stats_read(const struct campaign *campaign, const char *directory, json_t **stats,
	       struct error *error);
void stats_read_finding(const json_t *finding, struct bucket *entry);

/* Of the finding's directory. The caller frees it. */
char *stats_file_of(const json_t *finding, const char *file);
/* Of the run that has confirmed the finding, or null. */
json_t *stats_record_of(const char *directory, const json_t *finding);
