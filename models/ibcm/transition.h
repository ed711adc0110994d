/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What a row of the InfiniBand CM's transition table is made of. */

#include "ibcm/conn.h"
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
	IBCM_LAP_SENT,
	IBCM_MRA_LAP_RCVD,
	IBCM_LAP_RCVD,
	IBCM_MRA_LAP_SENT,
	IBCM_DREQ_SENT,
	IBCM_DREQ_RCVD,
	IBCM_TIME_WAIT,
	IBCM_REJ_SENT,
	IBCM_SIDR_SENT,
	IBCM_SIDR_RCVD,
	IBCM_SIDR_ANSWERED,
	IBCM_SAME_STATE, /* as a next state only */
};

#define IBCM_STATES(first, last) (2 * BIT(IBCM_##last) - BIT(IBCM_##first))
#define IBCM_CONNECTED_STATES IBCM_STATES(ESTABLISHED, MRA_LAP_SENT)

enum ibcm_input {
	/* From the consumer; the first eleven in the order of enum wire_type */
	IBCM_DO_REQ,
	IBCM_DO_MRA,
	IBCM_DO_REJ,
	IBCM_DO_REP,
	IBCM_DO_RTU,
	IBCM_DO_DREQ,
	IBCM_DO_DREP,
	IBCM_DO_SIDR_REQ,
	IBCM_DO_SIDR_REP,
	IBCM_DO_LAP,
	IBCM_DO_APR,
	IBCM_DO_NOTIFY,
	IBCM_DO_ABORT,
	/* From the peer */
	IBCM_GOT_NEW_REQ,
	IBCM_GOT_SAME_REQ,
	IBCM_GOT_STALE_REQ, /* its QP is already connected */
	IBCM_GOT_UNSERVED_REQ,
	IBCM_GOT_FOREIGN_REQ, /* of another class version */
	IBCM_GOT_WINNING_REQ, /* peer-to-peer, from the side that stays active */
	IBCM_GOT_MRA_OF_REQ,
	IBCM_GOT_MRA_OF_REP,
	IBCM_GOT_MRA_OF_LAP,
	IBCM_GOT_REJ,
	IBCM_GOT_REJ_AS_STALE,
	IBCM_GOT_REP,
	IBCM_GOT_STALE_REP,
	IBCM_GOT_RTU,
	IBCM_GOT_DREQ,
	IBCM_GOT_DREP,
	IBCM_GOT_NEW_LAP,
	IBCM_GOT_SAME_LAP,
	IBCM_GOT_APR,
	IBCM_GOT_NEW_SIDR_REQ,
	IBCM_GOT_SAME_SIDR_REQ,
	IBCM_GOT_UNSERVED_SIDR_REQ,
	IBCM_GOT_FOREIGN_SIDR_REQ,
	IBCM_GOT_SIDR_REP,
	IBCM_PEER_QP_REUSED, /* another connection's REQ or REP named this one's peer */
	/* From the timer */
	IBCM_TIMEOUT,
	IBCM_LAST_TIMEOUT,
	IBCM_NO_INPUT,
};

struct ibcm_output {
	enum {
		IBCM_SEND_NOTHING,
		IBCM_SEND_GIVEN, /* the consumer's message */
		IBCM_SEND_AGAIN, /* the last one of its type */
		IBCM_SEND_OWN,
	} how;
	enum wire_type type;
	unsigned int code; /* the reason or status of the CM's own REJ or SIDR_REP */
};

enum ibcm_timer {
	IBCM_TIMER_KEEP,
	IBCM_TIMER_STOP,
	IBCM_TIMER_START, /* for the message just sent, with all its retries */
	IBCM_TIMER_RETRY,
	IBCM_TIMER_SERVICE, /* for as long as the MRA asks */
	IBCM_TIMER_TIME_WAIT,
	IBCM_TIMER_LINGER, /* for as long as the peer may repeat its request */
};

/* Numbered as libibcm numbers them. */
enum ibcm_event {
	IBCM_NO_EVENT = -1,
	IBCM_REQ_ERROR,
	IBCM_REQ_RECEIVED,
	IBCM_REP_ERROR,
	IBCM_REP_RECEIVED,
	IBCM_RTU_RECEIVED,
	IBCM_USER_ESTABLISHED,
	IBCM_DREQ_ERROR,
	IBCM_DREQ_RECEIVED,
	IBCM_DREP_RECEIVED,
	IBCM_TIMEWAIT_EXIT,
	IBCM_MRA_RECEIVED,
	IBCM_REJ_RECEIVED,
	IBCM_LAP_ERROR,
	IBCM_LAP_RECEIVED,
	IBCM_APR_RECEIVED,
	IBCM_SIDR_REQ_ERROR,
	IBCM_SIDR_REQ_RECEIVED,
	IBCM_SIDR_REP_RECEIVED,
	IBCM_EVENT_COUNT,
};

struct ibcm_transition {
	uint32_t states; /* BIT() of each state that the row is for */
	enum ibcm_input input;
	struct ibcm_output output;
	enum ibcm_timer timer;
	enum ibcm_event event;
	enum ibcm_state next;
	enum rule_id rule; /* none where no rule speaks of the row */
};
