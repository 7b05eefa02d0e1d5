package skills

import (
	"bytes"
	"path/filepath"
	"strings"

	"clinectl/platform"
)

// Address returns the path by which a skill's text refers to its own folder. The SDK hosts never
// tell the model where that is, and their file tool does not expand "~". So a project skill uses the
// path from the project root, which holds for the whole team, and a global skill an absolute one.
func Address(folder string, scope platform.Scope) string {
	if scope == platform.ScopeGlobal {
		return filepath.ToSlash(folder)
	}
	return addressTail(folder)
}

// addressTail is what every address of a skill's folder ends in, such as ".cline/skills/deploy".
func addressTail(folder string) string {
	skillsDir := filepath.Dir(folder)
	return filepath.Base(filepath.Dir(skillsDir)) + "/" + filepath.Base(skillsDir) + "/" + filepath.Base(folder)
}

// Readdress makes the addresses of a skill's folder in a file name the folder newName beside it.
func Readdress(data []byte, folder, newName string) []byte {
	tail := addressTail(folder)
	pieces := strings.Split(string(data), tail)
	if len(pieces) == 1 || IsBinary(data) {
		return data
	}
	edited := []byte(pieces[0])
	for _, after := range pieces[1:] {
		address := tail // of another skill, whose name starts the same
		if after == "" || !isLetter(after[0]) && !isDigit(after[0]) && after[0] != '-' && after[0] != '_' {
			address = strings.TrimSuffix(tail, filepath.Base(folder)) + newName
		}
		edited = append(edited, address+after...)
	}
	return edited
}

// IsBinary reports whether a supporting file is other than text.
func IsBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }
