// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/provider_file.h"

#include <string.h>

#include "iwarp/audit.h"
#include "syntax/settings.h"

#define FUNCTION_COUNT (IWCM_AT_FREE_QP + 1)
#define LONGEST_NAME 128
#define NAME_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:"

struct provider {
	int64_t format;
	char *functions[FUNCTION_COUNT];
};

static void check(struct settings *settings, void *values)
{
	for (int point = 0; point < FUNCTION_COUNT; point++) {
		const char *function = ((struct provider *)values)->functions[point];

		if (point != IWCM_AT_FREE_QP)
			settings_require(settings, "provider", iwcm_probe_point_name(point));
		if (function &&
		    (function[strspn(function, NAME_CHARS)] || strlen(function) > LONGEST_NAME))
			settings_fail(settings, "provider", iwcm_probe_point_name(point),
				      "expected a function's name of at most %d characters",
				      LONGEST_NAME);
	}
}

int provider_file_read(const char *path, char **trace_call, struct error *error)
{
	struct setting keys[FUNCTION_COUNT + 2] = { { "provider", "format", SETTING_VERSION,
						      offsetof(struct provider, format),
						      PROVIDER_FILE_FORMAT } };
	struct provider provider = { 0 };
	struct source source = { 0 };
	struct text call = { 0 };
	int err;

	for (int point = 0; point < FUNCTION_COUNT; point++)
		keys[point + 1] =
			(struct setting){ "provider", iwcm_probe_point_name(point), SETTING_TEXT,
					  offsetof(struct provider, functions) +
						  point * sizeof(char *) };
	err = source_read(&source, path, error);
	if (!err)
		err = settings_read(&source, keys, &provider, check, error);
	for (int point = 0; !err && point < FUNCTION_COUNT; point++)
		if (provider.functions[point])
			text_add(&call, "%s %s=%s", point ? "" : "trace",
				 iwcm_probe_point_name(point), provider.functions[point]);
	settings_free(keys, &provider);
	source_free(&source);
	*trace_call = err ? NULL : text_take(&call);
	return err;
}
