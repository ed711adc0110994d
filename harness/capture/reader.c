// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <pcap/pcap.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "capture/input.h"
#include "capture/parser.h"

/* Each is reached by reading the file from its start. */
#define MAX_PARTS_OF_A_FILE 256
#define LINK_BSD_RAW_IP 12

/* Where in a file the times start anew, and with which. */
struct restart {
	uint64_t section, frames_before;
	nsec_t time;
};

struct capture_file {
	const char *name, *path;
	struct capture_input *pipe; /* stays open, for its spool */
	struct restart *restarts;   /* the first is the file's start */
	size_t restart_count;
	bool cut_short, out_of_order;
	uint64_t whole_frames; /* if it is cut short */
};

/* A file, from one restart to the next. */
struct part {
	struct capture_file *file;
	struct restart from;
	uint64_t to; /* 0 for the end */
	bool was_opened;
	struct capture_input *input;
	struct capture_parser parser;
	struct captured_frame frame; /* the next one, while `input` is open */
	uint64_t frames;
};

static void close_part(struct part *part)
{
	if (!part->input)
		return;
	capture_parser_free(&part->parser);
	if (part->input != part->file->pipe)
		capture_input_close(part->input);
	part->input = NULL;
}

static int link_of(int link)
{
	return link == LINK_BSD_RAW_IP ? LINK_RAW_IP : link;
}

static bool has_only_unknown_links(const struct capture_parser *parser)
{
	for (size_t i = 0; i < parser->interface_count; i++)
		if (observer_knows_link(link_of(parser->interfaces[i].link)))
			return false;
	return parser->interface_count;
}

/* Closes the part unless @status is that of a frame of its own. Returns 0 or a negative errno. */
static int settle(struct part *part, int status, struct error *error)
{
	bool begun = part->input && part->parser.begun;

	if (status > 0 && (!part->to || part->frame.section < part->to))
		return 0;
	close_part(part);
	if (status == -ENODATA && begun) {
		part->file->cut_short = true;
		part->file->whole_frames = part->frames;
	} else if (status < 0 && begun) {
		return error_set(error, -EINVAL, "%s: after frame %" PRIu64 ": %s",
				 part->file->name, part->frames, error->message);
	} else if (status < 0) {
		return error_set(error, -EINVAL, "%s: %s", part->file->name,
				 status == -ENODATA ? "it is cut short before its first frame"
						    : error->message);
	}
	return 0;
}

/* Reads up to the first frame. The part is left closed if it has none. */
static int open_part(struct part *part, struct error *error)
{
	int status = capture_input_open(part->file->path, &part->input, error);

	part->was_opened = true;
	part->parser = (struct capture_parser){ capture_input_read, part->input };
	part->frames = part->from.frames_before;
	if (!status && capture_input_is_pipe(part->input))
		part->file->pipe = part->input;
	if (!status)
		status = capture_parser_skip_to(&part->parser, part->from.section, error);
	if (!status)
		status = capture_parser_next(&part->parser, &part->frame, error);
	if (status >= 0 && !part->from.section && has_only_unknown_links(&part->parser))
		return error_set(
			error, -EINVAL, "%s: its link type, %s, carries no RDMA that can be read",
			part->file->name,
			pcap_datalink_val_to_description_or_dlt(part->parser.interfaces->link));
	return settle(part, status, error);
}

/* Shows the part's frame, and reads the next. */
static int step(struct part *part, struct observer *observer, struct error *error)
{
	struct capture_file *file = part->file;
	struct captured_frame shown = part->frame;
	int err;

	observer->time = shown.time;
	observer_see(observer, link_of(shown.link), shown.bytes, shown.len);
	part->frames++;
	err = settle(part, capture_parser_next(&part->parser, &part->frame, error), error);
	if (!part->input || part->frame.section == shown.section || part->frame.time >= shown.time)
		return err;
	file->out_of_order = true;
	if (file->restart_count <= MAX_PARTS_OF_A_FILE)
		*ARRAY_PUSH(file->restarts, file->restart_count) =
			(struct restart){ part->frame.section, part->frames, part->frame.time };
	return 0;
}

static int compare_starts(const void *first, const void *second)
{
	const struct part *one = first, *other = second;

	if (one->from.time != other->from.time)
		return one->from.time < other->from.time ? -1 : 1;
	if (one->file != other->file)
		return one->file < other->file ? -1 : 1;
	return (one->from.section > other->from.section) -
	       (one->from.section < other->from.section);
}

/* A ring may have thousands of files, so each is open only while its times last. */
static int merge(struct part *parts, size_t count, struct observer *observer, struct error *error)
{
	size_t first = 0, due = 0;
	int err = 0;

	qsort(parts, count, sizeof(*parts), compare_starts);
	while (!err && first < count) {
		struct part *oldest = NULL;

		for (size_t i = first; i < due; i++)
			if (parts[i].input && (!oldest || parts[i].frame.time < oldest->frame.time))
				oldest = &parts[i];
		if (due < count && (!oldest || parts[due].from.time < oldest->frame.time)) {
			err = parts[due].was_opened ? 0 : open_part(&parts[due], error);
			due++;
		} else if (oldest) {
			err = step(oldest, observer, error);
		}
		while (first < due && !parts[first].input)
			first++;
	}
	return err;
}

/* Makes one part of each file, and learns when it starts. */
static int find_starts(struct capture *capture, struct part **parts, size_t *count,
		       struct error *error)
{
	int err = 0;

	capture->files = alloc_zeroed(capture->path_count * sizeof(*capture->files));
	for (size_t i = 0; !err && i < capture->path_count; i++) {
		struct capture_file *file = &capture->files[i];
		struct part *part = ARRAY_PUSH(*parts, *count);

		file->name = file->path = capture->paths[i];
		part->file = file;
		err = open_part(part, error);
		part->from.time = part->frame.time;
		*ARRAY_PUSH(file->restarts, file->restart_count) = part->from;
		if (!file->pipe) {
			close_part(part);
			part->was_opened = false;
		}
	}
	return err;
}

static void split_at_restarts(struct capture *capture, struct part **parts, size_t *count)
{
	for (size_t i = 0; i < capture->path_count; i++) {
		struct capture_file *file = &capture->files[i];

		file->out_of_order = false;
		if (file->pipe)
			file->path = capture_input_spool(file->pipe);
		for (size_t j = 0; j < file->restart_count; j++)
			*ARRAY_PUSH(*parts, *count) = (struct part){
				file, file->restarts[j],
				j + 1 < file->restart_count ? file->restarts[j + 1].section : 0
			};
	}
}

static bool should_read_again(const struct capture *capture)
{
	bool out_of_order = false;

	for (size_t i = 0; i < capture->path_count; i++) {
		const struct capture_file *file = &capture->files[i];

		if (file->restart_count > MAX_PARTS_OF_A_FILE ||
		    (file->pipe && !capture_input_spool(file->pipe)))
			return false;
		out_of_order |= file->out_of_order;
	}
	return out_of_order;
}

static void add_notices(struct capture *capture)
{
	for (size_t i = 0; i < capture->path_count; i++) {
		const struct capture_file *file = &capture->files[i];

		if (file->cut_short)
			*ARRAY_PUSH(capture->notices, capture->notice_count) =
				text_format("%s: it is cut short after frame %" PRIu64, file->name,
					    file->whole_frames);
		if (file->out_of_order)
			*ARRAY_PUSH(capture->notices, capture->notice_count) = text_format(
				"%s: the files joined in it are too many or too long to put in "
				"order, and were read as they stand; name them one by one",
				file->name);
	}
}

int capture_read(struct capture *capture, struct observer *observer, struct error *error)
{
	bool again = capture->files;
	struct part *parts = NULL;
	size_t count = 0;
	int err = 0;

	if (again)
		split_at_restarts(capture, &parts, &count);
	else
		err = find_starts(capture, &parts, &count, error);
	if (!err && count)
		err = merge(parts, count, observer, error);
	for (size_t i = 0; i < count; i++)
		close_part(&parts[i]);
	free(parts);
	if (!err && !again && should_read_again(capture))
		return -EAGAIN;
	add_notices(capture);
	return err;
}

void capture_free(struct capture *capture)
{
	for (size_t i = 0; capture->files && i < capture->path_count; i++) {
		if (capture->files[i].pipe)
			capture_input_close(capture->files[i].pipe);
		free(capture->files[i].restarts);
	}
	for (size_t i = 0; i < capture->notice_count; i++)
		free(capture->notices[i]);
	free(capture->notices);
	free(capture->files);
}
