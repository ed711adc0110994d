// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "syntax/json.h"

#include <errno.h>
#include <string.h>

#include "syntax/source.h"

json_t *json_text(const char *chars)
{
	json_t *json = json_string(chars);
	struct text valid = { 0 };

	if (json || !chars)
		return json;
	text_add_utf8(&valid, chars, strlen(chars));
	json = json_string(text_str(&valid));
	text_free(&valid);
	return json;
}

json_t *json_take_text(struct text *text)
{
	json_t *json = json_text(text_str(text));

	text_free(text);
	return json;
}

static const char *text_of(const json_t *json)
{
	return json_is_string(json) ? json_string_value(json) : "";
}

const char *text_at(const json_t *object, const char *key)
{
	return text_of(json_object_get(object, key));
}

const char *text_in(const json_t *array, size_t index)
{
	return text_of(json_array_get(array, index));
}

json_int_t integer_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double number_at(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

bool flag_at(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

bool json_lists(const json_t *array, const char *text)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (!strcmp(text_in(array, i), text))
			return true;
	return false;
}

void json_put(json_t *object, const char *key, json_t *value)
{
	if (value)
		json_object_set_new(object, key, value);
}

json_t *json_member(json_t *object, const char *key, json_t *(*make)(void))
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, make());
	return json_object_get(object, key);
}

static int add_piece(const char *chars, size_t len, void *out)
{
	text_add_raw(out, chars, len);
	return 0;
}

static void print_with(struct text *out, const json_t *json, size_t flags)
{
	json_dump_callback(json, add_piece, out, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(4));
}

void json_print(struct text *out, const json_t *json, bool indented)
{
	print_with(out, json, indented ? JSON_INDENT(1) : JSON_COMPACT | JSON_ENSURE_ASCII);
}

bool json_prints_alike(const json_t *one, const json_t *other)
{
	struct text first = { 0 }, second = { 0 };
	bool alike;

	print_with(&first, one, JSON_SORT_KEYS);
	print_with(&second, other, JSON_SORT_KEYS);
	alike = !strcmp(text_str(&first), text_str(&second));
	text_free(&first);
	text_free(&second);
	return alike;
}

static int check_format(const json_t *json, const char *path, int format, struct error *error)
{
	json_int_t found = integer_at(json, "format");

	if (found > format)
		return error_set(error, -EBADMSG,
				 "%s is of a later format than %d; use a newer rdmadrill", path,
				 format);
	if (found < 1)
		return error_set(error, -EBADMSG,
				 "%s was not written by rdmadrill: it has no format", path);
	return 0;
}

int json_parse(const struct text *bytes, const char *path, int format, json_t **json,
	       struct error *error)
{
	json_error_t syntax;
	int err;

	*json = json_loadb(text_str(bytes), bytes->len, JSON_REJECT_DUPLICATES, &syntax);
	err = *json ? check_format(*json, path, format, error)
		    : error_set(error, -EBADMSG, "%s:%d: not JSON: %s", path, syntax.line,
				syntax.text);
	if (err) {
		json_decref(*json);
		*json = NULL;
	}
	return err;
}

int json_read(const char *path, size_t limit, int format, json_t **json, struct error *error)
{
	struct text bytes = { 0 };
	int err = read_regular_file(path, limit, &bytes, error);

	*json = NULL;
	err = err ? err : json_parse(&bytes, path, format, json, error);
	text_free(&bytes);
	return err;
}
