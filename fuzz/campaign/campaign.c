// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/campaign.h"

#include "os/clock.h"
#include "os/interrupt.h"

#define LONGEST_NODE_NAME 64
#define NODE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

static nsec_t time_since_start(const struct campaign *campaign)
{
	return campaign->started ? clock_now() - campaign->started : 0;
}

nsec_t campaign_overtime(const struct campaign *campaign)
{
	return time_since_start(campaign) - campaign->options->time_limit;
}

bool campaign_is_over(const struct campaign *campaign)
{
	return campaign->stopping || interrupt_signal() || campaign_overtime(campaign) >= 0;
}

double campaign_seconds(const struct campaign *campaign)
{
	return (double)(campaign->earlier_time + time_since_start(campaign)) / SEC;
}

nsec_t campaign_job_time(const struct campaign *campaign)
{
	return campaign->earlier_job_time + time_since_start(campaign) * campaign->jobs;
}

bool campaign_is_node_name(const char *name)
{
	size_t len = strspn(name, NODE_CHARACTERS);

	return len && len <= LONGEST_NODE_NAME && !name[len] && *name != '.';
}

uint64_t campaign_seed(const struct campaign *campaign, unsigned int job)
{
	uint64_t seed = campaign->seed + campaign->earlier_executions + ((uint64_t)job << 48);

	for (const char *c = campaign->options->node; c && *c; c++)
		seed = random_next(&seed) ^ (uint8_t)*c;
	return seed;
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

static bool is_known(void *owner, const char *signature)
{
	struct campaign *campaign = owner;
	const struct bucket *entry;
	bool known;

	pthread_mutex_lock(&campaign->lock);
	entry = campaign_find_bucket(campaign, signature);
	known = entry && entry->status != BUCKET_UNCONFIRMED;
	pthread_mutex_unlock(&campaign->lock);
	return known;
}

struct executor *campaign_new_executor(struct campaign *campaign, enum feedback_source source,
				       uint64_t seed)
{
	struct executor *executor = executor_new(campaign->target, source, seed);

	executor->is_known = is_known;
	executor->owner = campaign;
	return executor;
}
