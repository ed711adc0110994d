// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* eth0, whose cable leads to the host. */
#include "netdev.h"

#include <linux/etherdevice.h>

#include "exchange.h"

static struct net_device *device;

/* The device offers no scatter-gather, so a frame is in one piece. */
static netdev_tx_t transmit(struct sk_buff *skb, struct net_device *unused)
{
	exchange_send(LOCKSTEP_FRAME, skb->data, skb->len);
	dev_consume_skb_any(skb);
	return NETDEV_TX_OK;
}

void netdev_receive(const void *frame, size_t len)
{
	struct sk_buff *skb = len >= ETH_HLEN ? netdev_alloc_skb_ip_align(device, len) : NULL;

	if (!skb)
		return;
	skb_put_data(skb, frame, len);
	skb->protocol = eth_type_trans(skb, device);
	local_bh_disable();
	netif_receive_skb(skb);
	local_bh_enable();
}

int netdev_start(void)
{
	static const struct net_device_ops ops = { .ndo_start_xmit = transmit,
						   .ndo_set_mac_address = eth_mac_addr };

	device = alloc_etherdev(0);
	if (!device)
		return -ENOMEM;
	device->netdev_ops = &ops;
	device->priv_flags |= IFF_NO_QUEUE;
	device->max_mtu = 9000;
	return register_netdev(device);
}
