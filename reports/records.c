// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/records.h"

#include <errno.h>
#include <stdlib.h>

#include "exec/ladder.h"
#include "reports/files.h"
#include "reports/json.h"

bool record_id_is_safe(const char *id)
{
	return *id && strncmp(id, "../", 3) != 0 && !strstr(id, "/../") && !strpbrk(id, "\r\n");
}

char *record_name(const struct record_place *place, enum record_file file)
{
	static const char *const suffixes[RECORD_FILES] = { "pcap", "trace", "log", "tape",
							    "json" };

	return place->attempt ? text_format("scenarios/%s.attempt-%zu.%s", place->id,
					    place->attempt, suffixes[file])
			      : text_format("scenarios/%s.%s", place->id, suffixes[file]);
}

char *record_path(const struct record_place *place, enum record_file file)
{
	char *name = record_name(place, file), *path = text_format("%s/%s", place->directory, name);

	free(name);
	return path;
}

bool record_has(const struct record_place *place, enum record_file file)
{
	char *name = record_name(place, file);
	bool has = exists_in(place->directory, name);

	free(name);
	return has;
}

int record_read_file(const struct record_place *place, enum record_file file, struct text *bytes,
		     struct error *error)
{
	char *name = record_name(place, file);
	int err = read_from(place->directory, name, RECORD_MAX_SIZE, bytes, error);

	free(name);
	return err;
}

static void print_record(struct text *out, const struct result *result, const char *started)
{
	struct text lines = { 0 };
	json_t *record;

	source_print(&lines, result->scenario->sources[0]);
	record = json_pack("{si so so sO* so}", "format", RECORD_FORMAT, "started",
			   json_text(started), "result", result_to_json(result), "ladder",
			   result->ladder, "text", json_take_text(&lines));
	json_print(out, record, false);
	text_add(out, "\n");
	json_decref(record);
}

void record_print_file(struct text *out, enum record_file file, const struct result *result,
		       const char *started)
{
	const struct text *kept = file == FILE_LOG ? &result->kernel_log : &result->tape;

	if (file == FILE_TRACE)
		ladder_print(out, result->ladder, 0, SIZE_MAX);
	else if (file == FILE_RECORD)
		print_record(out, result, started);
	else
		text_add_raw(out, text_str(kept), kept->len);
}

int record_clear(const struct record_place *place, struct error *error)
{
	struct record_place each = *place;
	int err = 0;

	for (bool found = true; found && !err; each.attempt++) {
		found = !each.attempt;
		for (int file = RECORD_FILES - 1; file >= 0 && !err; file--) {
			char *name = record_name(&each, file);

			if (!each.attempt && file == FILE_RECORD)
				err = make_parents_in(place->directory, name, error);
			found |= !remove_from(place->directory, name);
			free(name);
		}
	}
	return err;
}

static int put(const struct record_place *place, enum record_file file, struct text *contents,
	       struct error *error)
{
	char *name = record_name(place, file);
	int err = contents->len ? write_into(place->directory, name, contents, error) : 0;

	text_free(contents);
	free(name);
	return err;
}

int record_copy(const struct record_place *to, const struct record_place *from, struct error *error)
{
	int err = record_clear(to, error);

	for (int file = 0; file < RECORD_FILES && !err; file++) {
		struct text contents = { 0 };

		if (record_has(from, file))
			err = record_read_file(from, file, &contents, error);
		err = err ? err : put(to, file, &contents, error);
		text_free(&contents);
	}
	return err;
}

static int move_capture(const struct record_place *place, struct error *error)
{
	char *from =
		record_name(&(struct record_place){ place->directory, place->id }, FILE_CAPTURE);
	char *to = record_name(place, FILE_CAPTURE);
	int err = rename_in(place->directory, from, to, error);

	free(from);
	free(to);
	return err == -ENOENT ? 0 : err;
}

int record_write(const struct record_place *place, const struct result *result, const char *started,
		 struct error *error)
{
	int err = place->attempt ? move_capture(place, error) : 0;

	for (int file = FILE_TRACE; file < RECORD_FILES && !err; file++) {
		struct text contents = { 0 };

		record_print_file(&contents, file, result, started);
		err = put(place, file, &contents, error);
	}
	return err;
}

json_t *record_read(const struct record_place *place)
{
	char *name = record_name(place, FILE_RECORD);
	struct error ignored;
	json_t *record;

	read_json_from(place->directory, name, RECORD_MAX_SIZE, RECORD_FORMAT, &record, &ignored);
	free(name);
	return record;
}
