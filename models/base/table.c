// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15u
/* Each entry that a search passes is a cache miss, which costs far more than an empty bucket. */
#define BUCKETS_PER_ENTRY 4

static struct table_entry **bucket_of(const struct table *table, const uint8_t *key)
{
	uint64_t hash = 0, word;

	/* Each word is mixed alone, with a seed of its own, so that the CPU can overlap them. */
	UNROLLED
	for (size_t i = 0; i < TABLE_KEY_SIZE; i += sizeof(word)) {
		memcpy(&word, key + i, sizeof(word));
		word ^= (table->seed + GOLDEN_RATIO) * (2 * i + 1);
		hash += random_next(&word);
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

static void insert(struct table_entry **link, struct table_entry *entry)
{
	entry->next = *link;
	entry->link = link;
	if (entry->next)
		entry->next->link = &entry->next;
	*link = entry;
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->bucket_count = MAX(2 * old.bucket_count, 64);
	table->buckets = alloc_zeroed(table->bucket_count * sizeof(struct table_entry *));
	for (size_t i = 0; i < old.bucket_count; i++) {
		while (old.buckets[i]) {
			struct table_entry *entry = old.buckets[i];

			old.buckets[i] = entry->next;
			insert(bucket_of(table, entry->key), entry);
		}
	}
	free(old.buckets);
}

void table_add(struct table *table, struct table_entry *entry, const uint8_t key[TABLE_KEY_SIZE],
	       void *owner)
{
	struct table_entry **bucket;

	if (BUCKETS_PER_ENTRY * table->count >= table->bucket_count)
		grow(table);
	bucket = link_to(table, key);
	if (*bucket)
		table_remove(table, *bucket);
	memcpy(entry->key, key, TABLE_KEY_SIZE);
	entry->owner = owner;
	insert(bucket, entry);
	table->count++;
}

void table_remove(struct table *table, struct table_entry *entry)
{
	if (!entry->owner)
		return;
	*entry->link = entry->next;
	if (entry->next)
		entry->next->link = entry->link;
	entry->owner = NULL;
	table->count--;
}

void table_free(struct table *table)
{
	free(table->buckets);
}
