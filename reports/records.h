/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The files of one attempt at a scenario, under a run's scenarios/. */

#include "exec/result.h"

#define RECORD_FORMAT 1
#define RECORD_MAX_SIZE ((size_t)256 << 20)

/* The record comes last, so that the others are whole if it is there. */
enum record_file {
	FILE_CAPTURE,
	FILE_TRACE,
	FILE_LOG,
	FILE_TAPE,
	FILE_RECORD,
	RECORD_FILES
};

/* @attempt is 0 for the one that stands, and counts the earlier ones from 1. */
struct record_place {
	const char *directory, *id;
	size_t attempt;
};

/* Whether it stays inside the directory. */
bool record_id_is_safe(const char *id);

/* The caller frees both. The name is the path within the directory. */
char *record_name(const struct record_place *place, enum record_file file);
char *record_path(const struct record_place *place, enum record_file file);
bool record_has(const struct record_place *place, enum record_file file);
int record_read_file(const struct record_place *place, enum record_file file, struct text *bytes,
		     struct error *error);

/* Any file but the capture. An empty one is not written. @started tells the run. */
void record_print_file(struct text *out, enum record_file file, const struct result *result,
		       const char *started);

/* Clearing takes all attempts. */
int record_clear(const struct record_place *place, struct error *error);
int record_copy(const struct record_place *to, const struct record_place *from,
		struct error *error);

/* The capture is written while the scenario runs, under the name of the attempt that stands. */
int record_write(const struct record_place *place, const struct result *result, const char *started,
		 struct error *error);

/* An object with "started", "result", "ladder" and "text", or null. */
json_t *record_read(const struct record_place *place);
