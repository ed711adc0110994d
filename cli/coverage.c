// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The table of each rule's scenarios. */
#include <stdio.h>

#include "cli/cli.h"

#define MOST_NAMED 4

static const struct {
	enum rule_id rule;
	const char *why;
} excuses[] = {
#define EXCUSE(rule, why) { RULE_##rule, why },
#include "rules/unscripted.def"
};

static const char *excuse_for(enum rule_id rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(excuses); i++)
		if (excuses[i].rule == rule)
			return excuses[i].why;
	return rule_get(rule)->sight == RULE_SEEN_NOWHERE ? "Inside the device" : NULL;
}

/* Returns whether the role has a scenario or needs none. */
static bool print_role(const struct selection *selection, enum rule_id rule, enum rule_role role)
{
	bool applies = rule_get(rule)->role == role || rule_get(rule)->role == RULE_FOR_BOTH;
	size_t count = 0;

	/* The written ones come first, since they tell more. */
	for (int generated = 0; applies && generated < 2; generated++) {
		for (size_t i = 0; i < selection->count; i++) {
			const struct scenario *scenario = selection->scenarios[i];

			if (scenario->about[rule] && scenario->roles & BIT(role) &&
			    !!strstr(scenario->id, "/matrix/") == generated && count++ < MOST_NAMED)
				printf(" %s", scenario->id);
		}
	}
	if (count > MOST_NAMED)
		printf(" and %zu more", count - MOST_NAMED);
	printf("%s |", applies ? "" : " -");
	return count || !applies;
}

int print_coverage(const struct selection *selection)
{
	int status = EXIT_FINE;

	puts("# Each rule's scenarios\n\nWritten by `rdmadrill list --by-rule`. A dash marks a "
	     "role that the rule does not bind.\n\n"
	     "| Rule | Level | Device connects | Device listens | Where there is none "
	     "|\n|---|---|---|---|---|");
	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++) {
		const char *excuse = excuse_for(rule);
		bool active, passive;

		if (rule == RULE_SCENARIO_STEP)
			continue;
		printf("| `%s` | %s |", rule_get(rule)->id, rule_level_name(rule_get(rule)->level));
		active = print_role(selection, rule, RULE_FOR_ACTIVE);
		passive = print_role(selection, rule, RULE_FOR_PASSIVE);
		printf(" %s |\n", active && passive ? "" : excuse ? excuse : "**Missing**");
		if (!(active && passive) && !excuse)
			status = EXIT_FINDINGS;
	}
	return status;
}
