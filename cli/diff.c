// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/diff.h"

#include "cli/message.h"
#include "reports/diff.h"
#include "reports/document.h"
#include "reports/terminal.h"

enum exit_status command_diff(const struct options *options)
{
	json_t *before, *after = NULL;
	struct text text = { 0 };
	enum exit_status status;
	struct error error;

	if (options->operand_count != 2)
		return print_error(EXIT_USAGE,
				   "name two runs, each by its directory or its results.json");
	if (document_read(options->operands[0], &before, &error) ||
	    document_read(options->operands[1], &after, &error))
		status = print_error(EXIT_USAGE, "%s", error.message);
	else
		status = diff_print(&text, before, after) ? EXIT_FINDINGS : EXIT_FINE;
	terminal_show(&text);
	json_decref(before);
	json_decref(after);
	return status;
}
