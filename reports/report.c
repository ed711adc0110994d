// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The gate, and each scenario's own files. */
#include "reports/report.h"

#include <stdlib.h>
#include <unistd.h>

#include "reports/files.h"

bool report_objects_to(const struct report *report, const struct result *result)
{
	if (result->verdict == VERDICT_ERROR)
		return false;
	if (report->expectations)
		return !expectations_allow(report->expectations, result);
	return result->verdict == VERDICT_FAIL || result->verdict == VERDICT_CRASH;
}

char *report_path(const struct report *report, const struct scenario *scenario, const char *kind)
{
	return text_format("%s/scenarios/%s.%s", report->directory, scenario->id, kind);
}

int report_clear_scenario(const struct report *report, const struct scenario *scenario,
			  struct text *why)
{
	static const char *const kinds[] = { "pcap", "trace", "log" };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds) && !err; i++) {
		char *path = report_path(report, scenario, kinds[i]);

		err = make_parent_directories(path, why);
		unlink(path);
		free(path);
	}
	return err;
}

static int write_unless_empty(const struct report *report, const struct result *result,
			      const char *kind, const struct text *text, struct text *why)
{
	char *path = report_path(report, result->scenario, kind);
	int err = text->len ? replace_file(path, text, why) : 0;

	free(path);
	return err;
}

int report_write_scenario(const struct report *report, const struct result *result,
			  struct text *why)
{
	int err = write_unless_empty(report, result, "trace", &result->ladder, why);

	return err ? err : write_unless_empty(report, result, "log", &result->kernel_log, why);
}
