// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host_shell.h"

#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "device.h"

/* Each change first says how it is undone. The newest is undone first. */
static char script[] =
	"nic=$1 undo= saved=\n"
	"trap '' HUP INT PIPE TERM\n"
	/* busybox would prefer its own. */
	"for ip in /sbin/ip /usr/sbin/ip /bin/ip /usr/bin/ip; do [ -x $ip ] && break; done\n"
	"later() { undo=\"$*; $undo\"; }\n"
	"undo() { eval \"$undo\" 2>/dev/null; undo= saved=; [ -z \"$broken\" ]; }\n"
	"set_file() {\n"
	"	old=$(cat $1) && later \"echo '$old' >$1 || broken=1\" && echo \"$2\" >$1\n"
	"}\n"
	/* Linux drops addresses and routes with a link, an address or a small MTU. */
	"save() {\n"
	"	[ -z \"$saved\" ] || return 0\n"
	"	saved=$(mktemp -d) && later \"link_up || broken=1; rm -r $saved\" &&\n"
	"	$ip address save dev $nic >$saved/addresses &&\n"
	"	$ip -4 route save dev $nic >$saved/4 && $ip -6 route save dev $nic >$saved/6\n"
	"}\n"
	"link_down() { save && $ip link set $nic down; }\n"
	"link_up() {\n"
	"	$ip link set $nic up || return\n"
	"	for second in 1 2 3 4 5 6 7 8 9 10; do\n"
	"		read -r carrier </sys/class/net/$nic/carrier\n"
	"		[ \"$carrier\" = 1 ] || sleep 1\n"
	"	done\n"
	"	[ -n \"$saved\" ] || return 0\n"
	"	$ip address restore <$saved/addresses 2>/dev/null\n"
	"	$ip route restore <$saved/4 2>/dev/null\n"
	"	$ip route restore <$saved/6 2>/dev/null\n"
	"	[ \"$carrier\" = 1 ]\n"
	"}\n"
	"set_mtu() { save && set_file /sys/class/net/$nic/mtu $1; }\n"
	"add_address() {\n"
	"	$ip address add $1 dev $nic $2 && later $ip address delete $1 dev $nic\n"
	"}\n"
	"delete_address() {\n"
	"	save && prefix=$($ip -o address show dev $nic to $1) && set -- $prefix &&\n"
	"	$ip address delete \"$4\" dev $nic\n"
	"}\n"
	"add_route() { $ip route add \"$@\" && later $ip route delete \"$@\"; }\n"
	"delete_route() {\n"
	"	case $undo in *\"route delete\"*\" $1\"[\\ \\;]*) $ip route delete $1 ;;\n"
	"	*) false ;; esac\n"
	"}\n"
	"flush_neighbours() { $ip neighbour flush dev $nic; }\n"
	"set_sysctl() { set_file /proc/sys/net/$1 \"$2${3:+ $3}\"; }\n"
	"set_default_tos() {\n"
	"	group=/sys/kernel/config/rdma_cm/$1\n"
	"	[ -d $group ] || { mkdir $group && later rmdir $group; } &&\n"
	"	set_file $group/ports/1/default_roce_tos $2\n"
	"}\n"
	/* What only a guest can do. */
	"[ ! -f /etc/rdmadrill/devices ] || . /etc/rdmadrill/devices\n"
	"while read -r words; do $words </dev/null >&2; echo $?; done\n"
	"undo\n";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *shell;

static int start(void)
{
	char name[] = "sh", option[] = "-c", nic[IF_NAMESIZE];
	char *arguments[] = { name, option, script, name, nic, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], err;
	pid_t child;

	device_interface(nic);
	if (!*nic || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -EOPNOTSUPP;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	err = posix_spawn(&child, "/bin/sh", &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	shell = err ? NULL : fdopen(ends[0], "r");
	if (!shell)
		close(ends[0]);
	return shell ? 0 : -EOPNOTSUPP;
}

int host_shell_begin(const char *words)
{
	int err;

	pthread_mutex_lock(&lock);
	err = shell ? 0 : start();
	if (!err && dprintf(fileno(shell), "%s\n", words) < 0)
		err = -EOPNOTSUPP;
	if (err)
		pthread_mutex_unlock(&lock);
	return err;
}

int host_shell_end(void)
{
	char status[8];
	bool done = fgets(status, sizeof(status), shell) && *status == '0';

	pthread_mutex_unlock(&lock);
	return done ? 0 : -EOPNOTSUPP;
}

bool host_shell_is_running(void)
{
	return shell;
}
