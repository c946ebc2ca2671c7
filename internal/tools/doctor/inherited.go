package doctor

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/inherit"
)

// checkInherited names what a server has taken from the process that started it, and could not reset.
func checkInherited(pid int) []Finding {
	found := append(inherit.Restrictions(pid), confinements(pid)...)
	if len(found) == 0 {
		return nil
	}
	return []Finding{{"limits", Warning, "the server has these from the process that started it, and they affect every application:\n" + strings.Join(found, "\n"),
		"`gpusrv stop`, and `gpusrv start` from a shell that has none of them; the systemd socket or the autostart entry prevents this"}}
}

// confinements describes how a server is more confined than this process. These attributes have no
// default to compare with, since they differ from one machine or container to the next.
func confinements(pid int) (found []string) {
	server, self := "/proc/"+strconv.Itoa(pid), "/proc/self"
	groups := controlGroups(server)
	if slices.ContainsFunc(groups, func(group string) bool { return strings.HasPrefix(path.Base(group), "gpusrv") }) {
		return nil // systemd has started it, with the settings of its unit.
	}
	ours := controlGroups(self)
	if i := slices.IndexFunc(groups, func(group string) bool { return !slices.Contains(ours, group) }); i >= 0 {
		found = append(found, fmt.Sprintf("the control group %s, whose limits and lifetime it shares", groups[i]))
	}
	var theirCPUs, ourCPUs unix.CPUSet
	if unix.SchedGetaffinity(pid, &theirCPUs) == nil && unix.SchedGetaffinity(0, &ourCPUs) == nil && theirCPUs.Count() < ourCPUs.Count() {
		found = append(found, fmt.Sprintf("only %d of %d CPUs", theirCPUs.Count(), ourCPUs.Count()))
	}
	if score := number(server+"/oom_score_adj", ""); score > max(number(self+"/oom_score_adj", ""), 0) {
		found = append(found, fmt.Sprint("an oom_score_adj of ", score))
	}
	if number(server+"/status", "Seccomp_filters:") > number(self+"/status", "Seccomp_filters:") {
		found = append(found, "a seccomp filter")
	}
	var theirs, own unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_NPROC, nil, &theirs) == nil && unix.Getrlimit(unix.RLIMIT_NPROC, &own) == nil && theirs.Max < own.Max {
		found = append(found, fmt.Sprintf("a limit of %d threads (ulimit -u)", theirs.Max))
	}
	for _, kind := range []string{"mnt", "net", "user"} {
		theirs, err := os.Readlink(server + "/ns/" + kind)
		if own, _ := os.Readlink(self + "/ns/" + kind); err == nil && theirs != own {
			found = append(found, fmt.Sprintf("another %s namespace", kind))
		}
	}
	return found
}

// controlGroups returns a process's group in each hierarchy.
func controlGroups(proc string) (groups []string) {
	text, _ := os.ReadFile(proc + "/cgroup") // The process may have gone.
	for line := range strings.Lines(string(text)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 {
			groups = append(groups, fields[2])
		}
	}
	return groups
}

// number returns the integer that follows a label in a file, or 0.
func number(file, label string) (n int) {
	text, _ := os.ReadFile(file) // The process may have gone.
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}
