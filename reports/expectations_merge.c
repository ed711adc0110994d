// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/expectations_merge.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "reports/expectations_read.h"

#define MOST_FILES 32

/* The first has the last word, and the files that a file uses come right behind it. */
struct layers {
	struct expectations files[MOST_FILES];
	size_t count;
};

static char *find_used(const char *user, const char *file, const char *shipped)
{
	const char *slash = strrchr(user, '/');
	char *path = text_format("%.*s%s", slash && *file != '/' ? (int)(slash + 1 - user) : 0,
				 user, file),
	     *other = text_format("%s/%s", shipped, file);
	bool is_shipped = access(path, F_OK) && !access(other, F_OK);

	free(is_shipped ? path : other);
	return is_shipped ? other : path;
}

static int read_layers(struct layers *layers, const char *const *paths, size_t count,
		       const char *shipped, struct error *error)
{
	char **waiting = NULL;
	size_t left = 0;
	int err = 0;

	for (size_t i = 0; i < count; i++)
		*ARRAY_PUSH(waiting, left) = alloc_string(paths[i]);
	while (left && !err && layers->count < MOST_FILES) {
		struct expectations *file = &layers->files[layers->count++];

		err = expectations_read(file, waiting[--left], error);
		free(waiting[left]);
		for (size_t i = 0; !err && i < file->use_count; i++)
			*ARRAY_PUSH(waiting, left) =
				find_used(file->source.path, file->uses[i].file, shipped);
	}
	if (left && !err)
		err = error_set(error, -ELOOP,
				"%s: its 'use' lines go in a circle, or lead to over %d files",
				paths[count - 1], MOST_FILES);
	while (left)
		free(waiting[--left]);
	free(waiting);
	return err;
}

static bool is_replaced(const struct layers *layers, size_t layer, const char *id)
{
	for (const struct expectations *file = layers->files; file < layers->files + layer; file++)
		for (size_t i = 0; i < file->count; i++)
			if (!strcmp(file->entries[i].id, id))
				return true;
	return false;
}

/* The last line that names the rule decides. */
static bool decides(const struct layers *layers, const struct general_line *general, int rule)
{
	for (size_t layer = 0; layer < layers->count; layer++) {
		const struct expectations *file = &layers->files[layer];

		for (size_t i = file->general_count; i--;)
			if (file->general[i].rules[rule])
				return &file->general[i] == general;
	}
	return false;
}

static void print_general(struct text *out, const struct layers *layers,
			  const struct general_line *general)
{
	size_t named = 0;

	for (int rule = 0; rule < RULE_COUNT && !general->cancels; rule++)
		if (decides(layers, general, rule))
			text_add(out, "%s %s", named++ ? "" : "*", rule_get(rule)->id);
	if (named)
		text_add(out, "%s%s\n", *general->comment ? "  " : "", general->comment);
}

/* Adds the places of the entries that it prints to @places. */
static void print_layer(struct text *out, const struct layers *layers, size_t layer, json_t *places)
{
	const struct expectations *file = &layers->files[layer];
	size_t entry = 0, general = 0, use = 0;

	for (size_t line = 1; line <= file->source.line_count; line++) {
		bool stays = line != file->format_line;

		if (entry < file->count && file->entries[entry].line == line) {
			stays = !is_replaced(layers, layer, file->entries[entry].id);
			if (stays)
				json_array_append_new(places,
						      json_text(file->entries[entry].place));
			entry++;
		} else if (general < file->general_count && file->general[general].line == line) {
			print_general(out, layers, &file->general[general++]);
			stays = false;
		} else if (use < file->use_count && file->uses[use].line == line) {
			use++;
			stays = false;
		}
		if (stays)
			text_add(out, "%s\n", file->source.lines[line - 1]);
	}
}

static int merge_layers(struct expectations *merged, const struct layers *layers,
			struct error *error)
{
	json_t *places = json_array();
	struct text text = { 0 };
	int err;

	text_add(&text, "format %d", EXPECTATIONS_FORMAT);
	for (size_t layer = layers->count; layer--;) {
		text_add(&text, "\n");
		print_layer(&text, layers, layer, places);
	}
	err = expectations_from_text(merged, layers->files->source.path, text.chars, error);
	/* A bundle keeps the text, and 'verify' must be able to read it. */
	if (!err && text.len > SOURCE_MAX_SIZE)
		err = error_set(
			error, -EFBIG,
			"%s and the files that it uses are larger than the limit of %zu bytes",
			merged->source.path, SOURCE_MAX_SIZE);
	for (size_t i = 0; i < merged->count; i++) {
		free(merged->entries[i].place);
		merged->entries[i].place = alloc_string(text_in(places, i));
	}
	json_decref(places);
	text_free(&text);
	return err;
}

int expectations_merge(struct expectations *merged, const char *const *paths, size_t count,
		       const char *shipped, struct error *error)
{
	struct layers *layers = alloc_zeroed(sizeof(*layers));
	int err = read_layers(layers, paths, count, shipped, error);

	*merged = (struct expectations){ 0 };
	/* A file that stands alone keeps its text, and so its digest. */
	if (!err && layers->count == 1)
		*merged = layers->files[--layers->count];
	else if (!err)
		err = merge_layers(merged, layers, error);
	while (layers->count)
		expectations_free(&layers->files[--layers->count]);
	free(layers);
	return err;
}
