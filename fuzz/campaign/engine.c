// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/engine.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "engines/relay.h"
#include "os/process.h"

/* An engine waits while its worker is busy with triage. */
#define A_DAY_IN_MILLISECONDS 86400000

static void add_users_options(struct command *command, const struct campaign *campaign)
{
	const struct string_list *options = &campaign->options->engine_options;

	for (size_t i = 0; i < options->count; i++)
		command_add(command, "%s", options->items[i]);
}

static void describe_libfuzzer(struct command *command, const struct campaign *campaign,
			       uint32_t seed)
{
	static const char *const fixed[] = { "-timeout=0",     "-report_slow_units=86400",
					     "-len_control=0", "-reload=10",
					     "-verbosity=0",   "-entropic_scale_per_exec_time=1" };

	command_add(command, "%s", campaign->engine_program);
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		command_add(command, "%s", fixed[i]);
	command_add(command, "-max_len=%d", INPUT_MAX_SIZE);
	command_add(command, "-seed=%" PRIu32, seed);
	command_add(command, "-keep_seed=%d", campaign->feedback == FEEDBACK_NONE);
	command_add(command, "-artifact_prefix=%s/", campaign->directory);
	add_users_options(command, campaign);
	command_add(command, "%s/corpus", campaign->directory);
}

static void describe_afl(struct command *command, const struct campaign *campaign,
			 unsigned int number, uint32_t seed)
{
	static const char *const switches[] = { "CUSTOM_MUTATOR_ONLY",
						"DISABLE_TRIM",
						"AUTORESUME",
						"FAST_CAL",
						"NO_UI",
						"NO_COLOR",
						"QUIET",
						"NO_AFFINITY",
						"SKIP_CPUFREQ",
						"I_DONT_CARE_ABOUT_MISSING_CRASHES" };
	char host[16] = "";

	command_add(command, "env");
	/* AFL++ has its own demands on these, and our target no use for them. */
	command_add(command, "-uASAN_OPTIONS");
	command_add(command, "-uLSAN_OPTIONS");
	command_add(command, "-uMSAN_OPTIONS");
	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		command_add(command, "AFL_%s=1", switches[i]);
	command_add(command, "AFL_CUSTOM_MUTATOR_LIBRARY=%s", campaign->mutator);
	command_add(command, "afl-fuzz");
	command_add(command, "-i%s/corpus", campaign->directory);
	command_add(command, "-o%s/afl", campaign->directory);
	command_add(command, "-t%d", A_DAY_IN_MILLISECONDS);
	command_add(command, "-s%" PRIu32, seed);
	/* Machines that share the directory need names of their own. */
	gethostname(host, sizeof(host) - 1);
	command_add(command, "-%c%.*s-%u", number ? 'S' : 'M', (int)strcspn(host, "."), host,
		    number);
	if (!number && (campaign->earlier_executions || campaign->options->merged.count))
		command_add(command, "-F%s/corpus", campaign->directory);
	add_users_options(command, campaign);
	command_add(command, "--");
	command_add(command, "%s", campaign->engine_program);
}

pid_t engine_start(const struct campaign *campaign, unsigned int number, int socket, int output)
{
	/* A campaign that is resumed must not try the same inputs again. */
	uint64_t random = campaign->seed + campaign->earlier_executions + ((uint64_t)number << 48);
	uint32_t seed = 1 + random_next(&random) % INT32_MAX;
	struct command command = { 0 };
	pid_t pid;

	if (campaign->options->engine == ENGINE_AFL)
		describe_afl(&command, campaign, number, seed);
	else
		describe_libfuzzer(&command, campaign, seed);
	pid = process_start(&command, (int[]){ -1, output, output, [RELAY_FD] = socket },
			    RELAY_FD + 1, SIGTERM);
	command_free(&command);
	return pid;
}
