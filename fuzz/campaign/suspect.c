// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/suspect.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "reports/files.h"

#define SUSPECT_FORMAT 1
#define SUSPECT_MAX_SIZE ((size_t)64 << 20)
#define SUSPECT_FILE "triage/%s.json"

int suspect_write(const char *directory, const struct suspect *suspect, struct error *error)
{
	char *name = text_format(SUSPECT_FILE, suspect->signature.name);
	json_t *json = json_pack("{si so sb so sO* sf sI s[]}", "format", SUSPECT_FORMAT, "title",
				 json_text(suspect->signature.title), "late", suspect->late, "log",
				 json_text(text_str(&suspect->log)), "stack", suspect->stack,
				 "seconds", suspect->seconds, "executions",
				 (json_int_t)suspect->executions, "inputs");
	struct text text = { 0 };
	int err;

	for (size_t i = 0; i < suspect->history.count; i++) {
		const struct text *input = &suspect->history.inputs[i];

		text_add_hex(&text, (const uint8_t *)input->chars, input->len);
		json_array_append_new(json_object_get(json, "inputs"), json_take_text(&text));
	}
	json_print(&text, json, false);
	err = write_into(directory, name, &text, error);
	text_free(&text);
	json_decref(json);
	free(name);
	return err;
}

static bool read_inputs(const json_t *inputs, struct history *history)
{
	struct input input;

	for (size_t i = 0; i < json_array_size(inputs); i++) {
		struct text *bytes = ARRAY_PUSH(history->inputs, history->count);

		if (!text_add_unhexed(bytes, text_in(inputs, i)) ||
		    input_decode(&input, (const uint8_t *)text_str(bytes), bytes->len))
			return false;
	}
	return history->count;
}

int suspect_read(const char *directory, const char *name, struct suspect *suspect,
		 struct error *error)
{
	char *file = text_format(SUSPECT_FILE, name);
	struct signature *signature = &suspect->signature;
	json_t *json;
	int err = read_json_from(directory, file, SUSPECT_MAX_SIZE, SUSPECT_FORMAT, &json, error);

	*suspect = (struct suspect){ { signature_kind_of(name) },
				     flag_at(json, "late"),
				     .stack = json_incref(json_object_get(json, "stack")),
				     number_at(json, "seconds"),
				     integer_at(json, "executions") };
	snprintf(signature->name, sizeof(signature->name), "%s", name);
	snprintf(signature->title, sizeof(signature->title), "%s", text_at(json, "title"));
	text_add_string(&suspect->log, text_at(json, "log"));
	if (!err && (!signature_is_proper(name) ||
		     !read_inputs(json_object_get(json, "inputs"), &suspect->history)))
		err = error_set(error, -EBADMSG, "%s/%s holds no signature with its inputs",
				directory, file);
	json_decref(json);
	free(file);
	return err;
}

void suspect_free(struct suspect *suspect)
{
	while (suspect->history.count)
		text_free(&suspect->history.inputs[--suspect->history.count]);
	free(suspect->history.inputs);
	text_free(&suspect->log);
	json_decref(suspect->stack);
}

void suspect_remove(const char *directory, const char *name)
{
	char *file = text_format(SUSPECT_FILE, name);

	remove_from(directory, file);
	free(file);
}

int suspects_list(const char *directory, void (*visit)(void *owner, const struct suspect *suspect),
		  void *owner, struct error *error)
{
	char *path = text_format("%s/triage", directory);
	DIR *listing = opendir(path);
	struct suspect suspect;
	int err = 0;

	for (struct dirent *file; listing && !err && (file = readdir(listing));) {
		if (fnmatch("*.json", file->d_name, FNM_PERIOD))
			continue;
		*strrchr(file->d_name, '.') = '\0';
		err = suspect_read(directory, file->d_name, &suspect, error);
		if (!err)
			visit(owner, &suspect);
		suspect_free(&suspect);
	}
	if (listing)
		closedir(listing);
	free(path);
	return err;
}
