// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The calls that are one command each. */
#include "device.h"

#define SEND(id, command, input) ucm_write((id)->device, command, &(input), sizeof(input), 0)

/* A null pointer means no bytes, whatever the length says. */
static uint8_t length_of(const void *bytes, uint8_t len)
{
	return bytes ? len : 0;
}

static uint64_t path_address(struct ib_user_path_rec *room, struct ibv_sa_path_rec *path)
{
	if (!path)
		return 0;
	ibv_copy_path_rec_to_kern(room, path);
	return ucm_address(room);
}

int ib_cm_attr_id(struct ib_cm_id *cm_id, struct ib_cm_attr_param *param)
{
	struct ucm_id_attributes reply = { 0 };
	struct ucm_query input = { ucm_address(&reply), cm_id->handle };

	if (!param)
		return ucm_fail(EINVAL);
	if (ucm_write(cm_id->device, UCM_ATTR_ID, &input, sizeof(input), sizeof(reply)))
		return -1;
	*param = (struct ib_cm_attr_param){ reply.service_id, reply.service_mask, reply.local_id,
					    reply.remote_id };
	return 0;
}

int ib_cm_init_qp_attr(struct ib_cm_id *cm_id, struct ibv_qp_attr *qp_attr, int *qp_attr_mask)
{
	struct ib_uverbs_qp_attr reply = { 0 };
	struct ucm_query input = { ucm_address(&reply), cm_id->handle,
				   qp_attr ? qp_attr->qp_state : 0 };

	if (!qp_attr || !qp_attr_mask)
		return ucm_fail(EINVAL);
	if (ucm_write(cm_id->device, UCM_INIT_QP_ATTR, &input, sizeof(input), sizeof(reply)))
		return -1;
	*qp_attr_mask = (int)reply.qp_attr_mask;
	ibv_copy_qp_attr_from_kern(qp_attr, &reply);
	return 0;
}

int ib_cm_listen(struct ib_cm_id *cm_id, __be64 service_id, __be64 service_mask)
{
	struct ucm_listen input = { service_id, service_mask, cm_id->handle };

	return SEND(cm_id, UCM_LISTEN, input);
}

int ib_cm_notify(struct ib_cm_id *cm_id, enum ibv_event_type event)
{
	struct ucm_notify input = { cm_id->handle, event };

	if (ucm_device_of(cm_id)->abi_version == UCM_ABI_VERSION)
		return SEND(cm_id, UCM_NOTIFY, input);
	/* Version 4 knows only of the first packet. */
	return event == IBV_EVENT_COMM_EST ? SEND(cm_id, UCM_NOTIFY, input.handle)
					   : ucm_fail(EINVAL);
}

int ib_cm_send_req(struct ib_cm_id *cm_id, struct ib_cm_req_param *param)
{
	struct ib_user_path_rec primary = { 0 }, alternate = { 0 };
	struct ucm_req input;

	if (!param || !param->primary_path)
		return ucm_fail(EINVAL);
	input = (struct ucm_req){
		.handle = cm_id->handle,
		.qpn = param->qp_num,
		.qp_type = param->qp_type,
		.psn = param->starting_psn,
		.service_id = param->service_id,
		.data = ucm_address(param->private_data),
		.primary_path = path_address(&primary, param->primary_path),
		.alternate_path = path_address(&alternate, param->alternate_path),
		.data_len = length_of(param->private_data, param->private_data_len),
		.peer_to_peer = param->peer_to_peer,
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.remote_cm_timeout = param->remote_cm_response_timeout,
		.flow_control = param->flow_control,
		.local_cm_timeout = param->local_cm_response_timeout,
		.retry_count = param->retry_count,
		.rnr_retry_count = param->rnr_retry_count,
		.max_cm_retries = param->max_cm_retries,
		.srq = param->srq,
	};
	return SEND(cm_id, UCM_SEND_REQ, input);
}

int ib_cm_send_rep(struct ib_cm_id *cm_id, struct ib_cm_rep_param *param)
{
	struct ucm_rep input;

	if (!param)
		return ucm_fail(EINVAL);
	input = (struct ucm_rep){
		.cookie = ucm_address(cm_id),
		.data = ucm_address(param->private_data),
		.handle = cm_id->handle,
		.qpn = param->qp_num,
		.psn = param->starting_psn,
		.data_len = length_of(param->private_data, param->private_data_len),
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.target_ack_delay = param->target_ack_delay,
		.failover = param->failover_accepted,
		.flow_control = param->flow_control,
		.rnr_retry_count = param->rnr_retry_count,
		.srq = param->srq,
	};
	return SEND(cm_id, UCM_SEND_REP, input);
}

static int send_plain(struct ib_cm_id *cm_id, enum ucm_command command, uint8_t service_timeout,
		      const void *data, uint8_t len)
{
	struct ucm_plain input = { ucm_address(data), cm_id->handle, length_of(data, len),
				   service_timeout };

	return SEND(cm_id, command, input);
}

int ib_cm_send_rtu(struct ib_cm_id *cm_id, void *private_data, uint8_t private_data_len)
{
	return send_plain(cm_id, UCM_SEND_RTU, 0, private_data, private_data_len);
}

int ib_cm_send_dreq(struct ib_cm_id *cm_id, void *private_data, uint8_t private_data_len)
{
	return send_plain(cm_id, UCM_SEND_DREQ, 0, private_data, private_data_len);
}

int ib_cm_send_drep(struct ib_cm_id *cm_id, void *private_data, uint8_t private_data_len)
{
	return send_plain(cm_id, UCM_SEND_DREP, 0, private_data, private_data_len);
}

int ib_cm_send_mra(struct ib_cm_id *cm_id, uint8_t service_timeout, void *private_data,
		   uint8_t private_data_len)
{
	return send_plain(cm_id, UCM_SEND_MRA, service_timeout, private_data, private_data_len);
}

static int send_verdict(struct ib_cm_id *cm_id, enum ucm_command command, uint32_t status,
			const void *info, uint8_t info_len, const void *data, uint8_t data_len)
{
	struct ucm_verdict input = { cm_id->handle,
				     status,
				     ucm_address(info),
				     ucm_address(data),
				     length_of(info, info_len),
				     length_of(data, data_len) };

	return SEND(cm_id, command, input);
}

int ib_cm_send_rej(struct ib_cm_id *cm_id, enum ib_cm_rej_reason reason, void *ari,
		   uint8_t ari_length, void *private_data, uint8_t private_data_len)
{
	return send_verdict(cm_id, UCM_SEND_REJ, reason, ari, ari_length, private_data,
			    private_data_len);
}

int ib_cm_send_apr(struct ib_cm_id *cm_id, enum ib_cm_apr_status status, void *info,
		   uint8_t info_length, void *private_data, uint8_t private_data_len)
{
	return send_verdict(cm_id, UCM_SEND_APR, status, info, info_length, private_data,
			    private_data_len);
}

int ib_cm_send_lap(struct ib_cm_id *cm_id, struct ibv_sa_path_rec *alternate_path,
		   void *private_data, uint8_t private_data_len)
{
	struct ib_user_path_rec path = { 0 };
	struct ucm_lap input = { path_address(&path, alternate_path), ucm_address(private_data),
				 cm_id->handle, length_of(private_data, private_data_len) };

	return alternate_path ? SEND(cm_id, UCM_SEND_LAP, input) : ucm_fail(EINVAL);
}

int ib_cm_send_sidr_req(struct ib_cm_id *cm_id, struct ib_cm_sidr_req_param *param)
{
	struct ib_user_path_rec path = { 0 };
	struct ucm_sidr_req input;

	if (!param || !param->path)
		return ucm_fail(EINVAL);
	input = (struct ucm_sidr_req){
		.handle = cm_id->handle,
		.milliseconds = param->timeout_ms,
		.service_id = param->service_id,
		.data = ucm_address(param->private_data),
		.path = path_address(&path, param->path),
		.data_len = length_of(param->private_data, param->private_data_len),
		.max_cm_retries = param->max_cm_retries,
	};
	return SEND(cm_id, UCM_SEND_SIDR_REQ, input);
}

int ib_cm_send_sidr_rep(struct ib_cm_id *cm_id, struct ib_cm_sidr_rep_param *param)
{
	struct ucm_sidr_rep input;

	if (!param)
		return ucm_fail(EINVAL);
	input = (struct ucm_sidr_rep){
		.handle = cm_id->handle,
		.qpn = param->qp_num,
		.qkey = param->qkey,
		.status = param->status,
		.info = ucm_address(param->info),
		.data = ucm_address(param->private_data),
		.info_len = length_of(param->info, param->info_length),
		.data_len = length_of(param->private_data, param->private_data_len),
	};
	return SEND(cm_id, UCM_SEND_SIDR_REP, input);
}
