/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The InfiniBand CM's connection state machine, as data. */

#include "rules/rules.h"

enum ibcm_state {
	IBCM_IDLE,
	IBCM_LISTEN,
	IBCM_REQ_SENT,
	IBCM_REP_WAIT,
	IBCM_REP_RCVD,
	IBCM_MRA_REP_SENT,
	IBCM_REQ_RCVD,
	IBCM_MRA_SENT,
	IBCM_REP_SENT,
	IBCM_MRA_REP_RCVD,
	IBCM_ESTABLISHED,
	IBCM_DREQ_SENT,
	IBCM_DREQ_RCVD,
	IBCM_TIME_WAIT,
	IBCM_SAME_STATE, /* as a next state only */
};

enum ibcm_input {
	/* From the consumer */
	IBCM_DO_CONNECT,
	IBCM_DO_ACCEPT,
	IBCM_DO_REJECT,
	IBCM_DO_DELAY,
	IBCM_DO_NOTIFY,
	IBCM_DO_DISCONNECT,
	IBCM_DO_ABORT,
	/* From the peer */
	IBCM_GOT_NEW_REQ,
	IBCM_GOT_SAME_REQ,
	IBCM_GOT_STALE_REQ, /* its QP is already connected */
	IBCM_GOT_UNSERVED_REQ,
	IBCM_GOT_MRA_OF_REQ,
	IBCM_GOT_MRA_OF_REP,
	IBCM_GOT_REJ,
	IBCM_GOT_REJ_AS_STALE,
	IBCM_GOT_REP,
	IBCM_GOT_STALE_REP,
	IBCM_GOT_RTU,
	IBCM_GOT_DREQ,
	IBCM_GOT_DREP,
	IBCM_PEER_QP_REUSED, /* another connection's REQ or REP named this one's peer */
	/* From the timer */
	IBCM_TIMEOUT,
	IBCM_LAST_TIMEOUT,
	IBCM_NO_INPUT,
};

enum ibcm_output {
	IBCM_SEND_NOTHING,
	IBCM_SEND_REQ,
	IBCM_SEND_REP,
	IBCM_SEND_RTU,
	IBCM_SEND_MRA,
	IBCM_SEND_DREQ,
	IBCM_SEND_DREP,
	IBCM_SEND_REJ, /* with the consumer's reason */
	IBCM_SEND_REJ_TIMEOUT,
	IBCM_SEND_REJ_STALE,
	IBCM_SEND_REJ_NO_SERVICE,
	IBCM_SEND_REJ_NO_ID,
	IBCM_SEND_LAST_AGAIN,
};

enum ibcm_timer {
	IBCM_TIMER_KEEP,
	IBCM_TIMER_STOP,
	IBCM_TIMER_START, /* for the message just sent, with all its retries */
	IBCM_TIMER_RETRY,
	IBCM_TIMER_SERVICE, /* for as long as the MRA asks */
	IBCM_TIMER_TIME_WAIT,
};

enum ibcm_event {
	IBCM_NO_EVENT,
	IBCM_ON_REQ,
	IBCM_ON_REP,
	IBCM_ON_MRA,
	IBCM_ON_REJ,
	IBCM_ON_ESTABLISHED,
	IBCM_ON_DREQ,
	IBCM_ON_DREP,
	IBCM_ON_SETUP_TIMEOUT,
	IBCM_ON_DREQ_TIMEOUT,
	IBCM_ON_TIME_WAIT_EXIT,
};

struct ibcm_transition {
	uint32_t states; /* BIT() of each state that the row is for */
	enum ibcm_input input;
	enum ibcm_output output;
	enum ibcm_timer timer;
	enum ibcm_event event;
	enum ibcm_state next;
	enum rule_id rule; /* none where implementations differ and no source decides */
};

/*
 * Returns NULL if the pair has no row: such a message is ignored, and such a call is refused.
 * A message that matches no connection meets the state Idle.
 */
const struct ibcm_transition *ibcm_transition_find(enum ibcm_state state, enum ibcm_input input);
