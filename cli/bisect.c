// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The bisect command: a run, whose exit status speaks of one failure alone. */
#include <stdlib.h>

#include "cli/cli.h"
#include "reports/bundle.h"
#include "reports/document.h"
#include "reports/files.h"
#include "reports/outputs.h"

#define CRASH_WITH "crash:"

static bool is_about_a_crash(const char *failure)
{
	return !strcmp(failure, "crash") || !strncmp(failure, CRASH_WITH, strlen(CRASH_WITH));
}

static bool mentions(const struct scenario *scenario, const char *name, size_t len)
{
	for (size_t i = 0; i < scenario->source_count; i++)
		for (size_t j = 0; j < scenario->sources[i]->line_count; j++)
			for (const char *at = scenario->sources[i]->lines[j];
			     (at = strchr(at, ' ')); at++)
				if (!strncasecmp(at + 1, name, len) && at[1 + len] == '=')
					return true;
	return false;
}

/* The monitor may find any rule of the scenario's protocol broken. */
static bool could_show(const struct scenario *scenario, const char *failure)
{
	enum rule_id rule = rule_find(failure);
	bool ibcm = rule && (rule_has_prefix(rule, "ibcm.") || rule_has_prefix(rule, "libibcm."));

	if (!rule)
		return is_about_a_crash(failure) ||
		       mentions(scenario, failure, strcspn(failure, "="));
	return rule_get(rule)->level != RULE_MAY &&
	       (ibcm ? scenario->protocols & BIT(WIRE_IBCM)
		     : !rule_has_prefix(rule, "iw") || scenario->protocols & BIT(WIRE_IWARP));
}

/* A failure that cannot happen would make every commit good. Returns an exit status. */
static int vet(const struct options *run, const char *failure)
{
	struct selection selection;
	struct words rules = { 0 };
	bool possible = false;
	int status;

	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
		words_add(&rules, rule_get(rule)->id);
	if (!is_about_a_crash(failure) && !strchr(failure, '=') && !rule_find(failure))
		return complain(EXIT_USAGE, "'%s' is no rule, note or crash; did you mean '%s'?",
				failure, words_nearest(&rules, failure));
	status = selection_load(&selection, run, true);
	for (size_t i = 0; i < selection.count; i++)
		possible |= could_show(selection.scenarios[i], failure);
	selection_free(&selection);
	if (!status && !possible)
		return complain(EXIT_USAGE, "none of these scenarios can show '%s'", failure);
	return status;
}

static bool has_note(const json_t *entry, const char *failure)
{
	const char *value = strchr(failure, '=') + 1;
	json_t *note =
		json_object_getn(json_object_get(entry, "notes"), failure, value - 1 - failure);

	return json_is_string(note) && !strcasecmp(json_string_value(note), value);
}

static bool shows(const json_t *entry, const char *failure)
{
	const char *words = failure + strcspn(failure, ":");

	if (is_about_a_crash(failure))
		return !strcmp(text_at(entry, "verdict"), "crash") &&
		       strstr(text_at(entry, "message"), words + !!*words);
	return strchr(failure, '=') ? has_note(entry, failure)
				    : json_lists(json_object_get(entry, "rules"), failure);
}

/* Whatever else has cut it short may have hidden the failure. */
static bool rules_out(const json_t *entry, const char *failure)
{
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));

	return flag_at(entry, "completed") &&
	       verdict <= (is_about_a_crash(failure) ? VERDICT_FAIL : VERDICT_CRASH);
}

static int judge(const json_t *document, const char *failure)
{
	const json_t *entry, *doubtful = NULL;

	FOR_EACH_ITEM(entry, json_object_get(document, "results")) {
		if (shows(entry, failure))
			return complain(EXIT_FINDINGS, "bad: %s shows %s", text_at(entry, "id"),
					failure);
		doubtful = rules_out(entry, failure) ? doubtful : entry;
	}
	if (!flag_at(document, "complete"))
		return complain(EXIT_UNTESTABLE, "cannot tell: the scenarios have not run");
	if (doubtful)
		return complain(EXIT_UNTESTABLE,
				"cannot tell: %s has ended in another way, as '%s'",
				text_at(doubtful, "id"), text_at(doubtful, "verdict"));
	return complain(EXIT_FINE, "good: no scenario shows %s", failure);
}

int command_bisect(const struct options *options)
{
	const char *failure = options->operand_count ? options->operands[0] : "";
	struct options run = *options;
	struct error error;
	json_t *document;
	int status;

	if (options->operand_count < 2)
		return complain(EXIT_USAGE,
				"write 'rdmadrill bisect FAILURE SCENARIO...', where the failure "
				"is a rule's id, 'crash', 'crash:TEXT' or a note's 'NAME=VALUE'");
	run.operands++;
	run.operand_count--;
	if (vet(&run, failure))
		return EXIT_USAGE;
	if (check_out_directory(options->out, false, &error))
		return complain(EXIT_USAGE, "%s", error.message);
	remove_from(options->out, outputs->name);
	command_run(&run);
	if (document_read(options->out, &document, &error))
		return complain(EXIT_USAGE, "%s", error.message);
	status = judge(document, failure);
	json_decref(document);
	return status;
}
