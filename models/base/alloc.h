/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * Allocation that cannot fail. Every collection in the program has a stated limit, so running
 * out of memory is the machine's fault, and no verdict could be trusted after it.
 */

#include <stddef.h>

/* A failure ends in abort(), unless the program has set a handler that ends it in another way. */
void alloc_on_failure(void (*handler)(void));

/* Returns @memory, which another allocator has given, and treats null as a failure. */
void *alloc_check(void *memory);

void *alloc_zeroed(size_t size);
void *alloc_copy(const void *bytes, size_t len);
char *alloc_string(const char *text);

/* Makes room for one more zeroed item behind the @count items of @items. */
void *alloc_one_more(void *items, size_t count, size_t item_size);

/* Appends a zeroed item to a growing array and gives its address. */
#define ARRAY_PUSH(items, count)                                                   \
	((items) = alloc_one_more((items), (count), sizeof(__typeof__(*(items)))), \
	 &(items)[(count)++])
