// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The 18 commands. ib_cm trusts its callers, so every value is held to its field's width here. */
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <rdma/ib_marshall.h>

#include "commands.h"
#include "events.h"
#include "paths.h"

#define MAX_24_BITS 0xffffff
#define MAX_TIMEOUT 31
#define MAX_RETRIES 7
#define MAX_CM_RETRIES 15
#define MRA_DELAY 0x80

/* A command, copied in with the bytes that it points to. */
struct call {
	struct ucm_file *file;
	struct ucm_id *id;
	enum ucm_command command;
	union {
		struct ucm_create_id create;
		struct ucm_query query;
		struct ucm_listen listen;
		struct ucm_notify notify;
		struct ucm_plain plain;
		struct ucm_req req;
		struct ucm_rep rep;
		struct ucm_verdict verdict;
		struct ucm_lap lap;
		struct ucm_sidr_req sidr_req;
		struct ucm_sidr_rep sidr_rep;
		struct ucm_get_event get_event;
	} in;
	u8 data[U8_MAX], info[UCM_INFO_SIZE];
};

static int fetch(void *to, u64 address, u8 len, size_t most)
{
	if (len > most)
		return -EINVAL;
	return copy_from_user(to, u64_to_user_ptr(address), len) ? -EFAULT : 0;
}

static int reply(u64 address, const void *bytes, size_t len)
{
	return copy_to_user(u64_to_user_ptr(address), bytes, len) ? -EFAULT : 0;
}

static int create_id(struct call *call)
{
	struct ucm_id *id = kzalloc(sizeof(*id), GFP_KERNEL);
	int err;

	if (!id)
		return -ENOMEM;
	*id = (struct ucm_id){ .file = call->file,
			       .cookie = call->in.create.cookie,
			       .handle = U32_MAX };
	id->cm = ib_create_cm_id(call->file->device->ib, ucm_on_cm_event, id);
	err = PTR_ERR_OR_ZERO(id->cm);
	if (err) {
		kfree(id);
		return err;
	}
	err = ucm_give_handle(id) ?: reply(call->in.create.reply, &id->handle, sizeof(id->handle));
	if (err)
		ucm_destroy_id(id);
	return err;
}

static int destroy_id(struct call *call)
{
	int err = reply(call->in.query.reply, &call->id->events_read, sizeof(u32));

	if (!err)
		ucm_destroy_id(call->id);
	return err;
}

static int attr_id(struct call *call)
{
	const struct ib_cm_id *cm = call->id->cm;
	struct ucm_id_attributes attributes = { cm->service_id, cpu_to_be64(U64_MAX), cm->local_id,
						cm->remote_id };

	return reply(call->in.query.reply, &attributes, sizeof(attributes));
}

static int init_qp_attr(struct call *call)
{
	struct ib_qp_attr wanted = { .qp_state = call->in.query.qp_state };
	struct ib_uverbs_qp_attr user = {};
	int mask = 0, err;

	if (call->in.query.qp_state < IB_QPS_INIT || call->in.query.qp_state > IB_QPS_RTS)
		return -EINVAL;
	err = ib_cm_init_qp_attr(call->id->cm, &wanted, &mask);
	if (err)
		return err;
	ib_copy_qp_attr_to_user(call->file->device->ib, &user, &wanted);
	user.qp_attr_mask = mask;
	return reply(call->in.query.reply, &user, sizeof(user));
}

static int listen_for(struct call *call)
{
	u64 mask = be64_to_cpu(call->in.listen.service_mask);

	if (mask && mask != U64_MAX)
		return -EOPNOTSUPP;
	return ib_cm_listen(call->id->cm, call->in.listen.service_id);
}

static int notify(struct call *call)
{
	u32 event = call->in.notify.event;

	return event == IB_EVENT_COMM_EST || event == IB_EVENT_PATH_MIG
		       ? ib_cm_notify(call->id->cm, event)
		       : -EINVAL;
}

static int validate_req(const struct call *call)
{
	const struct ucm_req *in = &call->in.req;

	if (in->peer_to_peer)
		return -EOPNOTSUPP;
	if (in->qpn > MAX_24_BITS || in->remote_cm_timeout > MAX_TIMEOUT ||
	    in->local_cm_timeout > MAX_TIMEOUT || in->retry_count > MAX_RETRIES ||
	    in->rnr_retry_count > MAX_RETRIES || in->max_cm_retries > MAX_CM_RETRIES ||
	    (in->qp_type != IB_QPT_RC && in->qp_type != IB_QPT_UC && in->qp_type != IB_QPT_XRC_INI))
		return -EINVAL;
	return call->id->req_failed || call->id->cm->state != IB_CM_IDLE ? -EINVAL : 0;
}

static int send_req(struct call *call)
{
	const struct ucm_req *in = &call->in.req;
	struct ib_device *device = call->file->device->ib;
	struct ucm_path primary = {}, alternate = {};
	int err = validate_req(call) ?: fetch(call->data, in->data, in->data_len, IB_CM_REQ_PRIVATE_DATA_SIZE) ?: ucm_path_read(&primary, device, in->primary_path);

	if (!err && in->alternate_path)
		err = ucm_path_read(&alternate, device, in->alternate_path);
	if (!err) {
		err = ib_send_cm_req(
			call->id->cm,
			&(struct ib_cm_req_param){
				.primary_path = &primary.record,
				.ppath_sgid_attr = primary.source,
				.alternate_path = in->alternate_path ? &alternate.record : NULL,
				.service_id = in->service_id,
				.qp_num = in->qpn,
				.qp_type = in->qp_type,
				.starting_psn = in->psn & MAX_24_BITS,
				.private_data = call->data,
				.private_data_len = in->data_len,
				.responder_resources = in->responder_resources,
				.initiator_depth = in->initiator_depth,
				.remote_cm_response_timeout = in->remote_cm_timeout,
				.flow_control = !!in->flow_control,
				.local_cm_response_timeout = in->local_cm_timeout,
				.retry_count = in->retry_count,
				.rnr_retry_count = in->rnr_retry_count,
				.max_cm_retries = in->max_cm_retries,
				.srq = !!in->srq });
		/* ib_cm does not expect a second try on an id whose first has failed half-way. */
		call->id->req_failed = err;
	}
	ucm_path_release(&primary);
	ucm_path_release(&alternate);
	return err;
}

static int send_rep(struct call *call)
{
	const struct ucm_rep *in = &call->in.rep;
	int err = fetch(call->data, in->data, in->data_len, IB_CM_REP_PRIVATE_DATA_SIZE);

	if (err || in->qpn > MAX_24_BITS || in->rnr_retry_count > MAX_RETRIES || in->failover > 2)
		return err ?: -EINVAL;
	call->id->cookie = in->cookie;
	return ib_send_cm_rep(call->id->cm, &(struct ib_cm_rep_param){
						    .qp_num = in->qpn,
						    .starting_psn = in->psn & MAX_24_BITS,
						    .private_data = call->data,
						    .private_data_len = in->data_len,
						    .responder_resources = in->responder_resources,
						    .initiator_depth = in->initiator_depth,
						    .failover_accepted = in->failover,
						    .flow_control = !!in->flow_control,
						    .rnr_retry_count = in->rnr_retry_count,
						    .srq = !!in->srq });
}

/* ib_cm checks the length of these. */
static int send_plain(struct call *call)
{
	const struct ucm_plain *in = &call->in.plain;
	int err = fetch(call->data, in->data, in->data_len, sizeof(call->data));

	if (err)
		return err;
	if (call->command == UCM_SEND_RTU)
		return ib_send_cm_rtu(call->id->cm, call->data, in->data_len);
	if (call->command == UCM_SEND_DREQ)
		return ib_send_cm_dreq(call->id->cm, call->data, in->data_len);
	if (call->command == UCM_SEND_DREP)
		return ib_send_cm_drep(call->id->cm, call->data, in->data_len);
	if ((in->service_timeout & ~MRA_DELAY) > MAX_TIMEOUT)
		return -EINVAL;
		/* Linux 6.16 dropped this flag with the call, and distributions may have backported
		 * that. */
#ifdef IB_CM_MRA_FLAG_DELAY
	return ib_send_cm_mra(call->id->cm, in->service_timeout, call->data, in->data_len);
#else
	return -EOPNOTSUPP;
#endif
}

static int send_rej(struct call *call)
{
	const struct ucm_verdict *in = &call->in.verdict;

	if (in->status > U16_MAX)
		return -EINVAL;
	return fetch(call->data, in->data, in->data_len, IB_CM_REJ_PRIVATE_DATA_SIZE) ?:
	       fetch(call->info, in->info, in->info_len, sizeof(call->info)) ?:
	       ib_send_cm_rej(call->id->cm, in->status, call->info, in->info_len, call->data, in->data_len);
}

static int send_sidr_req(struct call *call)
{
	const struct ucm_sidr_req *in = &call->in.sidr_req;
	struct ucm_path path = {};
	int err;

	/* ib_cm writes the service id and path before it looks at the state. */
	if (call->id->cm->state != IB_CM_IDLE || !in->milliseconds || in->milliseconds > INT_MAX)
		return -EINVAL;
	err = fetch(call->data, in->data, in->data_len, IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE) ?:
	      ucm_path_read(&path, call->file->device->ib, in->path) ?:
	      ib_send_cm_sidr_req(call->id->cm, &(struct ib_cm_sidr_req_param){
			.path = &path.record, .sgid_attr = path.source, .service_id = in->service_id,
			.timeout_ms = in->milliseconds, .private_data = call->data,
			.private_data_len = in->data_len, .max_cm_retries = in->max_cm_retries });
	ucm_path_release(&path);
	return err;
}

static int send_sidr_rep(struct call *call)
{
	const struct ucm_sidr_rep *in = &call->in.sidr_rep;

	if (in->qpn > MAX_24_BITS || in->status > U8_MAX)
		return -EINVAL;
	return fetch(call->data, in->data, in->data_len, IB_CM_SIDR_REP_PRIVATE_DATA_SIZE) ?:
	       fetch(call->info, in->info, in->info_len, sizeof(call->info)) ?:
	       ib_send_cm_sidr_rep(call->id->cm, &(struct ib_cm_sidr_rep_param){
			.qp_num = in->qpn, .qkey = in->qkey, .status = in->status, .info = call->info,
			.info_length = in->info_len, .private_data = call->data, .private_data_len = in->data_len });
}

static int get_event(struct call *call)
{
	return ucm_read_event(call->file, &call->in.get_event);
}

/* ib_cm has lost the sending of LAP and APR. */
static int refuse(struct call *call)
{
	return -EOPNOTSUPP;
}

#define NO_HANDLE(type) sizeof(struct ucm_##type), -1
#define ON_ID(type) sizeof(struct ucm_##type), offsetof(struct ucm_##type, handle)

static const struct {
	int (*run)(struct call *call);
	size_t in;
	int handle_offset;
	size_t out;
} commands[UCM_COMMAND_COUNT] = {
	[UCM_CREATE_ID] = { create_id, NO_HANDLE(create_id), sizeof(u32) },
	[UCM_DESTROY_ID] = { destroy_id, ON_ID(query), sizeof(u32) },
	[UCM_ATTR_ID] = { attr_id, ON_ID(query), sizeof(struct ucm_id_attributes) },
	[UCM_LISTEN] = { listen_for, ON_ID(listen) },
	[UCM_NOTIFY] = { notify, ON_ID(notify) },
	[UCM_SEND_REQ] = { send_req, ON_ID(req) },
	[UCM_SEND_REP] = { send_rep, ON_ID(rep) },
	[UCM_SEND_RTU] = { send_plain, ON_ID(plain) },
	[UCM_SEND_DREQ] = { send_plain, ON_ID(plain) },
	[UCM_SEND_DREP] = { send_plain, ON_ID(plain) },
	[UCM_SEND_REJ] = { send_rej, ON_ID(verdict) },
	[UCM_SEND_MRA] = { send_plain, ON_ID(plain) },
	[UCM_SEND_LAP] = { refuse, ON_ID(lap) },
	[UCM_SEND_APR] = { refuse, ON_ID(verdict) },
	[UCM_SEND_SIDR_REQ] = { send_sidr_req, ON_ID(sidr_req) },
	[UCM_SEND_SIDR_REP] = { send_sidr_rep, ON_ID(sidr_rep) },
	[UCM_EVENT] = { get_event, NO_HANDLE(get_event), sizeof(struct ucm_event) },
	[UCM_INIT_QP_ATTR] = { init_qp_attr, ON_ID(query), sizeof(struct ib_uverbs_qp_attr) },
};

int ucm_run_command(struct ucm_file *file, const struct ucm_header *header,
		    const void __user *input)
{
	struct call call = { .file = file };
	u32 index, handle;

	if (header->command >= UCM_COMMAND_COUNT)
		return -EINVAL;
	call.command = index = array_index_nospec(header->command, UCM_COMMAND_COUNT);
	if (header->in < commands[index].in)
		return -EINVAL;
	if (header->out < commands[index].out)
		return -ENOSPC;
	if (copy_from_user(&call.in, input, commands[index].in))
		return -EFAULT;
	if (commands[index].handle_offset >= 0) {
		memcpy(&handle, (u8 *)&call.in + commands[index].handle_offset, sizeof(handle));
		call.id = xa_load(&file->ids, handle);
		if (!call.id)
			return -ENOENT;
	}
	return commands[index].run(&call);
}
