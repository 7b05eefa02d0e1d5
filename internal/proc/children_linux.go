package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// dieWithParent covers the one end that clinectl cannot see coming: its own SIGKILL.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

func children(parent int) []int {
	var pids []int
	folder := fmt.Sprintf("/proc/%d/task", parent)
	threads, _ := os.ReadDir(folder)
	for _, thread := range threads {
		list, _ := os.ReadFile(filepath.Join(folder, thread.Name(), "children"))
		for field := range strings.FieldsSeq(string(list)) {
			if pid, err := strconv.Atoi(field); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// hasEnded is also true of a zombie, since in a container nothing may ever collect an orphan.
func hasEnded(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err != nil || strings.Contains(string(status), "\nState:\tZ")
}
