# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Finds the kernel that --kernel names. Sets $image, $release, $config and $module_root, with
# $headers where they are at hand, $series for Debian's and $tree for a built tree.

use_tree() {
	tree=$(realpath "$1")
	config=$tree/.config
	image=$tree/arch/x86/boot/bzImage
	[[ -f $config ]] ||
		bad_input "$1 has no .config. If the kernel was built with O=, name that directory"
	check_config
	[[ -f $image ]] || cannot "$1 has no arch/x86/boot/bzImage; build it with make"
	release=$(cat "$tree/include/config/kernel.release")
	module_root=$tree
	headers=$tree
}

use_installed() {
	release=$1
	module_root=/lib/modules/$release
	image=/boot/vmlinuz-$release
	config=/boot/config-$release
	[[ -e $image ]] || image=$module_root/vmlinuz
	[[ -e $config ]] || config=$module_root/config
	[[ -r $image && -r $config ]] ||
		cannot "cannot read the image and configuration of Linux $release under /boot." \
			"Make them readable, or give --kernel a built tree"
	[[ ! -d $module_root/build ]] || headers=$module_root/build
	check_config
}

is_set() {
	grep -q "^$1=[$2]$" "$config"
}

check_config() {
	local option missing=()
	while read -r option; do
		case ${option%=*} in
		CONFIG_RDMA_RXE) [[ $driver == rxe ]] || continue ;;&
		CONFIG_RDMA_SIW) [[ $driver == siw ]] || continue ;;&
		CONFIG_RDMA_RXE | CONFIG_RDMA_SIW)
			# It may come from elsewhere.
			[[ -n $tree && -z $source && ${#user_modules[@]} == 0 ]] || continue
			;;
		esac
		is_set "${option%=*}" "y${option#*=}" || missing+=("$option")
	done < <(sed -n '/^# Optional/q; /^CONFIG_/p' "$here/image/rdmadrill.config")
	if [[ -n $source || ${#user_modules[@]} != 0 ]] && ! is_set CONFIG_MODULES y; then
		missing+=(CONFIG_MODULES=y)
	fi
	((${#missing[@]} == 0)) ||
		cannot "the kernel lacks ${missing[*]}. Add them, for example with" \
			"scripts/kconfig/merge_config.sh .config $(realpath "$here/image/rdmadrill.config")"
	((cpus == 1)) || is_set CONFIG_SMP y || cannot "--cpus $cpus needs CONFIG_SMP=y in the kernel"
}

find_kernel() {
	local name=$1
	if [[ -z $name ]]; then
		name=$(uname -r)
		! grep -qsx 'ID=debian' /etc/os-release || name=6.12
	fi
	if [[ $name =~ ^[0-9]+\.[0-9]+$ ]]; then
		use_debian_series "$name"
	elif [[ $name =~ ^([0-9]+\.[0-9]+)-kasan$ ]]; then
		use_kasan_series "${BASH_REMATCH[1]}"
	elif [[ -d $name ]]; then
		use_tree "$name"
	elif [[ $name != */* && -d /lib/modules/$name ]]; then
		use_installed "$name"
	elif [[ -z $1 ]]; then
		cannot "the running kernel, $name, is not installed here; give --kernel a built tree"
	else
		bad_input "--kernel $name is not a Debian series such as 6.12 or 6.12-kasan," \
			"a release in /lib/modules, or a directory"
	fi
}

need_headers() {
	[[ -z $series ]] || debian_headers
	[[ -n $headers ]] || cannot "building drivers for $release needs its headers; install them"
}
