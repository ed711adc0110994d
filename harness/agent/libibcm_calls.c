// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#ifdef WITH_LIBIBCM
#include "libibcm_calls.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>

#define MADE_UP_QPNS 0xe00000
#define QP_TYPE_XRC 9 /* older headers lack its name */

/* By the transport's number in a REQ. */
static const int qp_types[] = { IBV_QPT_RC, IBV_QPT_UC, 0, QP_TYPE_XRC };

struct call {
	struct cm_endpoint *endpoint;
	struct ib_cm_id *id;
	struct arguments *arguments;
	struct answer *answer;
	uint8_t data[LINE_MAX_DATA], info[LINE_MAX_DATA]; /* the private data; "ari" or "info" */
	int data_len, info_len;
};

static int64_t number(const struct call *call, const char *key)
{
	return argument_number(call->arguments, key);
}

static uint32_t qpn(const struct call *call)
{
	int64_t own = call->endpoint->number;

	if (argument_is_given(call->arguments, "qpn"))
		return number(call, "qpn");
	return MADE_UP_QPNS | (own >= AGENT_FIRST_CHILD_ID) << 20 | (own & 0xfffff);
}

static int call_cm_listen(struct call *call)
{
	return ib_cm_listen(call->id, htobe64(number(call, "service_id")),
			    htobe64(number(call, "mask")));
}

static int call_cm_req(struct call *call)
{
	int64_t ack_timeout = number(call, "ack_timeout");

	/* The ACK timeout is about twice the packet lifetime, which cannot be less than 0. */
	if (argument_is_given(call->arguments, "ack_timeout"))
		call->endpoint->path.packet_life_time = ack_timeout ? ack_timeout - 1 : 0;
	return ib_cm_send_req(
		call->id, &(struct ib_cm_req_param){
				  .primary_path = &call->endpoint->path,
				  .service_id = htobe64(number(call, "service_id")),
				  .qp_num = qpn(call),
				  .qp_type = qp_types[number(call, "transport") & 3],
				  .starting_psn = number(call, "psn"),
				  .private_data = call->data,
				  .private_data_len = call->data_len,
				  .peer_to_peer = number(call, "peer_to_peer"),
				  .responder_resources = number(call, "responder_resources"),
				  .initiator_depth = number(call, "initiator_depth"),
				  .remote_cm_response_timeout = number(call, "remote_cm_timeout"),
				  .flow_control = number(call, "flow_control"),
				  .local_cm_response_timeout = number(call, "local_cm_timeout"),
				  .retry_count = number(call, "retry_count"),
				  .rnr_retry_count = number(call, "rnr_retry_count"),
				  .max_cm_retries = number(call, "max_cm_retries"),
				  .srq = number(call, "srq") });
}

static int call_cm_rep(struct call *call)
{
	return ib_cm_send_rep(call->id,
			      &(struct ib_cm_rep_param){
				      .qp_num = qpn(call),
				      .starting_psn = number(call, "psn"),
				      .private_data = call->data,
				      .private_data_len = call->data_len,
				      .responder_resources = number(call, "responder_resources"),
				      .initiator_depth = number(call, "initiator_depth"),
				      .failover_accepted = number(call, "failover"),
				      .flow_control = number(call, "flow_control"),
				      .rnr_retry_count = number(call, "rnr_retry_count"),
				      .srq = number(call, "srq") });
}

static int call_cm_rtu(struct call *call)
{
	return ib_cm_send_rtu(call->id, call->data, call->data_len);
}

static int call_cm_dreq(struct call *call)
{
	return ib_cm_send_dreq(call->id, call->data, call->data_len);
}

static int call_cm_drep(struct call *call)
{
	return ib_cm_send_drep(call->id, call->data, call->data_len);
}

static int call_cm_mra(struct call *call)
{
	return ib_cm_send_mra(call->id, number(call, "service_timeout"), call->data,
			      call->data_len);
}

static int call_cm_rej(struct call *call)
{
	return ib_cm_send_rej(call->id, number(call, "reason"), call->info, call->info_len,
			      call->data, call->data_len);
}

static int call_cm_lap(struct call *call)
{
	return ib_cm_send_lap(call->id, &call->endpoint->path, call->data, call->data_len);
}

static int call_cm_apr(struct call *call)
{
	return ib_cm_send_apr(call->id, number(call, "status"), call->info, call->info_len,
			      call->data, call->data_len);
}

static int call_cm_sidr_req(struct call *call)
{
	int64_t nanoseconds = (int64_t)4096 << (number(call, "remote_cm_timeout") & 31);

	return ib_cm_send_sidr_req(
		call->id, &(struct ib_cm_sidr_req_param){
				  &call->endpoint->path, htobe64(number(call, "service_id")),
				  (int)(nanoseconds / 1000000 + 1), call->data, call->data_len,
				  number(call, "max_cm_retries") });
}

static int call_cm_sidr_rep(struct call *call)
{
	return ib_cm_send_sidr_rep(call->id, &(struct ib_cm_sidr_rep_param){
						     qpn(call), number(call, "qkey"),
						     number(call, "status"), call->info,
						     call->info_len, call->data, call->data_len });
}

static int call_cm_notify(struct call *call)
{
	return ib_cm_notify(call->id,
			    number(call, "migrated") ? IBV_EVENT_PATH_MIG : IBV_EVENT_COMM_EST);
}

static int call_cm_attr(struct call *call)
{
	struct ib_cm_attr_param attributes;

	if (ib_cm_attr_id(call->id, &attributes))
		return -1;
	answer_add(call->answer, " service_id=0x%" PRIx64 " local_id=%u remote_id=%u",
		   (uint64_t)be64toh(attributes.service_id), be32toh(attributes.local_id),
		   be32toh(attributes.remote_id));
	return 0;
}

static void add_gid(struct answer *answer, const char *key, const union ibv_gid *gid)
{
	char address[INET6_ADDRSTRLEN];

	answer_add(answer, " %s=%s", key, inet_ntop(AF_INET6, gid->raw, address, sizeof(address)));
}

static int call_cm_qp_attr(struct call *call)
{
	struct ibv_qp_attr qp = { .qp_state = number(call, "state") };
	int mask;

	if (ib_cm_init_qp_attr(call->id, &qp, &mask))
		return -1;
#define IF(flag, value) (mask & IBV_QP_##flag ? (unsigned int)(value) : 0)
#define ALLOWS(access) IF(ACCESS_FLAGS, !!(qp.qp_access_flags & IBV_ACCESS_REMOTE_##access))
	answer_add(call->answer,
		   " peer_qpn=%u send_psn=%u receive_psn=%u ird=%u ord=%u mtu=%u retry_count=%u "
		   "rnr_retry_count=%u remote_reads=%u",
		   IF(DEST_QPN, qp.dest_qp_num), IF(SQ_PSN, qp.sq_psn), IF(RQ_PSN, qp.rq_psn),
		   IF(MAX_DEST_RD_ATOMIC, qp.max_dest_rd_atomic),
		   IF(MAX_QP_RD_ATOMIC, qp.max_rd_atomic), IF(PATH_MTU, qp.path_mtu),
		   IF(RETRY_CNT, qp.retry_cnt), IF(RNR_RETRY, qp.rnr_retry), ALLOWS(READ));
	answer_add(
		call->answer,
		" remote_atomics=%u remote_writes=%u ack_timeout=%u flow_label=%u traffic_class=%u",
		ALLOWS(ATOMIC), ALLOWS(WRITE), IF(TIMEOUT, qp.timeout),
		IF(AV, qp.ah_attr.grh.flow_label), IF(AV, qp.ah_attr.grh.traffic_class));
	add_gid(call->answer, "remote_gid",
		mask & IBV_QP_AV ? &qp.ah_attr.grh.dgid : &(union ibv_gid){ .raw = { 0 } });
#undef ALLOWS
#undef IF
	return 0;
}

static int call_cm_destroy(struct call *call)
{
	call->endpoint->id = NULL;
	return ib_cm_destroy_id(call->id);
}

/* Each function returns as libibcm does: non-zero, with errno set, if it has failed. */
static const struct row {
	const char *command;
	enum call_subject subject;
	int (*run)(struct call *call);
} rows[] = {
#define LIBIBCM_CALL(name, command, subject, ...) { #command, CALL_##subject, call_##command },
#include "calls.def"
	{ 0 },
};

static const struct row *find_row(const char *command)
{
	const struct row *row = rows;

	while (row->command && strcmp(row->command, command) != 0)
		row++;
	return row;
}

int libibcm_find_subject(const char *command, enum call_subject *subject)
{
	const struct row *row = find_row(command);

	*subject = row->subject;
	return row->command ? 0 : -EOPNOTSUPP;
}

int libibcm_call_on(struct cm_endpoint *endpoint, struct request *request)
{
	struct arguments *arguments = &request->arguments;
	struct call call = { endpoint, endpoint->id, arguments, &request->answer };

	call.data_len = argument_bytes(arguments, "private", call.data);
	call.info_len = argument_bytes(
		arguments, argument_is_given(arguments, "ari") ? "ari" : "info", call.info);
	if ((unsigned int)call.data_len > UINT8_MAX || (unsigned int)call.info_len > UINT8_MAX)
		return -EINVAL;
	return result_of(find_row(line_command(arguments->line))->run(&call));
}

static void add_bytes(struct answer *answer, const char *key, const void *bytes, size_t len)
{
	char hex[2 * LINE_MAX_DATA + 1];

	to_hex(hex, bytes, bytes ? len : 0);
	answer_add(answer, " %s=%s", key, hex);
}

/* The two structs name these alike. */
#define ADD_OFFER(answer, offer)                                                                  \
	answer_add(answer,                                                                        \
		   " ca_guid=0x%" PRIx64                                                          \
		   " qpn=%u psn=%u responder_resources=%u initiator_depth=%u rnr_retry_count=%u " \
		   "flow_control=%u srq=%u qkey=%u",                                              \
		   (uint64_t)be64toh((offer)->remote_ca_guid), (offer)->remote_qpn,               \
		   (offer)->starting_psn, (offer)->responder_resources, (offer)->initiator_depth, \
		   (offer)->rnr_retry_count, (offer)->flow_control, (offer)->srq,                 \
		   (offer)->remote_qkey)

static void describe_req(const struct ib_cm_req_event_param *req, struct answer *answer)
{
	const struct ibv_sa_path_rec *path = req->primary_path;

	ADD_OFFER(answer, req);
	answer_add(answer,
		   " transport=%d local_cm_timeout=%u remote_cm_timeout=%u retry_count=%u mtu=%u",
		   req->qp_type == IBV_QPT_RC	? 0
		   : req->qp_type == IBV_QPT_UC ? 1
						: 3,
		   req->local_cm_response_timeout, req->remote_cm_response_timeout,
		   req->retry_count, path->mtu);
	answer_add(answer, " flow_label=%u traffic_class=%u sl=%u rate=%u pkey=%u ack_timeout=%u",
		   be32toh(path->flow_label), path->traffic_class, path->sl, path->rate,
		   be16toh(path->pkey), path->packet_life_time + 1);
	add_gid(answer, "local_gid", &path->sgid);
	add_gid(answer, "remote_gid", &path->dgid);
}

void libibcm_describe_event(const struct ib_cm_event *event, struct answer *answer)
{
	static const uint8_t sizes[IB_CM_SIDR_REP_RECEIVED + 1] = {
		[IB_CM_REQ_RECEIVED] = IB_CM_REQ_PRIVATE_DATA_SIZE,
		[IB_CM_REP_RECEIVED] = IB_CM_REP_PRIVATE_DATA_SIZE,
		[IB_CM_RTU_RECEIVED] = IB_CM_RTU_PRIVATE_DATA_SIZE,
		[IB_CM_DREQ_RECEIVED] = IB_CM_DREQ_PRIVATE_DATA_SIZE,
		[IB_CM_DREP_RECEIVED] = IB_CM_DREP_PRIVATE_DATA_SIZE,
		[IB_CM_MRA_RECEIVED] = IB_CM_MRA_PRIVATE_DATA_SIZE,
		[IB_CM_REJ_RECEIVED] = IB_CM_REJ_PRIVATE_DATA_SIZE,
		[IB_CM_LAP_RECEIVED] = IB_CM_LAP_PRIVATE_DATA_SIZE,
		[IB_CM_APR_RECEIVED] = IB_CM_APR_PRIVATE_DATA_SIZE,
		[IB_CM_SIDR_REQ_RECEIVED] = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE,
		[IB_CM_SIDR_REP_RECEIVED] = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
	};
	const struct ib_cm_sidr_rep_event_param *sidr = &event->param.sidr_rep_rcvd;

	if (event->event == IB_CM_REQ_RECEIVED) {
		describe_req(&event->param.req_rcvd, answer);
	} else if (event->event == IB_CM_REP_RECEIVED) {
		ADD_OFFER(answer, &event->param.rep_rcvd);
		answer_add(answer, " failover=%u target_ack_delay=%u",
			   event->param.rep_rcvd.failover_accepted,
			   event->param.rep_rcvd.target_ack_delay);
	} else if (event->event == IB_CM_MRA_RECEIVED) {
		answer_add(answer, " service_timeout=%u", event->param.mra_rcvd.service_timeout);
	} else if (event->event == IB_CM_REJ_RECEIVED) {
		answer_add(answer, " reason=%u", event->param.rej_rcvd.reason);
		add_bytes(answer, "ari", event->param.rej_rcvd.ari, IB_CM_REJ_ARI_LENGTH);
	} else if (event->event == IB_CM_APR_RECEIVED) {
		answer_add(answer, " status=%u", event->param.apr_rcvd.ap_status);
		add_bytes(answer, "info", event->param.apr_rcvd.apr_info, IB_CM_APR_INFO_LENGTH);
	} else if (event->event == IB_CM_SIDR_REQ_RECEIVED) {
		answer_add(answer, " pkey=%u", event->param.sidr_req_rcvd.pkey);
	} else if (event->event == IB_CM_SIDR_REP_RECEIVED) {
		answer_add(answer, " status=%u qpn=%u qkey=%u", sidr->status, sidr->qpn,
			   sidr->qkey);
		add_bytes(answer, "info", sidr->info, IB_CM_SIDR_REP_INFO_LENGTH);
	}
	add_bytes(answer, "private", event->private_data,
		  event->event <= IB_CM_SIDR_REP_RECEIVED ? sizes[event->event] : 0);
}
#endif
