// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "qp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <rdma/rdma_verbs.h>
#include <stdlib.h>
#include <string.h>

#include "poller.h"
#include "request.h"

#define RECEIVE_BUFFERS 4
#define SEND_BUFFERS 4
#define BUFFERS (RECEIVE_BUFFERS + SEND_BUFFERS)

static struct ibv_sge buffer_at(const struct endpoint *endpoint, size_t index, uint32_t len)
{
	return (struct ibv_sge){ (uintptr_t)endpoint->buffers[index], len, endpoint->mr->lkey };
}

static int post_receive(struct endpoint *endpoint, size_t index)
{
	struct ibv_sge sge = buffer_at(endpoint, index, LINE_MAX_DATA);
	struct ibv_recv_wr request = { .wr_id = index, .sg_list = &sge, .num_sge = 1 }, *bad;

	if (endpoint->id->srq)
		return -ibv_post_srq_recv(endpoint->id->srq, &request, &bad);
	return -ibv_post_recv(endpoint->id->qp, &request, &bad);
}

static int create_parts(struct endpoint *endpoint, bool with_srq)
{
	struct ibv_context *verbs = endpoint->id->verbs;
	struct ibv_qp_init_attr wanted = {
		.cap = { SEND_BUFFERS, RECEIVE_BUFFERS, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = endpoint->id->qp_type,
		.sq_sig_all = 1,
	};
	struct ibv_srq_init_attr shared = { .attr = { RECEIVE_BUFFERS, .max_sge = 1 } };

	endpoint->buffers = calloc(BUFFERS, LINE_MAX_DATA);
	endpoint->pd = ibv_alloc_pd(verbs);
	if (!endpoint->buffers || !endpoint->pd)
		return last_error();
	endpoint->mr = ibv_reg_mr(endpoint->pd, endpoint->buffers, (size_t)BUFFERS * LINE_MAX_DATA,
				  IBV_ACCESS_LOCAL_WRITE);
	endpoint->completions = endpoint->mr ? ibv_create_comp_channel(verbs) : NULL;
	if (!endpoint->completions)
		return last_error();
	endpoint->cq = ibv_create_cq(verbs, BUFFERS, NULL, endpoint->completions, 0);
	wanted.send_cq = wanted.recv_cq = endpoint->cq;
	if (!endpoint->cq || fcntl(endpoint->completions->fd, F_SETFL, O_NONBLOCK) ||
	    (with_srq && rdma_create_srq(endpoint->id, endpoint->pd, &shared)) ||
	    rdma_create_qp(endpoint->id, endpoint->pd, &wanted))
		return last_error();
	return -ibv_req_notify_cq(endpoint->cq, 0);
}

int qp_create(struct endpoint *endpoint, bool with_srq)
{
	int err;

	if (!endpoint->id->verbs)
		return ENDPOINT_NO_DEVICE;
	if (endpoint->id->qp)
		return -EINVAL;
	if (__atomic_test_and_set(&endpoint->qp_is_changing, __ATOMIC_ACQUIRE))
		return -EBUSY;
	err = create_parts(endpoint, with_srq);
	for (size_t i = 0; i < RECEIVE_BUFFERS && !err; i++)
		err = post_receive(endpoint, i);
	if (!err)
		err = poller_add(endpoint->completions->fd, endpoint->number);
	if (err)
		qp_destroy(endpoint);
	__atomic_clear(&endpoint->qp_is_changing, __ATOMIC_RELEASE);
	return err;
}

int call_destroy_qp(struct request *request)
{
	struct endpoint *endpoint = request->endpoint;

	if (!endpoint->id->qp)
		return -EINVAL;
	/* Another call may be using it. */
	if (__atomic_load_n(&endpoint->calls, __ATOMIC_ACQUIRE) > 1 ||
	    __atomic_test_and_set(&endpoint->qp_is_changing, __ATOMIC_ACQUIRE))
		return -EBUSY;
	qp_destroy(endpoint);
	__atomic_clear(&endpoint->qp_is_changing, __ATOMIC_RELEASE);
	return 0;
}

void qp_note_group(struct endpoint *endpoint, const struct ibv_ah_attr *group)
{
	if (endpoint->id->qp && endpoint->group_count < ENDPOINT_MOST_GROUPS)
		endpoint->groups[endpoint->group_count++] =
			(struct group){ group->grh.dgid, group->dlid };
}

void qp_destroy(struct endpoint *endpoint)
{
	struct endpoint parts;
	struct ibv_qp *qp;

	/* librdmacm uses an id's QP while it reads some events, so it must go between two. */
	pthread_mutex_lock(&poller_lock);
	qp = endpoint->id->qp;
	endpoint->id->qp = NULL;
	parts = *endpoint;
	endpoint->completions = NULL;
	endpoint->group_count = 0;
	pthread_mutex_unlock(&poller_lock);
	/* The kernel keeps a QP that is still in a group. */
	for (size_t i = 0; qp && i < parts.group_count; i++)
		ibv_detach_mcast(qp, &parts.groups[i].gid, parts.groups[i].lid);
	if (qp)
		ibv_destroy_qp(qp);
	if (endpoint->id->srq)
		rdma_destroy_srq(endpoint->id);
	if (parts.cq)
		ibv_destroy_cq(parts.cq);
	if (parts.completions)
		ibv_destroy_comp_channel(parts.completions);
	if (parts.mr)
		ibv_dereg_mr(parts.mr);
	if (parts.pd)
		ibv_dealloc_pd(parts.pd);
	free(parts.buffers);
	endpoint->cq = NULL;
	endpoint->mr = NULL;
	endpoint->pd = NULL;
	endpoint->buffers = NULL;
	endpoint->flushed = 0;
}

void qp_report_completions(struct endpoint *endpoint)
{
	char hex[2 * LINE_MAX_DATA + 1];
	struct ibv_cq *cq;
	struct ibv_wc done;
	void *context;

	if (!endpoint->completions || ibv_get_cq_event(endpoint->completions, &cq, &context))
		return;
	ibv_ack_cq_events(cq, 1);
	ibv_req_notify_cq(cq, 0);
	while (ibv_poll_cq(cq, 1, &done) == 1) {
		if (done.status != IBV_WC_SUCCESS && done.wr_id < RECEIVE_BUFFERS)
			endpoint->flushed++;
		if (done.status != IBV_WC_SUCCESS || done.wr_id >= RECEIVE_BUFFERS)
			continue;
		to_hex(hex, endpoint->buffers[done.wr_id], done.byte_len);
		post_receive(endpoint, done.wr_id);
		say("event id=%" PRId64 " type=received payload=%s", endpoint->number, hex);
	}
}

int qp_post_send(struct endpoint *endpoint, const uint8_t *payload, size_t len)
{
	size_t index = RECEIVE_BUFFERS + endpoint->sends++ % SEND_BUFFERS;
	struct ibv_send_wr request = { .wr_id = index, .opcode = IBV_WR_SEND }, *bad;
	struct ibv_sge sge;

	/* A datagram would need a destination. */
	if (!endpoint->id->qp || endpoint->id->qp_type == IBV_QPT_UD)
		return -EINVAL;
	memcpy(endpoint->buffers[index], payload, len);
	sge = buffer_at(endpoint, index, len);
	request.sg_list = &sge;
	request.num_sge = len > 0;
	return -abs(ibv_post_send(endpoint->id->qp, &request, &bad));
}

int qp_query(const struct endpoint *endpoint, struct answer *answer)
{
	int mask = IBV_QP_STATE | IBV_QP_DEST_QPN | IBV_QP_SQ_PSN | IBV_QP_RQ_PSN |
		   IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_TIMEOUT;
	struct ibv_qp *qp = endpoint->id->qp;
	struct ibv_qp_attr attributes = { 0 };
	struct ibv_qp_init_attr initial;
	int err = qp ? ibv_query_qp(qp, &attributes, mask, &initial) : EINVAL;

	if (err)
		return -abs(err);
	answer_add(answer, " state=%d qpn=%u peer_qpn=%u send_psn=%u receive_psn=%u ird=%u ord=%u",
		   attributes.qp_state, qp->qp_num, attributes.dest_qp_num, attributes.sq_psn,
		   attributes.rq_psn, attributes.max_dest_rd_atomic, attributes.max_rd_atomic);
	answer_add(answer, " flushed=%d ack_timeout=%u", endpoint->flushed >= RECEIVE_BUFFERS,
		   attributes.timeout);
	return 0;
}
