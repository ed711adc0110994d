// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/check.h"

#include <errno.h>

#include "capture/reader.h"
#include "cli/message.h"
#include "cli/output.h"
#include "os/clock.h"
#include "reports/check_report.h"

static enum exit_status check_capture(const struct options *options, struct check_report *report,
				      struct observer *observer, struct error *error)
{
	const char *path = options->operands[0];
	int err = capture_read(path, observer, error);

	observer_finish(observer);
	if (err)
		print_notice("%s: %s", path, error->message);
	if (err && err != -ENODATA)
		return EXIT_USAGE;
	if (check_report_write(report, observer, path, options->out, error))
		return print_error(EXIT_SETUP, "%s", error->message);
	return report->must_broken ? EXIT_FINDINGS : EXIT_FINE;
}

enum exit_status command_check(const struct options *options)
{
	struct observer observer = { .table.seed = clock_now() };
	struct check_report report;
	struct error error;
	enum exit_status status;

	if (options->operand_count != 1)
		return print_error(EXIT_USAGE, "check takes one capture, or - for standard input");
	status = output_claim(options, OUTDIR_CHECK, NULL);
	status = status ? status : output_clear(options, false);
	if (status)
		return status;

	if (check_report_open(&report, &observer, &error))
		status = print_error(EXIT_SETUP, "%s", error.message);
	else
		status = check_capture(options, &report, &observer, &error);
	check_report_close(&report);
	return status;
}
