package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func limitTests() map[string]func(shell) {
	return map[string]func(shell){
		"the server does not inherit what can be reset": resetAttributes,
		"the doctor names the rest":                     namedRestrictions,
		"an app at its limits gets an error":            limitedApp,
		"a full folder is named":                        fullFolder,
	}
}

// ordinaryUser returns a function that runs a script without privileges and returns its output.
// If the test runs as root, the session is given to another user.
func (s shell) ordinaryUser() func(script string) string {
	home := os.Getenv("XDG_RUNTIME_DIR")
	s.Setenv("HOME", home)
	var attr syscall.SysProcAttr
	if os.Geteuid() == 0 {
		const id = 54321
		attr.Credential = &syscall.Credential{Uid: id, Gid: id}
		bin := e2e.TempDir(s) // The programs may lie in a folder that only root can enter.
		check.OK(s, exec.Command("install", filepath.Join(s.bin, "gpusrv"), filepath.Join(s.bin, "demo-client"), bin).Run())
		check.OK(s, os.Chmod(bin, 0o755))
		check.OK(s, os.Chown(home, id, id))
		s.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	}
	run := func(script string) string {
		s.Helper()
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.SysProcAttr = home, &attr
		out, err := cmd.CombinedOutput()
		if err != nil {
			s.Fatalf("%s: %v\n%s", script, err, out)
		}
		return string(out)
	}
	s.Cleanup(func() { run("gpusrv stop") })
	return run
}

func resetAttributes(s shell) {
	run := s.ordinaryUser()
	attributes := func() string {
		return run(fmt.Sprintf(`pid=$(cat %s.lock); cd /proc/$pid; cat limits oom_score_adj personality
			grep -E '^(Umask|SigIgn|Cpus_allowed_list)' status; ionice -p $pid; chrt -p $pid | cut -d: -f2`, s.socket))
	}
	run("demo-client text a")
	want := attributes()
	run("gpusrv stop")

	var allowed unix.CPUSet
	check.OK(s, unix.SchedGetaffinity(0, &allowed))
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	run(`ulimit -S -t 100; ulimit -S -v 16000000; ulimit -S -d 8000000; ulimit -S -f 100000; ulimit -S -n 64; ulimit -S -s 1024
		umask 277; echo 900 >/proc/$$/oom_score_adj; trap '' HUP INT TSTP TTOU USR1
		taskset -c ` + strconv.Itoa(cpu) + ` chrt --batch 0 ionice -c 3 demo-client text a`)
	check.Equal(s, "the attributes of a server that a restricted app started", attributes(), want)
}

func namedRestrictions(s shell) {
	run := s.ordinaryUser()
	run("ulimit -t 1000; ulimit -n 500; nice -n 19 chrt --idle 0 gpusrv start")
	s.says(run("gpusrv doctor"), "warning  limits", "a nice value of 19", "the idle scheduling policy", "1000 seconds of CPU time", "500 open files")
}

func limitedApp(s shell) {
	failure := func(limit string) string {
		cmd := exec.Command("sh", "-c", "ulimit "+limit+" && exec demo-client text a")
		out, _ := cmd.CombinedOutput() // The exit code says more.
		check.Equal(s, "the exit code after "+string(out), cmd.ProcessState.ExitCode(), 1)
		return string(out)
	}
	s.says(failure("-f 2048"), "file too large")
	s.nothingStarted()
	s.run(0, "", "gpusrv", "start")
	s.says(failure("-f 2048"), "file too large")
	for _, files := range []string{"4", "5", "6", "7"} {
		s.says(failure("-n "+files), "too many open files")
	}
}

func fullFolder(s shell) {
	for _, fill := range []string{"cat /dev/zero >filler", "while touch $((n=n+1)); do :; done"} {
		out, _ := s.unshared("--map-root-user --mount", "sh", "-c", `
			mount -t tmpfs -o size=64k,nr_inodes=16 none $XDG_RUNTIME_DIR && cd $XDG_RUNTIME_DIR || exit
			(`+fill+`) 2>/dev/null
			demo-client text a; gpusrv doctor; gpusrv stop`).CombinedOutput() // The words say more than the exit code.
		for _, prefix := range []string{"demo-client: ", "failure  socket "} {
			if !regexp.MustCompile("(?m)^" + prefix + ".*no space left on device").Match(out) {
				s.Fatalf("%s does not name the cause:\n%s", strings.TrimSpace(prefix), out)
			}
		}
	}
}
