/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * The frames that a tester once sent. When a scenario is judged again, its messages are taken from
 * here, since the device has answered those and not the ones that the tester would compose now.
 */

#include "tester/tester.h"

/* A zeroed struct is an empty one. */
struct recording {
	struct recorded_packet *packets;
	size_t count;
	/* Scripted MADs that were not found. A MAD that waited for ARP may never have left. */
	struct wire_msg *missing;
	size_t missing_count;
};

void recording_add(struct recording *recording, const uint8_t *frame, size_t len);
/*
 * Replaces @msg, of which @limit bytes are about to be sent on @conn, by the recorded message.
 * Returns 0, or -EBADMSG if that differs in one of the @named fields.
 */
int recording_recall(struct recording *recording, const struct tester_conn *conn,
		     struct wire_msg *msg, const bool named[WIRE_FIELD_COUNT], size_t limit);
/* Whether the tester now sends a scripted MAD, or bytes of a stream, that it did not send then. */
bool recording_lacks(const struct recording *recording, const uint8_t *frame, size_t len);
void recording_free(struct recording *recording);
