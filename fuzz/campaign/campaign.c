// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/campaign.h"

#include "os/clock.h"

double campaign_seconds(const struct campaign *campaign)
{
	return (double)(campaign->earlier_time +
			(campaign->started ? clock_now() - campaign->started : 0)) /
	       SEC;
}

struct bucket *campaign_find_bucket(struct campaign *campaign, const char *name)
{
	for (size_t i = 0; i < campaign->bucket_count; i++)
		if (!strcmp(campaign->buckets[i].signature.name, name))
			return &campaign->buckets[i];
	return NULL;
}

struct bucket *campaign_add_bucket(struct campaign *campaign, const struct signature *signature)
{
	struct bucket *entry = campaign_find_bucket(campaign, signature->name);

	if (entry || campaign->bucket_count == CAMPAIGN_MAX_BUCKETS)
		return entry;
	entry = &campaign->buckets[campaign->bucket_count++];
	*entry = (struct bucket){ *signature, BUCKET_UNCONFIRMED,
				  .seconds = campaign_seconds(campaign),
				  .executions = campaign->executions };
	return entry;
}

size_t campaign_findings(const struct campaign *campaign)
{
	size_t count = 0;

	for (size_t i = 0; i < campaign->bucket_count; i++)
		count += campaign->buckets[i].status == BUCKET_FOUND;
	return count;
}

void campaign_fail(struct campaign *campaign, const struct error *error)
{
	pthread_mutex_lock(&campaign->lock);
	if (!campaign->error.code)
		campaign->error = *error;
	campaign->stopping = true;
	pthread_mutex_unlock(&campaign->lock);
}
