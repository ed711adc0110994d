# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Which file stands for each module, building those that need it, and their order of loading.

declare -A module_file module_is_chosen
load_order=() make_flags=() make_goals=(modules)

module_name() {
	name=${1##*/}
	name=${name%%.*}
	name=${name//-/_}
}

index_modules() {
	local path name
	# A tree may hold stale modules of options that are now off or built in.
	if [[ -n $tree ]]; then
		is_set CONFIG_MODULES y || return 0
		[[ -f $tree/modules.order ]] || cannot "$tree has no modules.order; run make modules"
		sed "s|\.k\?o$|.ko|; s|^|$tree/|" "$tree/modules.order"
	else
		find "$module_root/" -name '*.ko*' -type f | sort
	fi >"$work/index"
	while read -r path; do
		module_name "$path"
		module_file[$name]=$path
	done <"$work/index"
}

is_built_in() {
	grep -qsE "/${1//_/[-_]}\.ko$" "$module_root/modules.builtin"
}

# Copies only what differs, so that make rebuilds only that.
mirror() {
	local from=$1 to=$2 file
	mkdir -p "$to"
	while IFS= read -r -d '' file; do
		cmp -s "$from/$file" "$to/$file" || install -D -m 644 "$from/$file" "$to/$file"
	done < <(cd "$from" && find -L . \( -name '*.[ch]' -o -name Makefile \) ! -name '*.mod.c' -print0)
	while IFS= read -r -d '' file; do
		[[ -e $from/$file ]] || rm "$to/$file"
	done < <(cd "$to" && find . -name '*.[ch]' ! -name '*.mod.c' -print0)
}

prepare_cache_for_make() {
	need_to_write "a build of $1"
	need make make
	need gcc gcc
	[[ $cache != *[[:space:]:]* ]] ||
		cannot "the kernel's build system cannot work in '$cache'; set RDMADRILL_CACHE to a" \
			"path without blanks or colons"
}

prepare_to_build() {
	prepare_cache_for_make "$1"
	need_headers
	[[ $headers != *[[:space:]:]* ]] ||
		cannot "the kernel's build system cannot work in '$headers', which has a blank or a colon"
}

# build_drivers SOURCE BUILD DIRECTORY...: the directories lie under drivers/infiniband.
build_drivers() {
	local from=$1 build=$2 directory
	shift 2
	prepare_to_build "$*"
	for directory in "${@/#/drivers/infiniband/}" include/rdma include/uapi/rdma; do
		[[ ! -d $from/$directory ]] || mirror "$from/$directory" "$build/$directory"
	done
	# The tree's own RDMA headers come first, and its trace headers are found from include/trace.
	mkdir -p "$build/include/trace"
	cat >"$build/drivers/infiniband/Kbuild" <<-END
		NOSTDINC_FLAGS += -I$build/include -I$build/include/uapi -I$build/include/trace
		obj-m += ${*/%//}
	END
	step "building $* for Linux $release" make -sC "$headers" "M=$build/drivers/infiniband" \
		-j "$(nproc)" "CONFIG_RDMA_${driver^^}=m" "${make_flags[@]}" "${make_goals[@]}" ||
		cannot "the drivers in $from do not build for Linux $release"
}

# use_built BUILD
use_built() {
	local path name
	while read -r path; do
		module_name "$path"
		# The list may name the place where the cache was before it was moved.
		path=${path##*/drivers/infiniband/}
		module_file[$name]=$1/drivers/infiniband/${path%.*}.ko
	done <"$1/drivers/infiniband/modules.order"
}

build_from_source() {
	local build
	[[ -f $source/drivers/infiniband/core/Makefile &&
		-f $source/drivers/infiniband/sw/$driver/Makefile ]] ||
		bad_input "--source $source is not a Linux source tree with drivers/infiniband/sw/$driver"
	! is_built_in ib_core ||
		cannot "--source cannot replace drivers that are built into Linux $release"
	source=$(realpath "$source")
	build=$cache/builds/source-$(echo "$source $image${instrumented:+ $driver}" | sha256sum | cut -c 1-16)
	build_drivers "$source" "$build" core "sw/$driver"
	source_build=$build
	use_built "$build"
}

build_debian_siw() {
	local build
	build=$cache/builds/siw-$(sha256sum <"$cache/series/$series" | cut -c 1-16)
	if [[ ! -f $build/complete ]]; then
		fetch source
		build_drivers "$package" "$build" sw/siw
		touch "$build/complete"
	fi
	use_built "$build"
}

# One of our own modules. It is built against the RDMA headers of --source, if that is given.
build_own_module() {
	local name=$1 from=$here/../kernel/$2 build flags=()
	build=$cache/builds/$2-$(cat "$from"/* <(echo "$release $source_build") "$config" |
		sha256sum | cut -c 1-16)
	# A tree changes under the same name.
	if [[ ! -f $build/complete || -n $source_build$tree ]]; then
		prepare_to_build "$name"
		mirror "$from" "$build"
		cp "$from/Kbuild" "$build/"
		if [[ -n $source_build ]]; then
			echo "NOSTDINC_FLAGS += -I$source_build/include -I$source_build/include/uapi" \
				>>"$build/Kbuild"
			flags=("KBUILD_EXTRA_SYMBOLS=$source_build/drivers/infiniband/Module.symvers")
		fi
		step "building $name for Linux $release" make -sC "$headers" "M=$build" -j "$(nproc)" \
			"${flags[@]}" modules || cannot "the module $name does not build for Linux $release"
		touch "$build/complete"
	fi
	module_file[$name]=$build/$name.ko
}

unpack_module() {
	case $1 in
	*.xz) xz -dc "$1" ;;
	*.zst) need zstd zstd && zstd -qdc "$1" ;;
	*.gz) gzip -dc "$1" ;;
	*) cat "$1" ;;
	esac
}

# Sets $name. A module's own name counts, whatever its file is called.
take_user_module() {
	local built_for
	need modinfo kmod
	[[ -f $1 && -r $1 ]] || bad_input "--module $1: no such readable file"
	unpack_module "$1" >"$work/given.ko" 2>/dev/null || true
	name=$(modinfo -F name "$work/given.ko" 2>/dev/null) || true
	[[ $name =~ ^[A-Za-z0-9_]+$ ]] || bad_input "--module $1 is not a kernel module"
	built_for=$(modinfo -F vermagic "$work/given.ko")
	[[ ${built_for%% *} == "$release" ]] ||
		cannot "--module $1 was built for Linux ${built_for%% *}, not $release." \
			"'rdmadrill lab' names the headers to build it with"
	! is_built_in "$name" || cannot "--module $1: $name is built into Linux $release"
	[[ -z ${given[$name]:-} ]] || bad_input "--module names $name twice"
	given[$name]=$1
}

# choose NAME ROOT: adds the module, behind those that it depends on.
choose() {
	local name=${1//-/_} file dependency
	[[ -z ${module_is_chosen[$name]:-} && -n ${module_file[$name]:-} ]] || return 0
	module_is_chosen[$name]=yes
	file=$2/modules/$name.ko
	unpack_module "${module_file[$name]}" >"$file" ||
		cannot "cannot read ${module_file[$name]}; has the kernel's build finished?"
	for dependency in $(modinfo -F depends "$file" | tr , ' '); do
		choose "$dependency" "$2"
	done
	load_order+=("$name")
}

gather_modules() {
	local root=$1 path name main=siw
	local -A given=()
	[[ $driver == siw ]] || main=rdma_rxe

	index_modules
	for path in "${user_modules[@]}"; do
		take_user_module "$path"
	done
	if [[ -n $instrumented ]]; then
		build_instrumented
	elif [[ -n $source ]]; then
		build_from_source
	elif [[ $driver == siw && -n $series && -z ${module_file[siw]:-}${given[siw]:-} ]]; then
		build_debian_siw
	fi
	if [[ $target == ucm ]]; then
		# Kernels before 5.3 have their own.
		[[ -n ${module_file[ib_ucm]:-}${given[ib_ucm]:-} ]] || build_own_module ib_ucm ucm
		extra_modules+=(ib_ucm)
	fi
	for name in "${!given[@]}"; do
		module_file[$name]=${given[$name]}
	done
	[[ -n ${module_file[$main]:-} ]] || is_built_in "$main" ||
		cannot "Linux $release lacks CONFIG_RDMA_${driver^^}. Give --source a tree to build it from"

	mkdir "$root/modules"
	[[ -z $instrumented ]] || choose rdmadrill_cover "$root"
	# Checksums are looked up by name at run time, so no module lists them as dependencies.
	# A device's clients lose it in reverse order, and rdma_cm must tell applications ahead of
	# ib_uverbs, which waits for them.
	for name in virtio_pci virtio_console virtio_net ipv6 8021q crc32_generic crc32c_generic \
		ib_uverbs rdma_ucm "$main"; do
		choose "$name" "$root"
	done
	for name in "${extra_modules[@]}"; do
		choose "$name" "$root"
		[[ -n ${module_is_chosen[${name//-/_}]:-} ]] || is_built_in "${name//-/_}" ||
			bad_input "--load $name: Linux $release has no such module"
	done
	for name in "${!given[@]}"; do
		[[ -n ${module_is_chosen[$name]:-} ]] ||
			cannot "--module ${given[$name]}: the target $target loads no module called $name"
	done
}
