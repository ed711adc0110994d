/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A short list of strings that belong to someone else, such as the values of a repeated option. */

#include <stddef.h>

#define STRING_LIST_MAX 32

struct string_list {
	const char *items[STRING_LIST_MAX];
	size_t count;
};
