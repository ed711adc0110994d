// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The commands that show what there is: list and rules. */
#include <stdio.h>

#include "cli/cli.h"
#include "ibcm/table.h"
#include "reports/digest.h"
#include "reports/must_pass.h"

static void print_scenario(const struct scenario *scenario, const struct options *options)
{
	struct text line = { 0 };

	if (options->json) {
		json_t *json = json_pack("{so so sb ss}", "id", json_text(scenario->id), "title",
					 json_text(scenario->title), "slow", scenario->slow,
					 "sha256", digest_of_scenario(scenario).hex);

		json_print(&line, json, false);
		json_decref(json);
	} else if (options->digests) {
		expectations_print_id(&line, scenario->id);
		text_add(&line, " %.32s", digest_of_scenario(scenario).hex);
	} else {
		text_add(&line, "%-44s %s%s", scenario->id, scenario->title,
			 scenario->slow ? " (slow)" : "");
	}
	puts(text_str(&line));
	text_free(&line);
}

int command_list(const struct options *options)
{
	struct selection selection;
	int status = selection_load(&selection, options, true);

	if (!status && options->by_rule)
		status = print_coverage(&selection);
	if (!status && options->digests)
		printf("format %d\n", MUST_PASS_FORMAT);
	for (size_t i = 0; !options->by_rule && i < selection.count; i++)
		print_scenario(selection.scenarios[i], options);
	selection_free(&selection);
	return status;
}

static void explain(enum rule_id id)
{
	static const char *const roles[] = { "the connecting side", "the listening side",
					     "both sides" };
	static const char *const sights[] = { "seen on the wire", "seen with an application's help",
					      "not to be seen from outside" };
	const struct rule *rule = rule_get(id);

	printf("%s (%s)\n  %s\n  For %s; %s\n  Source: %s\n  Evidence: %s\n", rule->id,
	       rule_level_name(rule->level), rule->text, roles[rule->role], sights[rule->sight],
	       rule->source, rule->evidence);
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
			explain(id);
}

int command_rules(const struct options *options)
{
	if (!options->operand_count)
		print_rules("");
	for (size_t i = 0; i < options->operand_count; i++) {
		if (!rule_prefix_is_known(options->operands[i]))
			return complain(EXIT_USAGE, "no rule's id starts with '%s'",
					options->operands[i]);
		print_rules(options->operands[i]);
	}
	return EXIT_FINE;
}
