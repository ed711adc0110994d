/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* A campaign's directory. Each file is replaced whole, so a campaign may be killed at any time. */

#include "campaign/campaign.h"

/* What a finding's directory holds. */
struct artifacts {
	struct text scenario, log;
	struct text record;  /* of a run that has shown it */
	const char *capture; /* a path, or null */
};

/* Takes up the campaign in the claimed directory. Close it even after a failure. */
int store_open(struct campaign *campaign, struct error *error);
int store_merge(struct campaign *campaign, const char *directory, struct error *error);
/* These two want the campaign's lock held. */
int store_save(struct campaign *campaign, struct error *error);
int store_finding(struct campaign *campaign, const struct bucket *entry,
		  const struct artifacts *artifacts, struct error *error);
void store_close(struct campaign *campaign);
