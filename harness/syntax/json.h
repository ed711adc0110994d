/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Jansson, for strings that need not be UTF-8 and for documents that may lack any key. */

#include <jansson.h>

#include "base/text.h"
#include "os/error.h"

/* What is not UTF-8 is escaped, as by text_add_utf8(). Both give null for null. */
json_t *json_text(const char *chars);
json_t *json_take_text(struct text *text);

/* A key that is missing or of another type gives "", 0 or false. */
const char *text_at(const json_t *object, const char *key);
const char *text_in(const json_t *array, size_t index);
json_int_t integer_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);

bool json_lists(const json_t *array, const char *text);

/* Takes over @value, and leaves the key alone if that is null. */
void json_put(json_t *object, const char *key, json_t *value);

/* The member @key, which @make gives if there is none yet. */
json_t *json_member(json_t *object, const char *key, json_t *(*make)(void));

/* Reals get four digits. Without @indented, it is one line of ASCII. */
void json_print(struct text *out, const json_t *json, bool indented);

/* Whether both print the same. Either may be null. */
bool json_prints_alike(const json_t *one, const json_t *other);

/*
 * Reads an object whose "format" is at most @format. Returns -ENOENT only if there is no such file.
 * *@json is null after a failure.
 */
int json_read(const char *path, size_t limit, int format, json_t **json, struct error *error);
/* The same for the bytes of the file @path. */
int json_parse(const struct text *bytes, const char *path, int format, json_t **json,
	       struct error *error);

#define FOR_EACH_ITEM(item, array)                                                    \
	for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); \
	     item##_index++)
