// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/digest.h"

#include <openssl/sha.h>

#include "base/alloc.h"
#include "script/normal_form.h"

struct digest digest_of(const struct text *bytes)
{
	uint8_t sum[SHA256_DIGEST_LENGTH];
	struct text hex = { 0 };
	struct digest digest;

	alloc_check(SHA256((const uint8_t *)text_str(bytes), bytes->len, sum));
	text_add_hex(&hex, sum, sizeof(sum));
	memcpy(digest.hex, hex.chars, sizeof(digest.hex));
	text_free(&hex);
	return digest;
}

static struct digest digest_of_form(void (*print)(struct text *, const struct source *),
				    const struct source *source)
{
	struct text lines = { 0 };
	struct digest digest;

	print(&lines, source);
	digest = digest_of(&lines);
	text_free(&lines);
	return digest;
}

struct digest digest_of_source(const struct source *source)
{
	return digest_of_form(source_print, source);
}

struct digest digest_of_scenario(const struct scenario *scenario)
{
	struct text list = { 0 };
	struct digest digest;

	for (size_t i = 0; i < scenario->source_count; i++)
		text_add(&list, "%s\n",
			 digest_of_form(normal_form_print, scenario->sources[i]).hex);
	digest = digest_of(&list);
	text_free(&list);
	return digest;
}

struct digest digest_of_text(const json_t *entry)
{
	struct text list = { 0 };
	const json_t *source;
	struct digest digest;

	FOR_EACH_ITEM(source, json_object_get(entry, "sources"))
		text_add(&list, "%s\n", text_at(source, "sha256"));
	digest = digest_of(&list);
	text_free(&list);
	return digest;
}

bool digest_same_text(const json_t *one, const json_t *other)
{
	return !strcmp(digest_of_text(one).hex, digest_of_text(other).hex);
}

bool digest_is_well_formed(const char *hex)
{
	return strspn(hex, "0123456789abcdef") == DIGEST_DIGITS && !hex[DIGEST_DIGITS];
}
