#!/bin/bash
# Run the real BOINC client on a made-up data directory and keep what its tasks saw.
#
#   PROBE=... FAKE_OPENCL=... run.sh OUT
#
# The variables name the builds of probe.c and fake_opencl.c. OUT must be absent or empty.
#
# OUT/seed/      the data directory as written here (app_config.xml not yet applied)
# OUT/pristine/  the same after the client loaded and rewrote it; no task has run
# OUT/data/      the same after the client ran every task from the pristine state
# OUT/records/<result>/<n>/{view.txt,raw.txt,init_data.xml}    see probe.c
# OUT/outcomes.txt, rewrite.log, run.log, bin/probe
#
# To compare another launcher: have it run a task of OUT/pristine with umask 022
# and PROBE_OUT=<existing folder>, then diff the two view.txt files.
#
# Needs bash 5, boinc, boinccmd, unshare, ip. The client only ever runs in a network
# namespace that holds nothing but loopback.
set -euo pipefail
export LC_ALL=C
umask 022
here=$(cd "$(dirname "$0")" && pwd)

if [[ ${1:-} != --inside ]]; then
    [[ $# == 1 ]] || { echo "usage: $0 OUT" >&2; exit 2; }
    mkdir -p "$1"
    [[ -z $(ls -A "$1") ]] || { echo "$1 is not empty" >&2; exit 2; }
    flags=(--net --ipc)
    ((EUID == 0)) || flags+=(--map-root-user)
    exec unshare "${flags[@]}" bash "$here/$(basename "$0")" --inside "$(cd "$1" && pwd -P)"
fi
out=$2
[[ $(ip -o link | wc -l) == 1 || -z $(ip -o addr) ]] || { echo "not in a private network namespace" >&2; exit 2; }
ip link set lo up
boinc=$(command -v boinc)
platform=$("$boinc" --version | awk '{print $2}')

mkdir -p "$out"/{bin,seed/projects,records}
cp "$PROBE" "$out/bin/probe"
cp "$FAKE_OPENCL" "$out/bin/libOpenCL.so"
cd "$out/seed"

# ---- writers: each prints a piece of client_state.xml -------------------------
tasks=0
project() { # URL DIR NAME EXTRA_STATE PREFS
    pdir=projects/$2
    mkdir -p "$pdir"
    cat >"account_$2.xml" <<EOF
<account>
    <master_url>$1</master_url>
    <authenticator>0123456789abcdef0123456789abcdef</authenticator>
    <project_name>$3</project_name>
<project_preferences>
<resource_share>100</resource_share>
$5
</project_preferences>
</account>
EOF
    echo "<project><master_url>$1</master_url><project_name>$3</project_name>
<user_name>Zo&#195;&#171; &amp; co</user_name><team_name>&lt;team></team_name>
<userid>11</userid><teamid>22</teamid><hostid>33</hostid>
<user_total_credit>1000.5</user_total_credit><user_expavg_credit>10.5</user_expavg_credit>
<host_total_credit>500.25</host_total_credit><host_expavg_credit>5.25</host_expavg_credit>
<resource_share>100</resource_share><dont_request_more_work/>
<scheduler_url>${1}cgi</scheduler_url>$4</project>"
}
present() { # NAME EXTRA
    echo "<file><name>$1</name><nbytes>$(stat -c %s "$pdir/$1")</nbytes>
<md5_cksum>$(md5sum <"$pdir/$1" | cut -c1-32)</md5_cksum><status>1</status>${2:-}
<download_url>http://127.0.0.1/download/$1</download_url></file>"
}
program() { cp "$out/bin/probe" "$pdir/$1"; present "$1" '<executable/>'; }
input() { echo "contents of $1" >"$pdir/$1"; present "$@"; }
output() { # NAME EXTRA
    echo "<file><name>$1</name><max_nbytes>100000</max_nbytes><status>0</status>${2:-}
<upload_url>http://127.0.0.1/file_upload_handler</upload_url></file>"
}
ref() { # FILE OPEN_NAME FLAG
    echo "<file_ref><file_name>$1</file_name>${2:+<open_name>$2</open_name>}${3:+<$3/>}</file_ref>"
}
app() { echo "<app><name>$1</name></app>"; }
version() { # APP NUM PLAN API BODY
    echo "<app_version><app_name>$1</app_name><version_num>$2</version_num><platform>$platform</platform>
${3:+<plan_class>$3</plan_class>}${4:+<api_version>$4</api_version>}<flops>1e9</flops>$5</app_version>"
}
task() { # NAME APP NUM PLAN COMMAND_LINE INPUT_REFS OUTPUT_REFS
    tasks=$((tasks + 1))
    echo "<workunit><name>$1</name><app_name>$2</app_name><version_num>$3</version_num>
<rsc_fpops_est>1e11</rsc_fpops_est><rsc_fpops_bound>1e13</rsc_fpops_bound>
<rsc_memory_bound>1e7</rsc_memory_bound><rsc_disk_bound>1e8</rsc_disk_bound>
<command_line>$5</command_line>$6</workunit>
<result><name>$1_0</name><wu_name>$1</wu_name><state>2</state><platform>$platform</platform>
<version_num>$3</version_num>${4:+<plan_class>$4</plan_class>}
<report_deadline>4102444800</report_deadline><received_time>$((1700000000 + tasks))</received_time>$7</result>"
}
gpu() { echo "<avg_ncpus>0.2</avg_ncpus><coproc><type>$1</type><count>$2</count></coproc>"; }

# ---- the scenario -------------------------------------------------------------
{
    echo '<client_state>'
    echo '<host_info><p_fpops>1e9</p_fpops><p_iops>1e9</p_iops></host_info>'

    # An ordinary project. Its venue selects the second set of preferences.
    project 'http://alpha.invalid:8080/~sci/' alpha.invalid_8080__sci 'Alpha' '<host_venue>home</host_venue>' \
'<project_specific>
<color>default</color>
</project_specific>
<venue name="home">
<project_specific>
<color>home</color>
</project_specific>
</venue>'
    app cpu; app gpu; app boxed
    program cpu_1.00; program cpu_1.01; program gpu_2.00; program boxed_3.00
    input tables_v7; input libextra_v1.so; input helper_v1 '<executable/>'
    input in_a; input in_b; input in_c; input in_gz '<download_gzipped/><gzipped_nbytes>40</gzipped_nbytes>'
    for f in plain_0_{0,1} copy_0_{0,1} {quoted,mt,gpu_new,gpu_old,gpu_cfg,prefix,sysv,restart,missing}_0_0; do output "$f"; done
    output copy_0_2 '<gzip_when_done/>'
    cpu="$(ref cpu_1.01 '' main_program)$(ref tables_v7 tables.dat)$(ref libextra_v1.so libextra.so copy_file)"
    version cpu 100 '' '' "<avg_ncpus>1</avg_ncpus>$(ref cpu_1.00 '' main_program)"
    version cpu 101 '' 7.20.5 "<avg_ncpus>1</avg_ncpus>$cpu"
    version cpu 101 mt 7.20.5 "<avg_ncpus>4</avg_ncpus><cmdline>--nthreads 4</cmdline>$cpu"
    version gpu 200 opencl_nvidia 7.20.5 "<cmdline>--from-version</cmdline>$(gpu NVIDIA 1)$(ref gpu_2.00 '' main_program)"
    version gpu 200 opencl_nvidia_old 7.2.0 "<cmdline>--from-version</cmdline>$(gpu NVIDIA 1)$(ref gpu_2.00 '' main_program)"
    version gpu 200 amd_pair 7.2.0 "$(gpu ATI 1)$(ref gpu_2.00 '' main_program)"
    version boxed 300 '' 7.20.5 "<avg_ncpus>1</avg_ncpus><file_prefix>shared</file_prefix><is_wrapper/>
$(ref boxed_3.00 main main_program | sed 's|<main_program/>|&<copy_file/>|')$(ref tables_v7 tables.dat)"
    cat >"$pdir/app_config.xml" <<'EOF'
<app_config>
  <app_version>
    <app_name>cpu</app_name> <plan_class>mt</plan_class>
    <avg_ncpus>2</avg_ncpus> <cmdline>--nthreads 2 --tuned "from app_config"</cmdline>
  </app_version>
  <app_version>
    <app_name>gpu</app_name> <plan_class>amd_pair</plan_class> <ngpus>2</ngpus>
  </app_version>
</app_config>
EOF
    task plain cpu 101 '' '--iters 10 @read=in @read=in_b @read=tables.dat @write=out' \
        "$(ref in_a in)$(ref in_b)" "$(ref plain_0_0 out)$(ref plain_0_1 extra optional)"
    task copy cpu 101 '' '@read=in @read=d1/d2/linked @read=d1/copied @read=unzipped @write=out @write=res/linked @write=packed' \
        "$(ref in_a in copy_file)$(ref in_b d1/d2/linked)$(ref in_c d1/copied copy_file)$(ref helper_v1 helper copy_file)$(ref in_gz unzipped)" \
        "$(ref copy_0_0 out copy_file)$(ref copy_0_1 res/linked)$(ref copy_0_2 packed)"
    # The client writes the ampersand back bare, so the pristine state is not well-formed XML.
    task quoted cpu 101 '' "@write=out \"two words\" 'say \"hi\"' --k=\"a b\" back\\ slash \"x\"y
  a&amp;b \$HOME * \"\" swallowed\" last" '' "$(ref quoted_0_0 out)"
    task mt cpu 101 mt '@write=out' '' "$(ref mt_0_0 out)"
    task gpu_new gpu 200 opencl_nvidia '@write=out' '' "$(ref gpu_new_0_0 out)"
    task gpu_old gpu 200 opencl_nvidia_old '@write=out' '' "$(ref gpu_old_0_0 out)"
    task gpu_cfg gpu 200 amd_pair '@write=out' '' "$(ref gpu_cfg_0_0 out)"
    task prefix boxed 300 '' '@read=shared/in @read=in_b @write=shared/out' \
        "$(ref in_a in)$(ref in_b)" "$(ref prefix_0_0 out)"
    task sysv cpu 100 '' '@write=out' '' "$(ref sysv_0_0 out)"
    task restart cpu 101 '' '@restart @write=out' '' "$(ref restart_0_0 out)"
    task missing cpu 101 '' '' '' "$(ref missing_0_0 out)" # exits 0, writes nothing: must fail

    # A project that asks for real symbolic links.
    project 'https://beta.example/' beta.example 'Beta' '<use_symlinks/>' ''
    app cpu; program cpu_1.00; input in_a; input in_b; output symlink_0_0
    version cpu 100 '' 7.20.5 "<avg_ncpus>1</avg_ncpus>$(ref cpu_1.00 '' main_program)"
    task symlink cpu 100 '' '@read=in @read=sub/in @write=out' "$(ref in_a in)$(ref in_b sub/in)" "$(ref symlink_0_0 out)"

    # Anonymous platform: the program is described in app_info.xml only.
    project 'http://gamma.invalid/anon/' gamma.invalid_anon 'Gamma' '' ''
    cp "$out/bin/probe" "$pdir/homebuilt"
    cat >"$pdir/app_info.xml" <<EOF
<app_info>
  $(app anon)
  <file_info><name>homebuilt</name><executable/></file_info>
  <app_version>
    <app_name>anon</app_name> <version_num>5</version_num> <api_version>7.20.5</api_version>
    <cmdline>--from-app-info</cmdline>
    $(ref homebuilt '' main_program)
  </app_version>
</app_info>
EOF
    input in_a; output anon_0_0
    task anon anon 5 '' '@read=in @write=out' "$(ref in_a in)" "$(ref anon_0_0 out)"

    # 1 = always, 3 = never
    echo "<platform_name>$platform</platform_name><user_run_request>1</user_run_request>
<user_gpu_request>1</user_gpu_request><user_network_request>3</user_network_request>"
    echo '</client_state>'
} >client_state.xml

cat >cc_config.xml <<'EOF'
<cc_config>
  <log_flags><task_debug>1</task_debug></log_flags>
  <options>
    <no_info_fetch>1</no_info_fetch> <dont_contact_ref_site>1</dont_contact_ref_site>
    <skip_cpu_benchmarks>1</skip_cpu_benchmarks> <unsigned_apps_ok>1</unsigned_apps_ok>
    <ncpus>32</ncpus> <use_all_gpus>1</use_all_gpus>
    <coproc><type>ATI</type><count>2</count><device_nums>3 5</device_nums><peak_flops>1e11</peak_flops></coproc>
  </options>
</cc_config>
EOF
cat >global_prefs_override.xml <<'EOF'
<global_preferences>
  <disk_interval>45</disk_interval> <work_buf_min_days>0.5</work_buf_min_days>
  <suspend_cpu_usage>0</suspend_cpu_usage>
</global_preferences>
EOF

# ---- running the client -------------------------------------------------------
pid=
trap '[[ -z $pid ]] || kill -KILL "$pid" 2>/dev/null' EXIT
# The client is asked to quit, because SIGTERM can deadlock it, as client.py explains.
stop() {
    timeout 100 "$(dirname "$(realpath "$boinc")")/boinccmd" --host 127.0.0.1 --quit
    timeout 100 tail --pid="$pid" --sleep-interval=0.1 -f /dev/null
    pid=
}
stamp() { while IFS= read -r line; do echo "$EPOCHREALTIME $line"; done; }
client() { # LOG PATTERN COUNT SECONDS FLAG...: run until COUNT lines of LOG match
    local log=$1 pattern=$2 count=$3 deadline=$((SECONDS + $4))
    shift 4
    echo "$EPOCHREALTIME launch" >"$log"
    env -i PATH=/usr/bin:/bin PROBE_OUT="$out/records" LD_LIBRARY_PATH="$out/bin" \
        "$boinc" "$@" </dev/null > >(stamp >>"$log") 2>&1 &
    pid=$!
    until (($(grep -c "$pattern" "$log") >= count)); do
        if ((SECONDS > deadline)) || ! kill -0 "$pid" 2>/dev/null; then
            echo "the client did not get as far as '$pattern'; see $log" >&2
            exit 1
        fi
        sleep 0.1
    done
    stop
}

cp -a "$out/seed" "$out/data"
cd "$out/data"
client "$out/rewrite.log" 'Initialization completed' 1 15 --start_delay 3600
cp -a "$out/data" "$out/pristine"
[[ -z $(ls -A "$out/records") ]] || { echo "a task ran before the pristine copy" >&2; exit 1; }
client "$out/run.log" 'Computation for task .* finished' "$tasks" 60

# State 4 means finished with outputs waiting for upload; 3 means compute error.
awk -F '[<>]' '$2 == "result" { r = 1 } r && $2 == "name" { n = $3 } r && $2 == "exit_status" { e = $3 }
    r && $2 == "state" { print n, "state=" $3, "exit_status=" e; r = 0 }' client_state.xml | sort >"$out/outcomes.txt"
echo "$tasks tasks ran in $SECONDS s; records are in $out/records"
