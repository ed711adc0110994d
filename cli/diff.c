// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/diff.h"

#include "cli/message.h"
#include "reports/diff.h"
#include "reports/document.h"
#include "reports/terminal.h"

/* Scenarios that a release has added are no regression. Those that have vanished may hide one. */
static enum exit_status show_changes(const json_t *before, const json_t *after)
{
	struct text text = { 0 };
	struct diff_counts counts = diff_print(&text, before, after);

	terminal_show(&text);
	if (counts.changed || counts.vanished)
		return EXIT_FINDINGS;
	return counts.judged ? EXIT_FINE
			     : print_error(EXIT_SETUP, "no scenario was judged in both runs");
}

enum exit_status command_diff(const struct options *options)
{
	json_t *before, *after = NULL;
	enum exit_status status;
	struct error error;

	if (options->operand_count != 2)
		return print_error(EXIT_USAGE,
				   "name two runs, each by its directory or its results.json");
	if (document_read(options->operands[0], &before, &error) ||
	    document_read(options->operands[1], &after, &error))
		status = print_error(EXIT_USAGE, "%s", error.message);
	else
		status = show_changes(before, after);
	json_decref(before);
	json_decref(after);
	return status;
}
