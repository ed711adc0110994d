// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The rdma_cm calls. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>

#include "agent.h"

#define QPN_WITHOUT_QP 0xfff000
#define OPTION_ID_ACK_TIMEOUT 3 /* older headers lack its name */

static int result(int failed)
{
	return failed ? last_error() : 0;
}

int parse_address(const struct line *line, struct sockaddr_storage *storage)
{
	struct sockaddr_in6 *v6 = (struct sockaddr_in6 *)storage;
	struct sockaddr_in *v4 = (struct sockaddr_in *)storage;
	const char *address = line_value(line, "address");
	uint16_t port = htons(line_number(line, "port", 0));

	*storage = (struct sockaddr_storage){ 0 };
	if (address && inet_pton(AF_INET, address, &v4->sin_addr) == 1) {
		v4->sin_family = AF_INET;
		v4->sin_port = port;
	} else if (address && inet_pton(AF_INET6, address, &v6->sin6_addr) == 1) {
		v6->sin6_family = AF_INET6;
		v6->sin6_port = port;
	}
	return storage->ss_family ? 0 : -EINVAL;
}

static int parse_params(const struct line *line, struct rdma_conn_param *params,
			uint8_t data[LINE_MAX_DATA])
{
	int len = line_bytes(line, "private", data);

	if (len < 0 || len > UINT8_MAX)
		return -EINVAL;
	*params = (struct rdma_conn_param){
		.private_data = len ? data : NULL,
		.private_data_len = len,
		.responder_resources = line_number(line, "responder_resources", 0),
		.initiator_depth = line_number(line, "initiator_depth", 0),
		.retry_count = line_number(line, "retry_count", 0),
		.rnr_retry_count = line_number(line, "rnr_retry_count", 0),
	};
	return 0;
}

static int provide_qp(struct endpoint *endpoint, const struct line *line,
		      struct rdma_conn_param *params)
{
	if (line_number(line, "qp", 1))
		return endpoint->id->qp ? 0 : qp_create(endpoint);
	params->qp_num = QPN_WITHOUT_QP | (endpoint->number & 0xfff);
	return 0;
}

int call_listen(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	int afonly = (int)line_number(line, "afonly", 0);
	struct sockaddr_storage address;

	if (parse_address(line, &address))
		return -EINVAL;
	if (afonly && rdma_set_option(endpoint->id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &afonly,
				      sizeof(afonly)))
		return last_error();
	return result(rdma_bind_addr(endpoint->id, (struct sockaddr *)&address) ||
		      rdma_listen(endpoint->id, (int)line_number(line, "backlog", 0)));
}

/* Linux misses an ARP reply that comes very fast, and looks again only at the timeout. */
static int resolve_address(struct endpoint *endpoint, struct sockaddr *address)
{
	int err = -ETIMEDOUT;

	for (int spent = 0; err == -ETIMEDOUT && spent < RESOLVE_MILLISECONDS;
	     spent += RESOLVE_SLICE_MILLISECONDS) {
		endpoint_expect_resolution(endpoint);
		if (rdma_resolve_addr(endpoint->id, NULL, address, RESOLVE_SLICE_MILLISECONDS))
			return last_error();
		err = endpoint_await_resolution(endpoint);
	}
	return err;
}

static int resolve(struct endpoint *endpoint, struct sockaddr_storage *address, uint8_t ack_timeout)
{
	struct rdma_cm_id *id = endpoint->id;
	int err = resolve_address(endpoint, (struct sockaddr *)address);

	if (err)
		return err;
	if (ack_timeout && rdma_set_option(id, RDMA_OPTION_ID, OPTION_ID_ACK_TIMEOUT, &ack_timeout,
					   sizeof(ack_timeout)))
		return last_error();
	endpoint_expect_resolution(endpoint);
	if (rdma_resolve_route(id, RESOLVE_MILLISECONDS))
		return last_error();
	return endpoint_await_resolution(endpoint);
}

int call_connect(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	struct sockaddr_storage address;
	struct rdma_conn_param params;
	uint8_t data[LINE_MAX_DATA];
	int err;

	if (parse_address(line, &address) || parse_params(line, &params, data))
		return -EINVAL;
	err = resolve(endpoint, &address, line_number(line, "ack_timeout", 0));
	if (!err)
		err = provide_qp(endpoint, line, &params);
	return err ? err : result(rdma_connect(endpoint->id, &params));
}

int call_accept(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	struct rdma_conn_param params;
	uint8_t data[LINE_MAX_DATA];
	int err = parse_params(line, &params, data);

	if (!err)
		err = provide_qp(endpoint, line, &params);
	return err ? err : result(rdma_accept(endpoint->id, &params));
}

int call_reject(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	struct rdma_conn_param params;
	uint8_t data[LINE_MAX_DATA];

	if (parse_params(line, &params, data))
		return -EINVAL;
	return result(rdma_reject(endpoint->id, params.private_data, params.private_data_len));
}

int call_establish(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	/* Looked up late, so that the agent also builds and runs with an old librdmacm. */
	int (*establish)(struct rdma_cm_id *) = dlsym(RTLD_DEFAULT, "rdma_establish");

	return establish ? result(establish(endpoint->id)) : -EOPNOTSUPP;
}

int call_notify(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	return result(rdma_notify(endpoint->id, IBV_EVENT_COMM_EST));
}

int call_disconnect(struct endpoint *endpoint, const struct line *line, struct answer *answer)
{
	return result(rdma_disconnect(endpoint->id));
}
