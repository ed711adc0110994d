/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A hash table whose entries live inside their owners. A zeroed struct is an empty one. */

#include "base/base.h"

#define TABLE_KEY_SIZE 40

struct table_entry {
	struct table_entry *next;
	void *owner; /* null while it is in no table */
	uint8_t key[TABLE_KEY_SIZE];
	struct table_entry **link; /* what points to it, so that removing it needs no search */
};

struct table {
	struct table_entry **buckets;
	size_t bucket_count, count;
	uint64_t seed; /* so that a file cannot be made to collide */
};

/* The owner of the entry with this key that was added last, or null. */
void *table_find(const struct table *table, const uint8_t key[TABLE_KEY_SIZE]);
void table_add(struct table *table, struct table_entry *entry, const uint8_t key[TABLE_KEY_SIZE],
	       void *owner);

/* Does nothing to an entry that is in no table. */
void table_remove(struct table *table, struct table_entry *entry);
void table_free(struct table *table);
