// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/list_by_rule.h"

#include <stdio.h>

#define MOST_NAMED 4

static const struct {
	enum rule_id rule;
	const char *reason;
} unscripted[] = {
#define EXCUSE(rule, reason) { RULE_##rule, reason },
#include "rules/unscripted.def"
};

static const char *reason_for_no_scenario(enum rule_id rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(unscripted); i++)
		if (unscripted[i].rule == rule)
			return unscripted[i].reason;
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

enum exit_status print_scenarios_by_rule(const struct selection *selection)
{
	enum exit_status status = EXIT_FINE;

	puts("# Each rule's scenarios\n\nWritten by `rdmadrill list --by-rule`. A dash marks a "
	     "role that the rule does not bind.\n\n"
	     "| Rule | Level | Device connects | Device listens | Where there is none "
	     "|\n|---|---|---|---|---|");
	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++) {
		const char *reason = reason_for_no_scenario(rule);
		bool active, passive;

		if (rule == RULE_SCENARIO_STEP)
			continue;
		printf("| `%s` | %s |", rule_get(rule)->id, rule_level_name(rule_get(rule)->level));
		active = print_role(selection, rule, RULE_FOR_ACTIVE);
		passive = print_role(selection, rule, RULE_FOR_PASSIVE);
		printf(" %s |\n", active && passive ? "" : reason ? reason : "**Missing**");
		if (!(active && passive) && !reason)
			status = EXIT_FINDINGS;
	}
	return status;
}
