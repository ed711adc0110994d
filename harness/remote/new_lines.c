// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/new_lines.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define PREFIX_SIZE 80
#define FNV_BASIS 0xcbf29ce484222325u
#define FNV_PRIME 0x100000001b3u

static size_t line_length(const struct text *log, size_t at)
{
	const char *end = memchr(log->chars + at, '\n', log->len - at);

	return end ? (size_t)(end - log->chars) - at : log->len - at;
}

/* dmesg works out the time of day anew at each call, so an old line's time may have moved. */
static size_t skip_time_of_day(const char *line, size_t len)
{
	char prefix[PREFIX_SIZE] = "";
	const char *time;

	memcpy(prefix, line, MIN(len, sizeof(prefix) - 1));
	for (time = strchr(prefix, ':'); time; time = strchr(time + 1, ':')) {
		if (!fnmatch(":[0-9][0-9]:[0-9][0-9],[0-9]*", time, 0))
			return time + strcspn(time, " ") - prefix;
		if (!fnmatch(":[0-9][0-9]:[0-9][0-9] 2[0-9][0-9][0-9]]*", time, 0))
			return time + strcspn(time, "]") - prefix;
	}
	return 0;
}

static struct seen_lines hash_lines(const struct text *log)
{
	struct seen_lines lines = { 0 };

	for (size_t at = 0, len; at < log->len; at += len + 1) {
		uint64_t hash = FNV_BASIS;

		len = line_length(log, at);
		for (size_t i = skip_time_of_day(log->chars + at, len); i < len; i++)
			hash = (hash ^ (uint8_t)log->chars[at + i]) * FNV_PRIME;
		*ARRAY_PUSH(lines.hashes, lines.count) = hash;
	}
	return lines;
}

/* The most lines that both end @old and start @now, by Knuth, Morris and Pratt. */
static size_t overlap(const struct seen_lines *old, const struct seen_lines *now)
{
	size_t *border = alloc_zeroed((now->count + 1) * sizeof(*border)), len = 0;

	for (size_t i = 1; i < now->count; i++) {
		while (len && now->hashes[i] != now->hashes[len])
			len = border[len];
		border[i + 1] = len += now->hashes[i] == now->hashes[len];
	}
	len = 0;
	for (size_t i = 0; i < old->count && now->count; i++) {
		while (len && (len == now->count || old->hashes[i] != now->hashes[len]))
			len = border[len];
		len += old->hashes[i] == now->hashes[len];
	}
	free(border);
	return len;
}

static int compare(const void *one, const void *other)
{
	uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;

	return (a > b) - (a < b);
}

/* Whether @sorted has @hash once more. @used counts for each hash, at its first place. */
static bool use_up(const struct seen_lines *sorted, size_t *used, uint64_t hash)
{
	size_t first = 0, next;

	for (size_t end = sorted->count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (sorted->hashes[middle] < hash)
			first = middle + 1;
		else
			end = middle;
	}
	next = first + used[first];
	if (next >= sorted->count || sorted->hashes[next] != hash)
		return false;
	used[first]++;
	return true;
}

static bool has_line(const struct seen_lines *lines, uint64_t hash)
{
	for (size_t i = 0; i < lines->count; i++)
		if (lines->hashes[i] == hash)
			return true;
	return false;
}

/*
 * A log usually starts with the end of the one before. Where a heading or a message of ssh is in
 * the way, a line is new if there are more of it than there were. A log without the
 * last line of the one before has been cleared, and is all new.
 */
void new_lines_take(struct seen_lines *seen, const struct text *log, struct text *lines)
{
	struct seen_lines now = hash_lines(log);
	size_t old = overlap(seen, &now), *used = alloc_zeroed((seen->count + 1) * sizeof(*used));
	size_t whole = seen->count - seen->ends_in_part;

	if (!old && whole && !has_line(&now, seen->hashes[whole - 1]))
		seen->count = 0;
	if (!old && seen->count)
		qsort(seen->hashes, seen->count, sizeof(*seen->hashes), compare);
	for (size_t i = 0, at = 0, len; i < now.count; i++, at += len + 1) {
		len = line_length(log, at);
		if (old ? i < old : use_up(seen, used, now.hashes[i]))
			continue;
		text_add_raw(lines, log->chars + at, len);
		text_add_raw(lines, "\n", 1);
	}
	free(used);
	free(seen->hashes);
	*seen = now;
	/* The rest of a line may still be on the way. */
	seen->ends_in_part = log->len && log->chars[log->len - 1] != '\n';
}
