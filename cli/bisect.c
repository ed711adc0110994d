// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/bisect.h"

#include <stdlib.h>

#include "cli/message.h"
#include "cli/run.h"
#include "cli/selection.h"
#include "reports/document.h"
#include "syntax/words.h"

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

/* A failure that cannot happen would make every commit good. */
static enum exit_status validate_failure(const struct options *run, const char *failure)
{
	struct selection selection;
	struct words rules = { 0 };
	bool possible = false;
	enum exit_status status;

	for (int rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
		words_add(&rules, rule_get(rule)->id);
	if (!is_about_a_crash(failure) && !strchr(failure, '=') && !rule_find(failure))
		return print_error(EXIT_USAGE, "'%s' is no rule, note or crash; did you mean '%s'?",
				   failure, words_nearest(&rules, failure));
	status = selection_load(&selection, run, true);
	for (size_t i = 0; i < selection.count; i++)
		possible |= could_show(selection.scenarios[i], failure);
	selection_free(&selection);
	if (!status && !possible)
		return print_error(EXIT_USAGE, "none of these scenarios can show '%s'", failure);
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

/* A scenario that ended early for another reason may have hidden the failure. */
static bool rules_out(const json_t *entry, const char *failure)
{
	enum verdict verdict = verdict_named(text_at(entry, "verdict"));

	return flag_at(entry, "completed") &&
	       verdict <= (is_about_a_crash(failure) ? VERDICT_FAIL : VERDICT_CRASH);
}

static enum exit_status decide_commit(const json_t *document, const char *failure)
{
	const json_t *entry, *inconclusive = NULL;

	FOR_EACH_ITEM(entry, json_object_get(document, "results")) {
		if (shows(entry, failure))
			return print_error(EXIT_FINDINGS, "bad: %s shows %s", text_at(entry, "id"),
					   failure);
		inconclusive = rules_out(entry, failure) ? inconclusive : entry;
	}
	if (!flag_at(document, "complete"))
		return print_error(EXIT_UNTESTABLE, "cannot tell: the scenarios have not run");
	if (inconclusive)
		return print_error(EXIT_UNTESTABLE,
				   "cannot tell: %s has ended in another way, as '%s'",
				   text_at(inconclusive, "id"), text_at(inconclusive, "verdict"));
	print_notice("good: no scenario shows %s", failure);
	return EXIT_FINE;
}

enum exit_status command_bisect(const struct options *options)
{
	const char *failure = options->operand_count ? options->operands[0] : "";
	struct options run = *options;
	struct error error;
	json_t *document;
	enum exit_status status;

	if (options->operand_count < 2)
		return print_error(
			EXIT_USAGE,
			"write 'rdmadrill bisect FAILURE SCENARIO...', where the failure "
			"is a rule's id, 'crash', 'crash:TEXT' or a note's 'NAME=VALUE'");
	run.operands++;
	run.operand_count--;
	if (validate_failure(&run, failure))
		return EXIT_USAGE;
	command_run(&run);
	if (!options->outdir->cleared)
		return EXIT_USAGE;
	if (document_read(options->out, &document, &error))
		return print_error(EXIT_USAGE, "%s", error.message);
	status = decide_commit(document, failure);
	json_decref(document);
	return status;
}
