// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Each of the monitor's rules must be silent on a right exchange, and speak on the one wrong field.
 */
#include "ibcm/conn.h"
#include "iwarp/stream.h"
#include "monitor/monitor.h"
#include "support.h"

#define END WIRE_TYPE_COUNT
#define BY_DEVICE 0x100

/* The last message is the device's, and gets the wrong value. */
static const struct fault {
	int exchange[7];
	enum wire_field_id field;
	uint64_t value;
	enum rule_id rule;
} faults[] = {
#define REQ_THEN(...)                      \
	{                                  \
		WIRE_REQ, __VA_ARGS__, END \
	}
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_DETH_QKEY, 1, RULE_IBCM_MESSAGE_FRAMING },
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_MAD_CLASS_VERSION, 1, RULE_IBCM_MESSAGE_FRAMING },
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_MAD_METHOD, 0x81, RULE_IBCM_MESSAGE_FRAMING },
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_ICRC_ERROR, 1, RULE_IBCM_MESSAGE_ICRC },
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_REP_FAILOVER, 3, RULE_IBCM_MESSAGE_VALUES },
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_REMOTE_ID, 5, RULE_IBCM_MESSAGE_IDS },
	{ REQ_THEN(BY_DEVICE | WIRE_REP), F_MAD_TID, 5, RULE_IBCM_MESSAGE_TID },
	{ REQ_THEN(BY_DEVICE | WIRE_REJ), F_REMOTE_ID, 0, RULE_IBCM_MESSAGE_IDS },
	{ REQ_THEN(BY_DEVICE | WIRE_REJ), F_MAD_TID, 5, RULE_IBCM_MESSAGE_TID },
	{ REQ_THEN(BY_DEVICE | WIRE_REJ), F_REJ_ARI_LENGTH, 73, RULE_IBCM_MESSAGE_VALUES },
	{ REQ_THEN(BY_DEVICE | WIRE_REP, BY_DEVICE | WIRE_REP), F_REP_PSN, 5,
	  RULE_IBCM_MESSAGE_RETRY_UNCHANGED },
	{ REQ_THEN(BY_DEVICE | WIRE_REP, BY_DEVICE | WIRE_DREQ), F_DREQ_REMOTE_QPN, 5,
	  RULE_IBCM_MESSAGE_IDS },
	{ REQ_THEN(BY_DEVICE | WIRE_REP, WIRE_DREQ, BY_DEVICE | WIRE_DREP), F_MAD_TID, 1,
	  RULE_IBCM_MESSAGE_TID },
	{ REQ_THEN(BY_DEVICE | WIRE_REP, WIRE_DREQ, BY_DEVICE | WIRE_DREP), F_LOCAL_ID, 5,
	  RULE_IBCM_MESSAGE_IDS },
	{ { BY_DEVICE | WIRE_REQ, WIRE_REP, BY_DEVICE | WIRE_RTU, END },
	  F_LOCAL_ID,
	  5,
	  RULE_IBCM_MESSAGE_IDS },
	{ { BY_DEVICE | WIRE_REQ, END }, F_REQ_MTU, 0, RULE_IBCM_MESSAGE_VALUES },

#define REQUEST                               \
	{                                     \
		BY_DEVICE | WIRE_MPA_REQ, END \
	}
#define REPLY                                               \
	{                                                   \
		WIRE_MPA_REQ, BY_DEVICE | WIRE_MPA_REP, END \
	}
#define A_SEND                                                                  \
	{                                                                       \
		BY_DEVICE | WIRE_MPA_REQ, WIRE_MPA_REP, BY_DEVICE | WIRE_WRITE, \
			BY_DEVICE | WIRE_SEND, END                              \
	}
	{ REQUEST, F_MPA_CRC, 0, RULE_IWARP_CRC_DEFAULT },
	{ REQUEST, F_MPA_REVISION, 1, RULE_IWARP_FRAME_ENHANCED_REVISION },
	{ REQUEST, F_MPA_REVISION, 129, RULE_IWARP_FRAME_REVISION_SENT },
	{ REQUEST, F_MPA_PRIVATE_LENGTH, 513, RULE_IWARP_FRAME_LENGTH_LIMIT },
	{ REQUEST, F_MPA_RESERVED, 1, RULE_IWARP_FRAME_RESERVED_SENT },
	{ REQUEST, F_MPA_REJECT, 1, RULE_IWARP_FRAME_REJECT_FLAG },
	{ REQUEST, F_MPA_PEER_TO_PEER, 0, RULE_IWARP_FRAME_RTR_FLAGS_SENT },
	{ REPLY, F_MPA_ENHANCED, 0, RULE_IWARP_RESPONDER_ENHANCED },
	{ REPLY, F_MPA_RTR_WRITE, 0, RULE_IWARP_RESPONDER_RTR_SUPPORTED },
	{ REPLY, F_MPA_ORD, 5, RULE_IWARP_RESPONDER_ORD },
	{ REPLY, F_MPA_IRD, 5, RULE_IWARP_RESPONDER_ORD_UNSET },
	{ A_SEND, F_FPDU_CRC_ERROR, 1, RULE_IWARP_FPDU_CRC_SENT },
	{ A_SEND, F_FPDU_MARKER_ERROR, 4, RULE_IWARP_MARKERS_POINTER },
	{ A_SEND, F_FPDU_MARKER_ERROR, 1, RULE_IWARP_MARKERS_RESERVED_SENT },
	{ A_SEND, F_FPDU_MARKER_ERROR, 0x124143, RULE_IWARP_MARKERS_SPACING },
	{ A_SEND, F_DDP_MSN, 0, RULE_IWARP_DDP_FIRST_MSN },
	{ A_SEND, F_DDP_QUEUE, 1, RULE_IWARP_RDMAP_OPCODE },
	{ A_SEND, F_FPDU_LENGTH, 64769, RULE_IWARP_FPDU_LENGTH_LIMIT },
	{ A_SEND, F_FPDU_PAD, 1, RULE_IWARP_FPDU_PAD_SENT },
	{ A_SEND, F_DDP_VERSION, 2, RULE_IWARP_DDP_VERSION },
};

struct exchange {
	struct monitor monitor;
	struct monitor_inputs inputs;
	struct ibcm_conn ends[2];
	struct wire_msg last; /* which the monitor has not seen yet */
};

static void compose(struct exchange *exchange, enum wire_type type, bool by_device)
{
	struct mpa_terms request = { .revision = 2,
				     .crc = true,
				     .enhanced = true,
				     .peer_to_peer = true,
				     .rtr = MPA_RTR_ANY,
				     .ird = 4,
				     .ord = MPA_DEPTH_UNSET };
	struct mpa_terms reply = mpa_terms_answer(&request, 1, 1, MPA_RTR_WRITE);

	if (type == WIRE_MPA_REQ || type == WIRE_MPA_REP) {
		mpa_terms_write(type == WIRE_MPA_REQ ? &request : &reply, type, &exchange->last);
	} else if (wire_type_is_fpdu(type)) {
		wire_init(&exchange->last, type);
	} else {
		ibcm_conn_fill(&exchange->ends[by_device], type, &exchange->last);
		ibcm_conn_learn(&exchange->ends[by_device], &exchange->last, true);
		ibcm_conn_learn(&exchange->ends[!by_device], &exchange->last, false);
	}
}

static void keep_only_rule(void *owner, enum rule_id rule, const char *detail)
{
	enum rule_id *found = owner;

	assert_true(*found == RULE_NONE || *found == rule);
	*found = rule;
}

static void play(struct exchange *exchange, const int *steps)
{
	enum rule_id found = RULE_NONE;

	*exchange = (struct exchange){ .monitor.inputs = &exchange->inputs };
	ibcm_conn_init(&exchange->ends[0], 1, 1);
	ibcm_conn_init(&exchange->ends[1], 2, 2);
	for (; *steps != END; steps++) {
		compose(exchange, *steps & ~BY_DEVICE, *steps & BY_DEVICE);
		if (steps[1] == END)
			break;
		if (!(*steps & BY_DEVICE))
			monitor_count_input(&exchange->inputs, &exchange->last);
		monitor_see(&exchange->monitor, !!(*steps & BY_DEVICE), &exchange->last,
			    *steps & BY_DEVICE ? &(struct rule_sink){ keep_only_rule, &found }
					       : NULL);
	}
}

static enum rule_id judge_last(const struct exchange *exchange)
{
	struct monitor monitor = exchange->monitor;
	enum rule_id found = RULE_NONE;

	monitor_see(&monitor, 1, &exchange->last, &(struct rule_sink){ keep_only_rule, &found });
	return found;
}

static void one_wrong_field_breaks_one_rule(void **state)
{
	struct exchange exchange;

	for (const struct fault *fault = faults; fault < faults + ARRAY_SIZE(faults); fault++) {
		play(&exchange, fault->exchange);
		assert_int_equal(judge_last(&exchange), RULE_NONE);
		wire_set(&exchange.last, fault->field, fault->value);
		assert_int_equal(judge_last(&exchange), fault->rule);
	}
}

static void an_fpdu_out_of_turn_breaks_its_rule(void **state)
{
	static const struct fault turns[] = {
		{ { BY_DEVICE | WIRE_MPA_REQ, BY_DEVICE | WIRE_SEND, END },
		  .rule = RULE_IWARP_INITIATOR_WAITS },
		{ { BY_DEVICE | WIRE_MPA_REP, END }, .rule = RULE_IWARP_RESPONDER_VALIDATES },
		{ { BY_DEVICE | WIRE_MPA_REQ, WIRE_MPA_REP, BY_DEVICE | WIRE_SEND, END },
		  .rule = RULE_IWARP_INITIATOR_RTR },
		{ { BY_DEVICE | WIRE_MPA_REQ, WIRE_MPA_REP, BY_DEVICE | WIRE_READ_RESP, END },
		  .rule = RULE_IWARP_INITIATOR_RTR_FIRST },
		{ { WIRE_MPA_REQ, BY_DEVICE | WIRE_MPA_REP, BY_DEVICE | WIRE_SEND, END },
		  .rule = RULE_IWARP_RESPONDER_WAITS },
		{ { WIRE_MPA_REQ, BY_DEVICE | WIRE_MPA_REP, WIRE_WRITE, BY_DEVICE | WIRE_SEND,
		    END },
		  .rule = RULE_NONE },
		{ { BY_DEVICE | WIRE_MPA_REQ, WIRE_MPA_REP, BY_DEVICE | WIRE_TERMINATE,
		    BY_DEVICE | WIRE_SEND, END },
		  .rule = RULE_IWARP_TERMINATE_LAST },
	};
	struct exchange exchange;

	for (size_t i = 0; i < ARRAY_SIZE(turns); i++) {
		play(&exchange, turns[i].exchange);
		assert_int_equal(judge_last(&exchange), turns[i].rule);
	}
}

static void a_mad_that_no_state_can_send_is_accused(void **state)
{
#define D(type) (BY_DEVICE | WIRE_##type)
	static const struct {
		int exchange[7];
		bool fits;
	} cases[] = {
		{ { D(REP), END }, false },
		{ { D(REQ), D(RTU), END }, false },
		{ { D(REQ), D(DREQ), END }, false },
		{ { D(REQ), D(MRA), END }, false },
		{ { D(REQ), WIRE_REP, D(REJ), D(RTU), END }, false },
		{ { D(REQ), WIRE_REP, D(RTU), D(REJ), END }, false },
		{ { D(REQ), WIRE_REP, D(RTU), D(REQ), END }, false },
		{ { D(REQ), WIRE_REP, D(RTU), D(DREP), END }, false },
		{ { WIRE_REQ, D(REJ), D(REP), END }, false },
		{ { WIRE_REQ, D(REP), D(DREQ), D(REP), END }, false },
		{ { WIRE_REQ, D(REP), WIRE_RTU, D(APR), END }, false },
		/*
		 * The REP may still be in flight, and a first packet may have stood in for the RTU.
		 */
		{ { D(REQ), WIRE_REP, D(REQ), END }, true },
		{ { WIRE_REQ, D(REP), D(DREQ), END }, true },
		{ { WIRE_REQ, D(REJ), WIRE_REQ, D(REP), END }, true },
		{ { D(REQ), WIRE_REP, D(RTU), D(DREQ), WIRE_REP, D(RTU), END }, true },
	};
#undef D
	struct exchange exchange;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		play(&exchange, cases[i].exchange);
		assert_int_equal(judge_last(&exchange),
				 cases[i].fits ? RULE_NONE : RULE_IBCM_MESSAGE_STATE);
	}
}

static void a_peer_that_turns_passive_does_not_owe_its_own_tid(void **state)
{
	struct exchange exchange;

	play(&exchange, (int[]){ BY_DEVICE | WIRE_REQ, BY_DEVICE | WIRE_REP, END });
	exchange.inputs.once = ONLY(REQ); /* the winning one came on another connection */
	wire_set(&exchange.last, F_MAD_TID, 5);
	assert_int_equal(judge_last(&exchange), RULE_NONE);
}

static void a_reply_with_a_wrong_key_does_not_turn_crcs_on(void **state)
{
	struct exchange exchange;

	for (int wrong = 0; wrong < 2; wrong++) {
		play(&exchange, (int[]){ BY_DEVICE | WIRE_MPA_REQ, END });
		wire_set(&exchange.last, F_MPA_CRC, 0);
		monitor_see(&exchange.monitor, 1, &exchange.last, NULL);
		compose(&exchange, WIRE_MPA_REP, false);
		exchange.last.data[0] ^= wrong;
		monitor_see(&exchange.monitor, 0, &exchange.last, NULL);
		compose(&exchange, WIRE_TERMINATE, true);
		wire_set(&exchange.last, F_FPDU_CRC_ERROR, 1);
		assert_int_equal(judge_last(&exchange),
				 wrong ? RULE_NONE : RULE_IWARP_FPDU_CRC_SENT);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_wrong_field_breaks_one_rule),
		cmocka_unit_test(an_fpdu_out_of_turn_breaks_its_rule),
		cmocka_unit_test(a_mad_that_no_state_can_send_is_accused),
		cmocka_unit_test(a_peer_that_turns_passive_does_not_owe_its_own_tid),
		cmocka_unit_test(a_reply_with_a_wrong_key_does_not_turn_crcs_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
