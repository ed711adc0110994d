// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The library must not lose track of the kernel's objects and events. So what a command creates is
 * undone at once, what it destroys is made for it, and it never takes an event.
 */
#include "ucma.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "address.h"
#include "channels.h"
#include "endpoint.h"
#include "library.h"
#include "poller.h"
#include "privilege.h"
#include "queries.h"
#include "ucma_abi.h"

#define LONGEST_COMMAND 320
#define RESPONSE_ROOM 512
#define OPTION_ROOM 4096
#define CANARY 0xa5
#define NO_SUCH_HANDLE 0x7ffffff0

struct message {
	const struct ucma_command *row;
	int fd;
	size_t len;
	struct {
		uint32_t number;
		uint16_t in, out;
		uint8_t body[LONGEST_COMMAND];
	} bytes;
	uint64_t response[RESPONSE_ROOM / 8];
};

static void put(struct message *message, size_t at, size_t width, uint64_t number)
{
	uint8_t *place = message->bytes.body + at;

	if (width == 1)
		*place = number;
	if (width == 2)
		memcpy(place, &(uint16_t){ number }, width);
	if (width == 4)
		memcpy(place, &(uint32_t){ number }, width);
	if (width == 8)
		memcpy(place, &number, width);
}

static void put_field(struct message *message, struct ucma_field field, uint64_t number)
{
	put(message, field.at, field.width, number);
}

static void begin(struct message *message, enum ucma_name name, int fd, uint32_t handle)
{
	const struct ucma_command *row = &ucma_commands[name];

	*message = (struct message){
		row, fd, UCMA_HEADER_SIZE + row->in, { row->number, row->in, row->out }
	};
	memset(message->response, CANARY, sizeof(message->response));
	put_field(message, row->id, handle);
	put_field(message, row->value, row->value.usual);
	put_field(message, row->fixed, row->fixed.usual);
	if (row->out)
		put(message, row->response_at, 8, (uintptr_t)message->response);
}

static void put_address(struct message *message, const struct sockaddr_storage *address)
{
	if (!message->row->address_at)
		return;
	memcpy(message->bytes.body + message->row->address_at, address, address_size(address));
	put_field(message, message->row->length, address_size(address));
}

static int send_whole(void *argument)
{
	const struct message *message = argument;

	return result_of(write(message->fd, &message->bytes, message->len) < 0);
}

/* Only the first @readable bytes lie in memory that is mapped. */
static int send_cut_off(const struct message *message, size_t readable)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int err;

	if (pages == MAP_FAILED || mprotect(pages, page, PROT_READ | PROT_WRITE))
		return last_error();
	memcpy(pages + page - readable, &message->bytes, readable);
	err = result_of(write(message->fd, pages + page - readable, message->len) < 0);
	munmap(pages, 2 * page);
	return err;
}

static uint32_t handle_from(const struct message *message)
{
	uint32_t handle;

	memcpy(&handle, message->response, sizeof(handle));
	return handle;
}

static bool sets_option(const struct message *message)
{
	return message->row->number == ucma_commands[UCMA_SET_OPTION].number;
}

static int send_damaged(struct message *message, enum ucma_damage damage, int foreign_fd)
{
	const struct ucma_command *row = message->row;
	bool is_short = damage == UCMA_SHORT_COMMAND, is_old = damage == UCMA_OLD_SIZES;

	if (row->least_in && (is_short || is_old))
		message->bytes.in = row->least_in - is_short;
	if (row->least_out && (damage == UCMA_SHORT_RESPONSE || is_old))
		message->bytes.out = row->least_out - !is_old;
	message->len = damage == UCMA_NO_HEADER ? UCMA_HEADER_SIZE - 1
						: UCMA_HEADER_SIZE + message->bytes.in;
	message->len -= damage == UCMA_TRUNCATED;
	if (damage == UCMA_BAD_POINTER && (row->out || sets_option(message)))
		put(message, row->response_at, 8, 0);
	if (damage == UCMA_UNKNOWN_ID)
		put_field(message, row->id, NO_SUCH_HANDLE);
	if (damage == UCMA_FOREIGN_ID)
		message->fd = foreign_fd;
	if (damage == UCMA_RESERVED && row->reserved_at)
		put(message, row->reserved_at, 1, 1);
	if (damage == UCMA_BAD_HEADER || damage == UCMA_BAD_COMMAND)
		return send_cut_off(message, damage == UCMA_BAD_HEADER ? 0 : UCMA_HEADER_SIZE);
	return damage == UCMA_OTHER_CALLER ? privilege_run_without(send_whole, message)
					   : send_whole(message);
}

/* What the command needs besides the scenario's keys. */
static void complete(struct message *message, enum ucma_name name, const struct rdma_cm_id *id)
{
	static const uint8_t option[OPTION_ROOM];

	if (name == UCMA_ACCEPT)
		put(message, 0, 8, (uintptr_t)id);
	if (sets_option(message))
		put(message, 0, 8, (uintptr_t)option);
	if (name == UCMA_GET_EVENT)
		put(message, 0, 8, 0);
	if (name == UCMA_MIGRATE_ID)
		put_field(message, message->row->value, id->channel->fd);
}

static void report(const struct message *message, enum ucma_name name, struct answer *answer)
{
	const uint8_t *bytes = (const uint8_t *)message->response;
	size_t end = RESPONSE_ROOM;

	while (end > message->bytes.out && bytes[end - 1] == CANARY)
		end--;
	answer_add(answer, " overrun=%zu", end - message->bytes.out);
	queries_report_response(name, message->response, message->bytes.out, answer);
}

static int run(struct request *request, enum ucma_name name, uint32_t handle,
	       const struct sockaddr_storage *address)
{
	struct arguments *arguments = &request->arguments;
	enum ucma_damage damage = argument_number(arguments, "damage");
	const struct rdma_cm_id *id = request->endpoint->id;
	bool is_first = request->endpoint->channel == CHANNEL_FIRST;
	struct message message;
	int err;

	begin(&message, name, id->channel->fd, handle);
	put_address(&message, address);
	complete(&message, name, id);
	if (argument_is_given(arguments, "value"))
		put_field(&message, message.row->value, argument_number(arguments, "value"));
	if (argument_is_given(arguments, "length"))
		put_field(&message, message.row->length, argument_number(arguments, "length"));
	/* A migration names the id's channel in the command, and must leave the id there. */
	if (name == UCMA_MIGRATE_ID && damage == UCMA_FOREIGN_ID) {
		put_field(&message, message.row->value, channels[is_first]->fd);
		damage = UCMA_INTACT;
	}
	err = send_damaged(&message, damage, channels[is_first]->fd);
	if (err)
		return err;
	report(&message, name, &request->answer);
	if (name == UCMA_CREATE_ID || name == UCMA_JOIN_IP_MCAST || name == UCMA_JOIN_MCAST) {
		begin(&message, name == UCMA_CREATE_ID ? UCMA_DESTROY_ID : UCMA_LEAVE_MCAST,
		      message.fd, handle_from(&message));
		err = send_whole(&message);
	}
	return err;
}

static int run_on_own_object(struct request *request, enum ucma_name name, uint32_t handle,
			     const struct sockaddr_storage *address)
{
	int fd = request->endpoint->id->channel->fd, err;
	struct message message;

	begin(&message, name == UCMA_DESTROY_ID ? UCMA_CREATE_ID : UCMA_JOIN_MCAST, fd, handle);
	put_address(&message, address);
	err = send_whole(&message);
	if (err)
		return err;
	err = run(request, name, handle_from(&message), address);
	begin(&message, name, fd, handle_from(&message));
	/* With a bad pointer, the kernel has already done the work. */
	if (err && argument_number(&request->arguments, "damage") != UCMA_BAD_POINTER)
		send_whole(&message);
	return err;
}

int call_ucma(struct request *request)
{
	struct arguments *arguments = &request->arguments;
	enum ucma_name name = argument_number(arguments, "command");
	uint32_t handle = library_handle_of(request->endpoint->id);
	bool joins =
		name == UCMA_JOIN_IP_MCAST || name == UCMA_JOIN_MCAST || name == UCMA_LEAVE_MCAST;
	struct sockaddr_storage address;
	int err;

	if (name >= UCMA_COUNT ||
	    (name == UCMA_WRITE_CM_EVENT && argument_number(arguments, "value") == EVENT_INTERNAL))
		return -EOPNOTSUPP;
	/* Without one, the command has an address of no family. */
	address_parse(arguments, &address);
	/* The library cannot read the event of a group that it has not joined. */
	if (joins)
		pthread_mutex_lock(&poller_lock);
	err = (name == UCMA_DESTROY_ID || name == UCMA_LEAVE_MCAST ? run_on_own_object : run)(
		request, name, handle, &address);
	if (joins)
		pthread_mutex_unlock(&poller_lock);
	return err;
}
