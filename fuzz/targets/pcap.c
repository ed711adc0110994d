// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is a pcap or pcapng file, whose frames go on to the observer with their times. */
#include <stdlib.h>

#include "base/minmax.h"
#include "capture/parser.h"
#include "reports/check_groups.h"
#include "targets/entry.h"

/* So that many records span two blocks. */
#define BLOCK_SIZE 401

static int read_span(void *source, struct span *block, struct error *error)
{
	struct span *rest = source;

	block->len = MIN(rest->len, BLOCK_SIZE);
	block->bytes = span_skip(rest, block->len);
	return 0;
}

static void on_connection(void *groups, const struct observed *connection)
{
	const struct diagnosis_words *sentence = &connection->diagnosis->sentence;
	struct text printed = { 0 };

	/* check.json escapes nothing but quotes. */
	for (size_t i = 0; i < sentence->len; i++)
		if (sentence->chars[i] < ' ' || sentence->chars[i] > '~' ||
		    sentence->chars[i] == '\\')
			abort();
	if (sentence->chars[sentence->len - 1] != '.')
		abort();
	check_group_print(&printed, check_groups_add(groups, connection));
	text_free(&printed);
}

static void ignore_violation(void *owner, enum rule_id rule, uint64_t frame, const char *detail)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t len)
{
	struct check_groups groups = { 0 };
	struct observer observer = { on_connection, ignore_violation, &groups };
	struct capture_parser parser = { read_span, &(struct span){ input, len } };
	struct captured_frame frame;
	struct error error;

	while (capture_parser_next(&parser, &frame, &error) > 0) {
		/* Within the input, a read beyond the frame would go unseen. */
		uint8_t *copy = malloc(frame.len + !frame.len);

		observer.time = frame.time;
		observer_see(&observer, frame.link, memcpy(copy, frame.bytes, frame.len),
			     frame.len);
		free(copy);
	}
	observer_finish(&observer);
	capture_parser_free(&parser);
	check_groups_free(&groups);
	return 0;
}
