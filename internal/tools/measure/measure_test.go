package measure

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startShell returns once script has printed a line. Its input stays open until
// the test ends.
func startShell(t *testing.T, script string, files ...*os.File) (pid int, line string) {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.ExtraFiles, cmd.SysProcAttr = files, &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	line, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return cmd.Process.Pid, line
}

func sharedMemory(t *testing.T, size int) *os.File {
	t.Helper()
	fd, err := unix.MemfdCreate("test", unix.MFD_CLOEXEC)
	must(t, err)
	f := os.NewFile(uintptr(fd), "test")
	t.Cleanup(func() { _ = f.Close() })
	_, err = f.Write(make([]byte, size))
	must(t, err)
	return f
}

func TestUnmappedMemoryCountsOnce(t *testing.T) {
	const size = 8 << 20
	f := sharedMemory(t, size)
	a, _ := startShell(t, "echo; read _", f)
	b, _ := startShell(t, "echo; read _", f)
	m, err := Processes([]int{a, b})
	must(t, err)
	if m.Unmapped != size || m.PSS <= 0 || m.PSS >= size {
		t.Errorf("two shells with one descriptor for %d bytes take %+v", size, m)
	}
}

func TestMappedMemoryIsNotCountedTwice(t *testing.T) {
	const size = 8 << 20
	mem, err := unix.Mmap(int(sharedMemory(t, size).Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_POPULATE)
	must(t, err)
	m, err := Processes([]int{os.Getpid()})
	must(t, err)
	must(t, unix.Munmap(mem))
	if m.Unmapped != 0 || m.PSS < size {
		t.Errorf("a process that maps %d bytes takes %+v", size, m)
	}
}

func TestFamilyHasDescendantsAndNoStrangers(t *testing.T) {
	startShell(t, "echo; read _")
	leader, line := startShell(t, `exec 3<&0; setsid sh -c 'echo $$; read _' <&3 & wait`)
	var child int
	_, err := fmt.Sscan(line, &child)
	must(t, err)
	family, err := SessionProcesses(leader)
	must(t, err)
	if want := []int{leader, child}; !slices.Equal(family, want) {
		t.Errorf("got %v, want %v", family, want)
	}
}

func TestAvailable(t *testing.T) {
	for name, test := range map[string]struct {
		files       map[string]string
		want, total int64
	}{
		"no groups": {nil, 1 << 20, 1 << 30},
		"version 2, throttled below its maximum": {map[string]string{
			"proc/7/cgroup":               "0::/a\n",
			"sys/fs/cgroup/a/memory.max":  "9000\n",
			"sys/fs/cgroup/a/memory.high": "7000\n",
		}, 7000, 7000},
		"version 1, with no limit": {map[string]string{
			"proc/7/cgroup": "4:memory:/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, 1 << 20, 1 << 30},
		"version 2, limited above": {map[string]string{
			"proc/7/cgroup":                  "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max":   "max\n",
			"sys/fs/cgroup/a/memory.max":     "5000\n",
			"sys/fs/cgroup/a/memory.current": "3000\n",
			"sys/fs/cgroup/a/memory.stat":    "anon 2500\ninactive_file 500\n",
		}, 2500, 5000},
		"version 1, in a container": {map[string]string{
			"proc/7/cgroup": "4:memory:/hidden\n1:cpu:/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "4000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "1000\n",
		}, 3000, 4000},
	} {
		root := t.TempDir()
		write := func(path, text string) {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
			must(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o600))
		}
		write("proc/meminfo", "MemAvailable: 1024 kB\n")
		write("proc/7/stat", "")
		must(t, os.Symlink("7", filepath.Join(root, "proc/self")))
		for path, text := range test.files {
			write(path, text)
		}
		if got := limited(root, 1<<30); got != test.total {
			t.Errorf("%s: got a total of %d, want %d", name, got, test.total)
		}
		if got, err := available(root); got != test.want || err != nil {
			t.Errorf("%s: got %d, %v, want %d", name, got, err, test.want)
		}
	}
}

func TestParseDRM(t *testing.T) {
	const head = "pos:\t0\ndrm-pdev:\t0000:03:00.0\ndrm-client-id:\t42\n"
	for fdinfo, want := range map[string]int64{
		"drm-memory-vram:\t2048 KiB\ndrm-memory-gtt:\t1 MiB\n":                         3 << 20,
		"drm-memory-vram:\t2 MiB\ndrm-resident-vram:\t2 MiB\ndrm-total-vram:\t9 MiB\n": 2 << 20,
		"drm-total-system0:\t4096\ndrm-total-cycles-rcs:\t777\n":                       4096,
		"": 0,
	} {
		if client, got := parseDRM(head + fdinfo); got != want || client != (drmClient{"0000:03:00.0", "42"}) {
			t.Errorf("%q: got %d for %v, want %d", fdinfo, got, client, want)
		}
	}
}

func TestVRAMFromNvidia(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	pid := os.Getpid()
	answer := func(usedMiB int) {
		script := fmt.Sprintf(`#!/bin/sh
echo '<?xml version="1.0" ?><!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd"><nvidia_smi_log><gpu id="0">
<fb_memory_usage><total>81559 MiB</total><used>%d MiB</used></fb_memory_usage>
<bar1_memory_usage><used>1 MiB</used></bar1_memory_usage><processes>
<process_info><pid>%d</pid><type>G</type><used_memory>18 MiB</used_memory></process_info>
<process_info><pid>1</pid><type>G</type><used_memory>99 MiB</used_memory></process_info>
</processes></gpu></nvidia_smi_log>'`, usedMiB, pid)
		must(t, os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte(script), 0o700))
	}
	answer(100)
	meter := StartVRAM(t.Context())
	answer(140)
	if got, want := meter.Read(t.Context(), []int{pid}, 1), (VRAM{18 << 20, FromNvidia}); got != want {
		t.Errorf("with every context listed: got %v, want %v", got, want)
	}
	// Another maker's GPU in the machine adds its own change.
	if got := meter.Read(t.Context(), []int{pid}, 2); got.Source != FromChange || got.Bytes != 40<<20 && sysfsUsed() == 0 {
		t.Errorf("with a context missing from the list: got %v, want a change of 40 MiB", got)
	}
}
