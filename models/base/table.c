// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/minmax.h"

static struct table_entry **bucket_of(const struct table *table, const uint8_t *key)
{
	uint64_t hash = table->seed, word;

	for (size_t i = 0; i < TABLE_KEY_SIZE; i += sizeof(word)) {
		memcpy(&word, key + i, sizeof(word));
		word ^= hash;
		hash = random_next(&word);
	}
	return &table->buckets[hash & (table->bucket_count - 1)];
}

static struct table_entry **link_to(const struct table *table, const uint8_t *key)
{
	struct table_entry **link = bucket_of(table, key);

	while (*link && memcmp((*link)->key, key, TABLE_KEY_SIZE) != 0)
		link = &(*link)->next;
	return link;
}

void *table_find(const struct table *table, const uint8_t key[TABLE_KEY_SIZE])
{
	const struct table_entry *entry = table->count ? *link_to(table, key) : NULL;

	return entry ? entry->owner : NULL;
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->bucket_count = MAX(2 * old.bucket_count, 64);
	table->buckets = alloc_zeroed(table->bucket_count * sizeof(struct table_entry *));
	for (size_t i = 0; i < old.bucket_count; i++) {
		while (old.buckets[i]) {
			struct table_entry *entry = old.buckets[i],
					   **bucket = bucket_of(table, entry->key);

			old.buckets[i] = entry->next;
			entry->next = *bucket;
			*bucket = entry;
		}
	}
	free(old.buckets);
}

void table_add(struct table *table, struct table_entry *entry, const uint8_t key[TABLE_KEY_SIZE],
	       void *owner)
{
	struct table_entry **bucket;

	if (table->count == table->bucket_count)
		grow(table);
	bucket = link_to(table, key);
	if (*bucket)
		table_remove(table, *bucket);
	memcpy(entry->key, key, TABLE_KEY_SIZE);
	entry->owner = owner;
	entry->next = *bucket;
	*bucket = entry;
	table->count++;
}

void table_remove(struct table *table, struct table_entry *entry)
{
	if (!entry->owner)
		return;
	*link_to(table, entry->key) = entry->next;
	entry->owner = NULL;
	table->count--;
}

void table_free(struct table *table)
{
	free(table->buckets);
}
