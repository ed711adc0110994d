/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* As much of a queue pair as connection management touches. */

#include "base/base.h"

/* In the order of the verbs API. On iWARP, SQD stands for Closing. */
enum qp_state {
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
	QP_SQD,
	QP_SQE,
	QP_ERROR,
};

struct qp_attributes {
	enum qp_state state;
	uint32_t number, peer_number;
	uint32_t send_psn, receive_psn;
	uint32_t ird, ord; /* Reads that it takes, and that it issues, at a time */
};
