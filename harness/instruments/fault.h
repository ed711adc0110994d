/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What is wrong with a device that gets the verdict `crash`. */

#include "base/text.h"

#define FAULT_NAME_SIZE 128
#define FAULT_MAX_FRAMES 8192

/* The names are stored in results and campaigns. */
enum fault_kind {
	FAULT_NONE,
	FAULT_REPORT, /* the kernel has reported a bug, or the device has reset or gone down */
	FAULT_HANG,
	FAULT_LEAK,
	FAULT_KIND_COUNT,
};

struct frame {
	char function[FAULT_NAME_SIZE]; /* without a suffix such as ".cold" */
	bool in_driver;
	/* A leak's frames have none of these. */
	char symbol[FAULT_NAME_SIZE], module[FAULT_NAME_SIZE / 2];
	uint64_t offset, size;
	bool is_caller;	     /* so its address lies just behind a call */
	const char *heading; /* if another stack of the report starts here */
};

/* A zeroed struct is no fault. */
struct fault {
	enum fault_kind kind;
	struct text title; /* one line, for the user */
	/* The part of the title that says what kind of bug it is. */
	char bug_type[FAULT_NAME_SIZE];
	/* The stacks of the report, innermost first. For a leak, each function that allocated. */
	struct frame *frames;
	size_t frame_count;
	size_t report_frame_count; /* the rest are from later reports */
};

const char *fault_kind_name(enum fault_kind kind);
/* FAULT_NONE if there is no such name. */
enum fault_kind fault_kind_named(const char *name);
/* Replaces what @fault held. The bug type is the whole title. */
void fault_set(struct fault *fault, enum fault_kind kind, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* Frames beyond FAULT_MAX_FRAMES are left out. */
void fault_add_frame(struct fault *fault, const struct frame *frame);
void fault_free(struct fault *fault);
