/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The pcap and pcapng formats, also several files of them joined by cat. libpcap reads neither
 * that nor a pcapng file whose interfaces differ in link type or snap length.
 */

#include "observer/span.h"
#include "os/error.h"

struct captured_frame {
	const uint8_t *bytes; /* until the next call */
	size_t len;
	int link;
	nsec_t time;	  /* never negative */
	uint64_t section; /* where in the stream its file header or section header stands */
};

struct capture_interface {
	int link;
	uint32_t snap_length;
	uint8_t resolution; /* as in pcapng: a negative power of 10, or with the top bit of 2 */
	uint64_t offset;    /* in seconds */
};

/* Set the first two members, and zero the rest. */
struct capture_parser {
	/* Gives the next bytes, valid until it is called again. They are empty only at the end. */
	int (*read)(void *source, struct span *block, struct error *error);
	void *source;

	struct span window, block; /* what is parsed next, and what is left of the source's block */
	uint8_t *buffer;	   /* the window, for a record that spans blocks */
	size_t room;
	uint64_t position, section;
	bool begun, pcapng, big_endian;
	size_t record_size;
	struct capture_interface *interfaces;
	size_t interface_count;
	nsec_t time;
};

/* Returns 1 for a frame, 0 at the end, -ENODATA if the end comes too soon, or another errno. */
int capture_parser_next(struct capture_parser *parser, struct captured_frame *frame,
			struct error *error);

/* Goes on to a later section, unread. Returns 0 or a negative errno. */
int capture_parser_skip_to(struct capture_parser *parser, uint64_t section, struct error *error);
void capture_parser_free(struct capture_parser *parser);
