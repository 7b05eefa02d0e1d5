package wrap

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// withoutSpaces gives the folder its short name, if it has one, because Cline's CLI passes a
// command to cmd.exe unquoted.
func withoutSpaces(path string) string {
	folder, err := windows.UTF16PtrFromString(filepath.Dir(path))
	if err != nil || !strings.Contains(path, " ") {
		return path
	}
	var short [windows.MAX_PATH]uint16
	length, err := windows.GetShortPathName(folder, &short[0], windows.MAX_PATH)
	if err != nil || length >= windows.MAX_PATH {
		return path
	}
	return filepath.Join(windows.UTF16ToString(short[:]), filepath.Base(path))
}
