/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* A campaign's report.html, from stats.json and the findings' files. */

#include "campaign/campaign.h"

int campaign_write_page(const struct campaign *campaign, const char *directory, json_t *stats,
			struct error *error);
