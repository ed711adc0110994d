// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The stages of the search, against a device that only records what it is given. */
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "input/print.h"
#include "search/hints.h"
#include "search/search.h"
#include "search/splice.h"
#include "search/walk.h"
#include "support.h"

#define MANY_BLOCKS 100000

static struct feedback feedback;
static struct text played;

static void add_step(struct input *input, const char *name)
{
	input->steps[input->count++] =
		(struct input_step){ operation_find(input->dialect, name_code(name)) };
}

static void set(struct input *input, const char *name, struct setting setting)
{
	struct input_step *step = &input->steps[input->count - 1];

	setting.parameter = parameter_find(step->operation, name_code(name));
	input_set(step, setting);
}

/* Each step leads to a state of its own. A `revision` above 2 is refused, which hides the rest. */
static const struct feedback *record(void *owner, const struct input *input, enum stage stage)
{
	bool is_refused = false;

	feedback_clear(&feedback);
	feedback.step_count = input->count + 1;
	for (size_t i = 0; i < input->count; i++) {
		const struct input_step *step = &input->steps[i];

		for (size_t k = 0; k < step->count; k++)
			is_refused |= step->settings[k].parameter->field == F_MPA_REVISION &&
				      step->settings[k].number > 2;
		feedback.steps[i] = (struct step_feedback){ i ? step[-1].operation->code : 0,
							    step->operation->code, is_refused,
							    .has_effect = true };
	}
	if (!is_refused)
		input_print_steps(&played, input);
	text_add(&played, "\n");
	return &feedback;
}

static struct player player_with_seed(const struct input *seed)
{
	struct player player = { record, NULL, queue_new(BIT(STAGE_SWEEP)) };

	queue_learn(player.queue, seed, record(NULL, seed, STAGE_SEED), STAGE_SEED);
	text_free(&played);
	return player;
}

static bool played_together(const char *first, const char *second)
{
	for (const char *at = text_str(&played); (at = strstr(at, first)); at++) {
		const char *start = memrchr(played.chars, '\n', at - played.chars);
		const char *found = strstr(start ? start : played.chars, second);

		if (found && found < strchr(at, '\n'))
			return true;
	}
	return false;
}

static void a_sweep_tries_each_edge_and_each_pair_of_flags_where_nothing_hides_them(void **state)
{
	static const char *const edges[] = { " ird=16383",	    " ird=0",
					     " ord=8192",	    " reserved=15",
					     " private_length=513", " private=x\"\"" };
	static const char *const flags[] = { "markers", "crc", "reject", "rtr_send", "rtr_read" };
	struct input seed = { DIALECT_IWARP };
	struct player player;

	add_step(&seed, "MPA_REQ");
	player = player_with_seed(&seed);
	assert_true(search_work(&player, true));
	assert_false(search_work(&player, true));
	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		assert_non_null(strstr(text_str(&played), edges[i]));
	for (size_t pair = 0; pair < 4 * ARRAY_SIZE(flags) * ARRAY_SIZE(flags); pair++) {
		size_t one = pair / 4 % ARRAY_SIZE(flags), other = pair / 4 / ARRAY_SIZE(flags);
		char *first = text_format(" %s=%zu", flags[one], pair % 2);
		char *second = text_format(" %s=%zu", flags[other], pair / 2 % 2);

		assert_true(one == other || played_together(first, second));
		free(first);
		free(second);
	}
	queue_free(player.queue);
	text_free(&played);
}

static void assert_hint(struct operands operands, const char *expected)
{
	struct input input = { DIALECT_IBCM };
	struct player player = { record, NULL, queue_new(0) };

	add_step(&input, "REQ");
	set(&input, "psn", (struct setting){ .number = 0x123456 });
	set(&input, "private", (struct setting){ .bytes = (const uint8_t *)"abcdef", .len = 6 });
	add_step(&input, "accept");
	record(NULL, &input, STAGE_SEED);
	text_free(&played);
	feedback.steps[1].comparisons = &operands;
	feedback.steps[1].comparison_count = 1;
	hints_derive(player.queue, &input, &feedback);
	assert_int_equal(search_work(&player, false), !!expected);
	if (expected)
		assert_non_null(strstr(text_str(&played), expected));
	queue_free(player.queue);
	text_free(&played);
}

static void an_operand_replaces_what_it_was_compared_with_in_either_byte_order(void **state)
{
	assert_hint((struct operands){ 1, true, { 0xabcdef, 0x123456 } }, "psn=0xabcdef ");
	assert_hint((struct operands){ 1, true, { 0xefcdab00, 0x56341200 } }, "psn=0xabcdef ");
	assert_hint((struct operands){ 1, true, { 0x01020304, 0x62636465 } }, "\"610102030466\"");
	assert_hint((struct operands){ 1, true, { 0x01020304, 0x65646362 } }, "\"610403020166\"");
	assert_hint((struct operands){ 1, false, { 0x63, 0x09 } }, "\"616209646566\"");
	assert_hint((struct operands){ 1, true, { 0x123456, 0x123456 } }, "psn=0x123457 ");
	assert_hint((struct operands){ 1, true, { 0x123456, 0x777777 } }, NULL);
}

static void splicing_joins_two_seeds_in_a_state_that_they_share(void **state)
{
	struct input first = { DIALECT_IBCM }, second = { DIALECT_IBCM };
	struct player player;

	add_step(&first, "listen");
	add_step(&first, "REQ");
	add_step(&first, "accept");
	add_step(&second, "REQ");
	add_step(&second, "reject");
	add_step(&second, "DREQ");
	player = player_with_seed(&first);
	queue_learn(player.queue, &second, record(NULL, &second, STAGE_SEED), STAGE_SEED);
	for (int i = 0; i < 200; i++)
		splice_once(&player);
	assert_non_null(strstr(text_str(&played), "a: try call listen\na: try send REQ\n"
						  "a: try call reject\na: try send DREQ\n"));
	assert_non_null(strstr(text_str(&played), "\nb: "));
	queue_free(player.queue);
	text_free(&played);
}

static void learn_seed(struct player *player, const char *const *names, int times)
{
	struct input seed = { DIALECT_IBCM };

	while (*names)
		add_step(&seed, *names++);
	while (times--)
		queue_learn(player->queue, &seed, record(NULL, &seed, STAGE_SEED), STAGE_SEED);
	text_free(&played);
}

static void endings_and_walks_join_transitions_that_no_seed_has_in_a_row(void **state)
{
	static const char joined[] = "notify\na: try call disconnect\na: try send DREQ\n";
	struct player player = { record, NULL, queue_new(0) };
	struct input unusual = { DIALECT_IBCM };

	learn_seed(&player, (const char *[]){ "listen", "notify", "disconnect", "DREP", NULL }, 9);
	learn_seed(&player, (const char *[]){ "connect", "disconnect", "DREQ", NULL }, 2);
	add_step(&unusual, "MRA");
	add_step(&unusual, "notify");
	walk_endings(&player, &(struct entry){ .step = 1, .next_state = name_code("notify") },
		     &unusual);
	assert_non_null(strstr(text_str(&played), joined));
	assert_non_null(strstr(text_str(&played), "disconnect\na: try send DREP\n"));
	text_free(&played);
	for (int i = 0; i < 100; i++)
		walk_once(&player);
	assert_non_null(strstr(text_str(&played), joined));
	queue_free(player.queue);
	text_free(&played);
}

static void a_driver_may_have_very_many_blocks(void **state)
{
	char path[] = "/tmp/rdmadrill-sites-XXXXXX";
	FILE *sites = fdopen(mkstemp(path), "w");
	uint8_t *counts = alloc_zeroed(COVERAGE_MOST_SITES);
	struct coverage coverage = { 0 };
	struct coverage_tap tap;

	for (int i = 0; i < MANY_BLOCKS; i++)
		fprintf(sites,
			"site module=m section=.text offset=%d line=%d function=f text=m.c\n",
			10 * i, i);
	fclose(sites);
	assert_int_equal(coverage_read_sites(&coverage, path), 0);
	unlink(path);
	close(coverage_tap_open(&tap, &coverage));
	tap.region->addresses[COVER_SLOTS - 1] = 10 * (MANY_BLOCKS - 1) + 1;
	tap.region->counts[COVER_SLOTS - 1] = 7;
	coverage_tap_take(&tap, counts);
	assert_int_equal(counts[MANY_BLOCKS - 1], 7);
	assert_int_equal(coverage_reached(&coverage), 1);
	coverage_tap_close(&tap);
	coverage_free(&coverage);
	free(counts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_sweep_tries_each_edge_and_each_pair_of_flags_where_nothing_hides_them),
		cmocka_unit_test(
			an_operand_replaces_what_it_was_compared_with_in_either_byte_order),
		cmocka_unit_test(splicing_joins_two_seeds_in_a_state_that_they_share),
		cmocka_unit_test(endings_and_walks_join_transitions_that_no_seed_has_in_a_row),
		cmocka_unit_test(a_driver_may_have_very_many_blocks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
