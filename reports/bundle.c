// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/bundle.h"

#include <errno.h>
#include <stdlib.h>

#include "reports/digest.h"
#include "reports/files.h"
#include "reports/outputs.h"
#include "reports/records.h"

#define SOURCE_NAME "sources/%s.txt"

char *bundle_source_path(const char *directory, const char *digest)
{
	return text_format("%s/" SOURCE_NAME, directory,
			   digest_is_well_formed(digest) ? digest : "unknown");
}

/* Takes over @name. */
static void add_file(json_t *files, const char *directory, char *name)
{
	if (exists_in(directory, name))
		json_object_set_new(files, name, json_true());
	free(name);
}

static void add_source(json_t *files, const char *directory, const json_t *described)
{
	if (digest_is_well_formed(text_at(described, "sha256")))
		add_file(files, directory, text_format(SOURCE_NAME, text_at(described, "sha256")));
}

static void add_attempts(json_t *files, const char *directory, const json_t *entry)
{
	struct record_place place = { directory, text_at(entry, "id") };

	for (; !place.attempt || record_has(&place, FILE_RECORD); place.attempt++)
		for (int file = 0; file < RECORD_FILES; file++)
			add_file(files, directory, record_name(&place, file));
}

json_t *bundle_files(const json_t *document, const char *directory)
{
	json_t *files = json_object(), *each, *source;

	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
		add_file(files, directory, text_format("%s", outputs[i].name));
	add_source(files, directory, json_object_get(document, "expectations"));
	FOR_EACH_ITEM(each, json_object_get(document, "must_pass"))
		add_source(files, directory, each);
	FOR_EACH_ITEM(each, json_object_get(document, "results")) {
		FOR_EACH_ITEM(source, json_object_get(each, "sources"))
			add_source(files, directory, source);
		add_attempts(files, directory, each);
	}
	return files;
}

static void keep_source(const char *directory, const struct source *source, struct error *error)
{
	char *name = text_format(SOURCE_NAME, digest_of_source(source).hex);
	struct text lines = { 0 };

	source_print(&lines, source);
	if (!error->code)
		write_into(directory, name, &lines, error);
	text_free(&lines);
	free(name);
}

static void keep_sources(const struct report *report, struct error *error)
{
	if (report->expectations)
		keep_source(report->directory, &report->expectations->source, error);
	for (size_t i = 0; i < report->list_count; i++)
		if (!report->lists[i].shipped)
			keep_source(report->directory, &report->lists[i].source, error);
	for (size_t i = 0; i < report->count; i++)
		for (size_t j = 0; report->entries[i] && j < report->scenarios[i]->source_count;
		     j++)
			keep_source(report->directory, report->scenarios[i]->sources[j], error);
}

int bundle_seal(const struct report *report, const json_t *document, struct error *error)
{
	struct text manifest = { 0 };
	json_t *files, *unused;
	const char *name;
	int err;

	error->code = 0;
	keep_sources(report, error);
	files = bundle_files(document, report->directory);
	json_object_foreach(files, name, unused) {
		struct text bytes = { 0 };

		if (!error->code &&
		    !read_from(report->directory, name, RECORD_MAX_SIZE, &bytes, error))
			text_add(&manifest, "%s  %s\n", digest_of(&bytes).hex, name);
		text_free(&bytes);
	}
	err = error->code ? error->code
			  : write_into(report->directory, MANIFEST_NAME, &manifest, error);
	text_free(&manifest);
	json_decref(files);
	return err;
}

bool bundle_is_sealed(const char *directory)
{
	return exists_in(directory, MANIFEST_NAME) && exists_in(directory, outputs->name);
}

static bool is_listed(const struct text *manifest, const struct text *bytes)
{
	return strstr(text_str(manifest), digest_of(bytes).hex);
}

int bundle_restore_reports(const json_t *document, const char *directory, struct error *error)
{
	struct text manifest = { 0 };
	int err = read_from(directory, MANIFEST_NAME, RECORD_MAX_SIZE, &manifest, error);

	for (size_t i = 0; i < ARRAY_SIZE(outputs) && !err; i++) {
		struct text stored = { 0 }, made = { 0 };

		if (read_from(directory, outputs[i].name, RECORD_MAX_SIZE, &stored, error) ||
		    !is_listed(&manifest, &stored)) {
			outputs[i].print(&made, document, directory);
			err = is_listed(&manifest, &made)
				      ? write_into(directory, outputs[i].name, &made, error)
				      : error_set(error, -EEXIST,
						  "%s/%s cannot be written as " MANIFEST_NAME
						  " has it",
						  directory, outputs[i].name);
		}
		text_free(&stored);
		text_free(&made);
	}
	text_free(&manifest);
	return err;
}
