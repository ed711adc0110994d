// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "instruments/fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

const char *fault_kind_name(enum fault_kind kind)
{
	static const char *const names[FAULT_KIND_COUNT] = { "", "report", "hang", "leak" };

	return names[kind];
}

enum fault_kind fault_kind_named(const char *name)
{
	enum fault_kind kind = FAULT_KIND_COUNT - 1;

	while (kind > FAULT_NONE && strcmp(fault_kind_name(kind), name) != 0)
		kind--;
	return kind;
}

void fault_set(struct fault *fault, enum fault_kind kind, const char *format, ...)
{
	va_list args;

	fault_free(fault);
	fault->kind = kind;
	va_start(args, format);
	text_vadd(&fault->title, format, args);
	va_end(args);
	snprintf(fault->bug_type, sizeof(fault->bug_type), "%s", text_str(&fault->title));
}

void fault_add_frame(struct fault *fault, const struct frame *frame)
{
	if (fault->frame_count < FAULT_MAX_FRAMES)
		*ARRAY_PUSH(fault->frames, fault->frame_count) = *frame;
}

void fault_free(struct fault *fault)
{
	text_free(&fault->title);
	free(fault->frames);
	*fault = (struct fault){ FAULT_NONE };
}
