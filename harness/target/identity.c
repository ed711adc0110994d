// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/identity.h"

#include <errno.h>
#include <string.h>

static const struct {
	const char *in_results, *from_agent;
} keys[] = {
	{ "device", "name" },	    { "guid", "guid" },	    { "driver", "driver" },
	{ "firmware", "firmware" }, { "kernel", "kernel" },
};

void identity_add(json_t *object, const struct line *description)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_put(object, keys[i].in_results,
			 json_text(line_value(description, keys[i].from_agent)));
}

const char *identity_mismatch(const json_t *one, const json_t *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (strcmp(text_at(one, keys[i].in_results), text_at(other, keys[i].in_results)) !=
		    0)
			return keys[i].in_results;
	return NULL;
}

int identity_check(const json_t *identity, const struct line *description, struct error *error)
{
	json_t *now = json_object();
	const char *key;

	identity_add(now, description);
	key = identity_mismatch(identity, now);
	if (key)
		error_set(error, -ESTALE,
			  "the device has changed: the run's %s is '%s', but the agent gives '%s'",
			  key, text_at(identity, key), text_at(now, key));
	json_decref(now);
	return key ? -ESTALE : 0;
}
