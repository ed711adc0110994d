// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/rules.h"

#include <stdio.h>

#include "cli/message.h"
#include "ibcm/table.h"

static void print_rule(enum rule_id id)
{
	static const char *const roles[] = { "the connecting side", "the listening side",
					     "both sides" };
	static const char *const visibilities[] = { "seen on the wire",
						    "seen with an application's help",
						    "not to be seen from outside" };
	const struct rule *rule = rule_get(id);

	printf("%s (%s)\n  %s\n  For %s; %s\n  Source: %s\n  Evidence: %s\n", rule->id,
	       rule_level_name(rule->level), rule->text, roles[rule->role],
	       visibilities[rule->sight], rule->source, rule->evidence);
	for (size_t i = 0; i < ibcm_transition_count; i++) {
		struct text row = { 0 };

		if (ibcm_transitions[i].rule != id)
			continue;
		ibcm_transition_print(&row, &ibcm_transitions[i]);
		printf("  Reference: %s\n", text_str(&row));
		text_free(&row);
	}
}

static void print_rules(const char *prefix)
{
	for (int id = RULE_NONE + 1; id < RULE_COUNT; id++)
		if (rule_has_prefix(id, prefix))
			print_rule(id);
}

enum exit_status command_rules(const struct options *options)
{
	if (!options->operand_count)
		print_rules("");
	for (size_t i = 0; i < options->operand_count; i++) {
		if (!rule_prefix_is_known(options->operands[i]))
			return print_error(EXIT_USAGE, "no rule's id starts with '%s'",
					   options->operands[i]);
		print_rules(options->operands[i]);
	}
	return EXIT_FINE;
}
