// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/ucma.h"

#include <errno.h>

#include "agent/ucma_abi.h"
#include "model/id_calls.h"
#include "model/queries.h"

#define EVENT_USER 18
#define USER_STATUS 7
#define REJ_VENDOR_OPTION 35
#define COMMUNICATION_ESTABLISHED 4
#define SIZE_OF_V4 16
#define SIZE_OF_V6 28

struct command {
	enum ucma_name name;
	const struct ucma_command *row;
	bool has_address;
	uint32_t value, length;
	struct rdmacm_params params;
};

/* A damage that the command has no place for is none. */
static int error_for(const struct command *command, enum ucma_damage damage)
{
	const struct ucma_command *row = command->row;
	bool is_option = command->name == UCMA_SET_OPTION || command->name == UCMA_SET_IB_OPTION;

	switch (damage) {
	case UCMA_NO_HEADER:
	case UCMA_TRUNCATED:
		return -EINVAL;
	case UCMA_SHORT_COMMAND:
		return row->least_in ? -EINVAL : 0;
	case UCMA_SHORT_RESPONSE:
		return row->least_out ? -ENOSPC : 0;
	case UCMA_BAD_HEADER:
	case UCMA_BAD_COMMAND:
		return -EFAULT;
	case UCMA_BAD_POINTER:
		return row->out || (is_option && command->length) ? -EFAULT : 0;
	case UCMA_OTHER_CALLER:
		return -EACCES;
	case UCMA_UNKNOWN_ID:
		return row->id.width ? -ENOENT : 0;
	case UCMA_FOREIGN_ID:
		return row->id.width ? -EINVAL : 0;
	case UCMA_RESERVED:
		return !row->reserved_at ? 0 : is_option ? -ENOSYS : -EINVAL;
	default:
		return 0;
	}
}

static int set_option(struct rdmacm_id *id, const struct command *command)
{
	static const struct {
		enum rdmacm_call call;
		size_t size;
	} options[] = { { RDMACM_SET_TOS, 1 },
			{ RDMACM_CLEAR_REUSEADDR, sizeof(int) },
			{ RDMACM_SET_AFONLY, sizeof(int) },
			{ RDMACM_SET_ACK_TIMEOUT, 1 } };

	if (command->value >= ARRAY_SIZE(options))
		return -ENOSYS;
	if (command->length != options[command->value].size)
		return -EINVAL;
	return rdmacm_call(id, options[command->value].call, &(struct rdmacm_params){ 0 });
}

static int join_and_leave(struct rdmacm_id *id, struct command *command)
{
	bool has_flags = command->name == UCMA_JOIN_MCAST;
	int err = has_flags && command->value > 1 ? -EINVAL : 0;

	if (!err)
		err = rdmacm_call(id, RDMACM_JOIN_MULTICAST, &command->params);
	return err ? err : rdmacm_call(id, RDMACM_LEAVE_MULTICAST, &command->params);
}

/* The commands that change nothing, or that the reference only refuses. */
static int run_without_effect(struct model_request *request, const struct command *command)
{
	struct ibcm_qp_attributes ignored;
	uint32_t value = command->value;

	switch (command->name) {
	case UCMA_QUERY_ADDR:
	case UCMA_QUERY_PATH:
	case UCMA_QUERY_GID:
	case UCMA_QUERY_ROUTE:
		return request->id->removed ? -EINVAL : call_query_addr(request);
	case UCMA_CREATE_ID:
		return value == IBCM_TCP_PORT_SPACE || value == IBCM_UDP_PORT_SPACE ||
				       value == RDMACM_IB_PORT_SPACE ||
				       value == RDMACM_IPOIB_PORT_SPACE
			       ? 0
			       : -EINVAL;
	case UCMA_DESTROY_ID:
		return 0;
	case UCMA_MIGRATE_ID:
		return argument_is_given(&request->arguments, "value") ? -EINVAL : 0;
	case UCMA_INIT_QP_ATTR:
		return value > QP_ERROR ? -EINVAL
					: rdmacm_qp_attributes(request->id, value, &ignored);
	case UCMA_GET_EVENT:
		return -EAGAIN;
	case UCMA_QUERY_UNKNOWN:
	case UCMA_GET_OPTION:
		return -ENOSYS;
	default:
		return -EINVAL;
	}
}

static int run(struct model_request *request, struct command *command)
{
	struct rdmacm_params *params = &command->params;
	struct rdmacm_id *id = request->id;
	uint32_t value = command->value;

	switch (command->name) {
	case UCMA_BIND_IP:
	case UCMA_BIND:
		return rdmacm_call(id, RDMACM_BIND_ADDR, params);
	case UCMA_RESOLVE_IP:
	case UCMA_RESOLVE_ADDR:
		return rdmacm_call(id, RDMACM_RESOLVE_ADDR, params);
	case UCMA_RESOLVE_ROUTE:
		return rdmacm_call(id, RDMACM_RESOLVE_ROUTE, params);
	case UCMA_LISTEN:
		return rdmacm_call(id, RDMACM_RDMA_LISTEN, params);
	case UCMA_CONNECT:
		return value ? rdmacm_call(id, RDMACM_RDMA_CONNECT, params) : -EINVAL;
	case UCMA_ACCEPT:
		return rdmacm_call(id, value ? RDMACM_ACCEPT : RDMACM_ESTABLISH, params);
	case UCMA_REJECT:
		return !value || value == IBCM_REJ_CONSUMER || value == REJ_VENDOR_OPTION
			       ? rdmacm_call(id, RDMACM_REJECT, params)
			       : -EINVAL;
	case UCMA_DISCONNECT:
		return rdmacm_call(id, RDMACM_DISCONNECT, params);
	case UCMA_NOTIFY:
		return value == COMMUNICATION_ESTABLISHED ? rdmacm_call(id, RDMACM_NOTIFY, params)
							  : -EINVAL;
	case UCMA_SET_OPTION:
		return set_option(id, command);
	case UCMA_JOIN_IP_MCAST:
	case UCMA_JOIN_MCAST:
	case UCMA_LEAVE_MCAST:
		return join_and_leave(id, command);
	case UCMA_WRITE_CM_EVENT:
		params->value = command->length;
		return value == EVENT_USER ? rdmacm_call(id, RDMACM_WRITE_EVENT, params) : -EINVAL;
	default:
		return run_without_effect(request, command);
	}
}

static bool address_fits(const struct command *command, bool length_is_given)
{
	size_t size = ip_addr_is_v4(&command->params.address.addr) ? SIZE_OF_V4 : SIZE_OF_V6;

	return !command->row->address_at ||
	       (command->has_address &&
		(!length_is_given || !command->row->length.width || command->length == size));
}

static uint32_t read_field(struct arguments *arguments, const char *key, struct ucma_field field)
{
	uint64_t number = argument_number_or(arguments, key, field.usual);

	return number & (((uint64_t)1 << 8 * field.width) - 1);
}

int call_ucma(struct model_request *request)
{
	static const uint8_t zeros[RDMACM_MAX_PRIVATE];
	struct arguments *arguments = &request->arguments;
	struct command command = { argument_number(arguments, "command") };
	struct rdmacm_params *params = &command.params;
	int err;

	if (command.name >= UCMA_COUNT)
		return -EOPNOTSUPP;
	command.row = &ucma_commands[command.name];
	command.value = read_field(arguments, "value", command.row->value);
	command.length = read_field(arguments, "length", command.row->length);
	*params =
		(struct rdmacm_params){ .data = zeros,
					.len = command.row->length.width == 1 ? command.length : 0,
					.without_qp = true,
					.timeout = command.value * MSEC,
					.value = command.value,
					.status = USER_STATUS };
	command.has_address = !model_read_address(arguments, "address", "port", &params->address);
	err = error_for(&command, argument_number(arguments, "damage"));
	if (!err && !address_fits(&command, argument_is_given(arguments, "length")))
		err = -EINVAL;
	if (!err)
		err = run(request, &command);
	if (!err)
		text_add(&request->answer, " overrun=0");
	return err == -EOPNOTSUPP ? -EINVAL : err;
}
