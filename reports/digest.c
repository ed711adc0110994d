// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/digest.h"

#include <openssl/sha.h>

struct digest digest_of(const struct text *bytes)
{
	uint8_t sum[SHA256_DIGEST_LENGTH];
	struct text hex = { 0 };
	struct digest digest;

	SHA256((const uint8_t *)text_str(bytes), bytes->len, sum);
	text_add_hex(&hex, sum, sizeof(sum));
	memcpy(digest.hex, hex.chars, sizeof(digest.hex));
	text_free(&hex);
	return digest;
}

struct digest digest_of_source(const struct source *source)
{
	struct text lines = { 0 };
	struct digest digest;

	source_print(&lines, source);
	digest = digest_of(&lines);
	text_free(&lines);
	return digest;
}

struct digest digest_of_scenario(const struct scenario *scenario)
{
	struct text list = { 0 };
	struct digest digest;

	for (size_t i = 0; i < scenario->source_count; i++)
		text_add(&list, "%s\n", digest_of_source(scenario->sources[i]).hex);
	digest = digest_of(&list);
	text_free(&list);
	return digest;
}

bool digest_is_well_formed(const char *hex)
{
	return strspn(hex, "0123456789abcdef") == DIGEST_DIGITS && !hex[DIGEST_DIGITS];
}
