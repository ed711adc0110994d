// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "syntax/words.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/minmax.h"

void words_add(struct words *words, const char *word)
{
	assert(words->count < WORDS_MAX);
	words->list[words->count++] = word;
}

int words_find(const struct words *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (!strcasecmp(words->list[i], word))
			return (int)i;
	return -1;
}

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t word_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, WORD_SIZE), columns = strnlen(b, WORD_SIZE);
	uint8_t cost[WORD_SIZE + 1][WORD_SIZE + 1] = { 0 };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;

			if (i && j) {
				best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = MIN(best,
					   cost[i - 1][j - 1] + (size_t)!same(a[i - 1], b[j - 1]));
			}
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1u);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *words_nearest(const struct words *words, const char *word)
{
	const char *nearest = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < words->count; i++) {
		const char *valid = words->list[i];
		size_t distance = 2 * word_distance(valid, word);

		/* A shortened or lengthened word is nearer than its letter count says. */
		if (strlen(word) > 2 && strlen(valid) > 2 &&
		    !strncasecmp(valid, word, MIN(strlen(word), strlen(valid))))
			distance = MIN(distance - 1, 3);
		if (distance < least) {
			least = distance;
			nearest = valid;
		}
	}
	return nearest;
}
