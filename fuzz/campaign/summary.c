// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/summary.h"

#include <stdlib.h>

#include "base/minmax.h"
#include "campaign/stats.h"
#include "reports/details.h"

static void add_finding(struct text *out, const json_t *finding, const char *directory,
			const char *replay)
{
	char *path = text_format("%s/%s", directory, text_at(finding, "scenario"));
	json_t *record = stats_record_of(directory, finding);

	text_add(out, "\n%s\n", text_at(finding, "title"));
	entry_show_stack(out, json_object_get(record, "result"));
	text_add(out, "  reproduced in %lld of %lld runs\n  replay: %s",
		 integer_at(finding, "reproduced"), integer_at(finding, "attempts"), replay);
	shell_add_word(out, path);
	text_add(out, "\n");
	json_decref(record);
	free(path);
}

static double percent_of_jobs(const json_t *stats, const char *key)
{
	double whole = number_at(stats, "job_seconds");

	return whole > 0 ? MIN(100 * number_at(stats, key) / whole, 100) : 0;
}

static void add_work(struct text *out, const json_t *stats)
{
	const json_t *focus = json_object_get(stats, "focus");
	const char *name, *separator = ":";
	json_t *count;

	text_add(out, "\nPlayed %lld inputs in %.0f s", integer_at(stats, "executions"),
		 number_at(stats, "seconds"));
	if (json_object_get(stats, "nodes"))
		text_add(out, " on %zu nodes", json_array_size(json_object_get(stats, "nodes")));
	json_object_foreach(json_object_get(stats, "stages"), name, count) {
		if (json_integer_value(count))
			text_add(out, "%s %s %lld", separator, name, json_integer_value(count));
		separator = json_integer_value(count) ? "," : separator;
	}
	text_add(out,
		 ".\n%lld crashed the device. Restarts took %.0f %% of the jobs' time, and leak "
		 "checks %.0f %%. Triage took %.0f s.\n",
		 integer_at(stats, "crashes"), percent_of_jobs(stats, "restart_seconds"),
		 percent_of_jobs(stats, "leak_check_seconds"), number_at(stats, "triage_seconds"));
	if (focus)
		text_add(out, "The campaign has reached %lld of the %lld blocks in focus.\n",
			 integer_at(focus, "reached"), integer_at(focus, "places"));
	if (integer_at(stats, "backlog") || integer_at(stats, "in_triage"))
		text_add(out,
			 "Still waiting: %lld stages, and the triage of %lld signatures. Start the "
			 "campaign again to go on.\n",
			 integer_at(stats, "backlog"), integer_at(stats, "in_triage"));
}

void summary_print(const json_t *stats, const char *directory, const char *replay)
{
	struct text out = { 0 };
	const json_t *finding;

	FOR_EACH_ITEM(finding, json_object_get(stats, "findings"))
		add_finding(&out, finding, directory, replay);
	add_work(&out, stats);
	printf("%s\nResults: %s/" STATS_NAME "\nReport:  %s/report.html\n", text_str(&out),
	       directory, directory);
	text_free(&out);
}
