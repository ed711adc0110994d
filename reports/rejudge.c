// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Makes a bundle's results and reports anew from its tapes, and compares. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "exec/run.h"
#include "replay/tape.h"
#include "reports/bundle.h"
#include "reports/digest.h"
#include "reports/expectations_read.h"
#include "reports/files.h"
#include "reports/json.h"
#include "reports/must_pass_read.h"
#include "reports/outputs.h"
#include "reports/records.h"
#include "script/parse.h"

#define FIRST_VERSION "0.1.0"

struct rehearing {
	struct audit *audit;
	struct report report;
	struct expectations expectations;
	struct must_pass *lists;
	struct scenario **scenarios;
	bool same_version; /* so everything must be alike, and not just the verdicts */
	const json_t *entry;
	int capture_fd;
	char *capture;
};

static char *locate(const void *owner, const char *name)
{
	const struct rehearing *rehearing = owner;
	const json_t *source;

	FOR_EACH_ITEM(source, json_object_get(rehearing->entry, "sources"))
		if (!strcmp(text_at(source, "file"), name))
			break;
	return bundle_source_path(rehearing->audit->directory, text_at(source, "sha256"));
}

static void compare_file(struct audit *audit, const char *name, struct text *made)
{
	struct text stored = { 0 };
	struct error ignored;
	int err = read_from(audit->directory, name, RECORD_MAX_SIZE, &stored, &ignored);

	if (stored.len != made->len || memcmp(text_str(&stored), text_str(made), made->len) != 0)
		audit_complain(audit, "%s %s", name,
			       err ? "is missing" : "is not what the tapes give");
	text_free(&stored);
	text_free(made);
}

static void compare_files(struct rehearing *rehearing, const struct record_place *place,
			  const struct result *result)
{
	for (int file = 0; file < RECORD_FILES; file++) {
		char *name = record_name(place, file);
		struct text made = { 0 };

		if (file == FILE_CAPTURE)
			read_file(rehearing->capture, RECORD_MAX_SIZE, &made);
		else
			record_print_file(&made, file, result,
					  text_at(rehearing->audit->document, "started"));
		if (file == FILE_CAPTURE || file == FILE_LOG ||
		    (file != FILE_TAPE && rehearing->same_version))
			compare_file(rehearing->audit, name, &made);
		text_free(&made);
		free(name);
	}
}

/* Returns whether it is what the tape gives. */
static bool compare_verdict(struct audit *audit, const char *where, const json_t *stored,
			    const struct result *result)
{
	static const char *const keys[] = { "verdict", "rules", "notes", "completed", "sha256" };
	json_t *made = result_to_json(result);
	struct text was = { 0 }, is = { 0 };
	size_t i = 0;

	while (i < ARRAY_SIZE(keys) &&
	       json_prints_alike(json_object_get(stored, keys[i]), json_object_get(made, keys[i])))
		i++;
	if (i < ARRAY_SIZE(keys)) {
		json_print(&was, json_object_get(stored, keys[i]), false);
		json_print(&is, json_object_get(made, keys[i]), false);
		audit_complain(audit, "%s: %s gives the %s as %s, but the evidence gives %s",
			       result->scenario->id, where, keys[i], text_str(&was), text_str(&is));
	}
	text_free(&was);
	text_free(&is);
	json_decref(made);
	return i == ARRAY_SIZE(keys);
}

/* No tape can tell these. */
static void take_on_trust(struct result *result, const json_t *stored, size_t earlier)
{
	result->seconds = number_at(stored, "seconds");
	json_put(result->observations, "runs", json_incref(json_object_get(stored, "runs")));
	if (earlier)
		json_put(result->observations, "earlier_attempts",
			 json_integer((json_int_t)earlier));
}

static bool is_of_this_run(const struct rehearing *rehearing, const struct tape *tape)
{
	const json_t *declared = json_object_get(rehearing->audit->document, "declared");

	return declared ? json_prints_alike(declared, json_object_get(tape->head, "target"))
			: tape->target.virtual_time &&
				  !strcmp(text_at(rehearing->audit->document, "target"), "model");
}

/* Returns false, after a complaint, if the tape gives no result. Free @result either way. */
static bool replay(struct rehearing *rehearing, const struct scenario *scenario,
		   const struct record_place *place, struct result *result, bool *stalled)
{
	char *path = record_path(place, FILE_TAPE);
	struct text lines = { 0 }, why = { 0 };
	struct tape tape = { 0 };
	struct error error;

	*result = (struct result){ 0 };
	if (read_regular_file(path, RECORD_MAX_SIZE, &lines, &error)) {
		text_add(&why, "%s", error.message);
	} else if (tape_play(&tape, &lines) && !ftruncate(rehearing->capture_fd, 0)) {
		*stalled = run_attempt(
			scenario,
			&(struct run_setup){ &tape.target, tape.seed, rehearing->capture }, result);
		if (tape_was_followed(&tape) && !is_of_this_run(rehearing, &tape))
			text_add(&why, "its tape is of another target");
	}
	text_add(&why, "%s", text_str(&tape.trouble));
	if (why.len || !result->scenario) {
		audit_complain(rehearing->audit, "%s: %s", scenario->id, text_str(&why));
		result_free(result);
	}
	rehearing->audit->attempt_count++;
	tape_free(&tape);
	text_free(&lines);
	text_free(&why);
	free(path);
	return result->scenario;
}

/* Returns how many there are. Each must have had a reason to be made again. */
static size_t rehear_earlier(struct rehearing *rehearing, const struct scenario *scenario)
{
	struct record_place place = { rehearing->audit->directory, scenario->id, 1 };

	for (; record_has(&place, FILE_RECORD); place.attempt++) {
		json_t *record = record_read(&place), *stored = json_object_get(record, "result");
		struct result result;
		bool stalled;

		if (replay(rehearing, scenario, &place, &result, &stalled) &&
		    compare_verdict(rehearing->audit, "an earlier attempt", stored, &result)) {
			take_on_trust(&result, stored, 0);
			compare_files(rehearing, &place, &result);
			if (!stalled && report_objects_to(&rehearing->report, &result))
				audit_complain(
					rehearing->audit,
					"%s: attempt %zu fails the run, and should have stood",
					scenario->id, place.attempt);
		}
		result_free(&result);
		json_decref(record);
	}
	return place.attempt - 1;
}

static void rehear(struct rehearing *rehearing, size_t index)
{
	const json_t *entry = rehearing->entry;
	const struct record_place place = { rehearing->audit->directory, text_at(entry, "id") };
	const char *path = text_at(json_array_get(json_object_get(entry, "sources"), 0), "file");
	struct error error = { 0 };
	struct scenario *scenario;
	int err = scenario_parse_copy(path, place.id, locate, rehearing, &scenario, &error);
	struct result result = { 0 };
	size_t earlier = scenario ? rehear_earlier(rehearing, scenario) : 0;
	bool stalled;

	rehearing->scenarios[index] = scenario;
	if (err)
		audit_complain(rehearing->audit, "%s: %s", place.id, error.message);
	if (scenario && replay(rehearing, scenario, &place, &result, &stalled) &&
	    compare_verdict(rehearing->audit, "results.json", entry, &result)) {
		take_on_trust(&result, entry, earlier);
		compare_files(rehearing, &place, &result);
		report_add(&rehearing->report, index, &result);
	}
	result_free(&result);
}

static void read_gate(struct rehearing *rehearing)
{
	struct audit *audit = rehearing->audit;
	const json_t *expectations = json_object_get(audit->document, "expectations"), *judged;
	char *path = bundle_source_path(audit->directory, text_at(expectations, "sha256"));
	struct error error = { 0 };

	if (expectations && !expectations_read(&rehearing->expectations, path, &error))
		rehearing->report.expectations = &rehearing->expectations;
	FOR_EACH_ITEM(judged, json_object_get(audit->document, "must_pass")) {
		const char *name = text_at(judged, "name");
		struct must_pass *list;

		if (error.code)
			break;
		list = ARRAY_PUSH(rehearing->lists, rehearing->report.list_count);
		free(path);
		path = bundle_source_path(audit->directory, text_at(judged, "sha256"));
		/* A shipped list is taken from here, and not from the bundle. */
		must_pass_open(list, strpbrk(name, "./") ? path : name, audit->data_directory,
			       &error);
		free(list->name);
		list->name = alloc_string(name);
		list->gates = flag_at(judged, "gates");
	}
	rehearing->report.lists = rehearing->lists;
	if (error.code)
		audit_complain(audit, "%s", error.message);
	free(path);
}

static void compare_lists(struct audit *audit, const json_t *made)
{
	const json_t *stored = json_object_get(audit->document, "must_pass"), *judged;

	FOR_EACH_ITEM(judged, json_object_get(made, "must_pass")) {
		const json_t *claim = json_array_get(stored, judged_index);

		if (!json_prints_alike(json_object_get(claim, "counts"),
				       json_object_get(judged, "counts")) ||
		    strcmp(text_at(claim, "outcome"), text_at(judged, "outcome")) != 0)
			audit_complain(audit,
				       "results.json misstates how the list %s has gone: it is %s",
				       text_at(judged, "name"), text_at(judged, "outcome"));
		else if (!must_pass_was_run(judged))
			audit_complain(audit, "the must-pass list %s was not run in full",
				       text_at(judged, "name"));
	}
}

static void compare_outputs(struct rehearing *rehearing)
{
	struct audit *audit = rehearing->audit;
	json_t *made = report_document(&rehearing->report);

	compare_lists(audit, made);
	if (rehearing->same_version && !json_prints_alike(made, audit->document))
		audit_complain(audit, "%s is not what the tapes give", outputs->name);
	for (size_t i = 1; i < ARRAY_SIZE(outputs) && rehearing->same_version; i++) {
		struct text text = { 0 };

		outputs[i].print(&text, audit->document, audit->directory);
		compare_file(audit, outputs[i].name, &text);
	}
	json_decref(made);
}

static bool is_an_earlier_release(const char *version)
{
	const char *const bounds[] = { FIRST_VERSION, RDMADRILL_VERSION };

	return strverscmp(version, bounds[0]) >= 0 && strverscmp(version, bounds[1]) < 0;
}

void audit_verdicts(struct audit *audit)
{
	const json_t *results = json_object_get(audit->document, "results");
	const char *version = text_at(audit->document, "version");
	size_t count = json_array_size(results), complaints = audit->complaint_count;
	struct rehearing rehearing = {
		audit,
		{ audit->directory, json_deep_copy(audit->document) },
		.scenarios = alloc_zeroed(count * sizeof(struct scenario *)),
		.same_version = !is_an_earlier_release(version),
		.capture_fd = memfd_create("capture", MFD_CLOEXEC),
	};

	rehearing.capture = text_format("/proc/self/fd/%d", rehearing.capture_fd);
	report_begin(&rehearing.report, rehearing.scenarios, count);
	read_gate(&rehearing);
	if (!count || json_array_size(json_object_get(audit->document, "not_run")))
		audit_complain(audit, "the run was not finished; 'run --resume' goes on with it");
	for (size_t i = 0; i < count; i++) {
		rehearing.entry = json_array_get(results, i);
		rehear(&rehearing, i);
	}
	if (audit->complaint_count == complaints)
		compare_outputs(&rehearing);
	if (!rehearing.same_version)
		text_add(&audit->remarks,
			 "Version %s wrote the reports, so only their hashes were checked. "
			 "'rdmadrill "
			 "report --out' writes them anew.\n",
			 version);

	for (size_t i = 0; i < rehearing.report.list_count; i++)
		must_pass_free(&rehearing.lists[i]);
	report_free(&rehearing.report);
	for (size_t i = 0; i < count; i++)
		if (rehearing.scenarios[i])
			scenario_free(rehearing.scenarios[i]);
	expectations_free(&rehearing.expectations);
	close(rehearing.capture_fd);
	free(rehearing.capture);
	free(rehearing.scenarios);
	free(rehearing.lists);
}
