// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Takes the place of User-Mode Linux's file of this name, which searches the whole stack. KASAN
 * wants a trace for each allocation, so following frame pointers makes the guest three times as
 * fast.
 */
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include <asm/stacktrace.h>

/* The kernel's Makefiles stay as they are, so this is our only way in. */
#include "determinism.c"
#include "hooks.c"
#include "kmemleak.c"
#include "slub.c"
/* It needs the hooks. */
#include "console.c"

/* Frames ascend, and a stack is aligned to its size. */
static __always_inline struct stack_frame *caller_of(struct stack_frame *frame)
{
	unsigned long here = (unsigned long)frame, next = (unsigned long)frame->next_frame;

	return next > here && next <= round_up(here, THREAD_SIZE) - sizeof(*frame)
		       ? frame->next_frame
		       : NULL;
}

__no_sanitize_address void dump_trace(struct task_struct *task, const struct stacktrace_ops *ops,
				      void *data)
{
	struct pt_regs *fault = task == current ? task->thread.segv_regs : NULL;
	struct stack_frame *frame = (void *)get_frame_pointer(task, fault);

	for (; virt_addr_valid(frame) || is_vmalloc_addr(frame); frame = caller_of(frame))
		if (__kernel_text_address(frame->return_address))
			ops->address(data, frame->return_address, true);
}

static __always_inline void save_frames(struct stack_frame *frame, struct stack_trace *trace)
{
	for (; frame && trace->nr_entries < trace->max_entries; frame = caller_of(frame))
		if (trace->skip)
			trace->skip--;
		else if (frame->return_address)
			trace->entries[trace->nr_entries++] = frame->return_address;
}

__no_sanitize_address void save_stack_trace(struct stack_trace *trace)
{
	save_frames(__builtin_frame_address(0), trace);
}
EXPORT_SYMBOL_GPL(save_stack_trace);

__no_sanitize_address void save_stack_trace_tsk(struct task_struct *task, struct stack_trace *trace)
{
	save_frames(task == current ? __builtin_frame_address(0) : (void *)KSTK_EBP(task), trace);
}
EXPORT_SYMBOL_GPL(save_stack_trace_tsk);
