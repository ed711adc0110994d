// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/stack.h"

#include <stdlib.h>

#include "instruments/kernel_log.h"

#define MOST_FRAMES 100

/* A report's first line and its registers may both name the frame that its trace starts with. */
static bool repeats(const struct frame *frame, const struct frame *previous)
{
	return !strcmp(frame->symbol, previous->symbol) && frame->offset == previous->offset &&
	       !frame->heading;
}

static json_t *frame_json(const struct frame *frame)
{
	json_t *json = json_pack("{ss}", "function", frame->function);

	json_put(json, "module", json_text(*frame->module ? frame->module : NULL));
	json_put(json, "heading", json_text(frame->heading));
	if (frame->in_driver)
		json_put(json, "driver", json_true());
	return json;
}

void stack_describe(json_t *result, const struct fault *fault, struct symbols *symbols)
{
	for (size_t i = 0; i < fault->report_frame_count && i < MOST_FRAMES; i++) {
		const struct frame *frame = &fault->frames[i];
		json_t *json;

		if (i && repeats(frame, frame - 1))
			continue;
		json = frame_json(frame);
		if (symbols)
			json_put(json, "source", symbols_locate(symbols, frame));
		if (symbols && frame->in_driver && !json_object_get(result, "stack_note"))
			json_put(result, "stack_note", symbols_explain(symbols, frame->module));
		json_array_append_new(json_member(result, "stack", json_array), json);
	}
}

void stack_copy_lines(json_t *result, const json_t *other)
{
	const json_t *theirs = json_object_get(other, "stack");
	json_t *frame;

	FOR_EACH_ITEM(frame, json_object_get(result, "stack"))
		json_put(frame, "source",
			 json_incref(
				 json_object_get(json_array_get(theirs, frame_index), "source")));
	json_put(result, "stack_note", json_incref(json_object_get(other, "stack_note")));
}

void stack_annotate_log(struct text *out, const char *log, struct symbols *symbols)
{
	for (size_t len, located = 0; *log; log += len + (log[len] == '\n')) {
		struct fault fault = { FAULT_NONE };
		json_t *places, *place;

		len = strcspn(log, "\n");
		text_add(out, "%.*s\n", (int)len, log);
		kernel_log_read_frames(log, len, &fault);
		places = fault.frame_count && located++ < MOST_FRAMES
				 ? symbols_locate(symbols, fault.frames)
				 : NULL;
		FOR_EACH_ITEM(place, places)
			text_add(out, "        %s%s at %s:%lld\n",
				 place_index ? "(inlined by) " : "", text_at(place, "function"),
				 text_at(place, "file"), integer_at(place, "line"));
		json_decref(places);
		fault_free(&fault);
	}
}
