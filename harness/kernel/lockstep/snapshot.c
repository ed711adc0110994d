// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A fork server for the whole guest. fork() alone is not enough: the guest's memory is a shared
 * mapping of a file, and each of its address spaces is a host process of its own.
 */
#include "snapshot.h"

#include <linux/kallsyms.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/prctl.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/socket.h>
#include <uapi/linux/falloc.h>
#include <uapi/linux/memfd.h>

#include <asm/mmu_context.h>
#include <asm/tlbflush.h>

#include "exchange.h"
#include "host.h"
#include "watchdog.h"

/* Series differ in what they export. */
#define UNEXPORTED(function) ((typeof(&function))kallsyms_lookup_name(#function))

#define MOST_ADDRESS_SPACES 16
#define MOST_MAPPINGS 32768
#define MOST_HOST_CPUS 4096

/* It lies in the host's private memory, since the server must leave the guest's as it is. */
struct server {
	char stack[SZ_64K];
	int memory, harness;
	size_t mapping_count;
	struct mapping {
		unsigned long start, end, offset;
		int protection, fd;
	} mappings[MOST_MAPPINGS];
	char maps[MOST_MAPPINGS * 128];
};

static long must(long result)
{
	if (result < 0)
		host_exit();
	return result;
}

static void list_shared_mappings(struct server *server)
{
	long fd = must(host_call(open, (long)"/proc/self/maps", O_RDONLY)), len = 0, got;
	char *rest = server->maps, *line, access[5];

	while ((got = must(host_call(read, fd, (long)rest + len, sizeof(server->maps) - 1 - len))))
		len += got;
	host_call(close, fd);
	while ((line = strsep(&rest, "\n"))) {
		struct mapping *mapping = &server->mappings[server->mapping_count];

		if (sscanf(line, "%lx-%lx %4s %lx", &mapping->start, &mapping->end, access,
			   &mapping->offset) < 4 ||
		    access[3] != 's')
			continue;
		mapping->protection = (access[0] == 'r' ? PROT_READ : 0) |
				      (access[1] == 'w' ? PROT_WRITE : 0) |
				      (access[2] == 'x' ? PROT_EXEC : 0);
		mapping->fd =
			strstr(line, "/memfd:coverage") ? LOCKSTEP_FD_COVERAGE : server->memory;
		if (++server->mapping_count == MOST_MAPPINGS)
			host_exit();
	}
}

/* What is free need not be copied. */
static void discard_free_pages(int memory)
{
	for (unsigned long pfn = 0; pfn_valid(pfn); pfn++)
		if (PageBuddy(pfn_to_page(pfn)))
			host_call(fallocate, memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				  PFN_PHYS(pfn), PAGE_SIZE << page_private(pfn_to_page(pfn)));
}

static void copy_memory(const struct server *server)
{
	long copy = must(host_call(memfd_create, (long)"memory", MFD_CLOEXEC)), start = 0, end;
	const struct mapping *mapping = server->mappings;

	must(host_call(ftruncate, copy, must(host_call(lseek, server->memory, 0, SEEK_END))));
	while ((start = host_call(lseek, server->memory, start, SEEK_DATA)) >= 0) {
		end = must(host_call(lseek, server->memory, start, SEEK_HOLE));
		host_call(lseek, copy, start, SEEK_SET);
		while (start < end)
			must(host_call(sendfile, copy, server->memory, (long)&start, end - start));
	}
	must(host_call(dup3, copy, server->memory, O_CLOEXEC));
	host_call(close, copy);
	for (; mapping < server->mappings + server->mapping_count; mapping++)
		must(host_call(mmap, mapping->start, mapping->end - mapping->start,
			       mapping->protection, MAP_SHARED | MAP_FIXED, mapping->fd,
			       mapping->offset));
}

static void become_clone(const struct server *server, const int *fds, unsigned int cpu)
{
	unsigned long cpus[BITS_TO_LONGS(MOST_HOST_CPUS)] = { 0 };

	host_call(setpgid, 0, 0);
	host_call(prctl, PR_SET_PDEATHSIG, SIGTERM);
	/* For the debugger that the harness may start. */
	host_call(prctl, PR_SET_PTRACER, server->harness);
	watchdog_set_action(SIGCHLD, SIG_DFL);
	cpus[cpu % MOST_HOST_CPUS / BITS_PER_LONG] = BIT(cpu % BITS_PER_LONG);
	host_call(sched_setaffinity, 0, sizeof(cpus), (long)cpus);
	for (int i = 0; i < LOCKSTEP_CLONE_FDS; i++)
		must(host_call(dup2, fds[i], LOCKSTEP_FD_CONSOLE + i));
	copy_memory(server);
}

static void serve(const struct server *server)
{
	/* What a clone leaves behind comes to us, and needs no reaping. */
	host_call(prctl, PR_SET_CHILD_SUBREAPER, 1);
	watchdog_set_action(SIGCHLD, SIG_IGN);
	for (long pid = 1; pid;) {
		struct {
			struct cmsghdr header;
			int fds[LOCKSTEP_CLONE_FDS];
		} control = {};
		s32 cpu;
		struct iovec vector = { &cpu, sizeof(cpu) };
		struct user_msghdr request = { .msg_iov = &vector,
					       .msg_iovlen = 1,
					       .msg_control = &control,
					       .msg_controllen = sizeof(control) };

		if (host_call(recvmsg, LOCKSTEP_FD_LINK, (long)&request, 0) != sizeof(cpu))
			host_exit();
		pid = host_call(fork);
		if (!pid)
			become_clone(server, control.fds, cpu);
		for (int i = 0; i < LOCKSTEP_CLONE_FDS; i++)
			host_call(close, control.fds[i]);
	}
}

static void serve_on_own_stack(struct server *server)
{
	asm volatile("mov %%rsp, %%rbx; mov %[top], %%rsp; call *%[serve]; mov %%rbx, %%rsp"
		     : "+D"(server)
		     : [top] "r"(server->stack + sizeof(server->stack)), [serve] "r"(serve)
		     : "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "memory");
}

static size_t list_address_spaces(struct mm_struct *spaces[MOST_ADDRESS_SPACES])
{
	struct task_struct *task;
	size_t count = 0;

	guard(rcu)();
	for_each_process(task) if (task->mm && !WARN_ON(count == MOST_ADDRESS_SPACES))
		spaces[count++] = task->mm;
	return count;
}

/* Setting an entry marks it as unknown to the host. */
static int set_again(pte_t *entry, unsigned long address, void *unused)
{
	set_pte(entry, *entry);
	return 0;
}

static void revive(struct mm_struct *space)
{
	if (UNEXPORTED(init_new_context)(current, space))
		host_exit();
	UNEXPORTED(apply_to_existing_page_range)(space, 0, TASK_SIZE & PAGE_MASK, set_again, NULL);
	scoped_guard(rcu) UNEXPORTED(flush_tlb_mm)(space);
	/* Linux 6.12 remembers the host process of the last space that it has switched to. */
	kthread_use_mm(space);
	kthread_unuse_mm(space);
}

void snapshot_serve_clones(void)
{
	struct server *server =
		(void *)must(host_call(mmap, 0, sizeof(*server), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	struct mm_struct *spaces[MOST_ADDRESS_SPACES];
	size_t count = list_address_spaces(spaces);
	unsigned long long offset;

	for (size_t i = 0; i < count; i++)
		UNEXPORTED(destroy_context)(spaces[i]);
	server->memory = phys_mapping(0, &offset);
	server->harness = host_call(getppid);
	list_shared_mappings(server);
	discard_free_pages(server->memory);
	host_call(madvise, KASAN_SHADOW_START, PAGE_ALIGN(KASAN_SHADOW_SIZE), MADV_DOFORK);
	exchange_end_turn(LOCKSTEP_IDLE);
	serve_on_own_stack(server);
	for (size_t i = 0; i < count; i++)
		revive(spaces[i]);
}
