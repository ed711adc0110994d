// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/port_packet.h"

#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "remote/address.h"

#define ADDRESSES_SIZE 12
#define TAG_SIZE 4
#define VLAN_MASK 0xfff
#define TCP_CHECKSUM_OFFSET 16
#define LONGEST_FRAME 0x10100 /* offloads join segments before we see them */
#define BUFFER_SIZE (8 << 20)
#define FRAMES_AT_A_TIME 256

struct packet_port {
	struct port port;
	int fd;
	unsigned int vlan;
	struct net_mac mac;
	uint8_t frame[LONGEST_FRAME];
};

static void send_frame(struct port *port, const uint8_t *frame, size_t len)
{
	static const uint8_t padding[ETH_ZLEN];
	struct packet_port *packets = (struct packet_port *)port;
	uint8_t tag[TAG_SIZE];
	struct iovec parts[] = { { (void *)frame, ADDRESSES_SIZE },
				 { tag, packets->vlan ? TAG_SIZE : 0 },
				 { (void *)(frame + ADDRESSES_SIZE), len - ADDRESSES_SIZE },
				 { (void *)padding, ETH_ZLEN - MIN(len, ETH_ZLEN) } };

	store_be(tag, TAG_SIZE, (uint32_t)ETH_P_8021Q << 16 | packets->vlan);
	sendmsg(packets->fd, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) },
		0);
}

static struct pollfd watch(struct port *port, nsec_t *deadline)
{
	return (struct pollfd){ ((struct packet_port *)port)->fd, POLLIN, 0 };
}

/* Where the kernel vouches for a TCP checksum, or has put off computing it, it may not be there. */
static void fill_in_checksum(uint8_t *frame, size_t len)
{
	struct net_packet packet;
	uint8_t *checksum;

	if (net_packet_parse(&packet, frame, len) || packet.protocol != NET_TCP ||
	    packet.payload_len < TCP_CHECKSUM_OFFSET + 2)
		return;
	checksum = frame + (packet.payload - frame) + TCP_CHECKSUM_OFFSET;
	store_be(checksum, 2, 0);
	store_be(checksum, 2, net_packet_checksum(&packet));
}

/* Returns 0, or a negative errno; -EAGAIN if there was no frame. */
static int take_frame(struct packet_port *packets, const struct link_listener *listener)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(struct tpacket_auxdata))];
	} control = { .room = { 0 } };
	struct sockaddr_ll from;
	struct iovec whole = { packets->frame, sizeof(packets->frame) };
	struct msghdr message = { &from, sizeof(from), &whole, 1, &control, sizeof(control), 0 };
	ssize_t len = recvmsg(packets->fd, &message, MSG_DONTWAIT);
	struct tpacket_auxdata extra;

	if (len < 0)
		return errno == ENETDOWN ? -EHOSTDOWN : -errno;
	/* The kernel has taken any VLAN tag off. */
	memcpy(&extra, CMSG_DATA(&control.header), sizeof(extra));
	if (from.sll_pkttype == PACKET_OUTGOING || len < NET_ETHERNET_SIZE ||
	    (extra.tp_status & TP_STATUS_VLAN_VALID ? extra.tp_vlan_tci & VLAN_MASK : 0) !=
		    packets->vlan ||
	    (!(packets->frame[0] & 1) &&
	     memcmp(packets->frame, packets->mac.bytes, NET_MAC_SIZE) != 0))
		return 0;
	if (extra.tp_status & (TP_STATUS_CSUMNOTREADY | TP_STATUS_CSUM_VALID))
		fill_in_checksum(packets->frame, len);
	listener->on_frame(listener->owner, packets->frame, len);
	return 0;
}

static int serve(struct port *port, const struct link_listener *listener)
{
	struct packet_port *packets = (struct packet_port *)port;
	struct tpacket_stats counts = { 0 };
	int err = 0;

	for (int i = 0; i < FRAMES_AT_A_TIME && !err; i++)
		err = take_frame(packets, listener);
	/* A frame that we dropped must not count as one that the device never sent. */
	getsockopt(packets->fd, SOL_PACKET, PACKET_STATISTICS, &counts,
		   &(socklen_t){ sizeof(counts) });
	if (counts.tp_drops)
		return -ENOBUFS;
	return err == -EAGAIN || err == -EINTR ? 0 : err;
}

static void close_port(struct port *port)
{
	close(((struct packet_port *)port)->fd);
	free(port);
}

static bool is_up(int fd, const char *interface)
{
	struct ifreq request = { 0 };

	strncpy(request.ifr_name, interface, IFNAMSIZ - 1);
	return !ioctl(fd, SIOCGIFFLAGS, &request) && request.ifr_flags & IFF_UP;
}

static int attach(int fd, int index)
{
	struct sockaddr_ll address = { AF_PACKET, htons(ETH_P_ALL), index };
	struct packet_mreq everything = { .mr_ifindex = index, .mr_type = PACKET_MR_PROMISC };

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &(int){ BUFFER_SIZE }, sizeof(int)))
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ BUFFER_SIZE }, sizeof(int));
	if (setsockopt(fd, SOL_PACKET, PACKET_AUXDATA, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    setsockopt(fd, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &everything, sizeof(everything)))
		return -errno;
	return 0;
}

int port_open_packet(const struct target_file *file, const char *interface, struct port **opened,
		     struct error *error)
{
	const struct net_identity *tester = &file->target.tester;
	int index = (int)if_nametoindex(interface);
	struct packet_port *packets;
	int fd, err;

	if (!index)
		return error_set(error, -ENODEV, "there is no interface %s; 'ip link' lists them",
				 interface);
	fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return error_set(
			error, -errno,
			"cannot open a packet socket: %s. Run as root, or grant cap_net_raw with "
			"setcap",
			strerror(errno));
	if (!is_up(fd, interface))
		err = error_set(error, -ENETDOWN, "%s is down. Run 'ip link set %s up'", interface,
				interface);
	else if (address_is_local(&tester->v4) || address_is_local(&tester->v6))
		err = error_set(
			error, -EADDRINUSE,
			"this host has the tester's address, and its own stack would answer the "
			"device too. Give [tester] an unused address of the device's subnet");
	else if ((err = attach(fd, index)))
		error_set_errno(error, err, "cannot listen on %s", interface);
	if (err) {
		close(fd);
		return err;
	}
	packets = alloc_zeroed(sizeof(*packets));
	packets->port = (struct port){ send_frame, watch, serve, close_port };
	packets->fd = fd;
	packets->vlan = file->vlan;
	packets->mac = tester->mac;
	*opened = &packets->port;
	return 0;
}
