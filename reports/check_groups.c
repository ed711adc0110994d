// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/check_groups.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define MAX_GROUPS 500
/* Private data may be a status code, which tells groups apart, or an id, which must not. */
#define MAX_PRIVATE_VARIANTS 5
#define SMALL_DIFFERENCE (100 * MSEC)
#define SMALL_FACTOR 5

const char *check_outcome_name(enum outcome outcome)
{
	static const char *const names[] = { "incomplete", "established", "rejected", "timeout" };

	return names[outcome];
}

static bool has_like_times(const struct check_group *group, const struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->time_count; i++) {
		nsec_t less = MIN(group->times[i].first, diagnosis->times[i]);
		nsec_t more = MAX(group->times[i].first, diagnosis->times[i]);

		if (more - less > SMALL_DIFFERENCE && more / SMALL_FACTOR > less)
			return false;
	}
	return true;
}

static struct check_group *begin_group(struct check_groups *groups,
				       const struct observed *connection, size_t variants)
{
	const struct diagnosis *diagnosis = connection->diagnosis;
	struct check_group *group = ARRAY_PUSH(groups->items, groups->count);

	group->number = groups->count;
	group->outcome = connection->outcome;
	group->sentence = alloc_string(diagnosis->sentence.chars);
	if (groups->count <= MAX_GROUPS)
		group->pattern = alloc_string(diagnosis->pattern.chars);
	if (variants < MAX_PRIVATE_VARIANTS)
		group->private_data = alloc_string(diagnosis->private_data);
	for (size_t i = 0; i < diagnosis->time_count; i++)
		group->times[i].first = group->times[i].least = diagnosis->times[i];
	return group;
}

static struct check_group *find_or_begin(struct check_groups *groups,
					 const struct observed *connection)
{
	const struct diagnosis *diagnosis = connection->diagnosis;
	size_t variants = 0;

	for (size_t i = 0; i < groups->count; i++) {
		struct check_group *group = &groups->items[i];

		if (group->outcome != connection->outcome)
			continue;
		if (!group->pattern)
			return group;
		if (strcmp(group->pattern, diagnosis->pattern.chars) != 0 ||
		    !has_like_times(group, diagnosis))
			continue;
		if (!group->private_data || !strcmp(group->private_data, diagnosis->private_data))
			return group;
		variants++;
	}
	return begin_group(groups, connection, variants);
}

struct check_group *check_groups_add(struct check_groups *groups, const struct observed *connection)
{
	struct check_group *group = find_or_begin(groups, connection);
	const struct diagnosis *diagnosis = connection->diagnosis;

	group->count++;
	for (size_t i = 0; i < diagnosis->time_count; i++) {
		group->times[i].least = MIN(group->times[i].least, diagnosis->times[i]);
		group->times[i].most = MAX(group->times[i].most, diagnosis->times[i]);
	}
	return group;
}

static int compare_groups(const void *first, const void *second)
{
	const struct check_group *one = first, *other = second;
	int order = (one->outcome == OUTCOME_ESTABLISHED) - (other->outcome == OUTCOME_ESTABLISHED);

	if (order)
		return order;
	if (one->count != other->count)
		return one->count > other->count ? -1 : 1;
	return one->number < other->number ? -1 : 1;
}

void check_groups_sort(struct check_groups *groups)
{
	if (groups->count)
		qsort(groups->items, groups->count, sizeof(*groups->items), compare_groups);
}

static void print_range(struct text *out, nsec_t least, nsec_t most)
{
	struct text from = { 0 }, to = { 0 };

	diagnosis_print_time(&from, least);
	diagnosis_print_time(&to, most);
	if (strcmp(from.chars, to.chars) != 0)
		text_add(out, "%s to ", from.chars);
	text_add_string(out, to.chars);
	text_free(&from);
	text_free(&to);
}

void check_group_print(struct text *out, const struct check_group *group)
{
	size_t time = 0;

	if (group->count == 1 || !group->pattern) {
		text_add_string(out, group->count == 1
					     ? group->sentence
					     : "Various other diagnoses; see check.json.");
		return;
	}
	for (const char *c = group->pattern; *c; c++) {
		if (*c == DIAGNOSIS_TIME) {
			print_range(out, group->times[time].least, group->times[time].most);
			time++;
		} else if (*c == DIAGNOSIS_PRIVATE) {
			text_add_string(out, group->private_data ? group->private_data
								 : "of other values");
		} else {
			text_add_raw(out, c, 1);
		}
	}
}

void check_groups_free(struct check_groups *groups)
{
	for (size_t i = 0; i < groups->count; i++) {
		free(groups->items[i].sentence);
		free(groups->items[i].pattern);
		free(groups->items[i].private_data);
		text_free(&groups->items[i].examples);
	}
	free(groups->items);
}
