// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static void (*on_failure)(void);

void alloc_on_failure(void (*handler)(void))
{
	on_failure = handler;
}

void *alloc_check(void *memory)
{
	if (memory)
		return memory;
	if (on_failure)
		on_failure();
	abort();
}

void *alloc_zeroed(size_t size)
{
	return alloc_check(calloc(1, size ? size : 1));
}

void *alloc_copy(const void *bytes, size_t len)
{
	/* The spare zero byte makes a copy of text a string. */
	char *copy = alloc_check(malloc(len + 1));

	copy[len] = '\0';
	return len ? memcpy(copy, bytes, len) : copy;
}

char *alloc_string(const char *text)
{
	return alloc_copy(text, strlen(text));
}

void *alloc_one_more(void *items, size_t count, size_t item_size)
{
	/* Capacity doubles, so it is full exactly when count is a power of two. */
	if (!(count & (count - 1)))
		items = alloc_check(realloc(items, (count ? 2 * count : 1) * item_size));
	memset((char *)items + count * item_size, 0, item_size);
	return items;
}
