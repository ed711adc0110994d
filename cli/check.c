// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The check command: judges a capture. */
#include <errno.h>

#include "capture/reader.h"
#include "cli/cli.h"
#include "os/clock.h"
#include "reports/check_report.h"
#include "reports/files.h"
#include "reports/html.h"

static int judge(const struct options *options, struct check_report *report,
		 struct observer *observer, struct text *why)
{
	const char *path = options->operands[0];
	int err = capture_read(path, observer, why);

	observer_finish(observer);
	if (err)
		complain(0, "%s: %s", path, text_str(why));
	if (err && err != -ENODATA)
		return EXIT_USAGE;
	text_free(why);
	if (check_report_write(report, observer, path, options->out, why))
		return complain(EXIT_SETUP, "%s", text_str(why));
	return report->must_broken ? EXIT_FINDINGS : EXIT_FINE;
}

int command_check(const struct options *options)
{
	struct observer observer = { .table.seed = clock_now() };
	struct check_report report;
	struct text why = { 0 };
	int status;

	if (options->operand_count != 1)
		return complain(EXIT_USAGE, "check takes one capture, or - for standard input");
	/* An earlier capture's results must not be taken for this one's. */
	remove_from(options->out, "check.json");
	remove_from(options->out, HTML_NAME);

	if (check_report_open(&report, &observer, &why))
		status = complain(EXIT_SETUP, "%s", text_str(&why));
	else
		status = judge(options, &report, &observer, &why);
	check_report_close(&report);
	text_free(&why);
	return status;
}
