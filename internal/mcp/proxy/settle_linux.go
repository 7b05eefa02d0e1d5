package proxy

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram lets go of the pages of the program's file. Starting up brings in most of them, for
// commands that a proxy never runs; the kernel maps those that it does need again as they are used.
// The pages are clean and shared, so this lowers the resident size but frees nothing until memory is short.
func releaseProgram() {
	program, errProgram := os.Executable()
	mappings, err := os.ReadFile("/proc/self/smaps")
	if errProgram != nil || err != nil {
		return
	}
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		fields := strings.Fields(line)
		switch {
		case strings.HasSuffix(line, " "+program+"\n") && (fields[1] == "r-xp" || fields[1] == "r--p"):
			_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end) // on a failure nothing is released
		case strings.HasPrefix(line, "VmFlags:"):
			// The last line of a mapping. "ac" marks one that was once writable, and so may differ from the file.
			if end > start && !strings.Contains(line, " ac") {
				_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
			}
			start, end = 0, 0
		case strings.HasPrefix(line, "Anonymous:") && fields[1] != "0": // changed by the loader or a debugger
			start, end = 0, 0
		}
	}
}
