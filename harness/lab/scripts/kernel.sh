# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Finds the kernel that --kernel names. Sets $image, $release, $config and $module_root, with
# $headers where they are at hand, $pins for a Debian series and $tree for a built tree.

series_of_release() {
	[[ $1 =~ ^[0-9]+\.[0-9]+ ]] && echo "${BASH_REMATCH[0]}"
}

# first_of TEST PATH...: prints the first path that passes the test, such as -f.
first_of() {
	local path
	for path in "${@:2}"; do
		! test "$1" "$path" || { echo "$path" && return; }
	done
}

use_tree() {
	tree=$(realpath "$1")
	config=$tree/.config
	image=$tree/arch/x86/boot/bzImage
	[[ $machine != uml ]] || image=$tree/vmlinux
	[[ -f $config ]] ||
		bad_input "$1 has no .config. If the kernel was built with O=, name that directory." \
			"If it is only source, give it as --source"
	check_config
	[[ -f $image ]] || cannot "$1 has no ${image#"$tree"/}; build it with make"
	release=$(cat "$tree/include/config/kernel.release")
	module_root=$tree
	headers=$tree
}

# use_root DIRECTORY: Linux $release is installed below it.
use_root() {
	module_root=$(first_of -d "$1"/{,usr/}lib/modules/"$release")
	image=$(first_of -e "$1/boot/vmlinuz-$release" "$module_root/vmlinuz")
	config=$(first_of -e "$1/boot/config-$release" "$module_root/config")
	[[ -r $image && -r $config ]]
}

use_installed() {
	release=$1
	use_root '' ||
		cannot "cannot read the image and configuration of Linux $release under /boot." \
			"Make them readable, or choose another --kernel"
	[[ ! -d $module_root/build ]] || headers=$module_root/build
	check_config
}

check_series() {
	[[ $machine != uml ]] || printf '%s\n' 6.12 "$1" | sort -CV ||
		bad_input "--machine uml needs Linux 6.12 or later, and this is $1. Use --machine qemu"
}

use_debian_series() {
	local installed
	check_series "$1"
	need_series "$1"
	if ((${#flavours[@]})); then
		build_debian_kernel
		return
	fi
	fetch_side_by_side image
	release=$(sed -n 's/^image.* linux-image-\(.*\)=.*/\1/p' "$pins")
	use_root "$installed" || cannot "$pins is damaged; run again with --refresh"
}

# Prints the packages in the same directory that belong to Linux $release.
list_parts() {
	local file
	for file in "$(dirname "$1")"/*.deb; do
		[[ ! $(dpkg-deb -f "$file" Package 2>/dev/null) =~ ^linux-[a-z-]+-(.*)$ ]] ||
			case ${BASH_REMATCH[1]} in
			"$release" | "$release-unsigned" | "${release%-*}" | "${release%-*}-common") echo "$file" ;;
			esac
	done
}

use_package() {
	local file parts
	need dpkg-deb dpkg
	[[ $(dpkg-deb -f "$1" Package 2>/dev/null) =~ ^linux-(image|binary)-(unsigned-)?([0-9][A-Za-z0-9.+~_-]*)$ ]] ||
		bad_input "--kernel $1 is not a package of a kernel image, such as linux-image-RELEASE"
	release=${BASH_REMATCH[3]%-unsigned}
	mapfile -t parts < <({ list_parts "$1" | grep -vFx "$(dirname "$1")/${1##*/}" || true; } && echo "$1")
	unpacked=$cache/builds/package-$(digest "${parts[@]}")
	if [[ ! -d $unpacked ]]; then
		need_to_write "$1"
		for file in "${parts[@]}"; do
			step "unpacking $file" unpack_package "$file" "$work/package" || bad_input "$file is damaged"
		done
		mv "$work/package" "$unpacked"
	fi
	use_root "$unpacked" ||
		bad_input "--kernel $1 lacks the image or its configuration. Put the kernel packages that it depends on" \
			"beside it: $(dpkg-deb -f "$1" Depends | grep -o 'linux-[a-z-]*-[0-9][^ ,]*' | paste -sd ' ')"
	check_config
}

# The x86 boot protocol has its mark at 514, and at 526 the place of the release, less 512.
use_image() {
	local place
	[[ -r $1 ]] || bad_input "--kernel $1 is not readable"
	[[ $(od -An -j 514 -N 4 -tx1 "$1" 2>/dev/null) == ' 48 64 72 53' ]] ||
		bad_input "--kernel $1 is neither an x86 kernel image (bzImage) nor a .deb." \
			"Unpack any other package, and name the image in it"
	image=$(realpath "$1")
	place=${image%/*}
	if [[ $place == */arch/x86/boot && -f ${place%/*/*/*}/.config ]]; then
		use_tree "${place%/*/*/*}"
		return
	fi
	release=$(dd "if=$1" bs=1 "skip=$(($(od -An -j 526 -N 2 -tu2 "$1") + 512))" count=64 status=none |
		tr -c 'A-Za-z0-9.+~_-' '\n' | sed -n 1p)
	module_root=$(first_of -d "$place"/{,../}{,usr/}lib/modules/"$release" "$place"/{modules/,}"$release" "$place")
	config=$(first_of -f "$place"/{"config-$release",config,.config} "$module_root/config")
	[[ ! -f $module_root/build/Makefile ]] || headers=$module_root/build
	if [[ -n $config ]]; then
		check_config
	else
		say "there is no config-$release beside $1, so its options go unchecked"
		config=/dev/null
	fi
}

is_set() {
	grep -q "^$1=[ym]$" "$config"
}

check_config() {
	local option missing=() foreign=''
	[[ $machine != uml ]] || foreign='/^# Booting under QEMU/,/^$/d;'
	while read -r option; do
		case ${option%=*} in
		CONFIG_RDMA_RXE) [[ $driver == rxe ]] || continue ;;&
		CONFIG_RDMA_SIW) [[ $driver == siw ]] || continue ;;&
		CONFIG_RDMA_RXE | CONFIG_RDMA_SIW)
			# It may come from elsewhere.
			[[ -n $tree && -z $source && ${#user_modules[@]} == 0 ]] || continue
			;;
		esac
		is_set "${option%=*}" || missing+=("$option")
	done < <(sed -n "/^# Optional/q; $foreign /^CONFIG_/p" "$here/image/rdmadrill.config")
	if [[ -n $source || ${#user_modules[@]} != 0 ]] && ! is_set CONFIG_MODULES; then
		missing+=(CONFIG_MODULES=y)
	fi
	((${#missing[@]} == 0)) ||
		cannot "the kernel lacks ${missing[*]}. Add them, for example with" \
			"scripts/kconfig/merge_config.sh .config $(realpath "$here/image/rdmadrill.config")"
	((cpus == 1)) || is_set CONFIG_SMP || cannot "--cpus $cpus needs CONFIG_SMP=y in the kernel"
}

default_kernel() {
	if [[ $machine == uml ]] || grep -qsx 'ID=debian' /etc/os-release; then echo 6.12; else uname -r; fi
}

find_kernel() {
	local name=${1:-$(default_kernel)}
	[[ $machine != uml ]] || flavours=(kasan uml)
	[[ -z $source_series ]] || check_series "$source_series"
	# Drivers of another series seldom fit, and User-Mode Linux has to be built in any case.
	if [[ -z $1 && -n $source_series ]]; then
		if is_whole_tree "$source"; then
			if [[ $machine == uml || $source_series != "$(series_of_release "$name")" ]]; then
				build_source_kernel
				return
			fi
		elif [[ $name != "$(uname -r)" ]] && pin_series "$source_series"; then
			name=$source_series
		fi
		pins=''
	fi
	if [[ $name =~ ^([0-9]+\.[0-9]+|latest)(-kasan)?$ ]]; then
		[[ -z ${BASH_REMATCH[2]} || $machine == uml ]] || flavours=(kasan)
		use_debian_series "${BASH_REMATCH[1]}"
	elif [[ $machine == uml ]]; then
		bad_input "--machine uml builds its own kernel. Give --kernel a Debian series such as latest," \
			"or --source a whole Linux tree"
	elif [[ -d $name ]]; then
		use_tree "$name"
	elif [[ -f $name && $name == *.deb ]]; then
		use_package "$name"
	elif [[ -f $name ]]; then
		use_image "$name"
	elif [[ $name != */* && -d /lib/modules/$name ]]; then
		use_installed "$name"
	elif [[ -z $1 ]]; then
		cannot "the running kernel, $name, is not installed here; choose one with --kernel, such as latest"
	else
		bad_input "--kernel $name is not a Debian series such as 6.12, 6.12-kasan or latest," \
			"a release in /lib/modules, a file or a directory"
	fi
}
