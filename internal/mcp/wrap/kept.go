package wrap

import (
	"os"
	"path/filepath"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// npm moves or deletes its folders at an upgrade, a clean install, a change of Node's version and a
// cleared cache. So when clinectl runs from one, entries name a copy in clinectl's own folder.
func isOfNPM(program string) bool {
	return strings.Contains(filepath.ToSlash(program), "/node_modules/")
}

func keptPath(env platform.Env) string {
	if env.OS == "windows" {
		return filepath.Join(env.StateDir(), "bin", "clinectl.exe")
	}
	return filepath.Join(env.StateDir(), "bin", "clinectl")
}

// KeepProgram updates that copy, and with create makes it. One of a later version stays, as another
// project may need it.
func KeepProgram(env platform.Env, version string, create bool) error {
	running, _ := os.Executable() // Program reports the error
	kept := keptPath(env)
	if !isOfNPM(running) || !create && !platform.Exists(kept) {
		return nil
	}
	own, errOwn := os.Stat(running)
	if copied, err := os.Stat(kept); err == nil && errOwn == nil {
		stamp, _ := platform.ReadFile(kept + ".version")
		// Snapshots share a version, so their sizes tell them apart.
		isSame := string(stamp) == version && copied.Size() == own.Size()
		isLater := host.CompareVersions(string(stamp), version) > 0
		if isSame || isLater {
			return nil
		}
	}
	program, err := os.ReadFile(running)
	if err == nil {
		err = store.WriteProgram(kept, program)
	}
	if err == nil {
		err = store.WriteCache(kept+".version", []byte(version))
	}
	if err != nil {
		return diag.Fail("cannot copy clinectl to %s, where Cline is to find it: %w", kept, err).
			WithHint("check the permissions of that folder")
	}
	return nil
}
