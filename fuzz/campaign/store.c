// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/store.h"

#include <errno.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "campaign/corpus.h"
#include "campaign/page.h"
#include "reports/files.h"
#include "reports/lcov.h"
#include "reports/own_files.h"

#define MAX_FILE_SIZE ((size_t)16 << 20)
#define MOST_PROGRESS_POINTS 2000

static const char *const finding_files[] = { "scenario.drill", "kernel.log", "capture.pcap",
					     "run.json" };

static char *finding_name(const char *signature, const char *file)
{
	return text_format("findings/%s/%s", signature, file);
}

/* A file that this finding lacks must not stay from an earlier one with the same signature. */
static int put(const struct campaign *campaign, const char *signature, const char *file,
	       const struct text *contents, struct error *error)
{
	char *name = finding_name(signature, file);
	int err = contents->len ? write_into(campaign->directory, name, contents, error) : 0;

	if (!contents->len)
		remove_from(campaign->directory, name);
	free(name);
	return err;
}

static json_t *describe_bucket(const struct bucket *entry)
{
	const struct signature *signature = &entry->signature;

	return json_pack("{s:s, s:o, s:s, s:s, s:I, s:i, s:i, s:I, s:f, s:I}", "title",
			 signature->title, "scenario",
			 json_sprintf("findings/%s/%s", signature->name, finding_files[0]),
			 "signature", signature->name, "kind", signature_kind_name(signature->kind),
			 "count", (json_int_t)entry->count, "attempts", (int)entry->attempts,
			 "reproduced", (int)entry->reproduced, "inputs", (json_int_t)entry->inputs,
			 "seconds", entry->seconds, "executions", (json_int_t)entry->executions);
}

/* One point for each change, and every other one dropped once there are too many. */
static void note_progress(struct campaign *campaign, size_t reached)
{
	json_t *points = campaign->progress;
	size_t count = json_array_size(points);

	if (count && (size_t)json_integer_value(
			     json_array_get(json_array_get(points, count - 1), 1)) >= reached)
		return;
	for (size_t i = 0; count >= MOST_PROGRESS_POINTS && i < count / 2; i++)
		json_array_remove(points, i);
	json_array_append_new(points,
			      json_pack("[f, I]", campaign_seconds(campaign), (json_int_t)reached));
}

static int write_json(FILE *file, const void *document)
{
	return !json_dumpf(document, file, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) &&
			       fputc('\n', file) != EOF
		       ? 0
		       : -errno;
}

static int save_stats(struct campaign *campaign, struct error *error)
{
	json_t *findings = json_array(), *expected = json_array(), *document;
	int err;

	for (const struct bucket *entry = campaign->buckets;
	     entry < campaign->buckets + campaign->bucket_count; entry++) {
		if (entry->status == BUCKET_FOUND)
			json_array_append_new(findings, describe_bucket(entry));
		if (entry->status == BUCKET_EXPECTED)
			json_array_append_new(expected, json_pack("{s:s, s:I}", "signature",
								  entry->signature.name, "count",
								  (json_int_t)entry->count));
	}
	document = json_pack(
		"{s:i, s:s, s:s, s:s*, s:I, s:f, s:I, s:I, s:o*, s:o, s:o, s:O}", "format",
		CAMPAIGN_FORMAT, "target", campaign->target_name, "dialect",
		dialect_name(dialect_of(campaign->target)), "kernel",
		campaign->lab ? lab_fact(campaign->lab, "release") : NULL, "executions",
		(json_int_t)campaign->executions, "seconds", campaign_seconds(campaign),
		"held_back", (json_int_t)campaign->held_back, "restores",
		(json_int_t)campaign->restores, "sameness",
		campaign->repeats ? json_real(campaign->stability / (double)campaign->repeats)
				  : NULL,
		"findings", findings, "expected", expected, "progress", campaign->progress);
	if (*campaign->baseline)
		json_put(document, "baseline", json_text(campaign->baseline));
	json_object_set_new(document, "triage_seconds",
			    json_real((double)campaign->triage_time / SEC));
	json_put(document, "version", json_string(RDMADRILL_VERSION));
	json_put(document, "seed", json_integer((json_int_t)campaign->seed));
	json_put(document, "places",
		 campaign->lab ? json_integer((json_int_t)campaign->lab->coverage.site_count)
			       : NULL);
	err = write_into_by(campaign->directory, "stats.json", write_json, document, error);
	err = err ? err : campaign_write_page(campaign, document, error);
	json_decref(document);
	return err;
}

int store_save(struct campaign *campaign, struct error *error)
{
	size_t reached = campaign->lab ? coverage_reached(&campaign->lab->coverage) : 0;
	struct text lines = { 0 };
	int err = 0;

	if (campaign->lab) {
		lcov_print(&campaign->lab->coverage, &lines);
		err = write_into(campaign->directory, "coverage.info", &lines, error);
	}
	for (size_t i = 0; !campaign->lab && i < COVERAGE_SIZE; i++)
		reached += campaign->seen[i];
	note_progress(campaign, reached);
	text_free(&lines);
	return err ? err : save_stats(campaign, error);
}

int store_finding(struct campaign *campaign, const struct bucket *entry,
		  const struct artifacts *artifacts, struct error *error)
{
	struct text frames = { 0 };
	const struct text *contents[] = { &artifacts->scenario, &artifacts->log, &frames,
					  &artifacts->record };
	int err = 0;

	if (artifacts->capture && !campaign->disk_full)
		read_file(artifacts->capture, MAX_FILE_SIZE, &frames);
	for (size_t i = 0; i < ARRAY_SIZE(contents) && !err; i++)
		err = put(campaign, entry->signature.name, finding_files[i], contents[i], error);
	text_free(&frames);
	return err ? err : save_stats(campaign, error);
}

/* It becomes part of a path. */
static bool is_signature(const char *text)
{
	return text && *text && *text != '.' && strlen(text) < SIGNATURE_SIZE && !strchr(text, '/');
}

static int copy_finding(const struct campaign *campaign, const char *from, const char *signature,
			struct error *error)
{
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(finding_files) && !err; i++) {
		char *name = finding_name(signature, finding_files[i]);
		struct text contents = { 0 };

		err = read_from(from, name, MAX_FILE_SIZE, &contents, error);
		if (!err || err == -ENOENT || err == -EFBIG)
			err = put(campaign, signature, finding_files[i], &contents, error);
		text_free(&contents);
		free(name);
	}
	return err;
}

/* @from is null for the campaign's own. Of two with one signature, the surer one stays. */
static int take_finding(struct campaign *campaign, const json_t *finding, const char *from,
			struct error *error)
{
	const char *signature = json_string_value(json_object_get(finding, "signature"));
	const char *title = json_string_value(json_object_get(finding, "title"));
	struct bucket read = { .count = integer_at(finding, "count"),
			       .attempts = integer_at(finding, "attempts"),
			       .reproduced = integer_at(finding, "reproduced"),
			       .inputs = integer_at(finding, "inputs"),
			       .executions = integer_at(finding, "executions"),
			       .seconds = json_number_value(json_object_get(finding, "seconds")) },
		      *entry;

	if (!is_signature(signature) || !title)
		return error_set(error, -EBADMSG,
				 "%s/stats.json has a finding without a proper signature or title",
				 from ? from : campaign->directory);
	snprintf(read.signature.name, sizeof(read.signature.name), "%s", signature);
	snprintf(read.signature.title, sizeof(read.signature.title), "%s", title);
	read.signature.kind = signature_kind_of(signature);
	entry = campaign_add_bucket(campaign, &read.signature);
	if (!entry || (entry->status == BUCKET_FOUND && entry->reproduced >= read.reproduced))
		return 0;
	*entry = read;
	return from ? copy_finding(campaign, from, signature, error) : 0;
}

/* Returns -ENOENT if there is no campaign. The caller releases *@stats even after a failure. */
static int read_stats(const struct campaign *campaign, const char *directory, json_t **stats,
		      struct error *error)
{
	char *path = text_format("%s/stats.json", directory);
	const char *wanted = dialect_name(dialect_of(campaign->target)), *dialect;
	struct text contents = { 0 };
	int err = read_from(directory, "stats.json", MAX_FILE_SIZE, &contents, error);

	*stats = err ? NULL : json_loadb(text_str(&contents), contents.len, 0, NULL);
	dialect = json_string_value(json_object_get(*stats, "dialect"));
	if (err == -ENOENT)
		error_set(error, err, "%s holds no campaign", directory);
	else if (err)
		error_set_errno(error, err, "cannot read %s", path);
	else if (integer_at(*stats, "format") > CAMPAIGN_FORMAT)
		err = error_set(error, -EBADMSG,
				"%s is of a later format than %d; use a newer rdmadrill", path,
				CAMPAIGN_FORMAT);
	else if (!dialect)
		err = error_set(error, -EBADMSG, "%s is not a campaign's", path);
	else if (strcmp(dialect, wanted) != 0)
		err = error_set(error, -EBADMSG,
				"%s is a campaign for another kind of target, which does not take "
				"%s inputs",
				directory, wanted);
	text_free(&contents);
	free(path);
	return err;
}

static int take_campaign(struct campaign *campaign, const json_t *stats, const char *from,
			 struct error *error)
{
	const char *directory = from ? from : campaign->directory;
	const char *kernel = json_string_value(json_object_get(stats, "kernel"));
	char *corpus = text_format("%s/corpus", campaign->directory),
	     *lines = text_format("%s/coverage.info", directory);
	const json_t *findings = json_object_get(stats, "findings");
	int err = corpus_import(corpus, directory, error);

	for (size_t i = 0; i < json_array_size(findings) && !err; i++)
		err = take_finding(campaign, json_array_get(findings, i), from, error);
	/* Another kernel's lines are not ours. */
	if (!err && campaign->lab && kernel && !strcmp(kernel, lab_fact(campaign->lab, "release")))
		err = lcov_merge(&campaign->lab->coverage, lines, error);
	free(corpus);
	free(lines);
	return err;
}

int store_open(struct campaign *campaign, struct error *error)
{
	json_t *stats, *progress;
	int err = read_stats(campaign, campaign->directory, &stats, error);

	progress = json_object_get(stats, "progress");
	campaign->progress = json_is_array(progress) ? json_incref(progress) : json_array();
	if (err) {
		json_decref(stats);
		return err == -ENOENT ? 0 : err;
	}
	campaign->executions = integer_at(stats, "executions");
	campaign->held_back = integer_at(stats, "held_back");
	campaign->restores = integer_at(stats, "restores");
	campaign->earlier_time =
		(nsec_t)MIN(json_number_value(json_object_get(stats, "seconds")), 1e9) * SEC;
	err = take_campaign(campaign, stats, NULL, error);
	json_decref(stats);
	return err;
}

int store_merge(struct campaign *campaign, const char *directory, struct error *error)
{
	json_t *stats;
	int err = read_stats(campaign, directory, &stats, error);

	if (!err)
		err = own_files_inspect(directory, OUTDIR_CAMPAIGN, error);
	if (!err)
		err = take_campaign(campaign, stats, directory, error);
	json_decref(stats);
	return err;
}

void store_close(struct campaign *campaign)
{
	json_decref(campaign->progress);
}
