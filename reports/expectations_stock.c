// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/expectations_stock.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "reports/expectations_merge.h"

#define MINORS_PER_MAJOR 20 /* 6.0 followed 5.19, and 7.0 followed 6.19 */
#define MOST_IN_VERSION 1000

struct series {
	long major, minor;
};

/* Returns what follows it, or null. */
static const char *read_series(const char *text, struct series *series)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	series->major = strtol(text, &end, 10);
	if (*end != '.' || !isdigit((unsigned char)end[1]))
		return NULL;
	series->minor = strtol(end + 1, &end, 10);
	return series->major < MOST_IN_VERSION && series->minor < MOST_IN_VERSION ? end : NULL;
}

/* Of two that are equally far, the newer counts as nearer. */
static long distance(struct series tested, struct series other)
{
	long ahead = (other.major - tested.major) * MINORS_PER_MAJOR + other.minor - tested.minor;

	return 2 * labs(ahead) + (ahead < 0);
}

static bool find_nearest(const char *directory, const char *target, struct series tested,
			 struct series *nearest)
{
	DIR *listing = opendir(directory);
	size_t len = strlen(target);
	bool found = false;

	for (const struct dirent *file; listing && (file = readdir(listing));) {
		const char *rest = NULL;
		struct series series;

		if (!strncmp(file->d_name, target, len) && file->d_name[len] == '-')
			rest = read_series(file->d_name + len + 1, &series);
		if (!rest || strcmp(rest, ".expect") != 0 ||
		    (found && distance(tested, series) >= distance(tested, *nearest)))
			continue;
		*nearest = series;
		found = true;
	}
	if (listing)
		closedir(listing);
	return found;
}

/* Takes over @name. */
static void add_if_there(json_t *files, const char *directory, json_t *name)
{
	char *path = text_format("%s/%s", directory, json_string_value(name));

	if (!access(path, F_OK))
		json_array_append(files, name);
	json_decref(name);
	free(path);
}

static int choose_files(const struct stock_query *query, const char *directory, json_t *head,
			struct error *error)
{
	const char *target = query->target, *machine = query->machine, *series;
	json_t *described = json_object_get(head, "expectations");
	json_t *files = json_member(described, "files", json_array);
	struct series tested, taken = { 0 };
	struct text words = { 0 };

	if (!read_series(query->version, &tested))
		return error_set(error, -EINVAL,
				 "'%s' names no series of Linux, so --expect stock "
				 "cannot choose its results",
				 query->version);
	if (!find_nearest(directory, target, tested, &taken))
		return error_set(error, -ENOENT, "%s has no stock results for %s", directory,
				 target);
	json_put(described, "series", json_sprintf("%ld.%ld", taken.major, taken.minor));
	json_put(described, "tested_series", json_sprintf("%ld.%ld", tested.major, tested.minor));
	series = text_at(described, "series");
	json_array_append_new(files, json_sprintf("%s-%s.expect", target, series));
	/* An exported guest may name any machine, and must not name a path. */
	if (machine && !machine[strspn(machine, "abcdefghijklmnopqrstuvwxyz")]) {
		add_if_there(files, directory, json_sprintf("%s-%s.expect", target, machine));
		add_if_there(files, directory,
			     json_sprintf("%s-%s-%s.expect", target, series, machine));
	}
	text_add(&words, "stock Linux %s over %s", series, target);
	if (json_array_size(files) > 1)
		text_add(&words, " on %s", machine);
	if (distance(tested, taken))
		text_add(&words, ", the nearest to %s, which has no results of its own",
			 text_at(described, "tested_series"));
	json_put(head, "baseline", json_take_text(&words));
	return 0;
}

int expectations_of_stock(struct expectations *expectations, const struct stock_query *query,
			  const char *directory, json_t *head, struct error *error)
{
	json_t *files =
		json_member(json_member(head, "expectations", json_object), "files", json_array);
	char *paths[3];
	size_t count = 0;
	int err = 0;

	*expectations = (struct expectations){ 0 };
	if (query->version)
		err = choose_files(query, directory, head, error);
	else
		json_array_append_new(files, json_sprintf("%s.expect", query->target));
	for (; count < json_array_size(files); count++)
		paths[count] = text_format("%s/%s", directory, text_in(files, count));
	if (!err)
		err = expectations_merge(expectations, (const char *const *)paths, count, directory,
					 error);
	while (count)
		free(paths[--count]);
	return err;
}
